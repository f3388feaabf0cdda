"""Files that hold other files: ZIP archives, e-mails and PDF portfolios, nested at will."""

from tokengrid.readers.containers.kinds import may_be_container
from tokengrid.readers.containers.unpacking import Part, find_part, parts

__all__ = ["Part", "find_part", "may_be_container", "parts"]
