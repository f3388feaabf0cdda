"""Keeps the shared memory through which invoices pass from the machine's other users.

Triton's Python backend creates its files in /dev/shm and then sets their mode to 0644, whatever
the umask. Setting it back would be too late for someone who had opened them meanwhile. So the
kernel is told to ignore that call.
"""

import ctypes
import platform
import struct
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Process = TypeVar("_Process")

_FCHMOD = {"x86_64": 91, "aarch64": 52}  # the system call's number
# From <linux/prctl.h>, <linux/seccomp.h> and <linux/bpf_common.h>.
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _MODE_FILTER = 22, 38, 2
_LOAD_WORD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_SKIP_AS_SUCCESS, _ALLOW = 0x0005_0000, 0x7FFF_0000


class _Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def without_fchmod(start: Callable[[], _Process]) -> _Process:
    """Start a process whose files keep the mode of its umask, if the kernel has seccomp."""
    # A filter binds the thread that sets it and that thread's children, so not the caller.
    with ThreadPoolExecutor(1, initializer=_ignore_fchmod) as thread:
        return thread.submit(start).result()


def _ignore_fchmod() -> None:
    if (fchmod := _FCHMOD.get(platform.machine())) is None:
        return
    # Operation, instructions to skip if true and if false, operand.
    program = [
        (_LOAD_WORD, 0, 0, 0),
        (_JUMP_IF_EQUAL, 0, 1, fchmod),
        (_RETURN, 0, 0, _SKIP_AS_SUCCESS),
        (_RETURN, 0, 0, _ALLOW),
    ]
    packed = _Filter(len(program), b"".join(struct.pack("HBBI", *line) for line in program))
    prctl = ctypes.CDLL(None).prctl
    prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)
    prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    prctl(_PR_SET_SECCOMP, _MODE_FILTER, ctypes.addressof(packed), 0, 0)
