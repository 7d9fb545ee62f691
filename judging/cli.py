"""Judging from a command. It writes to standard error, so standard output has only results."""

import sys
from pathlib import Path

from tqdm import tqdm

from judging import benchmarks, jobs, leases, worker
from judging.calibration import Outstanding
from judging.core.errors import Conflict, InputError, Refusal
from judging.costs import cache_share
from judging.llm.estimates import Estimate
from judging.models import PENDING, Job


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{error.strerror}.", file=str(path)) from None


def confirm(estimate: Estimate | None, *, yes: bool = False) -> None:
    """Show the estimated cost of paid judging and, on a terminal, ask for confirmation."""
    if estimate is None:
        return
    print(f"Estimate: {estimate}.", file=sys.stderr)
    if not yes and sys.stdin is not None and sys.stdin.isatty():
        print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Refusal("Nothing was judged.")


def finish(work: Outstanding) -> None:
    """Judge the cells that no job has, and help the site's jobs that have the others."""
    if work.cells:
        run(work.open_job())
        benchmarks.touch(work.claim_set.benchmark)
    for job in work.running:
        worker.work(job.pk)


def run(job: Job) -> None:
    """Run a local job to its end, with a progress bar. If it stops early, its votes are kept."""
    items = leases.items_of(job)
    total = items.count()
    bar = tqdm(
        total=total,
        unit="statement" if job.checks_statements else "cell",
        disable=not (job.judge.is_paid and total),
        mininterval=0.1 if sys.stderr.isatty() else 30,
        miniters=0,
        smoothing=0,  # cells finish in bunches
    )

    def show() -> None:
        job.refresh_from_db(fields=["served"])
        bar.set_postfix_str(f"{job.served:,} requests", refresh=False)
        bar.update(total - items.filter(PENDING).count() - bar.n)

    try:
        with bar:
            worker.work(job.pk, on_step=show)
        job.refresh_from_db()
        if (share := cache_share.of_job(job)) and share.warning:
            print(share.warning, file=sys.stderr)
        if job.state != Job.State.DONE:
            cause = f"{job.pause_reason} {job.pause_detail}".strip() or "The job was cancelled."
            kept = "The votes on claims" if job.checks_statements else "The votes so far"
            raise Conflict(f"{cause}\n{kept} are kept. Run this again to continue.")
    finally:
        jobs.cancel(job)
