"""The progress bar, which follows the bytes read, since the number of posts is not known beforehand."""

from collections.abc import Iterable, Iterator
from typing import Any

from twite.reading.reader import PostReader
from twite.records import Post

_POSTS_BETWEEN = 1000


class Progress:
    def __init__(self, reader: PostReader, *, is_shown: bool) -> None:
        has_streams = any(source.is_stream for source in reader.sources)
        self._total = None if has_streams else sum(source.size for source in reader.sources)
        self._is_shown, self._stage = is_shown, ""
        self._bar: Any = None

    def show(self, stage: str, posts: int, position: int) -> None:
        if not self._is_shown:
            return
        position = min(position, self._total or 0)
        if stage != self._stage:
            self.close()
            self._stage, self._bar = stage, self._new_bar(position)
        self._bar.set_description_str(f"{stage}, {posts:,} posts", refresh=False)
        self._bar.update(max(position - self._bar.n, 0))

    def of_reading(self, posts: Iterable[Post], reader: PostReader) -> Iterator[Post]:
        for count, post in enumerate(posts):
            if count % _POSTS_BETWEEN == 0:
                self.show("reading", count, reader.bytes_read)
            yield post

    def close(self) -> None:
        if self._stage:
            self._bar.close()
        self._stage = ""

    def _new_bar(self, position: int) -> Any:
        from tqdm import tqdm

        timed = "{percentage:3.0f}%|{bar}| {desc}, {elapsed}, {remaining} left"
        shape = timed if self._total else "{desc}, {elapsed}"
        steady: dict[str, Any] = {"leave": False, "delay": 1, "miniters": 0, "smoothing": 0.05}
        return tqdm(total=self._total, initial=position, bar_format=shape, **steady)
