"""A judge that ends a cell when its first two votes agree, from the worker to another site."""

import io
import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from judging import judges
from judging.core.errors import InputError
from judging.llm.config import configure
from judging.models import Judge, Verdict
from leaderboard.access import OPERATOR, Viewer
from leaderboard.boards import first_board
from leaderboard.core.export_format.records import read_record
from leaderboard.core.export_format.verify import verify
from leaderboard.exporting import Export
from leaderboard.importing import import_benchmark
from leaderboard.models import Score
from leaderboard.workflow.switch_judge import make_official
from tests.support import factories
from tests.support.checkouts import edit_json, regenerate_manifest

C, P, M = "correct", "partial", "missing"
SCRIPT = {"K-1": [C, C, M, M, M], "K-2": [M, C, C, C, M], "K-3": [C, P, M, C, C]}
RULE = "up to 5, stopping when the first 2 agree"


def test_the_rule_is_followed_named_exported_verified_and_imported(
    benchmark, provider, client, tmp_path
):
    benchmark.needs_approval, benchmark.run_count = False, 1
    benchmark.save()
    provider.vote = lambda asked: SCRIPT.get(asked.code, [M] * 5)[asked.answered]
    config = configure("openai-compatible:loopback", base_url=provider.base_url())
    judge = judges.add_judge(judges.define_judge("quick", config, stop_after_agreeing=2))
    make_official(benchmark, judge, OPERATOR, approved=True)
    entry = factories.make_published(benchmark)

    cells = Verdict.objects.filter(judge=judge).order_by("claim__code")
    assert [(c.value, c.votes.count()) for c in cells] == [(C, 2), (C, 4), (C, 5), *[(M, 2)] * 3]
    assert len(provider.requests) == 17

    def assert_named(slug):
        assert RULE in client.get(reverse("board", args=[slug])).text
        assert (
            client.get(reverse("api_leaderboard", args=[slug])).json()["stop_after_agreeing"] == 2
        )
        page = client.get(reverse("judge", args=[slug, "quick"])).text
        assert RULE in page and "did not all agree" not in page
        assert "variance cannot be measured" in client.get(reverse("plots", args=[slug])).text
        scores = Score.objects.filter(entry__benchmark__slug=slug, board__judge__name="quick")
        assert [score.pass_recalls for score in scores] == [None, None]

    assert_named(benchmark.slug)
    out = tmp_path / "out"
    call_command("export_board", benchmark.slug, out, stdout=io.StringIO())
    findings = verify(out)
    assert findings.faults + findings.differences == []

    benchmark.visibility = "sealed"
    benchmark.save()
    sealed = dict(Export(first_board(benchmark), Viewer(factories.make_user())).files())
    assert json.loads(sealed["manifest.json"])["voting"]["stop_after_agreeing"] == 2

    Judge.objects.filter(pk=judge.pk).update(name="renamed")  # as on another site
    copy = import_benchmark(out, "copy").benchmark
    assert Judge.objects.get(name="quick").stop_rule == judge.stop_rule
    assert_named("copy")
    name = f"submissions/{entry.slug}/judge_record.json"
    assert dict(Export(first_board(copy), OPERATOR).files())[name] == (out / name).read_bytes()

    # Without its last vote, K-2 has the same majority, so only the rule can show the loss.
    edit_json(out / name, lambda record: record["books"]["book_r1"]["pass4"]["verdicts"].pop("K-2"))
    regenerate_manifest(out)
    [fault] = verify(out).faults
    assert "claim K-2" in str(fault) and "has 3 votes" in str(fault)
    with pytest.raises(InputError, match="needs more"):
        import_benchmark(out, "altered")


def record(votes, **judge):
    passes = {f"pass{n}": {"verdicts": {"K-1": vote}} for n, vote in votes.items()}
    stated = {"name": "quick", "stop_after_agreeing": 2, "most_passes": 5} | judge
    document = {"judge": stated, "uneven_passes": True, "books": {"book_r1": passes}}
    return read_record(json.dumps(document).encode(), "record.json", ["K-1"])


@pytest.mark.parametrize(
    ("votes", "judge", "words"),
    [
        ({1: C}, {}, "needs more"),
        ({3: C, 2: C, 1: M}, {}, "needs more"),
        ({1: M, 2: M, 3: C, 4: C, 5: C}, {}, "ends it after 2"),
        ({1: C, 3: C}, {}, "A pass is missing"),
        ({1: C, 2: C}, {"most_passes": None}, "needs most_passes"),
        ({1: C, 2: C}, {"stop_after_agreeing": "two"}, "stop_after_agreeing"),
        ({1: C, 2: C}, {"answering_models": ["one"]}, "answering_models"),
    ],
)
def test_a_record_that_breaks_its_own_rule_is_refused(votes, judge, words):
    with pytest.raises(InputError, match=words):
        record(votes, **judge)


def test_records_with_and_without_the_rule_are_not_from_one_judge():
    stopping, plain = record({1: C, 2: C}), record({1: C}, stop_after_agreeing=None)
    assert stopping.judge.could_be(stopping.judge)
    assert not stopping.judge.could_be(plain.judge)
