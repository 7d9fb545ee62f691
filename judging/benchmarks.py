"""Finding a benchmark; its lock and its revision."""

import uuid

from judging.core.errors import InputError
from judging.models import Benchmark


def lock(benchmark: Benchmark) -> None:
    """Hold the benchmark's one lock until the transaction ends. Take it before any other."""
    Benchmark.objects.select_for_update(no_key=True).only("pk").get(pk=benchmark.pk)


def touch(benchmark: Benchmark) -> None:
    """Outdate the benchmark's cached pages, in every process, when the transaction commits."""
    benchmark.revision = uuid.uuid4()
    benchmark.save(update_fields=["revision"])


def find(slug: str) -> Benchmark:
    """For commands, whose operator may know of every benchmark."""
    benchmark = Benchmark.objects.filter(slug=slug).first()
    if benchmark is None:
        known = ", ".join(Benchmark.objects.values_list("slug", flat=True)) or "none yet"
        raise InputError(f"There is no benchmark {slug!r}. Benchmarks: {known}.")
    return benchmark
