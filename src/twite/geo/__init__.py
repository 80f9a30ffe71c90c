"""Where linked places are, and where posts and their authors may be (Tweeki, section 4.3)."""
