"""Finding a benchmark, locking it, and expiring its cached pages."""

import uuid

from judging.core.errors import Conflict, InputError
from judging.models import Benchmark


def lock(benchmark: Benchmark) -> None:
    """Lock the benchmark until the transaction ends. Lock a person or a team before this."""
    if not Benchmark.objects.select_for_update(no_key=True).filter(pk=benchmark.pk).values("pk"):
        raise Conflict("This benchmark has just been deleted.")


def touch(benchmark: Benchmark) -> None:
    """Expire the benchmark's cached pages, in every process, when the transaction commits."""
    benchmark.revision = uuid.uuid4()
    benchmark.save(update_fields=["revision"])


def find(slug: str) -> Benchmark:
    """For commands only: the error lists every benchmark, including private ones."""
    benchmark = Benchmark.objects.named(slug).first()
    if benchmark is None:
        known = ", ".join(Benchmark.objects.values_list("slug", flat=True)) or "none yet"
        raise InputError(f"There is no benchmark {slug!r}. Benchmarks: {known}.")
    return benchmark
