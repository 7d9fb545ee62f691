"""NovaMart's recorded votes, sent again through upload, queue, worker and a provider's real SDK."""

import json
import shutil
import time

from tests.support.provider import ENVIRONMENT
from tests.support.servers import wait_until

FIGURES = {"runs_sorted": "runs_sorted", "mean_recall": "mean_recall", "ci95": "ci95"}
FIGURES |= {"pass_all": "pass3"}
MODEL = "anthropic:claude-haiku-5-5"
GEMINI_RECORD, HAIKU_RECORD = "gemini-3-flash-preview", "haiku-5-5-v5h6"


class Replay:
    def __init__(self, site, novamart, provider):
        self.site, self.novamart, self.provider = site, novamart, provider
        site.environment |= ENVIRONMENT
        shutil.copytree(novamart / "claims", site.folder / "checkout" / "claims")
        site.run("import_benchmark", site.folder / "checkout", "--slug", "novamart")
        self.api = site.api("replay@example.org", "--team", "Replay", "--maintainer")

    def add_judge(self, name, *options, model=MODEL, official=True):
        address = ["--model", model, "--base-url", self.provider.base_url(model)]
        chosen = ["--official-for=novamart"] * official
        self.site.run("add_judge", name, *address, *chosen, "--no-try", *options)

    def score(self, judge, books, *, benchmark="novamart"):
        """Run `score` to its end, and give the finished process."""
        options = ["--benchmark", benchmark, "--judge", judge, "--yes", "--json"]
        return self.site.run("score", *options, *books)

    def books(self, entry):
        return sorted((self.novamart / "submissions" / entry).glob("book_r*.md"))

    def upload(self, entry):
        response = self.api.post(
            "benchmarks/novamart/submissions/",
            files=[("files", (book.name, book.read_bytes())) for book in self.books(entry)],
            data={"system_name": "Replayed"},
        )
        assert response.status_code == 201, response.text
        return f"submissions/{response.json()['id']}/"

    def judge(self, submission, *, approve=True):
        """Approve it; give the judged submission and the seconds until its score was there."""
        started = time.monotonic()
        if approve:
            self.api.post(f"{submission}approve/").raise_for_status()

        def scored():
            # Asking the site all the while would take the processor from the worker.
            if self.provider.in_flight:
                return None
            found = self.api.get(submission).json()
            return found if found["score"] else time.sleep(0.05)

        found = wait_until(scored, "the score", seconds=600, every=0.02)
        return found, time.monotonic() - started

    def published(self, entry, record):
        suffix = f"_{record}" if record == GEMINI_RECORD else ""
        path = self.novamart / "submissions" / entry / f"verified_entry{suffix}.json"
        return json.loads(path.read_text())

    def check_figures(self, entry, submission, record=GEMINI_RECORD):
        published = self.published(entry, record)
        assert {ours: submission["score"][ours] for ours in FIGURES} == {
            ours: published[theirs] for ours, theirs in FIGURES.items()
        }
