"""The page's chart over time, on one clock."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

from twite.reading.linked import LinkedCorpus
from twite.report.selection import mixes_clocks, time_in

_TOP = 6
_FEWEST_BARS, _MOST_BARS = 4, 180
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800, "month": 2_630_000}
_FORMATS = {"second": "%H:%M:%S", "minute": "%H:%M", "hour": "%d %b %H:00", "month": "%b %Y", "year": "%Y"}
# A time is taken for a mistake if it is this many times further out than the middle nine tenths are wide.
_FAR = 20
_LEAST_WIDTH = timedelta(hours=1)


class Timeline(NamedTuple):
    """`by_name` has the posts that mention an entity in each period. `left_out` are far from all others."""

    period: str
    clock: str
    days: tuple[date, date]
    starts: list[datetime]
    all_posts: list[int]
    by_name: list[tuple[str, list[int]]]
    without_time: int
    left_out: int

    def label(self, start: datetime) -> str:
        return start.strftime(_FORMATS.get(self.period, "%d %b %Y"))


def timeline(corpus: LinkedCorpus, zone: str | None) -> Timeline | None:
    """It needs the table `ranked`."""
    zone = zone or ("UTC" if mixes_clocks(corpus, "posts") else None)
    corpus.rows(f"create table times as select post, {time_in(zone)} as time from posts")
    ((low, high, without_time),) = corpus.rows(
        """select quantile_disc(time, 0.05) filter (year(time) between 1980 and 2200),
                  quantile_disc(time, 0.95) filter (year(time) between 1980 and 2200), count(*) - count(time)
           from times"""
    )
    if low is None:
        return None
    reach = min(_FAR * max(high - low, _LEAST_WIDTH), timedelta(days=36_500))
    left_out = corpus.value("delete from times where time not between ? and ?", [low - reach, high + reach])
    ((first, last, posts, has_hours),) = corpus.rows(
        "select min(time), max(time), count(time), bool_or(time != date_trunc('day', time)) from times"
    )
    period = _period((last - first).total_seconds(), posts, has_hours)
    query = f"select generate_series(date_trunc('{period}', ?::timestamp), ?, interval 1 {period})"
    starts = corpus.value(query, [first, last])
    start = f"date_trunc('{period}', time)::timestamp"
    counted = corpus.rows(
        f"""select rank, {start}, count(*) from named join ranked using (entity) join times using (post)
            where rank <= {_TOP} and named.mentions > 0 group by all
            union all select 0, {start}, count(*) from times group by all"""
    )
    counts = {(rank, at): size for rank, at, size in counted}
    names = corpus.rows(f"select rank, name from ranked where rank <= {_TOP} order by rank")
    (_, all_posts), *by_name = (
        (name, [counts.get((rank, at), 0) for at in starts]) for rank, name in [(0, ""), *names]
    )
    clock = zone or "the posts' own clock"
    return Timeline(
        period, clock, (first.date(), last.date()), starts, all_posts, by_name, without_time, left_out
    )


def _period(span: float, posts: int, has_hours: bool) -> str:
    """The shortest that fits, unless most of its bars would be empty and a longer one still gives several."""
    bars = {name: span / size for name, size in _SECONDS.items() if has_hours or size >= _SECONDS["day"]}
    fitting = [name for name, count in bars.items() if count < _MOST_BARS] or ["year"]
    is_sparse = len(fitting) > 1 and bars[fitting[0]] > posts / 2 and bars[fitting[1]] >= _FEWEST_BARS
    return fitting[is_sparse]
