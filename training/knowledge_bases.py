"""Build the two KBs that the models are trained and validated on.

python -m training.knowledge_bases
"""

import shutil
import tempfile
from pathlib import Path

from training.paths import SHARED, TRAINING_BUILTIN_KB, TRAINING_SAMPLE_KB
from twite.base import packaged
from twite.kb_build.builtin import compile_builtin_kb
from twite.kb_build.compile import compile_kb


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        core_list = Path(shutil.copy(packaged.CORE_LIST, folder))
        shutil.copytree(
            packaged.DATA / "written", Path(folder) / "written", ignore=shutil.ignore_patterns("common-*")
        )
        compile_builtin_kb(TRAINING_BUILTIN_KB, core_list)
        compile_kb(SHARED / "kb", TRAINING_SAMPLE_KB, core_list=core_list)


if __name__ == "__main__":
    main()
