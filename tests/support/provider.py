"""A model provider on loopback, for the real SDKs to talk to.

    with LoopbackProvider(latency=0.05) as provider:     # votes with `literal`
        base_url = provider.base_url("anthropic")        # or any of the six providers
        provider.fail_next("rate_limit", "refusal")      # the next two requests
        provider.failing = "bad_key"                     # every request, until set to None
        ...
        provider.stats()["requests"], provider.requests[0].body

`vote` takes a `Cell` and gives a verdict, a whole reply (dict), or a failure's name. `literal` and
`replay(NOVAMART_DIR)` are ready-made. `failure_rate=0.2` fails a seeded fifth of the requests in
the RETRIED ways. Put ENVIRONMENT's dummy keys in the judging process's environment;
`openai-compatible` needs none.

It bills a token for four characters, reads from its prefix cache at 0.1x and writes at 1.25x. A
prefix is usable only once the request that wrote it has been answered.

As a process, it prints its address, and GET /stats gives `stats()`:

    python -m tests.support.provider [--port N] [--latency S] [--replay DIR [--steady]]
"""

import argparse
import contextlib
import hashlib
import json
import random
import threading
import time
from collections import Counter, deque
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.provider_votes import Cell, literal, read_cell, replay, reply_for
from tests.support.provider_wire import Bill, wire_for

__all__ = ["ENVIRONMENT", "PAUSING", "RETRIED", "Cell", "LoopbackProvider", "literal", "replay"]

