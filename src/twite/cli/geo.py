"""`twite geo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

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
from twite.errors import UsageError

if TYPE_CHECKING:
    from twite.geo.examples import Example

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
    unless `twite link --keep lat,lon` wrote them and you give no --kb.
    """
    from twite.base.extras import import_extra
    from twite.geo import training

    check_free(out, inputs=options["files"], overwrite=overwrite)
    if learner == "bilstm":
        import_extra("torch", "geo")
    examples = _examples(options, with_places=places != "none")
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
    from twite.geo.examples import groups_at
    from twite.geo.model import LocationModel, Prediction

    inputs = [*options["files"], model]
    if out:
        check_free(out, inputs=inputs, overwrite=overwrite)
    loaded = LocationModel.load(model)
    examples = _examples(options, with_places=loaded.description.places != "none")
    if per == "author":
        unsigned = sum(not each.author for each in examples)
        examples = [each for each in examples if each.author]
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

    Authors that it was trained on are left out, since it knows their answers.
    """
    from twite.geo import evaluation
    from twite.geo.model import LocationModel

    loaded = LocationModel.load(model)
    examples = _examples(options, with_places=loaded.description.places != "none")
    scores = evaluation.evaluate(loaded, examples)
    if scores.training_authors is None:
        note(
            "This model has no record of its training authors, so none is left out. Train it again for that."
        )
    elif scores.scored_on_training_authors:
        note("The model was trained on all these authors: the scores show its memory, not its accuracy.")
    elif scores.training_authors:
        note(f"Authors left out because the model was trained on them: {scores.training_authors:,}.")
    if not wants_table(as_json):
        print_json([scores])
        return
    rows = [
        (f"{name.replace('_', ' ').capitalize()} per {level}", value, f"{low} to {high}", majority)
        for level, figures in (("post", scores.per_post), ("author", scores.per_author))
        for name, figure in figures.items()
        for value, (low, high), majority in [msgspec.structs.astuple(figure)]
    ]
    print_table(("", "Model", "95% interval", "Majority class"), rows)
    who = "training authors" if scores.scored_on_training_authors else "authors"
    print(f"\n{scores.posts:,} posts by {scores.authors:,} {who}.")


def _examples(options: dict[str, Any], *, with_places: bool) -> list["Example"]:
    from twite.geo import pipeline
    from twite.geo.origins import OriginColumns

    columns = None
    if "skip_missing" in options:
        columns = OriginColumns(options["lat_column"], options["lon_column"], options["skip_missing"])
    kept = (*pipeline.LINK_FIELDS, *(columns.names if columns else ()))
    reader = open_reader(options["files"], options, if_present=kept)
    posts = list(reader.posts())
    note_counts(reader)
    linking = pipeline.Linking(lambda: open_kb(options["kb"]), options["workers"], options["kb"] is not None)
    return pipeline.examples_of(posts, columns, linking if with_places else None, note)
