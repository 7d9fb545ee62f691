"""An invented benchmark on a `Deployment`, with a model to judge it and teams to enter it."""

import hashlib
import itertools
import random
from collections import Counter

from judging.core.verdicts import Outcome
from tests.support.checkouts import write_large_checkout
from tests.support.servers import wait_until

WORDS = ("clay", "slip", "kiln", "glaze", "wheel", "bisque", "ash", "cone", "sand", "ware", "jug")
_serial = itertools.count(1)


def steady_vote(cell):
    """Varies from cell to cell, but not with how often one is asked."""
    return random.Random(f"{cell.book.strip()} {cell.code}").choice(list(Outcome)[:3]).value


def invent_books(seed=None, *, words=200):
    draw = random.Random(seed or next(_serial))
    texts = (" ".join(draw.choices(WORDS, k=words)) for _ in range(3))
    return [f"# Run {run}\n\n{text}\n".encode() for run, text in enumerate(texts, 1)]


class Contest:
    def __init__(self, site, slug, *, claims, entries=0, provider=None, passes=3, concurrency=6):
        """With a provider, a model of its is the official judge."""
        self.site, self.provider, self.slug = site, provider, slug
        self.passes, self.concurrency = passes, concurrency
        self.requests_an_entry = 3 * claims * passes
        self.add_benchmark(slug, claims, entries=entries)
        if provider:
            self.judge_officially(slug)

    def add_benchmark(self, slug, claims, *, entries=0):
        folder = write_large_checkout(self.site.folder / slug, entries, claims=claims, passes=1)
        self.site.run("import_benchmark", folder, "--slug", slug, "--no-wait")
        self.site.sql("UPDATE judging_benchmark SET needs_approval = false, quota_submissions = 0")

    def judge_officially(self, slug):
        self.site.run(
            *("add_judge", "model", "--model", "openai-compatible:loopback", "--no-try"),
            *("--base-url", self.provider.base_url(), "--passes", self.passes, "--yes"),
            *("--concurrency", self.concurrency, "--official-for", slug),
        )

    def send(self, team, books, *, slug=None):
        return team.post(
            f"/api/v1/benchmarks/{slug or self.slug}/submissions/",
            data={"system_name": f"System {next(_serial)}"},
            files=[("files", (f"book_r{run}.md", book)) for run, book in enumerate(books, 1)],
        )

    def upload(self, team, books, **options):
        response = self.send(team, books, **options)
        assert response.status_code == 201, response.text
        return Upload(self, team, response.json()["id"], books)


class Upload:
    """One that the site acknowledged."""

    def __init__(self, contest, team, entry_id, books):
        self.contest, self.team, self.id, self.books = contest, team, entry_id, books

    def get(self):
        return self.team.get(f"/api/v1/submissions/{self.id}/").raise_for_status().json()

    def judged(self, *, seconds=180):
        """What the team is told, once it is judged."""

        def finished():
            submission = self.get()
            assert submission["status"] != "paused", submission
            return submission if submission["status"] == "judged" else None

        submission = wait_until(finished, "judging to finish", seconds=seconds, every=0.3)
        hashes = [hashlib.sha256(book).hexdigest() for book in self.books]
        assert [book["sha256"] for book in submission["books"]] == hashes
        return submission

    def votes(self):
        """How many votes each pass of each cell has from a model."""
        return Counter(
            self.contest.site.sql(
                """SELECT run.number, cell.claim_id, vote.pass_number
                FROM judging_vote vote
                JOIN judging_verdict cell ON cell.id = vote.verdict_id
                JOIN judging_judge judge ON judge.id = cell.judge_id AND judge.kind = 'llm'
                JOIN leaderboard_run run ON run.book_id = cell.book_id AND run.entry_id = %s""",
                self.id,
            )
        )
