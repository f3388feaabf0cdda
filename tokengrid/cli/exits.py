"""How a command that writes results ends early."""

import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import typer

from tokengrid.writers import naming

# As a shell reports SIGINT and SIGPIPE.
INTERRUPTED = 130
_PIPE_CLOSED = 141
STDOUT, STDERR = 1, 2


@contextmanager
def quiet_exits(out: Path | None) -> Iterator[None]:
    """A signal, a closed pipe or a full disk ends the block in order, with no traceback."""
    with ExitStack() as stack:
        for stop in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
                stack.callback(signal.signal, stop, signal.signal(stop, signal.default_int_handler))
        try:
            with naming(out):
                yield
        except BrokenPipeError:
            # Python flushes standard output once more as it ends.
            os.dup2(os.open(os.devnull, os.O_WRONLY), STDOUT)
            raise typer.Exit(_PIPE_CLOSED) from None
        except KeyboardInterrupt:
            raise typer.Exit(INTERRUPTED) from None
