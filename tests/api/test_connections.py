import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import uvicorn
from starlette.responses import Response

from tests.api.calls import answer_on
from tokengrid.api import connections
from tokengrid.listening import listen

IDLE_S = 0.3
CALL = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"


async def slow(scope, receive, send):
    await asyncio.sleep(3 * IDLE_S)
    await Response(b"done")(scope, receive, send)


@pytest.fixture
def connection(monkeypatch):
    monkeypatch.setattr(connections, "IDLE_S", IDLE_S)
    config = uvicorn.Config(slow, http=connections.Protocol, lifespan="off", log_config=None)
    server = uvicorn.Server(config)
    with listen("127.0.0.1", 0) as listener, ThreadPoolExecutor(1) as background:
        with socket.create_connection(listener.getsockname(), timeout=60) as connected:
            connected.sendall(CALL)
            background.submit(server.run, [listener])
            yield connected
        server.should_exit = True


def test_a_slow_answer_is_awaited_but_a_head_that_trickles_is_not(connection):
    assert answer_on(connection).body == b"done"
    connection.sendall(CALL[:-2] + b"X-Slow: ")
    with pytest.raises(ConnectionError):
        for _ in range(600):
            connection.sendall(b".")
            time.sleep(0.05)
