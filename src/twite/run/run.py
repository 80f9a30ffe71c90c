"""A run: from files to a stream, or to a result on disk, with checkpoints and a progress bar."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from twite.base.files import stamp_of
from twite.errors import TwiteError
from twite.linker import Linker
from twite.reading.reader import PostReader, Reject
from twite.reading.sources import Source
from twite.records import Post
from twite.run.checkpoint import Checkpoint, Job, work_folder
from twite.run.engine import Engine
from twite.run.linking import Linked, batches_for, link_batches
from twite.run.pauses import with_pauses
from twite.run.pseudonyms import Pseudonyms
from twite.run.recipe import Recipe, checksum_of, described_file
from twite.run.results import Result


@dataclass(frozen=True)
class Run:
    """`given` are the posts of --text. With `hides_names` and no `pseudonyms`, the run makes its own key."""

    reader: PostReader
    given: list[Post]
    linker: Linker
    recipe: Recipe
    engine: Engine
    tell: Callable[[str], None]
    hides_names: bool = False
    pseudonyms: Pseudonyms | None = None

    def stream(self, *, shows_progress: bool) -> Iterator[Linked]:
        pseudonyms = self.pseudonyms or (Pseudonyms.new() if self.hides_names else None)
        posts = self.given or self.reader.posts(lambda reject: self.tell(f"Rejected {reject}"))
        is_live = any(source.is_stream for source in self.reader.sources)
        batches = batches_for(self.linker, with_pauses(posts) if is_live else posts)
        results = link_batches(self.engine, self.recipe, batches, pseudonyms)
        return with_progress(results, self.reader, 0) if shows_progress and not is_live else results

    def write(self, result: Result, *, restart: bool) -> Counter[str]:
        """The input is read from its start each time, so the rejects and its counts need no checkpoint."""
        sources, saved = self.reader.sources, None
        stamps = {source.path: stamp_of(source.path) for source in sources if not source.is_stream}
        try:
            with work_folder(result.path, is_private=self.hides_names or result.replaces_something) as folder:
                keeps_key = self.hides_names and not self.pseudonyms
                run = replace(self, pseudonyms=Pseudonyms.kept_in(folder / "key")) if keeps_key else self
                saved = Checkpoint(folder, run._job(), restart=restart)
                if saved.saved_posts:
                    self.tell(f"Going on after the {saved.saved_posts:,} posts that are done.")
                run._link_into(saved, folder / "rejects.jsonl")
                for path, stamp in stamps.items():
                    if not os.path.exists(path) or stamp_of(path) != stamp:
                        raise TwiteError(
                            f"{path} changed during the run, so no result is written; link a copy of it"
                        )
                counts = {"posts": 0, "links": 0, **saved.counts, **+self.reader.counts}
                result.publish(saved, {"read_as": self.reader.remarks, "counts": counts})
                return saved.counts
        except (OSError, KeyboardInterrupt) as error:
            count = saved.saved_posts if saved else 0
            advice = f"{count:,} posts are saved, and the same command goes on from there." if count else ""
            if isinstance(error, OSError):
                raise TwiteError(
                    f"cannot write {result.path}: {error.strerror or error}. {advice}".strip()
                ) from error
            if advice:
                self.tell(f"\n{advice}")
            raise

    def _job(self) -> Job:
        paths = dict.fromkeys(source.path for source in self.reader.sources)
        inputs = [described_file(path, checksum_of(path)) for path in paths]
        reading = msgspec.json.decode(msgspec.json.encode(self.reader.options))
        job = Job(self.recipe.described(), inputs, reading)
        if self.pseudonyms:
            job.pseudonyms = self.pseudonyms.key_id
            for file, path in zip(inputs, paths, strict=True):
                file["path"] = self.pseudonyms.code("file", Source(path).name)
        return job

    def _link_into(self, saved: Checkpoint, rejects: Path) -> None:
        def keep(reject: Reject) -> None:
            file.write(
                msgspec.json.encode(self.pseudonyms.of_reject(reject) if self.pseudonyms else reject) + b"\n"
            )

        with rejects.open("wb") as file:
            batches = saved.after_done(batches_for(self.linker, self.given or self.reader.posts(keep)))
            results = link_batches(self.engine, self.recipe, batches, self.pseudonyms)
            saved.record(with_progress(results, self.reader, saved.saved_posts))


def with_progress(results: Iterable[Linked], reader: PostReader, done: int) -> Iterator[Linked]:
    """The bar follows the bytes read, since the number of posts is not known beforehand."""
    from tqdm import tqdm

    total = (
        None
        if any(source.is_stream for source in reader.sources)
        else sum(each.size for each in reader.sources)
    )
    shape = "{percentage:3.0f}%|{bar}| {desc}, {elapsed}, {remaining} left" if total else "{desc}, {elapsed}"
    with tqdm(
        total=total,
        initial=reader.bytes_read,
        bar_format=shape,
        disable=None,
        leave=False,
        delay=1,
        miniters=0,
        smoothing=0.05,
    ) as bar:
        for linked in results:
            done += linked.counts["posts"]
            bar.set_description_str(f"{done:,} posts", refresh=False)
            bar.update(max(min(reader.bytes_read, total or 0) - bar.n, 0))
            yield linked
