"""A large archive or e-mail, whose members flow through the workers as files do."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from tokengrid.batch.steps import Finished, Route
from tokengrid.errors import DocumentError
from tokengrid.futures import Steps, Task, cancel, wait
from tokengrid.readers import File, Pool
from tokengrid.readers.jobs import Member, go_on_unpacking, start_unpacking

# Fewer members are unpacked ahead where they are large.
_BYTES_AHEAD = 64 * 2**20


class Unpacking:
    """Holds the container open in a worker of its own, and stays `ahead` members in front."""

    def __init__(self, route: Route, file: File, ahead: int) -> None:
        self._route = route
        self._file = file
        self._ahead = ahead
        self._unpacker = Pool(1, idle_s=None)
        self._next_lot: Callable[[], list[Member]] | None = partial(start_unpacking, file)
        self._members: deque[tuple[Future[Finished], int]] = deque()
        self._bytes = 0

    def next_member(self) -> Steps[Finished | None]:
        """The members in order, and then None."""
        while self._next_lot and len(self._members) < self._ahead and self._bytes < _BYTES_AHEAD:
            for member in (yield from self._unpack(self._next_lot)):
                size = len(member.read()) if isinstance(member, File) else 0
                self._members.append((Task(self._route.finish_member(member)), size))
                self._bytes += size
        if not self._members:
            return None
        finished = yield from wait(self._members[0][0])
        self._bytes -= self._members.popleft()[1]
        return finished

    def close(self) -> None:
        """End the worker, and the work on members that are not finished."""
        cancel(task for task, _ in reversed(self._members))
        self._unpacker.close()

    def _unpack(self, job: Callable[[], list[Member]]) -> Steps[list[Member]]:
        try:
            lot = yield from wait(self._unpacker.submit(job))
        except DocumentError as error:
            self._next_lot = None
            return [self._file.failed(error)]
        self._next_lot = go_on_unpacking if lot else None
        return lot
