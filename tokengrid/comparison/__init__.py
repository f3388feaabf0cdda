"""What changes between two models on the same files. It needs no labels, and no torch."""

from tokengrid.comparison.changes import MEANINGS, Change, Comparer, Kind, booked_tags

__all__ = ["MEANINGS", "Change", "Comparer", "Kind", "booked_tags"]
