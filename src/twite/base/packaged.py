"""The files that ship inside the package."""

from pathlib import Path

DATA = Path(__file__).parents[1] / "data"
CORE_LIST = DATA / "core.csv"
BUILTIN_SOURCES = DATA / "builtin"
BUILTIN_KB = DATA / "builtin-kb"
WORD_PIECES = DATA / "word-pieces.txt"
TOPIC_VECTORS = DATA / "topic-vectors.npy"
TAGGER = DATA / "tagger.onnx"
COLLECTIVE_WEIGHTS = DATA / "collective.json"
RANKER = DATA / "ranker.json"
# Version 1 models of `joint` do not name their columns.
VERSION_1_COLUMNS = DATA / "ranker-version-1-columns.txt"
GAZETTEER = DATA / "gazetteer.parquet"
OUTLINES = DATA / "outlines.json"
