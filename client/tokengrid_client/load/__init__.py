"""Load tests of Triton, with documents, and of the HTTP API, with files."""

from tokengrid_client.load.api import ApiLoadGenerator, ApiTarget
from tokengrid_client.load.generator import LoadError
from tokengrid_client.load.measurement import Measurement, highest_holding
from tokengrid_client.load.stages import ServerTime, Stage
from tokengrid_client.load.sweep import sweep
from tokengrid_client.load.triton import LoadGenerator, Target

__all__ = [
    "ApiLoadGenerator",
    "ApiTarget",
    "LoadError",
    "LoadGenerator",
    "Measurement",
    "ServerTime",
    "Stage",
    "Target",
    "highest_holding",
    "sweep",
]
