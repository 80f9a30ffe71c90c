"""Replacing ids, authors and the names of files by codes that only the holder of a key can make."""

import hmac
import re
import secrets
from pathlib import Path
from typing import Self

import msgspec
from msgspec.structs import replace

from twite.base.files import flush_to_disk, open_private
from twite.errors import TwiteError, cannot_read
from twite.reading.reader import Reject
from twite.records import ROUNDED_ID, Explanation, LinkedPost

_KEY = re.compile(rb"[0-9a-fA-F]{64}")
# What follows one of these in a reject's reason may be quoted from the record.
_QUOTE = re.compile(r"""[:;.('"`]""")


class Pseudonyms(msgspec.Struct, frozen=True):
    key: bytes

    @classmethod
    def new(cls) -> Self:
        return cls(secrets.token_bytes(32))

    @classmethod
    def kept_in(cls, path: Path) -> Self:
        """The file is made if it is missing. A password will not do for a key, as it can be guessed."""
        try:
            if not path.exists():
                with open_private(path) as file:
                    file.write(f"{cls.new().key.hex()}\n".encode())
                    flush_to_disk(file)
            with path.open("rb") as file:
                written = file.read(1000).removeprefix("\ufeff".encode()).strip()
        except OSError as error:
            raise cannot_read(f"the key {path}", error) from error
        if not _KEY.fullmatch(written):
            raise TwiteError(
                f"{path} is not a key of 64 hexadecimal digits; name a new file to have one made"
            )
        return cls(bytes.fromhex(written.decode()))

    @property
    def key_id(self) -> str:
        """Tells whether two results have the same key, and nothing else."""
        return self.code("key", "")

    def code(self, kind: str, value: str) -> str:
        return f"{kind}-{hmac.digest(self.key, f'{kind} {value}'.encode(), 'sha256')[:12].hex()}"

    def of_post(self, post: LinkedPost) -> LinkedPost:
        # Different posts share a rounded id, which a report could no longer see from its code.
        identity = f"{post.id} {post.author} {post.created_at}" if ROUNDED_ID.fullmatch(post.id) else post.id
        id_ = self.code("post", identity)
        author = post.author and self.code("author", post.author)
        codes = {post.id: id_, post.author: author} if post.id != str(post.row) else {post.author: author}
        return replace(
            post,
            id=id_,
            author=author,
            file=post.file and self.code("file", post.file),
            kept={
                name: codes.get(str(value), value) if isinstance(value, str | int) else value
                for name, value in post.kept.items()
            },
            mentions=[
                replace(each, explanation=self._of_explanation(each.explanation, post.id))
                if each.explanation
                else each
                for each in post.mentions
            ],
        )

    def of_reject(self, reject: Reject) -> Reject:
        reason = _QUOTE.split(reject.reason)[0].strip()
        return replace(reject, file=self.code("file", reject.file), reason=reason, record="")

    def _of_explanation(self, explanation: Explanation, own_id: str) -> Explanation:
        ids = "|".join(map(re.escape, sorted([own_id, *explanation.posts], key=len, reverse=True)))
        summary = re.sub(
            rf"(?<=post )(?:{ids})(?=[,;.])", lambda found: self.code("post", found[0]), explanation.summary
        )
        return replace(
            explanation, summary=summary, posts=[self.code("post", each) for each in explanation.posts]
        )
