"""The names among compromise-wikipedia's popular titles, which come in lower case and with nothing else."""

import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from training.builtin.checks import sample
from twite.kb.kinds import TYPE_OF_KIND
from twite.kb_build.lists import Lists, read_rows

_UNPACK = """
    import {unpack} from './efrt/package/builds/efrt.mjs'
    import model from './compromise-wikipedia/package/src/_model.js'
    console.log(Object.keys(unpack(model)).join('\\n'))
"""
# Model-labelled. The titles that it leaves out are common nouns, overviews or second titles of one entity.
_KINDS = {row["title"]: row["kind"] for row in read_rows(Path(__file__).with_name("popular-kinds.csv"))}


def popular_titles(packages: Path, lists: Lists) -> Iterator[dict[str, Any]]:
    command = ["node", "--input-type=module", "-e", _UNPACK]
    spellings = defaultdict(list)
    for title in sorted(sample().articles):
        spellings[title.lower()].append(title)
    for lowered in subprocess.check_output(command, cwd=packages, text=True).splitlines():
        for title in spellings[lowered]:
            if (kind := _KINDS.get(title)) or lists.find(title):
                yield {
                    "title": title,
                    "kind": kind,
                    "description": kind if kind in TYPE_OF_KIND else None,
                    "popularity": 1.5 if " " in title else 1.0,
                }
