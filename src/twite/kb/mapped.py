"""The files of a KB, checked and mapped into memory."""

import mmap
from pathlib import Path

import marisa_trie
import numpy as np

from twite.base.arrays import Array
from twite.kb.layout import damaged, in_language, language_of, read_manifest
from twite.kb.sieve import Sieve
from twite.text.frequencies import WordFrequencies


class MappedFiles:
    """All are mapped at once, so that a KB that is replaced meanwhile cannot mix two builds."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.manifest = folder, read_manifest(folder)
        self.arrays: dict[str, Array] = {}
        self.tries: dict[str, marisa_trie.Trie] = {}
        try:
            for path in (folder / self.manifest.subfolder / name for name in self.manifest.files):
                if path.suffix == ".npy":
                    self.arrays[path.stem] = np.asarray(np.load(path, mmap_mode="r"))
                else:
                    self.tries[path.stem] = _MappedTrie(path)
        except (OSError, ValueError, RuntimeError) as error:
            raise damaged(folder, str(error)) from error
        self.sieves = {name: Sieve(keys) for name, keys in self.tries.items()}

    def frequencies(self, code: str) -> WordFrequencies | None:
        further = None if code == language_of(self.manifest.wiki) else code
        words = self.tries.get(in_language("words", further))
        hundredths = self.arrays.get(in_language("word_frequencies", further))
        return None if words is None or hundredths is None else WordFrequencies(words, hundredths)


class _MappedTrie(marisa_trie.Trie):  # type: ignore[misc]
    """On Windows, marisa-trie itself cannot open a path outside the ANSI code page."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        with path.open("rb") as file:
            # The trie does not keep its buffer alive.
            self._buffer = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.map(self._buffer)
