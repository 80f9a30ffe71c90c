"""Where the training and benchmark scripts read and write."""

import os
from pathlib import Path

REPOSITORY = Path(__file__).parent.parent
SHARED = Path(os.environ.get("TWITE_SHARED", REPOSITORY.parent / "shared"))
DATA = REPOSITORY / "src" / "twite" / "data"
LABELS = REPOSITORY / "training" / "labels"
WORK = REPOSITORY / "work"
SAMPLE_KB = WORK / "sample-kb"
# Without the lists that the labelled posts suggested, which would make every labelled name seem known.
TRAINING_SAMPLE_KB, TRAINING_BUILTIN_KB = WORK / "training-sample-kb", WORK / "training-builtin-kb"
TEACHER_LABELS = WORK / "teacher-labels-english.npz"


def fold_tagger(languages: str, fold: int) -> Path:
    """The tagger that has not seen this half of the linked posts."""
    return WORK / f"tagger-{languages}-without-{fold}.onnx"
