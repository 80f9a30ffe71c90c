"""Collective linking across posts: Liu et al. 2013, "Entity Linking for Tweets"."""
