"""PDFium answers for one character or one object a call. Here is the loop that asks for many.

Compiled by Cython.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import cython
import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from tokengrid.arrays import Floats, Ints

# One value for all calls, or one for each. Handles and pointers are addresses.
Argument = int | Ints

# So many integers and pointers go in registers, where a function ignores those it does not take.
_REGISTERS = 6


class _Function(NamedTuple):
    address: int
    by_ctypes: Callable[..., float]
    parameters: int
    returns: type[np.generic]


def address(handle: "ctypes._Pointer[Any]") -> int:
    """One of PDFium's handles as a plain number."""
    return ctypes.addressof(handle.contents)


def each(name: str, *arguments: Argument) -> NDArray[Any]:
    """What a function of integers and pointers returns for each row of its arguments."""
    function, table = _function(name), _table(arguments)
    return _call(function, table) if table.size else np.empty(0, function.returns)


def filled(name: str, kind: type, width: int, *arguments: Argument) -> Floats:
    """The numbers of type `kind` that a function writes for each row: `[rows, width]`.

    Its remaining parameters point at them: one at each, or one at a structure of them all.
    """
    function, table = _function(name), _table(arguments)
    out: NDArray[Any] = np.zeros((table.shape[1], width), kind)
    if len(out):
        start, size = ctypes.addressof(ctypes.c_char.from_buffer(out.data)), out.itemsize
        table[len(arguments)] = np.arange(start, start + out.nbytes, width * size)
        for place in range(len(arguments) + 1, function.parameters):
            np.add(table[place - 1], size, table[place])
        _call(function, table)
    return out.astype(np.float64, copy=False)


def members(counts: Ints) -> tuple[Ints, Ints]:
    """For lists of these lengths, each member's list and its place in it. Below 0 is empty."""
    counts = np.maximum(counts, 0)
    lists = np.repeat(np.arange(len(counts)), counts)
    return lists, np.arange(len(lists)) - (np.cumsum(counts) - counts)[lists]


def _table(arguments: tuple[Argument, ...]) -> Ints:
    """`[_REGISTERS, calls]`, with the arguments in its first rows."""
    counts = [len(argument) for argument in arguments if not isinstance(argument, int)]
    table = np.empty((_REGISTERS, counts[0] if counts else 1), np.int64)
    for place, argument in enumerate(arguments):
        table[place] = argument
    return table


def _call(function: _Function, table: Ints) -> NDArray[Any]:
    if not cython.compiled:
        columns = table[: function.parameters].tolist()
        return np.fromiter(map(function.by_ctypes, *columns), function.returns, table.shape[1])
    code = cython.cast(cython.p_void, cython.cast(cython.size_t, function.address))
    given: cython.longlong[:, ::1] = table
    if function.returns is np.float64:
        measure = cython.cast("double (*)(long long, long long) noexcept", code)
        measures = np.empty(given.shape[1])
        floats: cython.double[::1] = measures
        for i in range(len(floats)):
            floats[i] = measure(given[0, i], given[1, i])
        return measures
    ask = cython.cast(
        "long long (*)(long long, long long, long long, long long, long long, long long) noexcept",
        code,
    )
    answers = np.empty(given.shape[1], np.int64)
    ints: cython.longlong[::1] = answers
    for i in range(len(ints)):
        ints[i] = ask(given[0, i], given[1, i], given[2, i], given[3, i], given[4, i], given[5, i])
    # Of a register that returns an int, only the lower half is set.
    return answers.astype(function.returns, copy=False)


@cache
def _function(name: str) -> _Function:
    """One of PDFium's functions. It keeps the GIL, which costs more to release than it does."""
    declared = getattr(raw, name)
    returns, parameters = declared.restype, len(declared.argtypes)
    if issubclass(returns, ctypes._Pointer):
        returns = ctypes.c_int64
    code = ctypes.c_size_t.from_buffer(declared).value
    by_ctypes = ctypes.PYFUNCTYPE(returns, *[ctypes.c_void_p] * parameters)(code)
    return _Function(code, by_ctypes, parameters, np.dtype(returns).type)
