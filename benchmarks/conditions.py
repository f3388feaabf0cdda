"""The hardware and the versions that figures were measured on."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

import psutil

from tokengrid.network.checkpoint import Checkpoint
from tokengrid.resources import usable_cores

_PACKAGES = ("tokengrid", "onnxruntime", "nvidia-pytriton", "torch", "transformers", "numpy")
_INSTRUCTIONS = ("avx2", "avx512f", "avx512_vnni", "avx512_bf16", "amx_bf16", "asimd", "bf16")


def conditions(checkpoint: Checkpoint) -> str:
    """A Markdown list. The load average shows whether the cores were quiet."""
    cpuinfo = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", cpuinfo)
    instructions = [flag for flag in _INSTRUCTIONS if flag in cpuinfo.split()]
    versions = ", ".join(f"{package} {version(package)}" for package in _PACKAGES)
    return (
        f"- {usable_cores()} cores of {name[1] if name else platform.machine()} "
        f"({', '.join(instructions)}), {psutil.virtual_memory().total / 2**30:.0f} GiB; "
        f"load average {os.getloadavg()[0]:.1f} at the start\n"
        f"- Python {platform.python_version()}, {versions}\n"
        f"- model {checkpoint.hash}"
    )
