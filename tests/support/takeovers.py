"""A small imported board, and a judge on the loopback provider that can continue it."""

import io
from collections import Counter

from django.core.management import call_command

from judging.core.digests import digest_bytes
from judging.models import Benchmark
from portal.ops.drift.ledger import in_ledgers
from portal.ops.drift.records import in_verdicts
from portal.ops.drift.scores import in_boards
from tests.support.checkouts import edit_json, write_checkout
from tests.support.factories import book_stating, make_entry

PROMPT = "Say whether the book states the claim."
CELLS = 12  # of one entry


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=output)
    return output.getvalue()


def drift():
    """What `check_data` would report. The command cannot run inside a test's transaction."""
    return [*in_boards(Counter()), *in_verdicts(Counter()), *in_ledgers(Counter())]


def import_kilns(folder, passes=1):
    """`alpha` has books, and `beta` has only a record. Both are judged by `grader`."""
    checkout = write_checkout(folder / "checkout")
    judge = {"name": "grader", "prompt_sha256": digest_bytes(PROMPT.encode())}

    def describe(record):
        record.update(judge_model="host/us.maker.grader-1", judge=judge)
        for book, votes in record["books"].items():
            record["books"][book] = dict(list(votes.items())[:passes])

    for path in checkout.glob("submissions/*/judge_record.json"):
        edit_json(path, describe)
    (folder / "prompt.txt").write_text(PROMPT)
    command("import_benchmark", checkout, "--slug", "kilns")
    return Benchmark.objects.get(slug="kilns")


def add_runner(provider, folder, *options, name="runner"):
    """Later options override these, which match the records."""
    model = ["--model", "openai-compatible:grader-1", "--base-url", provider.base_url()]
    same = ["--passes", 1, "--prompt", folder / "prompt.txt", "--no-try"]
    return command("add_judge", name, *model, *same, *options)


def take_over(provider, folder, *options, **name):
    wanted = ["--continues", "grader", "--benchmark", "kilns"]
    return add_runner(provider, folder, *wanted, *options, **name)


def upload_half(benchmark, **options):
    """An upload that the provider credits with two of the four claims."""
    stated = "\nKiln K-1 cools for 2 days.\n\nKiln K-2 cools for 3 days.\n"
    return make_entry(benchmark, [book_stating() + stated for _ in range(3)], **options)
