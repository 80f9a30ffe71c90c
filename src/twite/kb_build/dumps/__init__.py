"""From Wikimedia's dumps to KB tables."""
