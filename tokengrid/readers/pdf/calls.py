"""PDFium answers for one character or one object a call. Here is the loop that asks for many."""

import ctypes
from collections import deque
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from tokengrid.arrays import Floats, Ints

# One value for all calls, or one for each. Handles and pointers are addresses.
Argument = int | Ints

_BLOCK_ROWS = 1024


def address(handle: "ctypes._Pointer[Any]") -> int:
    """One of PDFium's handles as a plain number."""
    return ctypes.addressof(handle.contents)


def each(name: str, *arguments: Argument) -> NDArray[Any]:
    """What a function of integers and pointers returns for each row of its arguments."""
    function, kind, are_pointers = _function(name)
    if not (rows := _rows(arguments)):
        return np.empty(0, kind)
    return np.fromiter(map(function, *map(_column, arguments, are_pointers)), kind, rows)


def filled(name: str, kind: type, width: int, *arguments: Argument) -> Floats:
    """The numbers of type `kind` that a function writes for each row: `[rows, width]`.

    Its remaining parameters point at them: one at each, or one at a structure of them all.
    """
    out = np.empty((_rows(arguments), width))
    if not len(out):
        return out
    function, _, are_pointers = _function(name)
    columns = [iter(column) for column in map(_column, arguments, are_pointers)]
    block, pointers = _block(kind, width, len(are_pointers) - len(arguments))
    for start in range(0, len(out), _BLOCK_ROWS):
        rows = min(len(out) - start, _BLOCK_ROWS)
        block[:rows] = 0
        deque(islice(map(function, *columns, *pointers), rows), maxlen=0)
        out[start : start + rows] = block[:rows]
    return out


def members(counts: Ints) -> tuple[Ints, Ints]:
    """For lists of these lengths, each member's list and its place in it. Below 0 is empty."""
    counts = np.maximum(counts, 0)
    lists = np.repeat(np.arange(len(counts)), counts)
    return lists, np.arange(len(lists)) - (np.cumsum(counts) - counts)[lists]


def _rows(arguments: tuple[Argument, ...]) -> int:
    for argument in arguments:
        if not isinstance(argument, int):
            return len(argument)
    return 1


def _column(argument: Argument, is_pointer: bool) -> Iterable[object]:
    pointer = ctypes.c_void_p.from_param
    if isinstance(argument, int):
        return repeat(pointer(argument) if is_pointer else argument)
    values: list[int] = argument.tolist()
    return map(pointer, values) if is_pointer else values


@cache
def _function(name: str) -> tuple[Callable[..., float], type, list[bool]]:
    """The function, the type of its results, and which parameters are wider than a C int.

    It keeps the GIL and has no declared parameters, whose checks cost more than most calls do.
    """
    declared = getattr(raw, name)
    returns = declared.restype
    if issubclass(returns, ctypes._Pointer):
        returns = ctypes.c_ssize_t
    function = ctypes.cast(declared, ctypes.PYFUNCTYPE(returns))
    function.argtypes = None  # type: ignore[assignment]
    kind = float if returns is ctypes.c_double else np.int64
    return function, kind, [parameter is not ctypes.c_int for parameter in declared.argtypes]


@cache
def _block(kind: type, width: int, pointers: int) -> tuple[NDArray[Any], list[list[object]]]:
    """Rows to be written, and pointers into them, which cost as much to make as a call does.

    All calls share them, as PDFium serves one thread at a time.
    """
    block: NDArray[Any] = np.zeros((_BLOCK_ROWS, width), kind)
    rows = block.ctypes.data + np.arange(_BLOCK_ROWS) * block.strides[0]
    return block, [list(_column(rows + place * block.itemsize, True)) for place in range(pointers)]
