"""The site's socket. `serve` opens it itself, to report a busy port at once."""

import errno
import socket
import time

from judging.core.errors import Refusal

HOST = "127.0.0.1"
# A server that was just killed can hold its port for a moment.
_PATIENCE_SECONDS = 3


def listen(port: int) -> socket.socket:
    if not 0 <= port <= 65_535:
        raise Refusal(f"A port is a number from 0 to 65535, not {port}.")
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return socket.create_server((HOST, port), backlog=1024)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise Refusal(f"Cannot listen on port {port}: {error.strerror}.") from error
            if time.monotonic() > deadline:
                raise Refusal(
                    f"Port {port} is in use. Choose another with --port, or PORT= for make."
                ) from error
            time.sleep(0.2)
