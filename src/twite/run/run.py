"""A run: from files to a stream, or to a result, with checkpoints."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import msgspec

from twite.base.files import stamp_of
from twite.errors import TwiteError
from twite.linker import Linker
from twite.reading.reader import PostReader, Reject
from twite.reading.sources import Source
from twite.records import Post
from twite.run.buckets import is_in_bucket, stamp_in_bucket
from twite.run.checkpoint import Checkpoint, Job, work_folder
from twite.run.context import Sample
from twite.run.engine import Engine
from twite.run.feeding import Feed, Piece
from twite.run.linking import Linked, Task, size_of_job
from twite.run.progress import Progress
from twite.run.pseudonyms import Pseudonyms
from twite.run.recipe import Recipe, checksum_of, described_file, is_pipe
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
    context: str = "post"
    on_cluster: bool = False
    hides_names: bool = False
    pseudonyms: Pseudonyms | None = None

    def stream(self, *, shows_progress: bool) -> Iterator[Linked]:
        run = replace(self, pseudonyms=Pseudonyms.new()) if self.hides_names and not self.pseudonyms else self
        is_live = any(source.is_stream for source in self.reader.sources)
        with closing(self._progress(shows_progress and not is_live)) as progress:
            task, pieces = run._prepare(
                lambda reject: self.tell(f"Rejected {reject}"), progress, is_live=is_live
            )
            for _, linked in self._link(
                task, ((0, piece) if piece else None for piece in pieces), progress, 0
            ):
                yield linked

    def write(self, result: Result, *, restart: bool) -> Counter[str]:
        """The input is read from its start each time, so its rejects and sample need no checkpoint."""
        stamps = {source.path: _stamp(source.path) for source in self.reader.sources if not source.is_stream}
        saved = None
        try:
            with work_folder(result.path, is_private=self.hides_names or result.replaces_something) as folder:
                keeps_key = self.hides_names and not self.pseudonyms
                run = replace(self, pseudonyms=Pseudonyms.kept_in(folder / "key")) if keeps_key else self
                saved = Checkpoint(folder, run._job(), restart=restart)
                if saved.saved_posts:
                    self.tell(f"Going on after the {saved.saved_posts:,} posts that are done.")
                run._link_into(saved, result.folder_for_parts(saved, restart=restart))
                if changed := [path for path, stamp in stamps.items() if _stamp(path) != stamp]:
                    raise TwiteError(
                        f"{changed[0]} changed during the run, so no result is written; link a copy of it"
                    )
                counts = {
                    "posts": 0,
                    "links": 0,
                    **+saved.counts,
                    **dict(sorted((+self.reader.counts).items())),
                }
                result.publish(saved, {"read_as": self.reader.remarks, "counts": counts}, self.engine)
                return saved.counts
        except (OSError, KeyboardInterrupt) as error:
            count = saved.saved_posts if saved else 0
            advice = f"{count:,} posts are saved, and the same command goes on from there." if count else ""
            if isinstance(error, OSError):
                reason = error.strerror or error
                raise TwiteError(f"cannot write {result.beside('')}: {reason}. {advice}".strip()) from error
            if advice:
                self.tell(f"\n{advice}")
            raise

    def _job(self) -> Job:
        files = list({source.path: source._replace(member=None) for source in self.reader.sources}.values())
        checksums = dict(self.engine.map(checksum_of, (file for file in files if not is_pipe(file))))
        inputs = [self._described(file, checksums.get(file)) for file in files]
        reading = msgspec.json.decode(msgspec.json.encode(self.reader.options))
        key_id = self.pseudonyms.key_id if self.pseudonyms else None
        engine = "ray" if self.on_cluster else "local"
        return Job(self.recipe.described(), inputs, reading, self.context, engine, key_id)

    def _described(self, file: Source, checksum: str | None) -> dict[str, str | None]:
        return described_file(
            self.pseudonyms.code("file", file.name) if self.pseudonyms else file.path, checksum
        )

    def _link_into(self, saved: Checkpoint, folder: str) -> None:
        def keep(reject: Reject) -> None:
            shown = self.pseudonyms.of_reject(reject) if self.pseudonyms else reject
            rejects.write(msgspec.json.encode(shown) + b"\n")

        with (
            (saved.folder / "rejects.jsonl").open("wb") as rejects,
            closing(self._progress(True)) as progress,
        ):
            task, pieces = self._prepare(keep, progress)
            jobs = saved.after_done(filter(None, pieces))
            task = replace(task, folder=folder, as_parquet=self.on_cluster)
            # A cluster's parts stay where they are.
            mover = Engine() if self.on_cluster else self.engine
            saved.record(self._link(task, jobs, progress, saved.saved_posts), mover)

    def _prepare(
        self, on_reject: Callable[[Reject], object], progress: Progress, *, is_live: bool = False
    ) -> tuple[Task, Iterator[Piece | None]]:
        sample = Sample(self.engine) if self.context == "collection" else None
        feed = Feed(self.reader, self.given, self.linker, self.engine, progress, self.on_cluster)
        pieces = feed.pieces(on_reject, sample, is_live=is_live)
        collection = sample.learned(self.recipe) if sample else None
        return Task(self.recipe, collection, self.pseudonyms, kept=self.reader.options.keep), pieces

    def _link(
        self, task: Task, jobs: Iterable[tuple[int, Piece] | None], progress: Progress, done: int
    ) -> Iterator[tuple[Piece, Linked]]:
        for (_, piece), linked in self.engine.map(task, jobs, size_of_job):
            progress.show("linking", done := done + linked.counts["posts"], piece.position)
            yield piece, linked

    def _progress(self, is_wanted: bool) -> Progress:
        return Progress(self.reader, is_shown=is_wanted and sys.stderr.isatty())


def _stamp(path: str) -> tuple[int, int] | None:
    if is_in_bucket(path):
        return stamp_in_bucket(path)
    return stamp_of(path) if os.path.exists(path) else None