RETRIED = (
    *("timeout", "disconnect", "rate_limit", "server_error", "overloaded", "web_page"),
    *("refusal", "truncated", "bad_json", "wrong_points"),
)
PAUSING = ("bad_key", "quota", "retired", "too_long", "rejected")
ENVIRONMENT = {
    "ANTHROPIC_API_KEY": "dummy-anthropic-key",
    "OPENAI_API_KEY": "dummy-openai-key",
    "GOOGLE_API_KEY": "dummy-google-key",
    "AWS_ACCESS_KEY_ID": "dummy-aws-key-id",
    "AWS_SECRET_ACCESS_KEY": "dummy-aws-secret",
    "AWS_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
SHORTEST_CACHED_PREFIX = 1024
CACHE_SECONDS = 300


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    blocks: list
    cell: Cell
    failure: str | None = None
    bill: Bill = field(default_factory=Bill)


class LoopbackProvider:
    def __init__(self, vote=literal, *, latency=0.0, failure_rate=0.0, hang=3.0, port=0):
        """`hang` is how long a "timeout" keeps silent before it drops the connection."""
        self.vote, self.latency, self.failure_rate, self.hang = vote, latency, failure_rate, hang
        self.failing = None
        self.retry_after = 0
        self.context_cut = None  # as Ollama does: read only so many tokens, and say nothing
        self.requests = []
        self.in_flight = self.peak_concurrency = 0
        self._planned = deque()
        self._answered = Counter()
        self._failed = Counter()
        self._cache = {}
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def base_url(self, provider="openai-compatible"):
        return f"{self.url}/v1" if provider.startswith("openai") else self.url

    def fail_next(self, *failures):
        self._planned.extend(failures)

    def reset(self):
        """Forget the requests so far, and empty the cache."""
        for kept in (self.requests, self._answered, self._failed, self._cache):
            kept.clear()

    def stats(self):
        with self._lock:
            bills = [request.bill for request in self.requests]
            return {
                "requests": len(self.requests),
                "answers": self._answered.total(),
                "failures": dict(Counter(r.failure for r in self.requests if r.failure)),
                "in_flight": self.in_flight,
                "peak_concurrency": self.peak_concurrency,
                "input_tokens": sum(bill.input for bill in bills),
                "output_tokens": sum(bill.output for bill in bills),
                "billed_input": sum(bill.billed_input for bill in bills),
            }

    def respond(self, wire, path, headers, body):
        """The status, body and headers to send, or None to drop the connection."""
        model, schema, blocks = wire.read(path, body)
        request = Request(path, headers, body, blocks, read_cell(blocks))
        with self._lock:
            self.requests.append(request)
            self.in_flight += 1
            self.peak_concurrency = max(self.peak_concurrency, self.in_flight)
            request.failure = self._choose_failure(request.cell)
        try:
            return self._answer(wire, request, model, _prefixes(wire, model, schema, blocks))
        finally:
            with self._lock:
                self.in_flight -= 1

    def _choose_failure(self, cell):
        if self._planned or self.failing:
            return self._planned.popleft() if self._planned else self.failing
        # Seeded by the cell and its history, so that the order of threads changes nothing.
        key = (cell.book, cell.code)
        dice = random.Random(
            f"{len(cell.book)} {cell.code} {self._answered[key] + self._failed[key]}"
        )
        if dice.random() < self.failure_rate:
            self._failed[key] += 1
            return dice.choice(RETRIED)
        return None

    def _answer(self, wire, request, model, prefixes):
        said = request.failure or self._cast_vote(request.cell)
        failure = request.failure = said if said in RETRIED + PAUSING else None
        if failure in wire.errors:
            status, code, message = wire.errors[failure]
            names = ("x-api-key", "x-goog-api-key", "authorization")
            key = next(filter(None, map(request.headers.get, names)), "")
            message = message.format(key=key.removeprefix("Bearer "), model=model)
            return status, *wire.error(status, code, message, self.retry_after)
        if failure == "web_page":
            return 200, "<html>Sign in to this network</html>", {}
        if failure in ("timeout", "disconnect"):
            self._stopped.wait(self.hang if failure == "timeout" else 0)
            return None
        text, ending = _reply_text(request.cell, said)
        request.bill = self._bill(request.blocks, prefixes, text)
        self._stopped.wait(self.latency)
        self._cache.update({key: time.monotonic() + CACHE_SECONDS for key, _ in prefixes})
        return 200, wire.reply(model, text, ending, request.bill), {}

    def _cast_vote(self, cell):
        key = (cell.book, cell.code)
        with self._lock:
            answered = self._answered[key]
            self._answered[key] += 1
        said = self.vote(replace(cell, answered=answered))
        if said in RETRIED + PAUSING:
            with self._lock:
                self._answered[key] -= 1
        return said

    def _bill(self, blocks, prefixes, text):
        if self.context_cut:
            return Bill(fresh=self.context_cut, output=_tokens(text))
        now = time.monotonic()
        read = max((size for key, size in prefixes if self._cache.get(key, 0) > now), default=0)
        cached = max((size for _, size in prefixes), default=0)
        total = sum(_tokens(block.text) for block in blocks)
        return Bill(total - cached, read, cached - read, _tokens(text))


def _tokens(text):
    return (len(text) + 3) // 4


def _prefixes(wire, model, schema, blocks):
    """The key and length of each prefix that this request lets the provider cache."""
    digest, size, prefixes = hashlib.sha256(json.dumps([model, schema]).encode()), 0, []
    unasked = wire.caches_unasked and not any(block.marked for block in blocks)
    for block in blocks:
        digest.update(block.text.encode())
        size += _tokens(block.text)
        if (block.marked or unasked) and size >= SHORTEST_CACHED_PREFIX:
            prefixes.append((digest.digest(), size))
    return prefixes


def _reply_text(cell, said):
    if isinstance(said, dict):
        return json.dumps(said), "stop"
    if said not in RETRIED:
        return json.dumps(reply_for(cell, said)), "stop"
    # A spoilt reply says "correct", so that counting it as a vote would show in the score.
    reply = reply_for(cell, "correct")
    return {
        "refusal": ("", "refusal"),
        "truncated": (json.dumps(reply), "truncated"),
        "bad_json": (json.dumps(reply)[:-1], "stop"),
        "wrong_points": (json.dumps({**reply, "points": reply["points"][1:]}), "stop"),
    }[said]


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):  # the client timed out or was killed
            super().handle()

    def do_GET(self):
        self._send(200, self.server.provider.stats(), {})

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        data = self.rfile.read(length)
        provider, path = self.server.provider, self.path.partition("?")[0]
        if len(data) < length or provider._stopped.is_set():
            response = None
        elif path == "/token":  # where a Google service account signs in
            response = 200, {"access_token": "dummy-access-token", "expires_in": 3600}, {}
        elif wire := wire_for(path):
            headers = {name.lower(): value for name, value in self.headers.items()}
            response = provider.respond(wire, path, headers, json.loads(data))
        else:
            response = 404, {"error": {"message": "No such route."}}, {}
        if response:
            self._send(*response)
        else:
            self.close_connection = True

    def _send(self, status, body, headers):
        is_page = isinstance(body, str)
        data = (body if is_page else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *message):
        pass


def main():
    parser = argparse.ArgumentParser(description="A model provider on loopback.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--latency", type=float, default=0.0)
    parser.add_argument("--failure-rate", type=float, default=0.0)
    parser.add_argument("--replay", metavar="NOVAMART_DIR")
    parser.add_argument("--steady", action="store_true")
    options = parser.parse_args()
    vote = replay(options.replay, steady=options.steady) if options.replay else literal
    with LoopbackProvider(
        vote, latency=options.latency, failure_rate=options.failure_rate, port=options.port
    ) as provider:
        print(provider.url, flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            threading.Event().wait()


if __name__ == "__main__":
    main()
