"""Writes the built-in KB's sources from registry packages. See docs/reference/builtin-kb.md."""
