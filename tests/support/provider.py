"""A model provider on loopback, for the real SDKs to talk to.

    with LoopbackProvider(latency=0.05) as provider:     # votes with `literal`
        base_url = provider.base_url("anthropic")        # or any of the six providers
        provider.fail_next("rate_limit", "refusal")      # the next two requests
        provider.failing = "bad_key"                     # every request, until set to None
        ...
        provider.stats()["requests"], provider.requests[0].body

`vote` takes a `Cell` and gives a verdict, a failure's name, or a whole reply (a dict, or any other
text). `literal` and `replay(NOVAMART_DIR)` are ready-made. A verdict is answered in the form of the
built-in protocol or of NovaMart's; for any other protocol, give the whole reply.
For a statement, `vote` takes a `Checked`; `knowing(["a planted error"])` is ready-made.
`failure_rate=0.2` fails a seeded fifth of the requests in the RETRIED ways. Put ENVIRONMENT's dummy
keys in the judging process's environment; `openai-compatible` needs none.

It bills a token for four bytes, or with `counting=RECORDED` as NovaMart's recorded calls were
billed. `stats()["usd"]` is the whole bill at Haiku 5.5's prices, halved on flex, and
`stats()["uncached_usd"]` is what the same requests would cost with no cache and no flex. A prefix
is read from the cache only once the request that wrote it has been answered. These can be set at
any time:

    provider.limit = TokenLimit(200_000, seconds=5)  # more gets a 429 that names no delay
    provider.shed_rate = 0.1                         # of flex requests; or fail_next("shed")
    provider.serves_flex = False                     # flex is asked for, and standard is billed
    provider.answering_model = "another-model"       # in replies; Bedrock's name no model
    provider.ollama_context = 4096                   # drops whole messages, and says nothing
    provider.fail_next((429, "a_code", "Words."))    # any error, in the provider's own format

As a process, it prints its address, and GET /stats gives `stats()`:

    python -m tests.support.provider [--port N] [--latency S] [--replay DIR [--steady]]
"""

import argparse
import contextlib
import json
import random
import threading
import time
from collections import Counter, deque
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from judging.core.verdicts import Outcome
from tests.support import provider_billing as billing
from tests.support.provider_billing import RECORDED, Bill, Counting, StoredCache, TokenLimit
from tests.support.provider_votes import (
    Cell,
    Checked,
    knowing,
    literal,
    read_cell,
    replay,
    reply_for,
    statement_reply,
)
from tests.support.provider_wire import Gemini, wire_for

__all__ = [
    "ENVIRONMENT",
    "PAUSING",
    "RECORDED",
    "RETRIED",
    "Cell",
    "Counting",
    "LoopbackProvider",
    "TokenLimit",
    "knowing",
    "literal",
    "replay",
]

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
_TRUTHS = ("supported", "false", "unknown", "not_a_statement")
_FAILURES = (*RETRIED, *PAUSING, "shed")


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    blocks: list
    cell: Cell
    failure: str | tuple | None = None
    bill: Bill = field(default_factory=Bill)
    arrived: float = field(default_factory=time.monotonic)


