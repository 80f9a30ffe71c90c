"""Scripts that make the shipped weights and data."""
