"""Twite inside other libraries."""
