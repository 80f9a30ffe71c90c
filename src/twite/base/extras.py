"""Importing the libraries that only an extra installs."""

import importlib
from typing import Any

from twite.errors import TwiteError


def import_extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise TwiteError(
            f'this needs {module}: in the Twite folder, run `pip install ".[{extra}]"`'
        ) from error
