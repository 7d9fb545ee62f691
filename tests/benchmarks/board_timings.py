"""Time a cold board page and a publication on the benchmark `large`; print them as JSON."""

import json
import os
import time
from statistics import median

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
django.setup()

from django.core.cache import caches  # noqa: E402
from django.db import connection  # noqa: E402
from django.test import Client  # noqa: E402
from django.test.utils import CaptureQueriesContext  # noqa: E402

from judging.models import Benchmark, Vote  # noqa: E402
from leaderboard import boards  # noqa: E402
from leaderboard.access import OPERATOR  # noqa: E402
from leaderboard.scores import standings  # noqa: E402
from leaderboard.workflow import publish as publishing  # noqa: E402
from portal.ops.serving.assets import collect_static  # noqa: E402

REPEATS = 21


def seconds(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def get_cold(client):
    caches["pages"].clear()
    assert client.get("/b/large/").status_code == 200


def unpublish(entry):
    entry.state = entry.State.RECEIVED
    entry.save()
    for score in entry.scores.all():
        standings.set_listed(score, False)
    return entry


collect_static()
connection.cursor().execute("ANALYZE")
client = Client(headers={"Host": "127.0.0.1"})
with CaptureQueriesContext(connection) as queries:
    get_cold(client)
figures = {"queries": len(queries), "votes": Vote.objects.count()}
figures["page"] = median(seconds(get_cold, client) for _ in range(REPEATS))

board = boards.first_board(Benchmark.objects.get(slug="large"))
board.is_official = True  # so that its score is the one that publishing asks for
board.save()
entries = [score.entry for score in boards.listed_scores(board).select_related("entry")]
from_top_to_bottom = entries[:: max(1, len(entries) // REPEATS)]
figures["publish"] = median(
    seconds(publishing.publish, unpublish(entry), OPERATOR) for entry in from_top_to_bottom
)
assert boards.listed_scores(board).count() == len(entries)
print(json.dumps(figures))
