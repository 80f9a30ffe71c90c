"""`--compare`: the entities that set each group apart from the rest."""

from twite.errors import UsageError
from twite.reading.linked import LinkedCorpus
from twite.report.counts import CORRECTED, IDENTITY, Output, by_group
from twite.report.selection import Selection

_FIGURES = ("posts", "group_posts", "share", "other_posts", "other_share")
_LOG_ODDS = ("log_odds", "log_odds_low", "log_odds_high", "z")
_DIFFERENCES = ("difference_corrected", "difference_low", "difference_high")


def compare(corpus: LinkedCorpus, selection: Selection, is_corrected: bool) -> None:
    """Make the table `comparison`, by the weighted log-odds of Monroe, Colaresi and Quinn (2008).

    Each side's prior is the entity's share of all posts, with the weight of one post that mentions it.
    """
    if (groups := corpus.value("select count(*) from groups")) < 2:
        raise UsageError(
            f"--compare needs two or more values of {selection.groups[0]}; these posts have {groups}"
        )
    corpus.rows(
        """
        create table comparison as
        with sides as (
            select counts.*, group_posts as size, $1 - group_posts as other_size,
                   (sum(posts) over (partition by entity))::bigint - posts as other_posts
            from counts join groups using (group_id)
        ), cells as (
            select *, greatest($1 / greatest(posts + other_posts, 1) - 1, 1) as prior,
                   posts + 1 as yes, size - posts + prior as no,
                   other_posts + 1 as other_yes, other_size - other_posts + prior as other_no
            from sides where posts > 0
        ), odds as (
            select *, ln(yes / no) - ln(other_yes / other_no) as difference,
                   sqrt(1 / yes + 1 / no + 1 / other_yes + 1 / other_no) as error
            from cells
        )
        select *, round(other_posts / other_size, 8) as other_share, round(difference, 4) as log_odds,
               round(difference - 1.959964 * error, 4) as log_odds_low,
               round(difference + 1.959964 * error, 4) as log_odds_high, round(difference / error, 3) as z
        from odds
        """,
        [selection.posts],
    )
    if is_corrected:
        _add_corrected_differences(corpus)


def _add_corrected_differences(corpus: LinkedCorpus) -> None:
    """A group's corrected share less that of the rest. The groups' limits are combined by MOVER."""
    corpus.rows(
        """
        create or replace table comparison as
        with parts as (
            select group_id, entity, group_posts * share_corrected as middle,
                   (group_posts * (share_corrected - share_low)) ** 2 as below,
                   (group_posts * (share_high - share_corrected)) ** 2 as above
            from counts join groups using (group_id)
        ), rest as (
            select group_id, entity, sum(middle) over peers as middle, sum(below) over peers as below,
                   sum(above) over peers as above
            from parts window peers as (partition by entity
                rows between unbounded preceding and unbounded following exclude current row)
        )
        select comparison.*,
               round(share_corrected - coalesce(middle, 0) / other_size, 8) as difference_corrected,
               round(greatest(-1, difference_corrected
                   - sqrt((share_corrected - share_low) ** 2 + coalesce(above, 0) / other_size ** 2)), 8)
                   as difference_low,
               round(least(1, difference_corrected
                   + sqrt((share_high - share_corrected) ** 2 + coalesce(below, 0) / other_size ** 2)), 8)
                   as difference_high
        from comparison join rest using (group_id, entity)
        """
    )


def comparison_table(corpus: LinkedCorpus, selection: Selection, is_corrected: bool = False) -> Output:
    columns = (*IDENTITY, *_FIGURES, *_LOG_ODDS, *(*CORRECTED, *_DIFFERENCES) * is_corrected, "url")
    return by_group(corpus, selection, "comparison", columns, "group_id, log_odds_low desc, entity")
