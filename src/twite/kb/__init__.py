"""The read side of the knowledge base."""
