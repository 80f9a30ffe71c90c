"""The default method: many spans and their candidates, weighed together."""
