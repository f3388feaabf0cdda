"""One run of Triton, which leaves no process or shared memory however it or its launcher ends."""

import os
import secrets
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from tokengrid.serving.privacy import without_fchmod

# Waits for a line from the launcher. If the pipe closes without one, the launcher was killed,
# and its folder ($3) goes too.
_SWEEPER = """
read -r _ || orphaned=yes
kill -s KILL -- "-$1" 2>/dev/null
[ "$orphaned" ] && sleep 1 && rm -rf -- "$3"
rm -f -- "/dev/shm/$2"*
"""


class TritonProcess:
    """Triton and its steps, in a session of their own so that Ctrl-C reaches only the launcher."""

    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], folder: Path
    ) -> None:
        self.shm_prefix = f"tokengrid_{secrets.token_hex(8)}_"
        # The steps import from their working folder first, so it must not be the user's.
        empty = folder / "empty"
        empty.mkdir(exist_ok=True)
        start = partial(
            subprocess.Popen,
            [*command, f"--backend-config=python,shm-region-prefix-name={self.shm_prefix}"],
            cwd=empty,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=sys.__stderr__,
            start_new_session=True,
            umask=0o077,
        )
        self._triton = without_fchmod(start)
        self.pid = self._triton.pid
        self._sweeper = subprocess.Popen(
            ["/bin/sh", "-c", _SWEEPER, "sweeper", str(self.pid), self.shm_prefix, folder],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )

    def hide_shared_memory(self) -> None:
        """Once the steps have it open, it needs no name. Freed parts still hold old invoices."""
        for path in Path("/dev/shm").glob(f"{self.shm_prefix}*"):
            path.unlink(missing_ok=True)

    def exit_status(self) -> int | None:
        """None while Triton runs."""
        return self._triton.poll()

    def terminate(self, timeout_s: float) -> None:
        """Let Triton send the replies that it holds and close its connections."""
        self._triton.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._triton.wait(timeout_s)

    def kill(self) -> None:
        """End what still runs, and free its shared memory. A second call does nothing."""
        if self._sweeper.returncode is not None:
            return
        self._sweeper.communicate(b"\n")
        self._triton.kill()
        self._triton.wait()
        # As a container's first process, the launcher inherits the steps and must reap them.
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-self.pid, 0)
