"""`--gold`: the table `counts`, with shares corrected by a labelled sample."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from twite.base.arrays import Array
from twite.kb.store import KnowledgeBase
from twite.labelling.sample import sample_of
from twite.reading.linked import LinkedCorpus
from twite.report.gold import check_sample, load_gold
from twite.report.intervals import Stratum, corrected_share, growth_to_halve
from twite.report.selection import Selection
from twite.report.unlinked import KEY_PREFIX

_ROWS_TO_HALVE = 30
_FULL_GROUPS, _FULL_ENTITIES = 20, 50


class Correction(NamedTuple):
    """Precision and recall are over pairs of a post and an entity, which is what shares count."""

    labels: int
    passed_over: int
    more_to_halve: int | None
    precision: float | None
    recall: float | None
    remarks: list[str]


def correct(corpus: LinkedCorpus, selection: Selection, path: Path, kb: KnowledgeBase) -> Correction:
    load_gold(corpus, selection, path, kb)
    sample = sample_of(path)
    remarks = check_sample(corpus, sample, path)
    _compare_with_links(corpus)
    cells = corpus.database.execute(
        """
        select counts.rowid as place, posts, group_posts, coalesce(columns('^(linked|true)_'), 0),
               coalesce(group_labelled, 0) as labelled, coalesce(squares, 0) as squares
        from counts join groups using (group_id) left join outcomes using (group_id, entity)
        left join (select group_id, sum(copies) as group_labelled, sum(copies * copies) as squares
                   from copies group by all) using (group_id)
        order by posts desc, place
        """
    ).fetchnumpy()
    cell = {name: np.asarray(column, float) for name, column in cells.items()}
    linked = _stratum(cell["posts"], cell["linked_labelled"], cell["true_linked"], cell["linked_squares"])
    others = _stratum(
        cell["group_posts"] - cell["posts"],
        cell["labelled"] - cell["linked_labelled"],
        cell["true_missed"],
        cell["squares"] - cell["linked_squares"],
    )
    share, low, high = (column.round(8) for column in corrected_share(linked, others))
    estimates = {"place": cells["place"], "share": share, "low": low, "high": high, "size": cell["labelled"]}
    corpus.database.register("estimates", pa.table(estimates))
    # The gold says nothing about names that have no link.
    corpus.rows(
        f"""create or replace table counts as
            select counts.*, estimates.share as share_corrected, low as share_low, high as share_high,
                   size::bigint as group_labelled
            from counts left join estimates on place = if(entity like '{KEY_PREFIX}%', -1, counts.rowid)"""
    )
    # New labels are drawn from the whole file, so those that a filter leaves out are needed again too.
    ((labels, drawn, posts),) = corpus.rows(
        """select count(distinct label), (select count(*) from gold), (select count(*) from all_posts)
           from copies"""
    )
    top = np.flatnonzero(cell["labelled"])[:_ROWS_TO_HALVE]
    strata = (Stratum(*(column[top] for column in each)) for each in (linked, others))
    growth = growth_to_halve(*strata) if len(top) else None
    more = min(int(float(f"{drawn * (growth - 1):.2g}")), posts - drawn) if growth else None
    if more:
        remarks.append(f"About {more:,} more labels would halve the intervals of the commonest entities.")
    right, found, missed = linked.true.sum(), linked.labelled.sum(), others.true.sum()
    precision, recall = (right / whole if whole else None for whole in (found, right + missed))
    return Correction(
        labels, sample.dropped + sample.skipped if sample else 0, more, precision, recall, remarks
    )


def _compare_with_links(corpus: LinkedCorpus) -> None:
    """Make `outcomes`, and give `counts` a row wherever only the gold has an entity.

    The commonest entities get one in each large group too, since a count of 0 may be all misses.
    """
    corpus.rows(
        f"""
        create table copies as
        select label, group_id, count(*) as copies from labelled join posts using (post) group by all;
        create table outcomes as
        with found as (
            select label, group_id, entity, count(*) as linked
            from labelled join posts using (post) join named using (post)
            where mentions > 0 and entity not like '{KEY_PREFIX}%' group by all
        ), compared as (
            select group_id, entity, coalesce(linked, 0) as linked, copies
            from found full join (from truths join copies using (label)) using (label, group_id, entity)
        )
        select group_id, entity, sum(linked) as linked_labelled, sum(linked * linked) as linked_squares,
               sum(linked) filter (copies not null) as true_linked, sum(copies - linked) as true_missed
        from compared group by all;
        insert into counts by name
        select group_id, entity, 0 as mentions, 0 as posts, 0 as addressed, 0 as share,
               if(has_authors, 0, null) as authors
        from (select group_id, entity from outcomes
              union from (select group_id from groups order by group_posts desc, group_id
                  limit {_FULL_GROUPS}),
                         (select entity from counts where posts > 0 and entity not like '{KEY_PREFIX}%'
                          group by entity order by sum(posts) desc, entity limit {_FULL_ENTITIES}))
        join groups using (group_id) anti join counts using (group_id, entity)
        """
    )


def _stratum(posts: Array, labelled: Array, true: Array, squares: Array) -> Stratum:
    """A repeated post has one label for all its copies. Kish's formula says what such labels are worth."""
    return Stratum(posts, labelled, true, labelled**2 / np.maximum(squares, 1))
