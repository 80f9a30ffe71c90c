import json

import pytest

from twite import read_posts


@pytest.fixture
def read(tmp_path):
    """The posts of a file of this name and content. A list is written as JSON Lines."""

    def read(name, content, **options):
        content = "\n".join(map(json.dumps, content)) if isinstance(content, list) else content
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_posts(tmp_path / name, **options))

    return read
