"""Make the tutorial's invented posts, and the right links of a random sample of them.

Each post is put together from the phrases below, so its links are known without a linker.
"""

import csv
import json
import random
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

POSTS, LABELLED = 1500, 300
# By slot: a title, its weight among the press and among fans, the press's spellings, and the fans'.
NAMES = {
    "club": [
        ("Arsenal F.C.", 5, 6, "Arsenal", "Arsenal|arsenal|#Arsenal"),
        ("Liverpool F.C.", 6, 4, "Liverpool", "Liverpool|liverpool|#LFC"),
        ("Reading F.C.", 5, 5, "Reading FC", "reading|reading|reading|Reading|Reading FC"),
        ("Tottenham Hotspur F.C.", 1, 4, "Tottenham Hotspur|Tottenham", "Tottenham|tottenham|Spurs|spurs"),
        ("Real Madrid CF", 3, 1, "Real Madrid", "Real Madrid|real madrid"),
    ],
    "player": [
        ("Erling Haaland", 4, 4, "Erling Haaland|Haaland", "Haaland|haaland"),
        ("Mohamed Salah", 4, 3, "Mohamed Salah|Salah", "Salah|mo salah"),
        ("Bukayo Saka", 1, 5, "Bukayo Saka", "Saka|bukayo saka"),
        ("Kylian Mbappé", 3, 1, "Kylian Mbappé|Mbappé", "Mbappe|mbappe"),
        (None, 1, 3, "Teo Varnhagen", "Teo Varnhagen|Varnhagen|#TeoVarnhagen"),
    ],
    "cup": [
        ("Premier League", 6, 2, "Premier League", "Premier League|premier league"),
        ("2030 FIFA World Cup", 2, 1, "2030 FIFA World Cup", "2030 World Cup"),
        ("2026 FIFA World Cup", 2, 1, "2026 FIFA World Cup", "2026 World Cup"),
    ],
    "place": [(name, 1, 1, name, name) for name in ("London", "Paris", "Lisbon", "Istanbul", "Chicago")],
}
TYPES = {"club": "ORG", "player": "PER", "cup": "MISC", "place": "LOC"}
PHRASES = {
    "press": """{club} beat {club} after a late penalty
        {club} will be without three defenders for the match against {club}
        {player} returns to training ahead of the {cup}
        {player} signs a new contract, the club has confirmed
        {club} report record revenue as ticket prices rise again
        Analysis: what the new offside rule means for the {cup}
        {club} to play a friendly in {place} this summer
        Officials meet in {place} to discuss the schedule of the {cup}
        {player} is named player of the month
        The coach of {club} says that the title race is still open
        Broadcasters agree a new deal for the {cup}
        Referees will explain their decisions to the crowd from next season
        Attendance in the lower leagues is the highest in decades""",
    "fans": """cannot believe {club} dropped points again
        {club} away on a tuesday night, pray for me
        we are so much better than {club} and everyone knows it
        {player} is the best I have seen in years
        somebody tell {player} that passing is allowed
        if {club} beat {club} I will never stop talking about it
        {player} against {club} is going to be fun
        saving up for the {cup} already
        six hours on a coach to {place} to watch {club} lose
        my dad has supported {club} for fifty years, poor man
        that referee should never work again
        eight pounds for a pie is robbery
        lost my voice and it is only half time""",
}
ENDINGS = {
    "press": "|.|. Full report to follow.|. More at six.|, sources say.|, we understand.|. Live updates.",
    "fans": "|| honestly| lol|!!| and I mean it|, what a season| tbh|, no notes| 😭|, see you saturday",
}


def make_post(number, chance):
    source = chance.choices(("press", "fans"), (2, 3))[0]
    phrase = chance.choice(PHRASES[source].splitlines()).strip()
    text, mentions, used = "", [], []
    for place, part in enumerate(re.split(r"[{}]", phrase)):
        if place % 2:
            names = [name for name in NAMES[part] if name not in used]
            used += chance.choices(names, [name[1 if source == "press" else 2] for name in names])
            spelling = chance.choice(used[-1][3 if source == "press" else 4].split("|"))
            span = {"start": len(text), "end": len(text) + len(spelling), "text": spelling}
            mentions.append(span | {"type": TYPES[part], "title": used[-1][0]})
        text += spelling if place % 2 else part
    text += chance.choice(ENDINGS[source].split("|"))
    author = f"desk_{chance.randint(1, 12)}" if source == "press" else f"fan_{chance.randint(1, 300)}"
    day = chance.choices(range(28), [3 if day % 7 > 4 else 1 for day in range(28)])[0]
    time = datetime(2025, 3, 3, 8, tzinfo=UTC) + timedelta(days=day, minutes=chance.randrange(900))
    row = {
        "id": str(number),
        "created_at": time.isoformat(),
        "author": author,
        "source": source,
        "text": text,
    }
    return row, mentions


def main():
    chance, folder = random.Random(0), Path(__file__).parent
    posts = [make_post(number, chance) for number in range(1, POSTS + 1)]
    with (folder / "posts.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, posts[0][0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(row for row, _ in posts)
    with (folder / "labels.jsonl").open("w", encoding="utf-8") as file:
        for row, mentions in chance.sample(posts, LABELLED):
            record = {"id": row["id"], "text": row["text"], "mentions": mentions}
            print(json.dumps(record, ensure_ascii=False), file=file)


if __name__ == "__main__":
    main()
