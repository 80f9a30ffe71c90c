"""The files that ship inside the package."""

from pathlib import Path

DATA = Path(__file__).parents[1] / "data"
CORE_LIST = DATA / "core.csv"
BUILTIN_SOURCES = DATA / "builtin"
BUILTIN_KB = DATA / "builtin-kb"
# The English models are in `DATA` itself.
EUROPEAN_MODELS = DATA / "european"
ENGLISH_WORDS = DATA / "english-words.txt"
COLLECTIVE_WEIGHTS = DATA / "collective.json"
RANKER = DATA / "ranker.json"
# Version 1 models of `joint` do not name their columns.
VERSION_1_COLUMNS = DATA / "ranker-version-1-columns.txt"
GAZETTEER = DATA / "gazetteer.parquet"
OUTLINES = DATA / "outlines.json"
