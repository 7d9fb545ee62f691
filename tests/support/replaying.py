"""NovaMart's recorded votes, sent again through upload, queue, worker and a provider's real SDK."""

import json
import shutil
import time

from tests.support.provider import ENVIRONMENT
from tests.support.servers import wait_until

FIGURES = {"runs_sorted": "runs_sorted", "mean_recall": "mean_recall", "ci95": "ci95"}
FIGURES |= {"pass_all": "pass3"}
MODEL = "anthropic:claude-haiku-4-5"


class Replay:
    def __init__(self, site, novamart, provider):
        self.site, self.novamart, self.provider = site, novamart, provider
        site.environment |= ENVIRONMENT
        shutil.copytree(novamart / "claims", site.folder / "checkout" / "claims")
        site.run("import_benchmark", site.folder / "checkout", "--slug", "novamart")
        self.api = site.api("replay@example.org", "--team", "Replay", "--maintainer")

    def add_judge(self, name, *options):
        address = ["--model", MODEL, "--base-url", self.provider.base_url(MODEL)]
        self.site.run("add_judge", name, *address, "--official-for=novamart", "--no-try", *options)

    def upload(self, entry):
        books = sorted((self.novamart / "submissions" / entry).glob("book_r*.md"))
        response = self.api.post(
            "benchmarks/novamart/submissions/",
            files=[("files", (book.name, book.read_bytes())) for book in books],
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
            return found if found["score"] else time.sleep(0.2)

        return wait_until(scored, "the score", seconds=600), time.monotonic() - started

    def check_figures(self, entry, submission):
        path = self.novamart / "submissions" / entry / "verified_entry_gemini-3-flash-preview.json"
        published = json.loads(path.read_text())
        assert {ours: submission["score"][ours] for ours in FIGURES} == {
            ours: published[theirs] for ours, theirs in FIGURES.items()
        }
