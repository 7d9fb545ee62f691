import json

import pytest
from django.urls import reverse

from judging import claimsets
from judging.core.errors import Conflict, InputError, Refusal
from judging.models import Job, Judge, Verdict, Vote
from leaderboard import boards
from leaderboard.access import OPERATOR
from leaderboard.core.export_format.verify_command import main as verify_main
from leaderboard.models import Score
from leaderboard.takeover import sample, steps
from leaderboard.takeover.matching import is_same_model
from leaderboard.workflow import publish, release_claims, switch_judge
from leaderboard.workflow.status import status_of
from portal.hosting.boards import harness
from portal.hosting.deletion import delete_benchmark
from portal.hosting.judges import removal
from portal.hosting.spending_limits import limit_benchmark
from portal.review.takedown import take_down
from tests.support.checkouts import edit_json, record, write_entry
from tests.support.factories import drain
from tests.support.hosting import Desk, fix_claim, words_of
from tests.support.provider import literal
from tests.support.takeovers import (
    CELLS,
    add_runner,
    command,
    drift,
    import_kilns,
    take_over,
    upload_half,
)

pytestmark = pytest.mark.needs_more


@pytest.fixture
def kilns(db, tmp_path):
    return import_kilns(tmp_path)


@pytest.fixture
def continued(kilns, provider, tmp_path):
    take_over(provider, tmp_path, "--yes", "--sample", 1)
    provider.reset()
    return kilns


def judged_upload(benchmark):
    entry = upload_half(benchmark)
    publish.approve(entry, OPERATOR)
    drain()
    return entry


def places(client):
    rows = client.get(reverse("api_leaderboard", args=["kilns"])).json()["results"]
    return [(row["mean_recall"], row["judged_where"]) for row in rows]


@pytest.mark.parametrize(
    ("recorded", "own", "is_same"),
    [
        ("bedrock/global.anthropic.claude-haiku-5-5", "claude-haiku-5-5", True),
        ("anthropic:claude-haiku-5-5", "us.anthropic.claude-haiku-5-5-v1:0", True),
        ("models/Gemini-2.5-Flash", "gemini-2.5-flash", True),
        ("gemini-2.5-flash", "gemini-3.5-flash", False),
        ("llama3.1:8b", "llama3.1:70b", False),
        ("claude-haiku-5-5", "claude-haiku-4-5", False),
    ],
)
def test_a_model_is_the_same_on_any_host(recorded, own, is_same):
    assert is_same_model(recorded, own) == is_same


def test_what_differs_is_named_before_anything_is_sent_or_saved(kilns, provider, tmp_path):
    (tmp_path / "other.txt").write_text("Another prompt.")
    for options, said in [
        (["--passes", 5], "number of passes differs: the records have 1, and runner has 5"),
        (["--model", "openai-compatible:grader-2"], "model differs: .*grader-1, .* grader-2"),
        (["--prompt", tmp_path / "other.txt"], "prompt hash differs"),
        (
            ["--passes", 3, "--stop-after-agreeing", 2, "--override", "Cheaper."],
            "first votes agree",
        ),
        (["--continues", "offline"], "Its imported judges are: grader"),
        (["--official-for", "kilns"], "Leave out --official-for"),
        (["--sample", 0], "from 1 to"),
    ]:
        with pytest.raises(Refusal, match=said) as refusal:
            take_over(provider, tmp_path, "--yes", *options)
        assert str(refusal.value).count("differs") == ("differs" in said)
    with pytest.raises(Refusal, match="grader is an imported judge, so give this one another"):
        take_over(provider, tmp_path, name="grader")
    with pytest.raises(Refusal, match="--benchmark needs --continues"):
        add_runner(provider, tmp_path, "--benchmark", "kilns")
    assert not provider.requests and not Judge.objects.filter(name="runner").exists()


