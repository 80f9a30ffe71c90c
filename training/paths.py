"""Where the training and benchmark scripts read and write."""

import os
from pathlib import Path

REPOSITORY = Path(__file__).parent.parent
SHARED = Path(os.environ.get("TWITE_SHARED", REPOSITORY.parent / "shared"))
DATA = REPOSITORY / "src" / "twite" / "data"
LABELS = REPOSITORY / "training" / "labels"
WORK = REPOSITORY / "work"
SAMPLE_KB = WORK / "sample-kb"
# The shipped tagger before quantisation, to measure what that costs.
FLOAT_TAGGER = WORK / "tagger-float.onnx"


def fold_tagger(fold: int) -> Path:
    """The tagger that has not seen this half of the linked posts."""
    return WORK / f"tagger-without-{fold}.onnx"
