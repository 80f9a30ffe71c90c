"""From a batch of posts to the entity of each name."""
