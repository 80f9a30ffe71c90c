"""A labelled sample, matched to the posts and entities of a report."""

import re
from pathlib import Path

from twite.errors import TwiteError
from twite.evaluation.addresses import with_entity
from twite.evaluation.gold import GoldPost, read_gold
from twite.kb.store import KnowledgeBase
from twite.labelling.sample import Sample
from twite.reading.linked import LinkedCorpus
from twite.records import Span, type_named
from twite.report.mentions import wanted
from twite.report.merging import EntityKeys, loosely
from twite.report.selection import Selection

_OPENING_HANDLES = re.compile(r"\s*(?:[@＠][\w.@-]*\w\s*)*")
# Spreadsheets and editors change line ends and trailing spaces.
_WORDING = r"trim(regexp_replace({}, '\s+', ' ', 'g'))"
_ENTITY_COLUMNS = """entity varchar, title varchar, qid varchar, url varchar, type varchar, kind varchar,
    lat double, lon double, other_kinds varchar[]"""
# The linker and `twite label` may differ by a few posts, as over empty ones.
_LEAST_SHARE_DRAWN_FROM = 0.95
_FEWEST_TO_TELL_ORDER = 10


def load_gold(corpus: LinkedCorpus, selection: Selection, path: Path, kb: KnowledgeBase) -> None:
    """Make `gold` (label, id, text), `labelled` (post, label) and `truths` (label, entity)."""
    # Of a post that is labelled twice, the last label holds.
    gold = list({(each.post.id, each.post.text): each for each in read_gold(path, kb)}.values())
    _match_posts(corpus, gold, path)
    _match_entities(corpus, gold, kb)
    question = selection.question
    corpus.rows(
        f"""create table truths as select distinct label, entity from gold_mentions
            semi join (from entities where {wanted(question.types, question.kinds)}) using (entity)"""
    )
    if not corpus.rows("from labelled limit 1"):
        raise TwiteError(f"none of the {len(gold):,} posts of {path} is among those that the report counts")


def _match_posts(corpus: LinkedCorpus, gold: list[GoldPost], path: Path) -> None:
    rows = [(label, each.post.id, each.post.text) for label, each in enumerate(gold)]
    corpus.store("gold", "label bigint, id varchar, text varchar", rows)
    corpus.rows(
        f"""
        create table same_ids as select post, id, {_WORDING.format("text")} as wording
        from all_posts semi join gold using (id);
        create table matches as
        select post, label from same_ids join gold
        on same_ids.id = gold.id and wording = {_WORDING.format("gold.text")};
        create table labelled as select post, max(label) as label from matches semi join posts using (post)
        group by post
        """
    )
    query = (
        "select id, id in (select id from same_ids) from gold anti join matches using (label) order by label"
    )
    if strangers := corpus.rows(query):
        post_id, is_there = strangers[0]
        raise TwiteError(
            f"{path} is not a sample of these posts: {len(strangers):,} of its {len(gold):,} are not among "
            f"them. The id {post_id!r}, for one, {'has another text' if is_there else 'is missing'}. "
            "Link the very posts that the sample was drawn from, or draw one with "
            "`twite label LINKED --sample N`"
        )


def _match_entities(corpus: LinkedCorpus, gold: list[GoldPost], kb: KnowledgeBase) -> None:
    """An entity that the linker never found is added to `entities`, with what the KB knows of it."""
    keys = EntityKeys(corpus)
    merges = {loosely(source): target for source, target in corpus.rows("from merges")}
    new: dict[str, tuple[object, ...]] = {}
    new_keys: dict[str, str] = {}

    def key_of(span: Span) -> str:
        followed = with_entity(span, span.qid or span.title or "", kb)
        if span.qid and span.title and not followed.title:
            followed = with_entity(span, span.title, kb)
        names = [name for name in (span.qid, span.title, followed.qid, followed.title, *span.also) if name]
        key = next(filter(None, map(keys.find, names)), None)
        key = next((merges[name] for name in map(loosely, [key] if key else names) if name in merges), key)
        if key not in keys.exact:
            known = (new_keys[name] for name in map(loosely, names) if name in new_keys)
            own = key or next(known, followed.qid or followed.title or "")
            new_keys.update(dict.fromkeys(map(loosely, names), own))
            about = _described(followed, kb)
            new.setdefault(own, (own, key, None, None, *about[3:]) if key else (own, *about))
            return own
        return key or ""

    rows = [(label, key_of(span)) for label, each in enumerate(gold) for span in _topics(each)]
    corpus.store("gold_mentions", "label bigint, entity varchar", rows)
    corpus.store("gold_entities", _ENTITY_COLUMNS, list(new.values()))
    corpus.rows("insert into entities by name select *, coalesce(title, entity) as name from gold_entities")


def _topics(gold: GoldPost) -> list[Span]:
    """As in the counts, the handles that open a reply are no mentions."""
    if gold.entities is not None:
        return [span for span in gold.entities if span.linked]
    opening = _OPENING_HANDLES.match(gold.post.text)
    return [
        span for span in gold.post.mentions if span.linked and span.end > (opening.end() if opening else 0)
    ]


def _described(span: Span, kb: KnowledgeBase) -> tuple[object, ...]:
    number = kb.by_title(span.title) if span.title else None
    if number is None:
        return (span.title, span.qid, None, type_named(span.type), None, None, None, None)
    title, _, url, type_, *kind_and_place, _ = kb.entity(number)
    return (title, span.qid, url, type_ or type_named(span.type), *kind_and_place, kb.other_kinds(number))


def check_sample(corpus: LinkedCorpus, sample: Sample | None, path: Path) -> list[str]:
    """Refuse a sample that is known not to be random. Returns what the user should be told."""
    ((size, last, in_file, counted),) = corpus.rows(
        """select count(*), max(first), (select count(*) from all_posts),
                  (select count(distinct (id, body)) from posts join all_posts using (post))
           from (select min(post) as first from matches group by label)"""
    )
    passed_over = sample.dropped + sample.skipped if sample else 0
    is_opening = size >= _FEWEST_TO_TELL_ORDER and last < 1.2 * (size + passed_over) < in_file / 2
    advice = "draw from all of them with `twite label LINKED --sample N`"
    if sample and not sample.is_random:
        is_unfinished = size + sample.dropped < (sample.population or 0)
        if is_opening or (sample.is_random is False and is_unfinished):
            raise TwiteError(
                f"{path} has the first of the posts, and only a random sample corrects shares; {advice}"
            )
    if sample and sample.population and sample.population < _LEAST_SHARE_DRAWN_FROM * counted:
        raise TwiteError(
            f"{path} was drawn from {sample.population:,} posts, and the report counts {counted:,}; "
            f"narrow it to those with --where, or {advice}"
        )
    used = corpus.value("select count(distinct label) from labelled")
    said = [f"Labelled posts: {size:,}" + f", of which {used:,} are counted here" * (used < size) + "."]
    if sample and passed_over:
        said.append(
            f"Dropped while labelling: {sample.dropped:,}. Skipped: {sample.skipped:,}. "
            "The linker is taken to err on those as it does on the labelled posts."
        )
    if not sample or sample.is_random is None:
        seen = (
            "They are the first posts of the file" if is_opening else "How they were chosen is not on record"
        )
        said.append(f"{seen}; the correction holds only if they are a random sample.")
    return said
