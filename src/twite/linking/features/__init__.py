"""The evidence that `joint` weighs, as named columns."""
