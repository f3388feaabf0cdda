"""Who is connected to the server, from the kernel's table of sockets.

Triton tells an ensemble of a cancellation only between steps, never the step that is at work.
But a request whose every possible sender has hung up is surely not wanted.
"""

from collections.abc import Collection
from pathlib import Path

PORTS_VARIABLE = "TOKENGRID_PORTS"

_LISTENING = "0A"
_CAN_RECEIVE = {"01", "08"}  # established, or the peer has only finished sending


def connections(ports: Collection[int]) -> set[str] | None:
    """The open connections to these local ports; None if the table does not show the ports."""
    listening, found = set(), set()
    for table in Path("/proc/net").glob("tcp*"):
        for row in table.read_text("ascii").splitlines()[1:]:
            _, local, remote, state, *_ = row.split()
            if (port := int(local.rpartition(":")[2], 16)) not in ports:
                continue
            if state == _LISTENING:
                listening.add(port)
            elif state in _CAN_RECEIVE:
                found.add(f"{remote} {local}")
    return found if listening and listening == set(ports) else None