def test_uploads_join_the_imported_board_once_the_sample_is_accepted(
    db, provider, tmp_path, client
):
    kilns = import_kilns(tmp_path, passes=2)
    provider.vote = lambda cell: "correct" if cell.code == "K-1" else literal(cell)
    before = list(Score.objects.order_by("pk").values())
    said = take_over(provider, tmp_path, "--passes", 2)
    assert "recorded verdicts: 58.3% on correct or not, kappa 0.286, same verdict 41.7%" in said
    assert "with each other: 100.0%" in said and "agrees less often" in said
    assert "Not accepted yet" in said and boards.official_board(kilns) is None
    page = reverse("judge", args=["kilns", "grader"])
    assert "took over" not in client.get(page).text

    for _ in range(2):
        said = take_over(provider, tmp_path, "--passes", 2, "--yes")
        assert "runner continues the board of grader" in said
    assert len(provider.requests) == 2 * CELLS
    assert list(Score.objects.order_by("pk").values()) == before
    for name in ("grader", "runner"):
        words = words_of(client.get(reverse("judge", args=["kilns", name])))
        assert "took over from the imported judge grader on" in words and "58.3%" in words

    entry = upload_half(kilns, system_name="Zephyr")
    assert status_of(entry).name == "waiting"
    assert Desk(kilns).get("dashboard").context["jobs"]["estimates"][0][1].requests == 2 * CELLS
    publish.approve(entry, OPERATOR)
    drain()
    publish.publish(entry, OPERATOR)
    assert len(provider.requests) == 4 * CELLS
    assert not any("Zephyr" in json.dumps(request.body) for request in provider.requests)
    assert places(client) == [(66.7, "elsewhere"), (50.0, "here"), (16.7, "elsewhere")]
    words = words_of(client.get(reverse("entry", args=["kilns", entry.slug])))
    assert "judged here" in words and "own harness" not in words
    assert [b.judge.name for b in boards.released_boards(kilns)] == ["grader", "offline"]

    command("import_benchmark", tmp_path / "checkout", "--slug", "kilns")
    command("export_board", "kilns", tmp_path / "export")
    assert drift() == []
    folder = tmp_path / "export" / "submissions" / entry.slug
    assert json.loads((folder / "provenance.json").read_text())["judged_where"] == "here"
    judge = json.loads((folder / "judge_record.json").read_text())["judge"]
    assert (judge["name"], judge["continued_by"]["name"]) == ("grader", "runner")
    assert judge["continued_by"]["prompt_sha256"] == Judge.objects.get(name="runner").prompt_digest
    assert verify_main([str(tmp_path / "export")]) == 0
    with pytest.raises(InputError, match="uses runner"):
        limit_benchmark(kilns, OPERATOR, usd=1, tokens=1, judges=[])


def test_a_maintainer_overrides_waits_cancels_accepts_and_ends_in_the_browser(
    kilns, provider, tmp_path, client
):
    add_runner(provider, tmp_path, "--passes", 2)
    desk = Desk(kilns)
    path = f"{reverse('propose_takeover', args=['kilns'])}?imported=grader&judge=runner&sample=4"
    assert desk.client.post(path, {"reason": "Steadier."}).context["choice"].errors["judge"]
    kilns.allowed_judges.add(Judge.objects.get(name="runner"))
    shown = desk.client.get(path)
    assert shown.context["estimate"].requests == 8 and "passes differs" in shown.text
    assert desk.client.post(path, {"reason": " "}).context["form"].errors

    desk.client.post(path, {"reason": "Steadier."})
    first = kilns.takeovers.get()
    drawn = set(first.sample.all())
    assert "A sample of imported cells" in desk.get("dashboard").text
    assert desk.post("takeover", first.pk, step="accept").status_code == 409
    desk.post("takeover", first.pk, step="cancel")
    drain()
    assert not provider.requests and not kilns.takeovers.exists()

    desk.client.post(path, {"reason": "Two are <better>."})
    second = kilns.takeovers.get()
    assert set(second.sample.all()) == drawn
    drain()
    assert desk.user.notices.get().title.endswith("runner has judged its sample")
    assert "the records have one pass" in desk.get("takeover", second.pk).text
    desk.post("takeover", second.pk, step="accept")
    assert boards.official_board(kilns).runner.name == "runner"
    page = reverse("judge", args=["kilns", "grader"])
    assert "reason for going on: Two are &lt;better&gt;." in client.get(page).text

    entry = upload_half(kilns)
    assert desk.post("takeover", second.pk, step="end").status_code == 400
    desk.post("takeover", second.pk, step="end", reason="The model was retired.")
    assert "The model was retired." in client.get(page).text
    assert "See the takeover" in desk.get("manage_boards").text
    assert desk.get("takeover", second.pk).text.count("Reword the reason") == 2
    for which, reason, status in [
        ("reason", "Two are steadier.", 302),
        ("end_reason", "Its host closed.", 302),
        ("end_reason", " ", 400),
        ("notes", "Not a reason.", 400),
    ]:
        sent = desk.post("takeover", second.pk, step="reword", which=which, reason=reason)
        assert sent.status_code == status
    words = words_of(client.get(page))
    assert "Two are steadier." in words and "Its host closed." in words and "retired" not in words
    logged = kilns.events.filter(action__endswith="reworded", actor=desk.user)
    assert {event.reason for event in logged} == {"Two are steadier.", "Its host closed."}
    assert not Job.objects.filter(state=Job.State.WAITING).exists()
    assert list(desk.get("dashboard").context["awaiting_record"]) == [entry]
    harness.attach(entry, labelled(entry, "cccc"), "record.json", OPERATOR)
    assert boards.score_of(entry, boards.first_board(kilns)).mean_recall == 1
    assert drift() == []


