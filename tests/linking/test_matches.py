from pathlib import Path

import marisa_trie
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twite.base.arrays import bounds_of
from twite.kb.overlay import Overlay
from twite.kb.sieve import Sieve, hashes_of
from twite.linking.matches import find_matches
from twite.text.tokenizer import Tokenizer

TEXTS = [
    *(Path(__file__).parent / "posts.tsv").read_text("utf-8").splitlines(),
    "Hank Zelbowski zeigt in München den #GlimmerPro, nicht in Paris",
    "東京 and New - York https://t.co/x City",
    "",
]


def hashes(keys):
    bounds = bounds_of(list(map(len, keys)))
    return hashes_of("".join(keys), bounds[:-1], bounds[1:])


@given(st.lists(st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1)), st.text())
def test_every_key_passes_the_sieve_wherever_it_stands(keys, before):
    assert Sieve(marisa_trie.Trie(keys)).passes(hashes([before, *keys])[1:]).all()


def test_few_other_keys_pass_the_sieve():
    sieve = Sieve(marisa_trie.Trie(f"name{number}" for number in range(0, 40_000, 2)))
    assert sieve.passes(hashes([f"name{number}" for number in range(1, 40_000, 2)])).mean() < 1 / 200


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_large_batch_has_the_matches_of_its_posts_alone(builtin_kb, tmp_path, language):
    rules = "action,aliases,title,id\n,,Hank Zelbowski,staff-7\n,,Glimmer Pro,sku-1\nforbid,Paris,,\n"
    (tmp_path / "mine.csv").write_text(rules, "utf-8")
    kb = Overlay(builtin_kb, tmp_path / "mine.csv").in_language(language)
    tokenize, texts = Tokenizer(kb.frequencies), TEXTS * 5

    def found(texts):
        matches = find_matches(kb, tokens := tokenize(texts))
        return np.stack([tokens.start[matches.first], tokens.end[matches.last], matches.alias], 1).tolist()

    assert len(tokenize(texts)) > 2_000
    assert found(texts) == [match for text in texts for match in found([text])]
