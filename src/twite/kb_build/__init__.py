"""The write side of the knowledge base."""
