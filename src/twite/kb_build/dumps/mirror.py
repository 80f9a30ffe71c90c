"""Polite, patient HTTP: one connection at a time, retries, and downloads that resume."""

import errno
import hashlib
import time
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import NamedTuple, TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from twite.base.release import __version__
from twite.errors import TwiteError, UsageError

WIKIMEDIA = "https://dumps.wikimedia.org"
_ATTEMPTS = 6
_TIMEOUT_SECONDS = 60
_LONGEST_WAIT_SECONDS = 3600
_LARGEST_LISTING = 32 << 20
_TRY_AGAIN = (408, 429, 500, 502, 503, 504)
_LOCAL_FAULTS = (errno.ENOSPC, errno.EACCES, errno.EROFS, errno.EFBIG)
Result = TypeVar("Result")


class RemoteFile(NamedTuple):
    path: str
    size: int
    algorithm: str
    checksum: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Mirror:
    def __init__(
        self,
        address: str = WIKIMEDIA,
        contact: str | None = None,
        report: Callable[[str], None] = lambda _: None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        if not address.startswith(("https://", "http://")) or not address.isascii() or " " in address:
            raise UsageError(f"a mirror's address starts with https:// or http://, unlike {address!r}")
        if contact and not (contact.isascii() and contact.isprintable()):
            raise UsageError("the contact must be a mail or web address, in ASCII")
        self.address = address.rstrip("/")
        # Wikimedia refuses requests that do not say what makes them.
        purpose = "entity linker, fetching dumps for its knowledge base"
        self._agent = f"Twite/{__version__} ({'; '.join(filter(None, [purpose, contact]))})"
        self._report, self._sleep = report, sleep

    def text(self, path: str) -> str | None:
        """A listing or status file, or `None` if the mirror has none."""

        def read() -> str | None:
            try:
                with self._open(path) as response:
                    content = response.read(_LARGEST_LISTING)
                    if response.length:
                        raise ConnectionError("the reply was cut short")
                    return content.decode(errors="replace")
            except HTTPError as error:
                if error.code != 404:
                    raise
                return None

        return self._patiently(path, read)

    def size(self, path: str) -> int:
        def ask() -> int:
            with self._open(path, "HEAD") as response:
                return int(response.headers.get("Content-Length", 0))

        return self._patiently(path, ask)

    def download(self, file: RemoteFile, folder: Path, advance: Callable[[int], object]) -> None:
        """The file gets its name only once its checksum is right. `advance` hears of each change in size."""
        target, partial = folder / file.name, folder / f"{file.name}.part"
        if target.exists():
            return
        partial.touch()
        # A second pass from nothing mends a file whose start was bad.
        for _ in range(2):
            self._patiently(
                file.path, lambda: self._continue(file, partial, advance), lambda: partial.stat().st_size
            )
            with partial.open("rb") as content:
                if hashlib.file_digest(content, file.algorithm).hexdigest() == file.checksum.lower():
                    partial.replace(target)
                    return
            advance(-partial.stat().st_size)
            partial.write_bytes(b"")
        partial.unlink()
        raise TwiteError(
            f"{self.address}/{file.path} does not match its {file.algorithm} checksum, twice; "
            "try another --mirror"
        )

    def _continue(self, file: RemoteFile, partial: Path, advance: Callable[[int], object]) -> None:
        have = partial.stat().st_size
        if have >= file.size > 0:
            return
        with (
            self._open(file.path, headers={"Range": f"bytes={have}-"} if have else {}) as response,
            partial.open("ab") as out,
        ):
            if not response.headers.get("Content-Range", "").startswith(f"bytes {have}-"):
                # The server ignored the range, and is sending the whole file.
                out.truncate(0)
                advance(-have)
            while block := response.read1(1 << 20):
                out.write(block)
                advance(len(block))
            if response.length:
                raise ConnectionError("the connection closed early")
        if partial.stat().st_size < file.size:
            raise ConnectionError("the connection closed early")

    def _open(self, path: str, method: str = "GET", headers: dict[str, str] | None = None) -> HTTPResponse:
        request = Request(
            f"{self.address}/{path}", headers={"User-Agent": self._agent, **(headers or {})}, method=method
        )
        response: HTTPResponse = urlopen(request, timeout=_TIMEOUT_SECONDS)
        return response

    def _patiently(
        self, path: str, attempt: Callable[[], Result], progress: Callable[[], int] = lambda: 0
    ) -> Result:
        """Give up after several failures in a row that got no further than before."""
        failures, farthest = 0, progress()
        while True:
            try:
                return attempt()
            except (OSError, HTTPException) as error:
                if getattr(error, "errno", None) in _LOCAL_FAULTS:
                    raise
                failures, farthest = (1, progress()) if progress() > farthest else (failures + 1, farthest)
                is_final = isinstance(error, HTTPError) and error.code not in _TRY_AGAIN
                wait = max(_asked_wait(error), 2**failures / 2)
                reason = error if isinstance(error, HTTPError) else getattr(error, "reason", error)
                if is_final or failures >= _ATTEMPTS or wait > _LONGEST_WAIT_SECONDS:
                    raise TwiteError(
                        f"cannot fetch {self.address}/{path} ({reason}); "
                        "run the same command later to go on from here, or try another --mirror"
                    ) from error
                self._report(f"{path}: {reason}; trying again in {wait:.0f} s")
                self._sleep(wait)


def _asked_wait(error: Exception) -> float:
    """Retry-After holds either seconds or a date."""
    value = error.headers.get("Retry-After", "") if isinstance(error, HTTPError) else ""
    try:
        return (
            float(int(value))
            if value.isdigit()
            else (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
        )
    except (ValueError, TypeError):
        return 0
