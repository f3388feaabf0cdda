"""`python -m tokengrid.serving.probe STATE_DIR` exits 0 if that server can take requests.

It imports only the standard library and sends no request, so it is as quick under overload.
"""

import sys
from pathlib import Path

from tokengrid.serving.state import State


def find_fault(state: State) -> str | None:
    """Why the server cannot take requests, if it cannot."""
    try:
        if state.draining.exists():
            return "the server is draining"
        if dead := state.dead_instances():
            return f"dead: {', '.join(dead)}"
        if frozen := state.frozen_instances():
            return f"frozen: {', '.join(frozen)}"
        if state.ready.exists():
            return None
    except FileNotFoundError:
        pass
    return "the server has not started"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(find_fault(State(Path(sys.argv[1]))))
