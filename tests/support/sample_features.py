"""The parts of the sample site: each function uses one feature, and leaves its rows."""

import io
import json
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory

from judging import claimsets, judge_trials
from judging.core.source_packs.pack_file import Source
from judging.core.verdicts import Outcome
from judging.models.calibration import Label
from judging.models.statements import Statement
from judging.statements import sources
from leaderboard import labelling, rating_withdrawals
from leaderboard.access import Viewer
from leaderboard.human_recall import sampling
from leaderboard.importing import record_changes, records
from leaderboard.judge_study import importing, running
from leaderboard.models import Role
from leaderboard.precision import checking
from leaderboard.workflow import abandon, publish, second_opinion
from portal.accounts import invitations, people, teams
from portal.hosting import selfcheck, spending_limits
from portal.precision import answers
from portal.review import appeals, ruling, takedown
from portal.submissions import create
from tests.support import checkouts, factories, human_recall, protocols, studies, takeovers
from tests.support.hosting import fix_claim, work
from tests.support.registering import make_registration
from tests.support.result_uploads import make_task_board, terminal_bench_run
from tests.support.reviewing import cell_of
from tests.support.statements import packed, price_book, price_line


def _submit(benchmark, user, files, **order):
    named = [(name, io.BytesIO(data)) for name, data in files.items()]
    return create.submit(benchmark, user, create.Order(named, **order))


def _judge(entry, by):
    publish.approve(entry, by)
    factories.drain()
    entry.refresh_from_db()


def accounts(benchmark, team, owner, by):
    people.admit("thrower@example.org", team=team.name)
    teams.invite(team, owner)
    invitations.invite(benchmark, by.user, Role.Level.REVIEWER)
    spending_limits.limit_site(by, usd=Decimal("250.50"), tokens=None)


def registered_upload(benchmark, user, by):
    """One registration is abandoned, one is filled, and one is left open."""
    abandon.abandon(make_registration(benchmark, user, system_name="First try"))
    registration = make_registration(benchmark, user, above=10)
    text = f"{factories.FACTS['K-1']}\n\n{price_book(12, wrong={2, 3, 4})}"
    files = {
        "book_r1.md": f"{text}\nThe first firing went well.\n".encode(),
        "book_r2.md": f"{text}\nThe second firing ran late.\n".encode(),
        "book_r3.html": f"<h1>Third firing</h1><p>{factories.FACTS['K-2']}</p>".encode(),
        "prompt.md": b"Describe the workshop.\n",
        "trajectories/run_1.jsonl": b'{"step": "read the price list"}\n',
    }
    typed = {"system_name": registration.system_name}
    entry = _submit(benchmark, user, files, typed=typed, registration=str(registration.pk))
    _judge(entry, by)
    make_registration(benchmark, user, system_name="Next try")
    return entry


def appeal_and_ruling(entry, user, by):
    cell = cell_of(entry, "K-6", judge="model")
    appeals.file_appeal(entry, cell, Viewer(user), "The first firing went well.", "It is implied.")
    ruling.rule(cell, by, Outcome.PARTIAL, "Only in part.", rulings_seen=0, appeal_seen=True)


def precision(entry, judge, user, by):
    benchmark = entry.benchmark
    pack_file = packed([Source(f"prices/{n}.txt", price_line(n)) for n in range(12)])
    pack = sources.store_pack(benchmark, pack_file, "prices.jsonl.gz")
    setup = checking.turn_on(benchmark, pack=pack, judge=judge, per_book=12, actor=by.user)
    factories.drain()
    checking.set_public(setup, True, actor=by.user)
    drawn = Statement.objects.filter(setup=setup, book__in=entry.books, value="false")
    first, second, *_ = drawn.order_by("pk")
    answers.label(first, by, "false", price_line(2))
    appeals.appeal_statement(entry, second, Viewer(user), "That was last year's price.")
    answers.rule(second, by, "unknown", "", "It has no date.", rulings_seen=0, appeal_seen=True)


def taken_down(benchmark, team, by):
    """Its ruling quotes the book, and the site remembers that."""
    aside = "The night porter keeps the spare key under the third blue flowerpot by the gate."
    texts = [f"{factories.book_stating()}\n{aside}\n" for _ in range(3)]
    entry = factories.make_entry(benchmark, texts, team=team, system_name="Wheel indiscreet")
    _judge(entry, by)
    cell = cell_of(entry, "K-1", judge="model")
    ruling.rule(cell, by, Outcome.PARTIAL, f"It says: {aside}", rulings_seen=0)
    takedown.take_down(entry, entry.books[0], by, "It says where a key is kept.")
    return entry


def _record(entry, letters):
    runs = [letters] * len(entry.books)
    made = checkouts.record(runs, judge="recorded", passes=1, codes=factories.FACTS)
    books = zip(entry.books, made["books"].values(), strict=True)
    return json.dumps(made | {"books": {book.label: votes for book, votes in books}}).encode()


def attach_record(entry, letters):
    records.attach_record(entry, _record(entry, letters), "record.json")


def replaced_record(entry):
    attach_record(entry, "mmmmmm")
    record_changes.replace_record(entry, _record(entry, "ccmmmm"), "record.json", "The wrong file.")


def protocol_judge(benchmark, provider, by):
    judge = protocols.make_marker(provider)
    judge_trials.keep(judge, judge_trials.ask_once(judge))
    second_opinion.start(benchmark, judge, by, standing=False)
    factories.drain()


def ratings(entry, rater, by):
    """A round of human-checked recall, and a sample whose ratings were withdrawn."""
    drawn = sampling.draw_round(entry.benchmark, by, [entry], 0.25)
    human_recall.rate(drawn.cells.all(), rater)
    sample = labelling.draw_sample(entry.benchmark, by, size=3, seed=1)
    human_recall.rate(sample.cells.all(), by.user)
    rating_withdrawals.withdraw_rater(Label.objects.latest("pk"), by, "Only a rehearsal.")


def judge_study(entry, judge, by):
    claim_set = claimsets.current(entry.benchmark)
    votes = studies.votes_table(entry, "ccmmmm", quick="c c m m m p")
    labelling.import_labels(claim_set, by, votes, "ratings.csv", rater="guest")
    importing.import_files(
        claim_set,
        by,
        votes=(votes, "votes.csv"),
        costs=(b"configuration,mean_cost_per_call_usd\nquick,0.002\n", "costs.csv"),
        replies=[(studies.reply_line(entry, "quick", "K-1", "correct", says="Stated."), "r.jsonl")],
    )
    cells = sum(len(each.cells) for each in running.plan(claim_set, [judge]))
    running.start(claim_set, [judge], by, estimated_cells=cells)
    factories.drain()


def continued_board(provider, team, by):
    """An imported board that a judge of this site took over, with one upload."""
    with TemporaryDirectory() as folder:
        benchmark = takeovers.import_kilns(Path(folder))
        takeovers.take_over(provider, Path(folder), "--yes", "--sample", 2)
    entry = takeovers.upload_half(benchmark, team=team, system_name="Wheel continued")
    _judge(entry, by)
    publish.publish(entry, by)
    return entry


def task_board(user, by):
    """With scores and clusters, and a team's own results."""
    benchmark = make_task_board(accepts_results=True, cluster_by="scenario")
    entry = _submit(benchmark, user, terminal_bench_run("out", True, True, True, False))
    factories.drain()
    publish.publish(entry, by)
    return entry


def checked_draft(benchmark, by):
    selfcheck.start(fix_claim(benchmark, "K-5", rubric="Correct if it gives the number."), by)
    work()
