"""A second look at the picture of a page, where its result gives a reason for one."""

from tokengrid.readers.second_look.doubts import Doubts, find_doubts
from tokengrid.readers.second_look.looking import look_again

__all__ = ["Doubts", "find_doubts", "look_again"]
