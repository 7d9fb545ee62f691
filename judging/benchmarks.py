"""A benchmark's lock and its revision."""

import uuid

from judging.models import Benchmark


def lock(benchmark: Benchmark) -> None:
    """Hold the benchmark's one lock until the transaction ends. Take it before any other."""
    Benchmark.objects.select_for_update(no_key=True).only("pk").get(pk=benchmark.pk)


def touch(benchmark: Benchmark) -> None:
    """Outdate the benchmark's cached pages, in every process, when the transaction commits."""
    benchmark.revision = uuid.uuid4()
    benchmark.save(update_fields=["revision"])
