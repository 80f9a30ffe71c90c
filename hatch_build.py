"""Compiles the built-in KB as the package is built, so that the first run need not."""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuiltinKbHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, str(Path(self.root) / "src"))
        from twite.kb_build.builtin import compile_builtin_kb

        compile_builtin_kb()
