import pytest

from twite import Post
from twite.run import repeats


@pytest.mark.parametrize(("memory", "linked"), [(10**6, 3), (1, 12)])
def test_identical_texts_are_linked_once_while_remembered(linker, monkeypatch, memory, linked):
    monkeypatch.setattr(repeats, "_REMEMBERED_BYTES", memory)
    posts = [Post(["in Berlin", "in Rome", "in Oslo"][n % 3], str(n)) for n in range(100)]
    expected, link_batch, sent = linker.link_batch(posts), linker.link_batch, []
    monkeypatch.setattr(linker, "link_batch", lambda batch: sent.extend(batch) or link_batch(batch))
    remembering = repeats.RememberingLinker(linker)
    assert [post for _ in range(4) for post in remembering.link_batch(posts)] == expected * 4
    assert len(sent) == linked
