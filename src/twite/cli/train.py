"""`twite train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from twite.cli.options import PATH, kb_option, note, open_kb, overwrite_option
from twite.errors import TwiteError, UsageError
from twite.records import Post

if TYPE_CHECKING:
    from twite.kb.store import KnowledgeBase

_FEWEST_LINKS = 10


@click.command()
@click.argument("gold", type=PATH, nargs=-1, required=True)
@kb_option
@click.option("--method", type=click.Choice(["joint", "collective"]), default="joint", help="Default: joint.")
@click.option(
    "--dev",
    type=PATH,
    metavar="GOLD",
    help="For collective: posts to choose λ on. Default: GOLD's last fifth.",
)
@click.option("--loss", type=click.Choice(["ranking", "printed"]), help="For collective. Default: ranking.")
@click.option("-o", "--out", type=PATH, metavar="MODEL", required=True, help="The model file to write.")
@overwrite_option
def train(
    gold: tuple[Path, ...],
    kb: Path | None,
    method: str,
    dev: Path | None,
    loss: Literal["ranking", "printed"] | None,
    out: Path,
    overwrite: bool,
) -> None:
    """Fit a method's weights to your own gold.

    GOLD is in any format that `twite eval` reads, with spans. Use the result with --model.
    """
    from twite.base.files import written_whole
    from twite.evaluation.links import is_candidate
    from twite.evaluation.scores import links_handles, links_of

    if method == "joint" and (dev or loss):
        raise UsageError("--dev and --loss are for --method collective")
    opened = open_kb(kb)
    sets = [_linked_posts(path, opened) for path in gold]
    links = sum(
        is_candidate(opened, post, span) for posts in sets for post in posts for span in links_of(post)
    )
    if links < _FEWEST_LINKS:
        raise TwiteError(
            f"only {links} gold links have their entity among this KB's candidates, and training needs "
            f"{_FEWEST_LINKS}; label more posts, or use a larger KB"
        )
    with written_whole(out, inputs=[*gold, *filter(None, [dev])], overwrite=overwrite) as file:
        if method == "joint":
            from twite.linking.methods.joint.stored import ranker_json
            from twite.linking.refitting import refit

            file.write(ranker_json(refit([(posts, links_handles(posts)) for posts in sets], opened)))
        else:
            from twite.linking.methods.collective import training

            split = training.split(sets, _linked_posts(dev, opened) if dev else None)
            file.write(training.train(*split, opened, loss or "ranking").to_json())
    note(
        f"Wrote {out}, from {links:,} links. "
        f"Measure it on other posts: twite eval GOLD --method {method} --model {out}"
    )


def _linked_posts(path: Path, kb: "KnowledgeBase") -> list[Post]:
    from twite.evaluation.gold import read_gold

    posts = [each.post for each in read_gold(path, kb) if each.entities is None]
    if not any(span.linked for post in posts for span in post.mentions):
        raise TwiteError(f"{path} has no linked spans, which training needs")
    return posts
