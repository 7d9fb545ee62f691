"""Time one key press in review on the benchmark `large`, and print the figures as JSON.

A key press is the ruling and the next cell's screen. The entry is published, so the board is
ranked again. The site is shared with other benchmarks, so everything is rolled back.
"""

import json
import os
import time
from statistics import median

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
django.setup()

from django.db import transaction  # noqa: E402
from django.test import Client  # noqa: E402
from django.urls import reverse  # noqa: E402

from judging.models import Benchmark, Verdict  # noqa: E402
from leaderboard import boards  # noqa: E402
from leaderboard.access import OPERATOR  # noqa: E402
from portal.ops.serving.assets import collect_static  # noqa: E402
from portal.review.queue import queued  # noqa: E402
from tests.support.factories import make_user  # noqa: E402

PRESSES = 7

collect_static()
with transaction.atomic():
    benchmark = Benchmark.objects.get(slug="large")
    board = boards.first_board(benchmark)
    board.is_official = True
    board.save()
    benchmark.entries.filter(slug__startswith="entry-").update(review_closed_at=None)
    client = Client(headers={"Host": "127.0.0.1"})
    client.force_login(make_user(role="reviewer", benchmark=benchmark))
    url = reverse("review_cell", args=[queued(benchmark, OPERATOR)[0].verdict_id])
    started = time.perf_counter()
    screen = client.get(url)
    figures = {"opening": time.perf_counter() - started}
    seconds = []
    for _ in range(PRESSES):
        verdict = Verdict.objects.get(pk=screen.resolver_match.kwargs["verdict_id"])
        value = "missing" if verdict.value == "correct" else "correct"
        started = time.perf_counter()
        url = client.post(url, {"value": value, "rulings_seen": 0}).url
        screen = client.get(url)
        seconds.append(time.perf_counter() - started)
        assert screen.status_code == 200
        assert verdict.rulings.get().value == value
    transaction.set_rollback(True)
print(json.dumps(figures | {"press": median(seconds), "bytes": len(screen.content)}))
