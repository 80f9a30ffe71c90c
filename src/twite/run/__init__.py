"""Linking whole files of posts."""
