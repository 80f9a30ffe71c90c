"""Tables 2, 4, 5, 6 and 7 of the Tweeki paper, for the taggers and sets at hand.

python -m benchmarks.tweeki_tables

Needs the hf and spacy extras, and spaCy's en_core_web_sm.
"""

from functools import cache

from benchmarks.running import print_markdown
from training.paths import SAMPLE_KB, SHARED
from twite import Linker
from twite.evaluation.detection import Detection, score_detection
from twite.evaluation.gold import read_gold
from twite.evaluation.report import evaluate_linker
from twite.evaluation.scores import Score
from twite.kb.store import KnowledgeBase
from twite.linking.batch import Batch, batches_of
from twite.linking.taggers import load_tagger
from twite.reading.conll import read_conll
from twite.text.tokenizer import Tokenizer

TAGGERS = ("bundled", "hf:dslim/distilbert-NER", "spacy:en_core_web_sm", "dictionary")
NER_SETS = {
    "TweekiGold": SHARED / "gold/original/tweekigold/Tweeki_gold",
    "BTC-A": SHARED / "ner/test/btc-a.conll",
    "BTC-H": SHARED / "ner/test/btc-h.conll",
}
LINK_SETS = {
    "TweekiGold": SHARED / "gold/test/tweekigold.jsonl",
    "NEEL 2016": SHARED / "gold/test/neel2016.jsonl",
}
KB = KnowledgeBase(SAMPLE_KB)


@cache
def detection(tagger_name: str, ner_set: str) -> Detection:
    is_btc = ner_set.startswith("BTC")
    posts = list(read_conll(NER_SETS[ner_set], join_handles=is_btc))
    tagger, tokenize, names, done = load_tagger(tagger_name), Tokenizer(KB.frequencies), [], 0
    for chosen in batches_of(posts):
        names += [name._replace(post=name.post + done) for name in tagger.tag(Batch(chosen, KB, tokenize))]
        done += len(chosen)
    # BTC has no MISC class, so it cannot say whether such a name is right.
    return score_detection(
        posts, [name for name in names if not (is_btc and name.type == "MISC")], handles=False
    )


@cache
def links(method: str, tagger: str, link_set: str) -> Score:
    report = evaluate_linker(read_gold(LINK_SETS[link_set], KB), Linker(KB, method=method, tagger=tagger))
    assert report.links
    return report.links


def pair(score: Score) -> str:
    return f"{score.precision:.1f} / {score.recall:.1f}"


def triple(score: Score | None) -> str:
    return f"{pair(score)} / {score.f1:.1f}" if score else "has no types"


def main() -> None:
    print_markdown(
        "Table 2: names by token, P / R",
        ("Tagger", *NER_SETS),
        ([tagger, *(pair(detection(tagger, each).tokens) for each in NER_SETS)] for tagger in TAGGERS),
    )
    print_markdown(
        "Names by exact span on TweekiGold, P / R / F1",
        ("Tagger", "Types ignored", "With types"),
        (
            [
                tagger,
                triple(detection(tagger, "TweekiGold").spans),
                triple(detection(tagger, "TweekiGold").typed_spans),
            ]
            for tagger in TAGGERS
        ),
    )
    print_markdown(
        "Tables 4 and 5: links by method, P / R / F1",
        ("Method", *LINK_SETS),
        (
            [method, *(triple(links(method, "bundled", each)) for each in LINK_SETS)]
            for method in ("prior", "tweeki", "joint")
        ),
    )
    print_markdown(
        "Table 6: links of the tweeki method by tagger, P / R / F1",
        ("Tagger", *LINK_SETS),
        (
            [tagger, *(triple(links("tweeki", tagger, each)) for each in LINK_SETS)]
            for tagger in (*TAGGERS, "given")
        ),
    )
    types = ("ORG", "PER", "LOC")
    print_markdown(
        "Table 7: the bundled tagger's spans by type, P / R",
        ("Set", *types),
        ([each, *(pair(detection("bundled", each).by_type[type_]) for type_ in types)] for each in NER_SETS),
    )


if __name__ == "__main__":
    main()
