"""How evenly fifty household names are linked, in every collection where one occurs 30 times or more.

python -m benchmarks.household_names

An occurrence is the name as a capitalised word of its own, outside handles, hashtags and addresses.
It counts as linked if a link covers it. That may be to a longer name, as in "Trump Tower", or to a
country's team; the last column gives the share that is the entity itself.
"""

import re
from collections import Counter

from benchmarks.running import print_markdown
from training import datasets
from twite import Linker
from twite.base import packaged

NAMES = {
    "Trump": "Donald Trump", "Biden": "Joe Biden", "Obama": "Barack Obama", "Putin": "Vladimir Putin",
    "Zelensky": "Volodymyr Zelenskyy", "Netanyahu": "Benjamin Netanyahu", "Musk": "Elon Musk",
    "Epstein": "Jeffrey Epstein", "Hitler": "Adolf Hitler", "Messi": "Lionel Messi",
    "LeBron": "LeBron James", "Verstappen": "Max Verstappen", "Kohli": "Virat Kohli",
    "Taylor Swift": "Taylor Swift", "Beyoncé": "Beyoncé", "COVID": "COVID-19", "Covid": "COVID-19",
    "Facebook": "Facebook", "Pentagon": "The Pentagon", "White House": "White House",
    "Tesla": "Tesla, Inc.", "Europe": "Europe",
}  # fmt: skip
_OWN_TITLES = """Ukraine Russia China Iran Israel India Nigeria Canada Mexico Japan Germany Venezuela
Greenland Qatar Texas California Florida Minnesota NATO FIFA NASA Google Microsoft Netflix YouTube
Pfizer Bitcoin ChatGPT"""
NAMES |= {name: name for name in _OWN_TITLES.split()}
FEWEST, LEAST_RATE = 30, 0.95
_NAME = re.compile(rf"\S*[@#/]\S*|\b({'|'.join(NAMES)})\b")


def main() -> None:
    linker, rows = Linker(packaged.BUILTIN_KB), []
    for source, by_id in datasets.collections(datasets.RECENT_ENGLISH).items():
        found = {post.id: [each for each in _NAME.finditer(post.text) if each[1]] for post in by_id.values()}
        seen = Counter(each[1] for matches in found.values() for each in matches)
        frequent = {name for name, count in seen.items() if count >= FEWEST}
        posts = [by_id[id_] for id_, matches in found.items() if any(each[1] in frequent for each in matches)]
        linked, itself = Counter[str](), Counter[str]()
        for post in linker.adapted_to(by_id.values()).link_many(posts) if posts else ():
            for each in found[post.id]:
                titles = [m.title for m in post.mentions if m.linked and m.start <= each.start() < m.end]
                linked[each[1]] += bool(titles)
                itself[each[1]] += titles == [NAMES[each[1]]]
        rows += [(100 * linked[n] / seen[n], n, source, seen[n], 100 * itself[n] / seen[n]) for n in frequent]
    rows.sort()
    print_markdown(
        "The lowest rates", ("Linked, %", "Name", "Collection", "Occurrences", "Itself, %"), rows[:12]
    )
    reached = sum(row[0] >= 100 * LEAST_RATE for row in rows)
    print(f"\n{len(NAMES)} names; {reached} of {len(rows)} pairs of a name and a collection reach 95%.")


if __name__ == "__main__":
    main()