class LoopbackProvider:
    def __init__(
        self, vote=literal, *, latency=0.0, failure_rate=0.0, hang=3.0, port=0, counting=None
    ):
        """`hang` is how long a "timeout" keeps silent before it drops the connection."""
        self.vote, self.latency, self.failure_rate, self.hang = vote, latency, failure_rate, hang
        self.failing = None
        self.retry_after = 0
        self.counting = counting or Counting()
        self.limit = self.answering_model = self.ollama_context = None
        self.rejects_max_tokens = False  # as Azure does for GPT-5 and later
        self.shed_rate, self.serves_flex = 0.0, True
        self.caches = True  # False bills every token in full, and refuses to make a stored cache
        self.stored_caches = {}
        self.requests = []
        self.in_flight = self.peak_concurrency = 0
        self._planned = deque()
        self._answered = Counter()
        self._failed = Counter()
        self._cache = {}
        self._shedding = random.Random(0)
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
        for kept in (self.requests, self._answered, self._failed, self._cache, self.stored_caches):
            kept.clear()

    def stats(self):
        with self._lock:
            bills = [request.bill for request in self.requests]
            return {
                "requests": len(self.requests),
                "answers": self._answered.total(),
                "failures": dict(Counter(str(r.failure) for r in self.requests if r.failure)),
                "in_flight": self.in_flight,
                "peak_concurrency": self.peak_concurrency,
                "input_tokens": sum(bill.input for bill in bills),
                "output_tokens": sum(bill.output for bill in bills),
                "billed_input": sum(bill.billed_input for bill in bills),
                "cache_read_tokens": sum(bill.read for bill in bills),
                "usd": sum(each.usd for each in [*bills, *self.stored_caches.values()]),
                "uncached_usd": sum(Bill(bill.input, output=bill.output).usd for bill in bills),
                "live_caches": sum(cache.is_live for cache in self.stored_caches.values()),
            }

    def respond(self, wire, path, headers, body):
        """The status, body and headers to send, or None to drop the connection."""
        arrived = time.monotonic()
        asked = wire.read(path, headers, body)
        if self.rejects_max_tokens and "max_tokens" in body:
            return 400, *wire.error(400, "unsupported_parameter", _OLD_LIMIT_NAME, None)
        if asked.stored_cache:
            stored = self._stored(asked.stored_cache)
            if not stored or "systemInstruction" in body:
                return _NO_SUCH_CACHE if not stored else (400, *wire.error(400, *_TWICE, None))
            asked = replace(asked, blocks=[*stored.blocks, *asked.blocks])
        request = Request(path, headers, body, asked.blocks, read_cell(asked.blocks))
        request.arrived = arrived
        with self._lock:
            self.requests.append(request)
            self.in_flight += 1
            self.peak_concurrency = max(self.peak_concurrency, self.in_flight)
            request.failure = self._choose_failure(request.cell)
            if not request.failure and (refusal := self._refusal(asked)):
                request.failure = refusal
                self.in_flight -= 1
                return wire.errors[refusal][0], *wire.error(*wire.errors[refusal], None)
        try:
            return self._answer(wire, request, asked)
        finally:
            with self._lock:
                self.in_flight -= 1

    def manage_cache(self, method, path, body):
        """Gemini's `cachedContents`: making one, changing when it ends, and deleting it."""
        now, seconds = time.monotonic(), float(body.get("ttl", "3600s").removesuffix("s"))
        name = path.lstrip("/").partition("/")[2]
        if method == "POST":
            asked = Gemini().read(path, {}, body)
            tokens = self._count(asked.blocks)
            if tokens < billing.shortest_cached(asked.model) or not self.caches:
                return 400, *Gemini().error(400, "INVALID_ARGUMENT", "It is too small.", None)
            with self._lock:
                number = f"c{len(self.stored_caches) + 1}"
                self.stored_caches[number] = StoredCache(asked.blocks, tokens, now, now + seconds)
            name = f"{name}/{number}"
        if not (stored := self._stored(name)):
            return _NO_SUCH_CACHE
        if method == "DELETE":
            stored.ends, stored.deleted = now, True
            return 200, {}, {}
        stored.ends = now + seconds
        return 200, {"name": name, "usageMetadata": {"totalTokenCount": stored.tokens}}, {}

    def _stored(self, name):
        stored = self.stored_caches.get(name.rpartition("/")[2])
        return stored if stored and stored.is_live else None

    def _count(self, blocks):
        return sum(self.counting.tokens(block.text) for block in blocks)

    def _refusal(self, asked):
        if asked.flex and self._shedding.random() < self.shed_rate:
            return "shed"
        if self.limit:
            tokens = self._count(asked.blocks) + (self.counting.output or 0)
            return None if self.limit.admits(tokens) else "rate_limit"
        return None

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

    def _answer(self, wire, request, asked):
        said = request.failure or self._cast_vote(request.cell)
        failure = request.failure = said if said in _FAILURES or isinstance(said, tuple) else None
        if failure in wire.errors or isinstance(failure, tuple):
            status, code, message = wire.errors.get(failure, failure)
            names = ("x-api-key", "x-goog-api-key", "authorization")
            key = next(filter(None, map(request.headers.get, names)), "")
            message = message.format(key=key.removeprefix("Bearer "), model=asked.model)
            return status, *wire.error(status, code, message, self.retry_after)
        if failure == "web_page":
            return 200, "<html>Sign in to this network</html>", {}
        if failure in ("timeout", "disconnect"):
            self._stopped.wait(self.hang if failure == "timeout" else 0)
            return None
        text, ending = _reply_text(request.cell, said)
        request.bill, prefixes = self._bill(wire, asked, text)
        # The latency includes the time that this server takes to work out its answer.
        self._stopped.wait(request.arrived + self.latency - time.monotonic())
        ends = time.monotonic() + billing.CACHE_SECONDS
        self._cache.update({key: ends for key, _ in prefixes})
        reply = wire.reply(self.answering_model or asked.model, text, ending, request.bill)
        return 200, reply, wire.reply_headers(request.bill)

    def _cast_vote(self, cell):
        key = (cell.book, cell.code)
        with self._lock:
            answered = self._answered[key]
            self._answered[key] += 1
        said = self.vote(replace(cell, answered=answered))
        if said in _FAILURES:
            with self._lock:
                self._answered[key] -= 1
        return said

    def _bill(self, wire, asked, text):
        """The bill, and the prefixes that are cached once the request is answered."""
        total, said = self._count(asked.blocks), self.counting.tokens(text)
        output = self.counting.output or said
        bill = Bill(total, 0, 0, output, max(0, output - said), asked.flex and self.serves_flex)
        if self.ollama_context:
            fresh = billing.as_ollama_reads(asked.blocks, self.counting, self.ollama_context)
            return replace(bill, fresh=fresh), []
        if asked.stored_cache:
            read = self.stored_caches[asked.stored_cache.rpartition("/")[2]].tokens
            return replace(bill, fresh=total - read, read=read), []
        unasked = wire.caches_unasked(asked.model, total) and not asked.only_marked
        prefixes = billing.prefixes(asked, self.counting, unasked=unasked) if self.caches else []
        now = time.monotonic()
        read = max((size for key, size in prefixes if self._cache.get(key, 0) > now), default=0)
        cached = max((size for _, size in prefixes), default=0) if wire.bills_writes else read
        return replace(bill, fresh=total - cached, read=read, written=cached - read), prefixes


