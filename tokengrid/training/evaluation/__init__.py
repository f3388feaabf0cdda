"""Judges a model's results against labels, and fits its confidence to them."""
