"""`twite geo`."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from twite.base.files import check_free, written_whole
from twite.cli.options import (
    PATH,
    Command,
    json_option,
    kb_option,
    note,
    open_kb,
    overwrite_option,
    with_options,
    workers_option,
)
from twite.cli.reading import note_counts, open_reader, reading_options
from twite.cli.tables import print_json, print_table, wants_table, write_rows
from twite.errors import TwiteError, UsageError
from twite.records import LinkedPost, Post

if TYPE_CHECKING:
    from twite.geo.examples import Example
    from twite.geo.locating import Whereabouts

_model_option = click.option(
    "--model", type=PATH, metavar="FILE", required=True, help="A model from `twite geo train`."
)


def _post_options(command: Command) -> Command:
    files = click.argument("files", nargs=-1, required=True, metavar="POSTS...")
    return with_options(command, files, reading_options, kb_option, workers_option)


def _coordinate_options(command: Command) -> Command:
    return with_options(
        command,
        click.option("--lat-column", metavar="C", help="Default: lat or latitude."),
        click.option("--lon-column", metavar="C", help="Default: lon, lng, long or longitude."),
        click.option("--skip-missing", is_flag=True, help="Leave out the posts that have no coordinates."),
    )


@click.group()
def geo() -> None:
    """Map mentioned places, or predict where in the US posts come from."""


@geo.command()
@click.argument("files", nargs=-1, required=True, metavar="LINKED...")
@click.option("-o", "--out", type=PATH, metavar="FILE", help="Write .geojson, .csv, .tsv or .jsonl.")
@overwrite_option
@json_option
def places(files: tuple[str, ...], out: Path | None, overwrite: bool, as_json: bool) -> None:
    """List mentioned places, with their state and nearest city.

    LINKED is the JSON Lines or Parquet that `twite link` wrote.
    """
    from twite.geo.places import Place, mentioned_places, write_geojson
    from twite.reading.linked import open_linked

    with open_linked(files) as corpus:
        corpus.load()
        found, unplaced = mentioned_places(corpus)
    if out and out.suffix.lower() in (".geojson", ".json"):
        with written_whole(out, inputs=files, overwrite=overwrite) as file:
            write_geojson(file, found)
        note(f"Wrote {out}: {len(found):,} places.")
    else:
        write_rows(out, Place._fields, found, inputs=files, overwrite=overwrite, as_json=as_json)
    if unplaced:
        note(f"Left out for lack of coordinates: {len(unplaced):,}, such as {'; '.join(unplaced[:3])}.")


@geo.command()
@click.option("-o", "--out", type=PATH, metavar="MODEL", required=True, help="The model file to write.")
@overwrite_option
@click.option(
    "--learner",
    type=click.Choice(["linear", "bilstm"]),
    default="linear",
    help="Default: linear, which is better and needs no PyTorch.",
)
@click.option(
    "--places",
    type=click.Choice(["none", "names", "coordinates"]),
    default="coordinates",
    help="Use no linked places, their names as the paper does, or their coordinates too (default).",
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="S", help="Default: 0.")
@_coordinate_options
@_post_options
def train(out: Path, overwrite: bool, learner: Any, places: Any, seed: int, **options: Any) -> None:
    """Fit a model of the state and city that posts come from.

    POSTS are in any format that `twite link` reads, with coordinates. They are linked first,
    unless `twite link --keep lat,lon` wrote them.
    """
    from twite.base.extras import import_extra
    from twite.geo import training

    check_free(out, inputs=options["files"], overwrite=overwrite)
    if learner == "bilstm":
        import_extra("torch", "geo")
    examples = _examples(dict(options), with_places=places != "none")
    model = training.train(examples, learner, places, seed, note)
    with written_whole(out, inputs=options["files"], overwrite=overwrite) as file:
        file.write(model.to_bytes())
    note(
        f"Wrote {out}, from {len(examples):,} posts. "
        f"Measure it on other authors: twite geo evaluate POSTS --model {out}"
    )


@geo.command()
@_model_option
@click.option(
    "--per",
    type=click.Choice(["post", "author"]),
    default="post",
    help="Default: post. An author's posts together say far more.",
)
@click.option("-o", "--out", type=PATH, metavar="FILE", help="Write .csv, .tsv or .jsonl.")
@overwrite_option
@json_option
@_post_options
def predict(model: Path, per: Any, out: Path | None, overwrite: bool, as_json: bool, **options: Any) -> None:
    """Guess the state and city of each post or author.

    The guesses are often wrong. Use them for patterns among many people, never to locate one.
    """
    from twite.geo.evaluation import groups_at
    from twite.geo.model import LocationModel, Prediction

    inputs = [*options["files"], model]
    if out:
        check_free(out, inputs=inputs, overwrite=overwrite)
    loaded = LocationModel.load(model)
    examples = _examples(options, with_places=loaded.description.places != "none")
    if per == "author":
        unsigned, examples = (
            sum(not each.author for each in examples),
            [each for each in examples if each.author],
        )
        if unsigned and not examples:
            raise UsageError("no post has an author; name their column with --author-column")
        if unsigned:
            note(f"Posts left out for having no author: {unsigned:,}.")
    groups = groups_at(examples, per)
    rows = (
        (*((first.author, len(posts)) if per == "author" else (first.id, first.author)), *prediction)
        for posts, prediction in zip(groups, loaded.predict(examples, groups, per), strict=True)
        for first in [examples[posts[0]]]
    )
    header = (*(("author", "posts") if per == "author" else ("id", "author")), *Prediction._fields)
    write_rows(out, header, rows, inputs=inputs, overwrite=overwrite, as_json=as_json)


@geo.command()
@_model_option
@json_option
@_coordinate_options
@_post_options
def evaluate(model: Path, as_json: bool, **options: Any) -> None:
    """Score a model on posts with coordinates.

    Use other authors than those it was trained on, or the scores mean nothing.
    """
    from twite.geo import evaluation
    from twite.geo.examples import by_author
    from twite.geo.model import LocationModel

    loaded = LocationModel.load(model)
    examples = _examples(options, with_places=loaded.description.places != "none")
    figures = {
        "per_post": evaluation.evaluate(loaded, examples, "post"),
        "per_author": evaluation.evaluate(loaded, examples, "author"),
    }
    authors = len(by_author(examples))
    if not wants_table(as_json):
        print_json([{"posts": len(examples), "authors": authors, **figures}])
        return
    rows = [
        (
            f"{name} {level}".replace("_", " ").capitalize(),
            figure.value,
            "{} to {}".format(*figure.interval),
            figure.majority,
        )
        for level, measures in figures.items()
        for name, figure in measures.items()
    ]
    print_table(("", "Model", "95% interval", "Majority class"), rows)
    print(f"\n{len(examples):,} posts by {authors:,} authors.")


def _examples(options: dict[str, Any], *, with_places: bool) -> list["Example"]:
    """With the options for coordinates, only the posts from the United States, each with its origin."""
    from twite.geo.examples import LAT_NAMES, LINK_FIELDS, LON_NAMES, examples_of, origin_of, row_of

    needs_origin = "skip_missing" in options
    lat_names = [options["lat_column"]] if options.get("lat_column") else LAT_NAMES
    lon_names = [options["lon_column"]] if options.get("lon_column") else LON_NAMES
    reader = open_reader(options["files"], options, if_present=(*LINK_FIELDS, *lat_names, *lon_names))
    missing = abroad = 0

    def located() -> Iterator[tuple[Post, "Whereabouts | None"]]:
        nonlocal missing, abroad
        for post in reader.posts():
            origin = origin_of(post, lat_names, lon_names) if needs_origin else None
            if needs_origin and origin is None and not options["skip_missing"]:
                raise TwiteError(
                    f"{row_of(post)}: the coordinates are missing. Name their columns with --lat-column and "
                    "--lon-column, link with --keep lat,lon, or pass --skip-missing"
                )
            if not needs_origin or (origin and origin.state):
                yield post, origin
            missing += needs_origin and origin is None
            abroad += origin is not None and origin.state is None

    examples = examples_of(
        located(), partial(_linked, options["kb"], options["workers"]) if with_places else None
    )
    note_counts(reader)
    if missing or abroad:
        note(
            f"Posts left out: {abroad:,} from outside the United States, and {missing:,} with no coordinates."
        )
    if needs_origin and not examples:
        raise TwiteError("no post has coordinates in the United States, where longitudes are negative")
    return examples


def _linked(kb: Path | None, workers: int | None, posts: list[Post]) -> Iterable[LinkedPost]:
    from twite.base.processes import default_workers
    from twite.linker import Linker
    from twite.run.linking import link_all
    from twite.run.recipe import Recipe
    from twite.run.workers import link_locally

    linker = Linker(open_kb(kb))
    note(f"Linking {len(posts):,} posts.")
    engine = partial(link_locally, linker, Recipe.of(linker, {}), workers or default_workers())
    return (post for batch in link_all(linker, engine, posts) for post in batch)
