"""Scripts that measure the figures in the docs."""
