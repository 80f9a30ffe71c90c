"""Making gold from a user's own posts."""
