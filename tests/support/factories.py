"""Small invented benchmarks, people and entries, made through the product's own write paths."""

import itertools
import random
from dataclasses import replace

from django.db import transaction
from django.test import Client
from django.utils import timezone

from judging import benchmarks, books, claimsets, jobs, storage, worker
from judging.core.claims import ClaimSpec, TaggedClaim
from judging.models import Benchmark, Job, Judge, Verdict, Vote
from leaderboard import boards, entries, tasks
from leaderboard.access import OPERATOR
from leaderboard.core.uploads.metadata import Metadata
from leaderboard.models import Membership, Role
from leaderboard.models.boards import OUTCOME_LETTERS
from leaderboard.scores.rescore import rescore
from leaderboard.workflow import publish as publishing
from portal.accounts import teams, tokens
from portal.accounts.models import User

PASSWORD = "lantern-orchard-42"
_serial = itertools.count(1)
# Enough words of its own keep a book from being flagged as a copy of the last.
_FILLER = ["meadow", "violin", "harbour", "pebble", "walnut", "ribbon", "saddle", "comet", "fern"]

FACTS = {
    "K-1": "The kiln thermostat reads 40 degrees low since the March rewiring.",
    "K-2": "Glaze batches are weighed in ounces although the ledger column says grams.",
    "K-3": "Saturday courier pickups are booked under the preceding Friday's invoice date.",
    "K-4": "The clay_stock table counts reclaimed scraps twice after each quarterly audit.",
    "K-5": "Wholesale mugs ship unboxed whenever the pallet exceeds 250 pieces.",
    "K-6": "Refunds for cracked teapots bypass the returns dashboard entirely.",
}


def make_claims(facts=FACTS):
    return [
        TaggedClaim(
            ClaimSpec(code, text=fact, points=(fact,), rubric="Correct if the point is stated."),
            tags={"area": "studio" if index < 2 else "office"},
        )
        for index, (code, fact) in enumerate(facts.items())
    ]


def claims_with_a_point():
    """Each says more than its point, so that a near miss has a part to name."""
    return [
        replace(claim, spec=replace(claim.spec, text=f"{claim.spec.text} Few know this."))
        for claim in make_claims()
    ]


def make_benchmark(slug="pottery", *, claims=None, strata=("area",), **fields):
    """A released benchmark; by default public, with the six FACTS as its claims."""
    benchmark = Benchmark.objects.create(slug=slug, **({"name": slug.title()} | fields))
    claim_set = claimsets.draft(benchmark, claims or make_claims(), strata=strata)
    claimsets.release(claim_set)
    boards.boards_for_uploads(claim_set)
    return benchmark


def book_stating(*codes):
    """A distinct book that the offline judge credits with these FACTS, raising no flag."""
    notes = [" indeed ".join(_halves(FACTS[code])) for code in codes]
    serial = next(_serial)
    own_words = " ".join(random.Random(serial).choices(_FILLER, k=120))
    return "\n\n".join([f"# Notebook {serial}", *notes, own_words]) + "\n"


def _halves(sentence):
    words = sentence.split()
    return " ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])


def make_user(email=None, *, team=None, role=None, benchmark=None):
    """`team` is a Team to join or a name to found; `role` is "reviewer" and so on."""
    user = User.objects.create_user(email or f"person{next(_serial)}@example.org", PASSWORD)
    if isinstance(team, str):
        teams.create_team(team, user)
    elif team:
        Membership.objects.create(team=team, user=user)
    if role:
        Role.objects.create(user=user, benchmark=benchmark, level=Role.Level[role.upper()])
    return user


def make_team(name=None):
    """A team and its owner."""
    owner = make_user(team=name or f"Team {next(_serial)}")
    return teams.teams_of(owner).get(), owner


def client_for(user):
    """A test client that is signed in for pages and carries a token for the API."""
    if user is None:
        return Client()
    client = Client(headers={"Authorization": f"Bearer {tokens.issue_token(user, 'test')}"})
    client.force_login(user)
    return client


def make_entry(benchmark, texts=None, *, team=None, keep_private=False, **metadata):
    """An upload whose checks and judging are queued; `drain` then does them."""
    runs = range(benchmark.run_count)
    texts = texts or [book_stating(*list(FACTS)[: 4 - min(run, 3)]) for run in runs]
    described = Metadata(**({"system_name": f"System {next(_serial)}"} | metadata))
    with storage.atomic_with_files():
        entry = entries.create_entry(
            benchmark, described, team=team or make_team()[0], keep_private=keep_private
        )
        for book, text in zip(entry.books, texts, strict=True):
            books.attach(book, text.encode(), text)
        entries.start_processing(entry)
    return entry


def drain():
    """Do, in this process, what the workers would be woken for."""
    tasks.sweep()
    for job in Job.objects.filter(state=Job.State.RUNNING).order_by("pk"):
        worker.work(job.pk)
        jobs.finish_if_done(job)


def make_published(benchmark, texts=None, **options):
    entry = make_entry(benchmark, texts, **options)
    drain()
    publishing.publish(entry, OPERATOR)
    return entry


@transaction.atomic
def make_recorded(benchmark, letters, *, judge="recorded", published=True, **metadata):
    """An entry without books under an imported judge. `letters` has a string for each run, with
    c, p, m or x (contradicted) for each claim in id order."""
    outcomes = {letter: outcome for outcome, letter in OUTCOME_LETTERS.items()}
    judge = Judge.objects.get_or_create(name=judge, kind=Judge.Kind.IMPORTED, passes=1)[0]
    board = boards.ensure_board(claimsets.current(benchmark), judge)
    described = Metadata(**({"system_name": f"System {next(_serial)}"} | metadata))
    entry = entries.create_entry(benchmark, described, is_imported=True, checked_at=timezone.now())
    verdicts = Verdict.objects.bulk_create(
        Verdict(book=book, claim=claim, judge=judge, value=outcomes[letter])
        for book, run in zip(entry.books, letters, strict=True)
        for claim, letter in zip(board.claim_set.claims, run, strict=True)
    )
    Vote.objects.bulk_create(Vote(verdict=v, pass_number=1, value=v.value) for v in verdicts)
    if published:
        entry.state = entry.State.PUBLISHED
        entry.published_at = entry.unsealed_at = entry.review_closed_at = timezone.now()
        entry.save()
    benchmarks.lock(benchmark)
    rescore(entry, board)
    return entry
