"""Write the list of plainly English words, and the word pieces and topic vectors of the other languages.

python -m training.vocabulary
"""

from collections import Counter
from typing import Any

import numpy as np
import torch
import transformers
import wordfreq
from tokenizers import Tokenizer, models, trainers

from training import datasets
from training.paths import WORK
from twite.base import packaged
from twite.base.arrays import unit_rows
from twite.text.folding import fold
from twite.text.languages import ENGLISH, TRAINED
from twite.text.pieces import PIECE_COUNT, TOPIC_VECTORS, WORD_PIECES, topic_vectors

ALIGNED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# For each piece, the spelling with accents that pretrained models know it by.
SPELLINGS = WORK / "european-spellings.txt"
OTHERS = [code for code in TRAINED if code != "en"]
_LATIN_NEIGHBOURS = (*OTHERS, "nl", "sv", "da", "nb", "pl", "cs", "ro", "ca", "tr", "id", "fil", "fi", "hu")


def write_english_words() -> None:
    """The common words that no neighbouring language uses much more than English does."""
    others = [wordfreq.get_frequency_dict(code, "small") for code in _LATIN_NEIGHBOURS]
    english = wordfreq.get_frequency_dict("en")
    words = [
        word
        for word in wordfreq.top_n_list("en", 16_000, ascii_only=True)
        if word.replace("'", "").isalpha() and all(other.get(word, 0) < 2 * english[word] for other in others)
    ]
    packaged.ENGLISH_WORDS.write_text("\n".join(sorted(words)) + "\n")


def european_pieces() -> tuple[list[str], list[str]]:
    shares: Counter[str] = Counter()
    for code in OTHERS:
        shares.update(
            {word: wordfreq.word_frequency(word, code) for word in wordfreq.top_n_list(code, 40_000)}
        )
    spelling = {fold(word): word for word, _ in reversed(shares.most_common())}
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    trainer = trainers.WordPieceTrainer(
        vocab_size=PIECE_COUNT, special_tokens=["[PAD]", "[UNK]"], limit_alphabet=80
    )
    signs = Counter(
        sign
        for posts in datasets.collections().values()
        for post in posts.values()
        for sign in set(post.text)
    )
    common_signs = [sign for sign, _ in signs.most_common(600) if not sign.isalnum() and sign.isprintable()]
    trainer.special_tokens = [*trainer.special_tokens, *(sign for sign in common_signs if sign != " "), "url"]
    words = (fold(word) for word, share in shares.items() for _ in range(int((share * 1e6) ** 0.6) + 1))
    tokenizer.train_from_iterator(filter(None, words), trainer)
    pieces = sorted(tokenizer.get_vocab(), key=tokenizer.token_to_id)
    return pieces, [spelling.get(piece, piece) for piece in pieces]


def meanings(words: list[str]) -> Any:
    """Vectors in which a word lies near its translations."""
    pieces, model = (
        transformers.AutoTokenizer.from_pretrained(ALIGNED),
        transformers.AutoModel.from_pretrained(ALIGNED),
    )
    model, parts = model.eval().bfloat16(), []
    with torch.inference_mode():
        for at in range(0, len(words), 1024):
            inputs = pieces(
                words[at : at + 1024], padding=True, truncation=True, max_length=5, return_tensors="pt"
            )
            states = model(**inputs).last_hidden_state.float() * inputs["attention_mask"][..., None]
            parts.append(states.sum(1).numpy())
    return unit_rows(np.concatenate(parts))


def european_topics(pieces: list[str], spellings: list[str]) -> Any:
    """Each piece takes the topic of the English words that mean the same, so one KB serves all languages."""
    english = (packaged.DATA / WORD_PIECES).read_text("utf-8").split("\n")[:PIECE_COUNT]
    known = [number for number, word in enumerate(english) if word.isascii() and word.isalpha() and word[2:]]
    topics = topic_vectors(ENGLISH.models)[known].astype(np.float32)
    targets, sources = meanings([english[number] for number in known]), meanings(spellings)
    vectors = np.zeros((PIECE_COUNT, topics.shape[1]), np.float32)
    for at in range(0, len(pieces), 1024):
        nearest = torch.tensor(sources[at : at + 1024] @ targets.T).topk(4)
        weights = (30 * nearest.values).softmax(1) * ((nearest.values[:, :1] - 0.6) / 0.3).clip(0, 1)
        vectors[at : at + len(weights)] = (weights.numpy()[..., None] * topics[nearest.indices.numpy()]).sum(
            1
        )
    # Endings, signs and the commonest words say nothing of a topic.
    zipf = np.array([max(wordfreq.zipf_frequency(word, code) for code in OTHERS) for word in spellings])
    is_word = np.array([piece.isalpha() and len(piece) > 2 for piece in pieces])
    vectors[: len(pieces)] *= (is_word * (6.2 - zipf).clip(0, 1))[:, None]
    return vectors.round().astype(np.int8)


def main() -> None:
    write_english_words()
    pieces, spellings = european_pieces()
    packaged.EUROPEAN_MODELS.mkdir(exist_ok=True)
    (packaged.EUROPEAN_MODELS / WORD_PIECES).write_text("\n".join(pieces) + "\n", "utf-8")
    SPELLINGS.write_text("\n".join(spellings), "utf-8")
    np.save(packaged.EUROPEAN_MODELS / TOPIC_VECTORS, european_topics(pieces, spellings))


if __name__ == "__main__":
    main()
