"""Which files to read, of those that are named or that a folder or a zip archive holds."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from twite.base import files
from twite.errors import TwiteError, cannot_read
from twite.reading.formats import format_of
from twite.reading.json_values import OTHER_SECTION
from twite.reading.sources import FORMAT_BY_ENDING, Source, members_of
from twite.reading.text import Text
from twite.records import is_linked

_ADVICE_BY_ENDING = {
    **dict.fromkeys((".xls", ".ods", ".numbers"), "save it as .xlsx or CSV"),
    **dict.fromkeys((".tar", ".tgz", ".7z", ".rar"), "unpack it, and name the folder"),
}
_ARCHIVE, _OWN, _NOTES = "an archive's other files", "Twite's own files", "plain text beside data files"
_POSTS_OF_AN_ARCHIVE = re.compile(
    r"(?:community-)?tweets?(?:-part\d+)?\.js|(?:outbox|your_posts\w*|posts_\d+|reels"
    r"|(?:post_|reels_)?comments(?:_\d+)?|threads_and_replies"
    r"|group_posts_and_comments|your_comments_in_groups)\.json"
)
# By what shows that a folder is an archive of X, Meta, Telegram or Mastodon, its other files.
_REST_OF_AN_ARCHIVE = {
    "data/tweets.js data/tweet.js": r"assets(?:/|$)|Your archive\.html$|data/(?:.*\.js$|\w+_media(?:/|$))",
    "personal_information your_facebook_activity your_instagram_activity": (
        r"start_here\.html$|(?:your_\w+_activity|\w+_information|apps_and_websites_off_of_\w+"
        r"|connections|preferences|messages|media)/.+\.\w+$"
    ),
    "result.json": r"chats/chat_\d+/",
    "outbox.json": r"media_attachments\b|(?:actor|likes|bookmarks)\.json$|(?:avatar|header)\.\w+$",
}
_NOT_DATA = re.compile(r"(?:^|/)(?:\.|__MACOSX/|~\$|_SUCCESS|(?i:readme|licen[cs]e)(?:\.\w+)?$)")
_COMPANIONS = (files.SETTINGS_ENDING, files.REJECTS_ENDING, files.UNFINISHED_ENDING, files.JOURNAL_ENDING)
# Columns by which Twite's tables are known, whatever they are called.
_OWN_TABLES = (
    "mention start end qid confidence, source target npmi, entity into, entity group_posts, "
    "aliases linked_to, aliases title, entity is_area, state_probability city_probability"
)
_PREDICTIONS = re.compile(r'\{"predictions":\[|\S+\t\d+\t\d+\t\S+\t[\d.]+\t(?:PER|LOC|ORG|MISC)$')


def find_sources(paths: Iterable[str | Source]) -> tuple[list[Source], dict[str, list[str]]]:
    """The files to read, in order, and the names of the others, by why they are passed over."""
    sources: list[Source] = []
    passed_over: dict[str, list[str]] = {}
    for source, reason in (found for path in paths for found in _named(path)):
        if reason:
            passed_over.setdefault(reason, []).append(source.name)
        else:
            sources.append(source)
    if passed_over and not sources:
        said = "; ".join(f"{reason}, such as {names[0]}" for reason, names in passed_over.items())
        raise TwiteError(f"there is no file of posts to read. Passed over: {said}")
    return sources, passed_over


def _named(path: str | Source) -> list[tuple[Source, str | None]]:
    if isinstance(path, Source):
        return [(path, None)]
    source, ending = Source(path), files.ending_of(path)
    if path == files.STANDARD_INPUT:
        return [(source, None)]
    if not os.path.exists(path):
        raise TwiteError(f"there is no file {path}" + ("; to link a text, use --text" if " " in path else ""))
    if advice := _ADVICE_BY_ENDING.get(ending):
        raise TwiteError(f"Twite does not read {ending} files such as {path}; {advice}")
    if _is_rest_of_an_archive(source) or not (os.path.isdir(path) or ending == ".zip"):
        return [(source, _why_not_posts(source, is_named=True))]
    held = list(_under(path, set())) if os.path.isdir(path) else _inside(path)
    if not held:
        raise TwiteError(f"{path} holds no file of posts that Twite reads")
    reasons = [_why_not_posts(each, is_named=False) for each in held]
    # A folder of nothing but plain text, or of the parts of one result, was named to be read.
    if None not in reasons:
        is_result = all(re.fullmatch(r"part-\d+\.parquet", each.own_path.name) for each in held)
        reasons = [None if is_result or reason == _NOTES else reason for reason in reasons]
    return list(zip(held, reasons, strict=True))


def _under(folder: str, seen: set[str]) -> Iterator[Source]:
    """Through symbolic links, but each file once."""
    try:
        names = sorted(os.listdir(folder), key=_natural_order)
    except OSError as error:
        raise cannot_read(folder, error) from error
    seen.add(os.path.realpath(folder))
    for path in (os.path.join(folder, name) for name in names if not _NOT_DATA.search(name)):
        if (real := os.path.realpath(path)) in seen:
            continue
        seen.add(real)
        if os.path.isdir(path) and not path.endswith(_COMPANIONS):
            yield from _under(path, seen)
        else:
            yield from _inside(path) if files.ending_of(path) == ".zip" else [Source(path)]


def _inside(archive: str) -> list[Source]:
    names = sorted(members_of(archive), key=_natural_order)
    return [Source(archive, name) for name in names if not _NOT_DATA.search(name)]


def _why_not_posts(source: Source, *, is_named: bool) -> str | None:
    name = source.own_path.name
    ending = files.ending_of(name)
    if _is_rest_of_an_archive(source):
        return _ARCHIVE
    if is_named and source.is_stream:
        return None
    if name.endswith(_COMPANIONS) or (not is_named and source.beside(name + files.JOURNAL_ENDING)):
        return _OWN
    # Reddit's dumps have names such as RC_2020-01.zst.
    is_only_packed = not ending and name.endswith(files.COMPRESSED_ENDINGS)
    if not is_named and (source.is_stream or not (is_only_packed or ending in (*FORMAT_BY_ENDING, ".txt"))):
        return "files of other kinds"
    lines, record = _opening(source)
    opening = lines[0].strip() if lines else ""
    if OTHER_SECTION.match(opening):
        return _ARCHIVE
    names = set(record or re.split(r'"?[,;\t]"?', opening))
    if any(names.issuperset(table.split()) for table in _OWN_TABLES.split(",")) or _PREDICTIONS.match(
        opening
    ):
        return _OWN
    if is_named:
        return None
    if is_linked(record):
        return _OWN
    if not source.size or (ending == ".js" and not opening.startswith("window.YTD.")):
        return "files of other kinds" if source.size else "empty files"
    return _NOTES if ending in (".txt", "") and format_of(lines) == "text" else None


def _opening(source: Source) -> tuple[list[str], dict[str, object]]:
    """The first lines, and the record that the first holds, if any. The reader will tell any fault."""
    opening: list[str] = []
    with suppress(TwiteError, ValueError, OSError, RecursionError), source.open() as file:
        if files.ending_of(source.own_path) == ".parquet":
            import pyarrow.parquet as pq

            is_own = b"twite_record_version" in (pq.read_schema(file).metadata or ())
            return [], {"text": "", "mentions": [], "row": 1} if is_own else {}
        text = Text(source.unpacked(file), source)
        opening = text.opening()
        return opening, msgspec.json.decode(
            next((line.text for line in text.lines() if line.text.strip()), ""), type=dict
        )
    return opening, {}


def _is_rest_of_an_archive(source: Source) -> bool:
    """Of an account's archive only the posts are read, and never its private messages."""
    path = source.own_path
    return not _POSTS_OF_AN_ARCHIVE.fullmatch(path.name) and any(
        re.match(rest, path.relative_to(root).as_posix())
        and any(source.has_beside(Path(root, mark)) for mark in marks.split())
        for root in path.parents
        for marks, rest in _REST_OF_AN_ARCHIVE.items()
    )


def _natural_order(name: str) -> list[str]:
    """So that tweets.js, tweets-part2.js and tweets-part10.js come in that order."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in re.split(r"[/.]", name)]
