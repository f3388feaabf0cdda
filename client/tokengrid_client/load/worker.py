"""A sending process: pickled orders come in on standard input, and tallies go out."""

import os
import pickle
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import uvloop

from tokengrid_client.load.sender import Sender


def _listen(messages: SimpleQueue[Any]) -> None:
    """The pipe closes however the parent ends, and no load may outlive it."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(sys.stdin.buffer))
    os._exit(0)


def _answer(message: object) -> None:
    pickle.dump(message, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _main() -> None:
    messages: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=[messages], daemon=True).start()
    target, requests, seed = messages.get()
    caller = target.caller()
    caller.connect(target.timeout_s)
    sender = Sender(caller, requests, target.timeout_s, seed)
    _answer(None)
    loop = uvloop.new_event_loop()
    while True:
        _answer(loop.run_until_complete(sender.run(messages.get())))


if __name__ == "__main__":
    _main()
