"""`twite kb info` and `twite kb lookup`."""

from pathlib import Path

import click

from twite.cli.kb_build import build, install, pack
from twite.cli.options import json_option, kb_option, note, open_kb
from twite.cli.tables import print_json, print_table, wants_table


@click.group()
def kb() -> None:
    """Build or share a knowledge base, or look inside one."""


for command in (build, pack, install):
    kb.add_command(command)


@kb.command()
@kb_option
@json_option
def info(kb: Path | None, as_json: bool) -> None:
    """Show what a KB holds, and check every byte of it."""
    from twite.kb.summary import summarise

    summary = summarise(open_kb(kb))
    if not wants_table(as_json):
        print_json([summary])
        return
    facts = [
        ("Folder", summary.folder),
        ("Build", f"{summary.build_id}, {summary.built_at}, format {summary.version}"),
    ]
    facts += [("Wikipedia", summary.wiki), ("Languages", ", ".join(summary.languages))]
    facts += [("Core list", "yes" if summary.has_core_list else "no")]
    print_table(
        (),
        facts
        + [(name.replace("_", " ").capitalize(), f"{count:,}") for name, count in summary.counts.items()],
    )
    total = summary.counts["entities"]
    for heading, counts in (("Type", summary.types), ("Kind", summary.kinds)):
        print()
        print_table(
            (heading, "Entities", "Share"),
            [(name, f"{count:,}", f"{count / total:.1%}") for name, count in counts.items()],
        )
    if summary.commonest_classes:
        most = summary.commonest_classes[0].entities
        rows = [
            (
                each.label,
                each.qid,
                each.type or "unknown",
                f"{each.entities:,}",
                "#" * round(30 * each.entities / most),
            )
            for each in summary.commonest_classes
        ]
        print()
        print_table(("Class", "QID", "Type", "Entities", ""), rows)


@kb.command()
@click.argument("alias")
@kb_option
@click.option(
    "--limit", type=click.IntRange(1), default=20, metavar="N", help="Show at most N candidates. Default: 20."
)
@click.option("--lang", metavar="CODE", help="As in a post in this language, such as de.")
@json_option
def lookup(alias: str, kb: Path | None, limit: int, lang: str | None, as_json: bool) -> None:
    """List the candidates of a name, @handle or $ticker, the likeliest first."""
    from twite.kb.summary import describe_senses

    opened = open_kb(kb)
    senses = opened.in_language((lang or opened.language).lower()).lookup(alias)
    described = describe_senses(opened, senses[:limit])
    if not described:
        note(f"The KB has no alias {alias!r}.")
    elif wants_table(as_json):
        rows = [
            (s.title, s.qid, s.type, s.kind, f"{s.prior:.3f}", s.anchors, s.description) for s in described
        ]
        print_table(("Entity", "QID", "Type", "Kind", "Prior", "Anchors", "Description"), rows)
    else:
        print_json(described)
    if len(senses) > limit:
        note(f"{len(senses) - limit} more; raise --limit to see them.")
