"""Scoring links and mentions against gold."""