def labelled(entry, letters):
    document = record([letters] * 3) | {"judge_model": "", "judge": {"name": "grader"}}
    labels = [book.label for book in entry.books]
    document["books"] = dict(zip(labels, document["books"].values(), strict=True))
    return json.dumps(document).encode()


def test_a_judge_that_answers_nothing_is_not_accepted(kilns, provider, tmp_path):
    provider.failing = "bad_json"
    with pytest.raises(Conflict, match="answered no cell"):
        take_over(provider, tmp_path, "--yes", "--sample", 1)
    provider.failing = None
    take_over(provider, tmp_path, "--yes", "--sample", 1)
    assert sample.result_of(kilns.takeovers.active().get()).compared == 1


def test_an_erratum_judges_only_its_claim_and_only_where_books_are(continued, provider, client):
    publish.publish(judged_upload(continued), OPERATOR)
    unpublished = judged_upload(continued)
    provider.reset()
    draft = fix_claim(continued, "K-4", points=("Kiln K-1 cools for 2 days",))
    outlook = Desk(continued).get("manage_release").context["outlooks"][0]
    assert outlook.estimate.requests == 2 * 3
    release_claims.judge_changes(draft, OPERATOR)
    drain()
    release_claims.release(draft, OPERATOR, "K-4 was wrong.")
    drain()
    assert [request.cell.code for request in provider.requests] == ["K-4"] * 3 * 3
    assert places(client) == [(91.7, "both"), (75.0, "here")]
    assert status_of(unpublished).score.board == boards.official_board(continued)
    assert drift() == []


def test_moving_between_the_two_boards_judges_nothing_twice(kilns, provider, tmp_path):
    add_runner(provider, tmp_path, "--official-for", "kilns")
    earlier = judged_upload(kilns)
    publish.publish(earlier, OPERATOR)
    provider.reset()
    assert "Estimate" not in take_over(provider, tmp_path, "--yes")
    drain()
    assert not provider.requests and status_of(earlier).board.judge.name == "grader"

    later = judged_upload(kilns)
    provider.reset()
    switch_judge.make_official(kilns, Judge.objects.get(name="runner"), OPERATOR, approved=True)
    drain()
    assert not provider.requests and status_of(later).score.mean_recall == 0.5
    assert kilns.takeovers.get().end_reason == "runner became the official judge."
    assert drift() == []


