"""Who and what a linked corpus is about."""
