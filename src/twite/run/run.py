"""A long run: from files to a result on disk, with checkpoints and a progress bar."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

import msgspec

from twite.base.files import stamp_of
from twite.errors import TwiteError
from twite.linker import Linker
from twite.reading.reader import PostReader
from twite.records import LinkedPost, Post
from twite.run.checkpoint import Job, checkpointed
from twite.run.linking import Engine, link_all
from twite.run.recipe import OwnFile, Recipe
from twite.run.results import Result


class Outcome(NamedTuple):
    posts: int
    links: int


def link_to_result(
    reader: PostReader,
    texts: Iterable[Post],
    linker: Linker,
    recipe: Recipe,
    engine: Engine,
    result: Result,
    *,
    restart: bool,
    tell: Callable[[str], None],
) -> Outcome:
    """The input is read from its start each time, so the rejects and the counts need no checkpoint."""
    paths = list(dict.fromkeys(source.path for source in reader.sources))
    result.check_free([*paths, *(file.path for file in (recipe.entities, recipe.model) if file)])
    stamps = {source.path: stamp_of(source.path) for source in reader.sources if not source.is_stream}
    job = Job(recipe, list(map(OwnFile.at, paths)), reader.options)
    run = None
    try:
        with checkpointed(result.path, job, restart=restart) as run:
            if run.saved_posts:
                tell(f"Going on after the {run.saved_posts:,} posts that are done.")
            with (run.folder / "rejects.jsonl").open("wb") as rejects:
                posts = reader.posts(lambda reject: rejects.write(msgspec.json.encode(reject) + b"\n"))
                remaining = run.after_done(posts if paths else texts)
                with closing(link_all(linker, engine, remaining)) as batches:
                    run.record(with_progress(batches, reader, run.saved_posts))
            for path, stamp in stamps.items():
                if not os.path.exists(path) or stamp_of(path) != stamp:
                    raise TwiteError(
                        f"{path} changed during the run, so no result is written; link a copy of it"
                    )
            outcome = Outcome(run.state.posts, run.state.links)
            counts = {**outcome._asdict(), **+reader.counts}
            result.publish(run, run.folder / "rejects.jsonl", {"read_as": reader.remarks, "counts": counts})
            return outcome
    except (OSError, KeyboardInterrupt) as error:
        saved = (
            f"{run.saved_posts:,} posts are saved, and the same command goes on from there"
            if run and run.saved_posts
            else ""
        )
        if isinstance(error, OSError):
            raise TwiteError(
                f"cannot write {result.path}: {error.strerror or error}. {saved}".strip()
            ) from error
        if saved:
            tell(f"\n{saved}.")
        raise


def with_progress(
    batches: Iterable[list[LinkedPost]], reader: PostReader, done: int
) -> Iterator[list[LinkedPost]]:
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
        for batch in batches:
            done += len(batch)
            bar.set_description_str(f"{done:,} posts", refresh=False)
            bar.update(max(min(reader.bytes_read, total or 0) - bar.n, 0))
            yield batch
