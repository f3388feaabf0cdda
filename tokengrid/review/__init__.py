"""People's corrections to results, and the local web tool in which they make them."""

from tokengrid.review.corrections import CorrectionsError, corrections_path
from tokengrid.review.reviewed import read_reviewed

__all__ = ["CorrectionsError", "corrections_path", "read_reviewed"]
