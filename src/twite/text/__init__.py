"""Tokens, alias keys and word statistics."""
