"""Whatever people do, each board's export agrees with the ledger and only adds to the last one."""

import json
import random
from contextlib import suppress
from dataclasses import replace

import pytest

from judging import claimsets
from judging.core.errors import Refusal
from judging.core.verdicts import Outcome
from judging.models import Benchmark, Verdict
from leaderboard import boards
from leaderboard.access import OPERATOR, Viewer
from leaderboard.core.export_format.ledger_check import Evidence
from leaderboard.core.export_format.ledger_reading import read_earlier, read_receipt
from leaderboard.core.export_format.packing import save
from leaderboard.core.export_format.verify import verify
from leaderboard.core.ledger.kinds import KINDS
from leaderboard.exporting import Export
from leaderboard.importing import import_benchmark
from leaderboard.ledger.opening import receipt
from leaderboard.workflow import publish, release_claims, second_opinion, switch_judge
from leaderboard.workflow.correct_metadata import correct
from leaderboard.workflow.reinstate import reinstate
from portal.hosting.benchmark_settings import configure
from portal.hosting.boards import harness
from portal.review import reasons, ruling
from portal.review.takedown import take_down
from portal.submissions.delete import delete
from tests.support import factories
from tests.support.checkouts import record
from tests.support.llm import make_llm_judge
from tests.support.takeovers import drift

pytestmark = [pytest.mark.django_db, pytest.mark.needs_more]

FACTS = dict(list(factories.FACTS.items())[:2])


class Story:
    """Each public method is an action. Many are refused, as they would be on a site."""

    def __init__(self, seed, judge):
        self.chance, self.judge, self.exports = random.Random(seed), judge, {}
        claims = factories.make_claims(FACTS)
        factories.make_benchmark(claims=claims, run_count=1, needs_approval=False)
        self.team, owner = factories.make_team()
        self.owner = Viewer(owner)

    @property
    def benchmark(self):
        return Benchmark.objects.get()

    def _entry(self, **filters):
        entries = self.benchmark.entries.order_by("created_at")
        return self.chance.choice(list(entries.filter(**filters) or entries))

    def _word(self):
        return f"Word {self.chance.randrange(10**6)}"

    def upload(self):
        book = factories.book_stating(self.chance.choice(list(FACTS)))
        return factories.make_entry(self.benchmark, [book], team=self.team)

    def publish(self):
        publish.publish(self._entry(state="received"), OPERATOR)

    def reject(self):
        publish.reject(self._entry(), OPERATOR, self._word())

    def withdraw(self):
        publish.withdraw(self._entry(), self.owner)

    def reinstate(self):
        reinstate(self._entry(state__in=["rejected", "withdrawn"]), OPERATOR)

    def delete(self):
        delete(self._entry(state__in=["rejected", "withdrawn"]), self.owner)

    def correct(self):
        entry = self._entry()
        by = OPERATOR if entry.published_at else self.owner
        correct(entry, by, {self.chance.choice(["system_name", "notes"]): self._word()}, "A slip.")

    def rule(self):
        cells = Verdict.objects.filter(book__run__entry=self._entry()).order_by("pk")
        for cell in self.chance.sample(list(cells), min(2, len(cells))):
            value, seen = self.chance.choice(list(Outcome)), cell.rulings.count()
            ruling.rule(cell, OPERATOR, value, self._word(), rulings_seen=seen)

    def redact(self):
        entry = self._entry(runs__book__verdicts__rulings__isnull=False)
        for typed in reasons.typed_reasons(entry)[:1]:
            reasons.redact(entry, typed.keys[0], OPERATOR, "Unkind.")

    def take_down(self):
        entry = self._entry()
        take_down(entry, entry.books[0], OPERATOR, self._word())

    def attach(self):
        entry = self._entry(state="published")
        given = record([self.chance.choices("cpm", k=2)], passes=1, codes=list(FACTS))
        given["books"] = {entry.books[0].label: given["books"]["book_r1"]}
        data = json.dumps(given).encode()
        harness.attach(entry, data, "r.json", OPERATOR, replace=True, reason="Judged again.")

    def detach(self):
        harness.detach(self._entry(scores__board__judge__name="grader"), "grader", OPERATOR, "No.")

    def erratum(self):
        current, carry = claimsets.current(self.benchmark), self.chance.random() < 0.5
        if current.version > 2:
            return
        first, second = current.tagged
        change = {"evidence": ({"ref": self._word()},)} if carry else {"rubric": self._word()}
        claims = [replace(first, spec=replace(first.spec, **change), source=""), second]
        draft = claimsets.draft(self.benchmark, claims, strata=["area"])
        if not carry:
            release_claims.judge_changes(draft, OPERATOR)
            factories.drain()
        release_claims.release(draft, OPERATOR, "It was wrong.", carry_over=carry)

    def switch(self):
        switch_judge.make_official(self.benchmark, self.judge, OPERATOR, approved=True)

    def second_opinion(self):
        if boards.second_opinions(self.benchmark):
            second_opinion.remove(self.benchmark, self.judge.name, OPERATOR)
        else:
            second_opinion.start(self.benchmark, self.judge, OPERATOR, standing=True)

    def seal(self):
        visibility = "public" if self.benchmark.is_sealed else "sealed"
        configure(self.benchmark, OPERATOR, {"visibility": visibility})

    def import_own_export(self):
        for folder in list(self.exports.values())[:1]:
            import_benchmark(folder, "pottery")

    def _check(self, folder, done):
        assert drift() == [], done
        folder.mkdir()
        (folder / "receipt").write_text(json.dumps(receipt(self.benchmark, self._entry().pk)))
        receipts = [read_receipt(self.exports.get("receipt", folder) / "receipt")]
        for board in boards.released_boards(self.benchmark):
            save(Export(board, Viewer()).files(), path := folder / str(board.pk))
            earlier = board.pk in self.exports and read_earlier(self.exports[board.pk])
            found = verify(path, Evidence(receipts=receipts, earlier=earlier or None))
            failures = found.faults + found.differences + found.ledger.lost + found.ledger.too_old
            assert list(map(str, failures)) == [], (str(board), done)
            self.exports[board.pk] = path
        self.exports["receipt"] = folder


def test_after_any_actions_each_export_verifies_against_the_one_before(provider, tmp_path):
    story = Story(1, make_llm_judge(provider, passes=1))
    actions = [name for name, value in vars(Story).items() if callable(value) and name[0] != "_"]
    actions = 2 * [*actions, "upload", "publish", "publish", "attach", "rule"]
    story.chance.shuffle(actions)
    done = []
    for step, action in enumerate(["upload", "upload", "publish", "publish", *actions], 1):
        with suppress(Refusal):
            getattr(story, action)()
            done.append(action)
        factories.drain()
        if step % 12 == 0:
            story._check(tmp_path / str(step), done)
    # Chance rarely reinstates one that was never published.
    publish.reject(unpublished := story.upload(), OPERATOR)
    reinstate(unpublished, OPERATOR)
    factories.drain()
    story._check(tmp_path / "last", done)
    seen = set(story.benchmark.ledger_lines.values_list("kind", flat=True))
    assert set(KINDS) - seen == {"registered", "abandoned", "restored"}  # they have their own tests
