"""Readers and writers of posts."""
