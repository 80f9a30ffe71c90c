"""The old way in, until its last caller has moved to `link_posts`."""

from typing import Any


def link_locally(*arguments: Any) -> None: ...