_NO_SUCH_CACHE = 403, *Gemini().error(403, "PERMISSION_DENIED", "CachedContent not found", None)
_OLD_LIMIT_NAME = "This model does not support 'max_tokens'. Use 'max_completion_tokens'."
_TWICE = "INVALID_ARGUMENT", "A request with a cache cannot set system_instruction."


def _reply_text(cell, said):
    if isinstance(said, dict):
        return json.dumps(said), "stop"
    is_statement = isinstance(cell, Checked)
    write, verdicts = (statement_reply, _TRUTHS) if is_statement else (reply_for, list(Outcome))
    if said not in RETRIED:
        return json.dumps(write(cell, said)) if said in verdicts else said, "stop"
    # A spoilt reply has the best verdict, so that counting it would show in the score.
    reply = write(cell, verdicts[0])
    wrong = {"verdict": "true"} if is_statement else {"points": reply["points"][1:]}
    return {
        "refusal": ("", "refusal"),
        "truncated": (json.dumps(reply), "truncated"),
        "bad_json": (json.dumps(reply)[:-1], "stop"),
        "wrong_points": (json.dumps(reply | wrong), "stop"),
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
        length = int(self.headers.get("Content-Length", 0))
        data = self.rfile.read(length)
        provider, path = self.server.provider, self.path.partition("?")[0]
        if len(data) < length or provider._stopped.is_set():
            response = None
        elif path == "/token":  # where a Google service account signs in
            response = 200, {"access_token": "dummy-access-token", "expires_in": 3600}, {}
        elif "/cachedContents" in path:
            response = provider.manage_cache(self.command, path, json.loads(data or "{}"))
        elif wire := wire_for(path):
            headers = {name.lower(): value for name, value in self.headers.items()}
            response = provider.respond(wire, path, headers, json.loads(data))
        else:
            response = 404, {"error": {"message": "No such route."}}, {}
        if response:
            self._send(*response)
        else:
            self.close_connection = True

    do_DELETE = do_PATCH = do_POST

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
