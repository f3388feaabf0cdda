"""Files that hold other files: ZIP archives, e-mails and PDF portfolios, nested at will."""

from tokengrid.readers.containers.kinds import may_be_container
from tokengrid.readers.containers.unpacking import Part, PartFinder, parts

__all__ = ["Part", "PartFinder", "may_be_container", "parts"]
