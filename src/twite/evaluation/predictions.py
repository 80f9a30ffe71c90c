"""Another linker's predictions, lined up with the gold posts."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from twite.errors import TwiteError
from twite.evaluation.addresses import AddressedSpan, with_address_followed, with_entity
from twite.evaluation.gold import parsed_lines
from twite.kb.store import KnowledgeBase
from twite.reading.lines import at_line
from twite.records import Post, Span


class _ElevantMention(msgspec.Struct):
    start_char: int
    end_char: int
    entity_reference: str | None = None


class _Prediction(msgspec.Struct):
    id: str | int | None = None
    text: str | None = None
    mentions: list[AddressedSpan] | None = None
    predictions: list[_ElevantMention] | None = None


def read_predictions(path: Path, gold: Sequence[Post], kb: KnowledgeBase) -> list[Post]:
    """A post for each gold post: by id or, for lines without one, by position."""
    lines = _lines_for(path, gold)
    ids = [None if prediction.id is None else str(prediction.id) for _, prediction in lines]
    if not any(ids) and len(lines) != len(gold):
        raise TwiteError(
            f"{path} has no ids, so it needs a line for each of {len(gold)} gold posts; it has {len(lines)}"
        )
    in_order = not any(ids) or ids == [post.id for post in gold]
    by_id = dict(zip(ids, lines, strict=True))
    for post_id, (_, prediction) in zip(ids, lines, strict=True):
        if not in_order and by_id[post_id][1] != prediction:
            raise TwiteError(f"{path} has different lines with the id {post_id!r}; give each post one line")
    if all(prediction.mentions is None and prediction.predictions is None for _, prediction in lines):
        raise TwiteError(f'no line of {path} has "mentions" or "predictions"')
    posts = []
    for position, post in enumerate(gold):
        number, prediction = lines[position] if in_order else by_id.get(post.id, (0, _Prediction()))
        with at_line(path, number):
            if prediction.text not in (None, post.text):
                raise TwiteError(
                    f"the text is not that of the gold post {post.id}, so the offsets cannot be compared"
                )
            posts.append(Post(post.text, post.id, mentions=_spans(prediction, kb)))
    return posts


def _lines_for(path: Path, gold: Sequence[Post]) -> list[tuple[int, _Prediction]]:
    """With their numbers. Lines for other posts are not kept, since gold may be a sample of a huge file."""
    decoder, wanted = msgspec.json.Decoder(_Prediction, strict=False), {post.id for post in gold}
    lines, other = [], None
    for number, prediction in parsed_lines(path, lambda line, number: (number, decoder.decode(line))):
        if prediction.id is None or str(prediction.id) in wanted:
            lines.append((number, prediction))
        else:
            other = other or str(prediction.id)
    if other and all(prediction.id is None for _, prediction in lines):
        raise TwiteError(
            f"no id in {path} is a gold post's: it starts with {other!r}, and the gold with {gold[0].id!r}"
        )
    return lines


def _spans(prediction: _Prediction, kb: KnowledgeBase) -> list[Span]:
    spans = [with_address_followed(mention, kb) for mention in prediction.mentions or ()]
    for found in prediction.predictions or ():
        span, name = Span(found.start_char, found.end_char), found.entity_reference
        spans.append(with_entity(span, name, kb) if name and not name.startswith(("NIL", "<")) else span)
    return spans
