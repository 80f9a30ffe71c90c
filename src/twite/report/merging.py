"""`--merge`: counting several entities, or unlinked names, as one."""

import unicodedata
from pathlib import Path

from rapidfuzz import process

from twite.errors import TwiteError
from twite.reading.delimited import delimited_rows
from twite.reading.lines import read_lines
from twite.reading.linked import LinkedCorpus
from twite.reading.rows import Line, Unreadable
from twite.report.unlinked import KEY_PREFIX, group_unlinked_names, name_key
from twite.writing.spreadsheet import safe_cell

_HEADERS = (("entity", "into"), ("from", "into"), ("from", "to"), ("title", "into"))
_PLAIN_SIGNS = str.maketrans("_–—’", " --'")
_MOST_LISTED = 5


class EntityKeys:
    """Finds an entity of the linked file by its key, QID or title."""

    def __init__(self, corpus: LinkedCorpus) -> None:
        rows = corpus.rows(
            f"select entity, qid, title from entities where entity not like '{KEY_PREFIX}%' order by 1 desc"
        )
        self.exact = {row[at]: row[0] for at in (2, 1, 0) for row in rows if row[at]}
        self._loose = {loosely(name): key for name, key in self.exact.items()}

    def find(self, name: str) -> str | None:
        return self.exact.get(name) or self._loose.get(loosely(name))


def loosely(name: str) -> str:
    """Titles as people type them: in any case, with underscores, or with a hyphen for a dash."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().translate(_PLAIN_SIGNS).split())


def merge_entities(corpus: LinkedCorpus, path: Path) -> list[str]:
    """Fill `merges`, and make `all_mentions` follow it. Returns what the user should be told."""
    keys, pairs = EntityKeys(corpus), _read_pairs(path)
    new_names = {loosely(target): target.removeprefix(KEY_PREFIX) for _, _, target in reversed(pairs)}
    targets: dict[str, str] = {}
    for number, *names in pairs:
        source, target = (keys.find(name) or new_names.get(loosely(name), name) for name in names)
        if source != target and targets.setdefault(source, target) != target:
            raise TwiteError(f"{path}, line {number}: {names[0]!r} is already merged into something else")
    final = {source: _last_target(targets, source, path) for source in targets}
    corpus.store("merges", "source varchar, target varchar", list(final.items()))
    # A new name takes in the unlinked mentions of that very name.
    unknown = {name: final.get(name, name) for name in (*final, *final.values()) if name not in keys.exact}
    found = _merge_unlinked(corpus, unknown)
    corpus.rows(
        """
        create view merged_mentions as
        select sure_mentions.*, coalesce(merges.target, spellings.target) as target
        from sure_mentions left join merges on entity = source
        left join merged_spellings spellings on if(entity is null, sure_mentions.text, null) = spellings.text;
        insert into entities by name
        select target as entity, target as title, target as name, mode(type order by type) as type,
               mode(kind order by kind) as kind
        from merged_mentions where target not null and target not in (select entity from entities) group by 1;
        create or replace view all_mentions as
        select post, start, text, form, coalesce(target, own.entity) as entity, """
        + ", ".join(
            f"if(target is null, own.{name}, entities.{name}) as {name}"
            for name in ("title", "qid", "type", "kind", "other_kinds", "lat", "lon", "url")
        )
        + " from merged_mentions own left join entities on target = entities.entity"
    )
    absent = [
        name for name in final if name in unknown and name not in found and name not in targets.values()
    ]
    said = [f"Merged {len(final) - len(absent):,} into others, by {path.name}."]
    if absent:
        listed = "; ".join(_with_hint(name, keys) for name in absent[:_MOST_LISTED])
        said.append(f"Not in these posts, and so not merged ({len(absent):,}): {listed}.")
    return said


def _last_target(targets: dict[str, str], name: str, path: Path) -> str:
    for _ in range(len(targets) + 1):
        if name not in targets:
            return name
        name = targets[name]
    raise TwiteError(f"{path} merges in a circle, through {name!r}; let one of them be the last")


def _merge_unlinked(corpus: LinkedCorpus, targets: dict[str, str]) -> set[str]:
    """Make `merged_spellings`, with every variant of these names. Returns those that were found."""
    spellings = []
    if targets:
        group_unlinked_names(corpus)
        spellings = corpus.rows("select text, name from unlinked_names")
    groups = {name_key(text): name for text, name in spellings}
    found = {
        name: group for name in targets if (group := groups.get(name_key(name.removeprefix(KEY_PREFIX))))
    }
    by_group = {group: targets[name] for name, group in found.items()}
    rows = [(text, by_group[group]) for text, group in spellings if group in by_group]
    corpus.store("merged_spellings", "text varchar, target varchar", rows)
    return set(found)


def _with_hint(name: str, keys: EntityKeys) -> str:
    close = process.extractOne(name, list(keys.exact), processor=loosely, score_cutoff=85)
    return f"{name} (is it {close[0]}?)" if close else name


def _read_pairs(path: Path) -> list[tuple[int, str, str]]:
    """A line's number, an entity and its target. A row without a target is passed over."""
    lines = (Line(number, f"{text}\n") for number, text in read_lines(path))
    rows = []
    for row in delimited_rows(lines, "into", ",", lambda _: None):
        if isinstance(row, Unreadable):
            raise TwiteError(f"{path}, line {row.line}: {row.reason}")
        rows.append(row)
    if (place := _find_header([row.cells for row in rows])) is None:
        raise TwiteError(f"{path} needs a header with the columns entity and into")
    header, pairs = [cell.strip().lower() for cell in rows[place].cells], []
    columns = next(each for each in _HEADERS if set(each) <= set(header))
    for number, cells in rows[place + 1 :]:
        if "".join(cells[len(header) :]).strip():
            raise TwiteError(f"{path}, line {number}: too many cells; quote a title that holds a comma")
        given = dict(zip(header, cells, strict=False))
        source, target = (_as_meant(given.get(name, "").strip()) for name in columns)
        if source and target:
            pairs.append((number, source, target))
    return pairs


def _as_meant(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return cell[1:] if cell and safe_cell(cell[1:]) == cell else cell


def _find_header(rows: list[list[str]]) -> int | None:
    names = ({cell.strip().lower() for cell in row} for row in rows)
    return next((at for at, row in enumerate(names) if any(row >= set(each) for each in _HEADERS)), None)
