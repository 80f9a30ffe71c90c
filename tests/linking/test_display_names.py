import pytest

from twite import Linker, Post


def title(linker, handle, shown):
    post = Post(f"thanks {handle} for today", display_names={handle[1:].lower(): shown})
    return linker.link(post).mentions[0].title


@pytest.mark.parametrize("method", ["joint", "tweeki", "prior", "collective"])
@pytest.mark.parametrize("handle", ["@qzx_77", "@obamafan99", "@Barack"])
def test_a_famous_display_name_alone_links_nothing(builtin_kb, method, handle):
    linker = Linker(builtin_kb, method=method)
    assert title(linker, handle, "Barack Obama") in (None, title(linker, handle, ""))
    assert title(linker, "@qzx_77", "Barack Obama") is None


def test_a_listed_account_needs_no_display_name(linker):
    assert title(linker, "@nytimes", "spooky season 🎃") == "The New York Times"


def test_it_chooses_among_the_entities_that_the_handle_spells(builtin_kb):
    linker = Linker(builtin_kb, method="tweeki")
    assert title(linker, "@Liverpool", "") is None
    assert title(linker, "@Liverpool", "Liverpool FC") == "Liverpool F.C."


def test_it_unlinks_a_handle_that_belongs_to_someone_else(linker):
    assert title(linker, "@Motorola", "") == "Motorola"
    assert title(linker, "@Motorola", "Hello Motorola ✨") == "Motorola"
    assert title(linker, "@Motorola", "jen from work") is None
