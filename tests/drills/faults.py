"""Faults that need more than a signal."""

import json
import socket
import threading
import uuid
from contextlib import contextmanager, suppress

import redis


class Relay:
    """Passes connections on to a server's port, until it is cut."""

    def __init__(self, target):
        self.target = target
        self.is_cut = False
        self._puts_left = None
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def cut_after(self, *, puts):
        self._puts_left = puts

    def mend(self):
        self.is_cut, self._puts_left = False, None

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                far = socket.create_connection(("127.0.0.1", self.target))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, sink):
        with source, suppress(OSError):
            while data := source.recv(65536):
                if data.startswith(b"PUT ") and self._puts_left is not None:
                    self._puts_left -= 1
                    self.is_cut = self._puts_left < 0
                if self.is_cut:
                    break
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


@contextmanager
def delivering_twice(url):
    """Queue each message again as it is sent. Gives the list of the tasks that were doubled."""
    client, doubled = redis.Redis.from_url(url), []

    def double(monitor):
        for seen in monitor.listen():
            if seen["command"] == "ECHO enough":
                return
            if seen["command"].startswith("LPUSH celery "):
                message = json.loads(seen["command"].removeprefix("LPUSH celery "))
                if not message["properties"]["delivery_tag"].startswith("again"):
                    message["properties"]["delivery_tag"] = f"again-{uuid.uuid4()}"
                    client.lpush("celery", json.dumps(message))
                    doubled.append(message["headers"]["task"])

    with client, client.monitor() as monitor:
        thread = threading.Thread(target=double, args=[monitor], daemon=True)
        thread.start()
        try:
            yield doubled
        finally:
            client.echo("enough")
            thread.join(10)