def test_a_record_that_arrives_later_makes_judging_unnecessary(continued, provider, tmp_path):
    checkout = tmp_path / "checkout"
    folder = write_entry(checkout, "gamma", ["ccmm"] * 3, judge="other")
    command("import_benchmark", checkout, "--slug", "kilns")
    assert Job.objects.get(state=Job.State.WAITING).continues.name == "grader"
    path = folder / "judge_record_grader.json"
    path.write_text(json.dumps(record(["cccc"] * 3)))
    edit_json(path, lambda d: d.update(judge_model="", judge={"name": "grader"}))
    command("import_benchmark", checkout, "--slug", "kilns")
    upload = upload_half(continued)
    harness.attach(upload, labelled(upload, "cmmm"), "record.json", OPERATOR)
    assert not Job.objects.filter(state=Job.State.WAITING).exists()
    best = boards.listed_scores(boards.official_board(continued)).first()
    assert (best.entry.slug, best.judged_where) == ("gamma", "elsewhere")

    harness.detach(upload, "grader", OPERATOR)
    publish.approve(upload, OPERATOR)
    drain()
    assert (status_of(upload).score.mean_recall, len(provider.requests)) == (0.5, CELLS)
    with pytest.raises(Conflict, match="judged on this site"):
        harness.attach(upload, labelled(upload, "cccc"), "record.json", OPERATOR, replace=True)
    assert Vote.objects.filter(verdict__job__continues__name="grader").count() == CELLS
    assert drift() == []


def test_a_record_takes_the_place_of_half_finished_judging(continued):
    upload = upload_half(continued)
    half = Verdict.objects.filter(book=upload.books[0], judge__name="grader")
    Vote.objects.bulk_create(Vote(verdict=cell, pass_number=1, value="correct") for cell in half)
    assert half.update(value="correct") == 4
    for letters in ("ccmm", "cmmm"):
        document = json.loads(labelled(upload, letters))
        for name, passes in document["books"].items():
            document["books"][name] = dict(list(passes.items())[:1])
        data = json.dumps(document).encode()
        board = harness.attach(upload, data, "record.json", OPERATOR, replace=True)
        assert boards.score_of(upload, board).judged_where == "elsewhere"
    harness.detach(upload, "grader", OPERATOR)
    assert not upload.scores.filter(board=board).exists()


def test_a_sealed_board_is_continued_without_showing_a_claim(continued, client):
    continued.visibility = "sealed"
    continued.save(update_fields=["visibility"])
    publish.publish(judged_upload(continued), OPERATOR)
    assert (50.0, "here") in places(client)
    page = client.get(reverse("judge", args=["kilns", "grader"])).text
    assert "took over" in page and "K-1" not in page and "cools" not in page


def test_a_board_without_books_needs_a_reason(kilns, provider, tmp_path):
    kilns.books.update(storage_name="")
    with pytest.raises(InputError, match="agreement cannot be measured"):
        take_over(provider, tmp_path, "--yes")
    take_over(provider, tmp_path, "--yes", "--override", "The books are lost.")
    assert steps.board_of(kilns.takeovers.active().get()).is_official


def test_an_erratum_that_retires_a_claim_keeps_the_entries_without_books(continued, client):
    claims = claimsets.current(continued).tagged[:3]
    draft = claimsets.draft(continued, claims, strata=[])
    release_claims.judge_changes(draft, OPERATOR)
    drain()
    release_claims.release(draft, OPERATOR, "K-4 is retired.")
    assert places(client) == [(88.9, "elsewhere"), (22.2, "elsewhere")]


def test_a_takedown_reaches_the_sample_and_deleting_leaves_only_the_runner(
    kilns, provider, tmp_path
):
    take_over(provider, tmp_path, "--yes", "--sample", 1)
    takeover = kilns.takeovers.get()
    Job.objects.filter(pk=takeover.job_id).update(pause_detail="Rejected: Kiln K-1 cools")
    book = takeover.sample.get().book
    take_down(book.run.entry, book, OPERATOR, "It was sent by mistake.")
    assert not Job.objects.exclude(pause_detail="").exists()

    judged_upload(kilns)
    kilns.entries.update(by_maintainers=True)
    delete_benchmark(kilns, OPERATOR)
    assert not (Job.objects.exists() or Vote.objects.exists())
    removal.remove(Judge.objects.get(name="runner"), OPERATOR)
    assert [judge.name for judge in Judge.objects.all()] == ["offline"]
