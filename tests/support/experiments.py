"""Experiments, made through the product's own write path."""

import io
import json

from judging import claimsets
from judging.core.digests import digest_bytes
from portal.submissions.create import Order
from portal.submissions.experiments import actions, own_work
from portal.submissions.experiments.previews import make_due_previews
from tests.support.factories import book_stating

# Its name, tag, commit, judge, text and file name.
PLANTED = ("quillwort", "bergamot", "feedfacade", "mossjudge", "tamarisk", "sorrel")


def report_on(benchmark, texts, solved=(), judge="mossjudge", **settings):
    """Like the output of `score --json`, with `solved` correct in every book."""
    digests = {claim.code: claim.digest for claim in claimsets.current(benchmark).claims}
    verdicts = {code: "correct" if code in solved else "missing" for code in digests}
    books = [
        {
            "file": f"book_r{run}.md",
            "sha256": digest_bytes(text.encode()),
            "verdicts": dict(verdicts),
            "votes": {code: [{"verdict": each, "reply": None}] for code, each in verdicts.items()},
        }
        for run, text in enumerate(texts, 1)
    ]
    named = {"judge": judge, "judge_settings": settings, "is_preview": False}
    return named | {"claims": digests, "books": books}


def as_file(report):
    return "score.json", io.BytesIO(json.dumps(report).encode())


def make_experiment(benchmark, user, texts=None, *, report=None, stem="book", **typed):
    texts = texts or [book_stating("K-1")]
    files = [(f"{stem}_r{n}.md", io.BytesIO(text.encode())) for n, text in enumerate(texts, 1)]
    order = Order(files, {"system_name": "Trial"} | typed)
    experiment = actions.create(benchmark, user, order, report and as_file(report))
    make_due_previews()
    return experiment


def plant_experiment(benchmark, user):
    """A pinned one with a preview and votes, and a word of `PLANTED` in each part."""
    name, tag, commit, judge, text, stem = PLANTED
    texts = [f"{book_stating('K-1')} {text}"]
    report = report_on(benchmark, texts, ["K-1"], judge)
    typed = {"system_name": name, "tags": tag, "git_commit": commit}
    experiment = make_experiment(benchmark, user, texts, report=report, stem=stem, **typed)
    own_work.pin(experiment.entry)
    return experiment
