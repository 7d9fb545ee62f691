"""A judge with a protocol file, from adding it to its export."""

import hashlib
import io
import json
import uuid

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from judging import calibration, claimsets
from judging.core.errors import Conflict, InputError, Refusal
from judging.core.verdicts import Outcome
from judging.costs import estimates
from judging.judges import config_of
from judging.llm.protocol_file import read_from_disk
from judging.models import Benchmark, Book, ClaimSet, Judge, ListedClaim
from judging.rulings import append_ruling
from leaderboard.access import OPERATOR, Viewer
from leaderboard.boards import official_board
from leaderboard.core.export_format.verify import verify
from leaderboard.exporting import Export
from leaderboard.importing import import_benchmark
from leaderboard.workflow import release_claims, switch_judge
from portal.hosting import claim_edits, selfcheck
from portal.hosting.claim_uploads import read_claim_upload
from portal.review.takedown import take_down
from tests.support.factories import FACTS, client_for, drain, make_entry, make_published, make_user
from tests.support.llm import book_quoting, make_llm_judge
from tests.support.protocols import PLAIN, PROTOCOL, SYSTEM, make_marker, mark, read, write

CLAIMS = f"""\
- claim_id: K-1
  claim_text: The kiln misreads.
  scope: {{zone: back room, floor: 2}}
  traps: [The kiln is new.]
  match: {{must_include: ["{FACTS["K-1"]}"], must_not_include: [The kiln is exact.]}}
- claim_id: K-2
  claim_text: The unit is wrong.
  match: {{must_include: ["{FACTS["K-2"]}"], must_not_include: []}}
"""
SCOPE = '"where": {\n    "zone": "back room",\n    "floor": 2\n  }'


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "in" / "claims").mkdir(parents=True)
    (tmp_path / "in" / "claims" / "kiln.yaml").write_text(CLAIMS)
    (tmp_path / "in" / "benchmark.yaml").write_text("runs: 1\n")
    return tmp_path / "in"


@pytest.fixture
def pottery(db, checkout):
    import_benchmark(checkout, "pottery")
    Benchmark.objects.update(needs_approval=False)
    return Benchmark.objects.get()


def upload_claims(benchmark, text):
    upload = read_claim_upload([("kiln.yaml", io.BytesIO(text.encode()))])
    claim_edits.take_upload(benchmark, OPERATOR, upload, retire_others=False)
    return claimsets.open_draft(benchmark)


def test_the_command_pins_the_file_and_adds_nothing_after_a_mistake(pottery, provider, tmp_path):
    def add_judge(*options, text=PROTOCOL):
        address = ["--model=openai-compatible:wren", f"--base-url={provider.base_url()}"]
        protocol, said = f"--protocol={write(tmp_path, text)}", io.StringIO()
        call_command("add_judge", "marker", *address, protocol, *options, stdout=said, stderr=said)
        return said.getvalue()

    with pytest.raises(InputError, match="line 2: user must have"):
        add_judge(text=PROTOCOL.replace("{book}", ""))
    for option in ("--reply-format=schema", "--prompt=other.txt"):
        with pytest.raises(InputError, match="Leave out"):
            add_judge(option)
    assert provider.requests == []
    with pytest.raises(Refusal, match="no JSON object with the key coverage"):
        add_judge()
    assert not Judge.objects.filter(name="marker").exists()

    provider.vote = mark
    text = PROTOCOL.replace(": scope", ": scopes").replace(": why", ": reason")
    said = add_judge("--official-for=pottery", text=text)
    assert "has the key scopes, so marker is sent null" in said and "no usable reason" in said
    judge = official_board(pottery).judge
    assert judge.prompt_digest == hashlib.sha256(SYSTEM.encode()).hexdigest()
    add_judge("--no-try", text=f"# A remark\n{text}")
    with pytest.raises(InputError, match="settings cannot be changed"):
        add_judge("--no-try")

    judge.settings["own_protocol"]["user"] += "!"
    Judge.objects.filter(pk=judge.pk).update(settings=judge.settings)
    make_entry(pottery)
    drain()
    assert "no longer matches its digest" in judge.jobs.get().pause_reason


def test_the_form_takes_both_files_and_names_a_mistake(db, provider):
    client = client_for(make_user(role="maintainer"))

    def post(text, **more):
        fields = {
            "name": "marker",
            "provider": "openai",
            "model": "wren",
            "base_url": provider.base_url(),
        }
        protocol = SimpleUploadedFile("marker.yaml", text.encode())
        fields |= {"passes": 1, "concurrency": 1, "reply_format": "schema", "protocol": protocol}
        return client.post(reverse("new_judge"), fields | more, follow=True).text

    assert "marker.yaml, line 1: system_file" in post(PROTOCOL)
    assert not Judge.objects.filter(name="marker").exists()
    page = post(PROTOCOL, system_file=SimpleUploadedFile("marker.txt", f"{SYSTEM}\n".encode()))
    config = config_of(Judge.objects.get(name="marker"))
    assert (config.instructions, config.own_protocol) == read()
    assert config.protocol_digest in page and "&lt;essay&gt;{book}" in page
    assert "&lt;essay&gt;{book}" in client.get(reverse("new_judge"), {"like": "marker"}).text


@pytest.mark.parametrize("text", [PROTOCOL, PLAIN], ids=["findings", "plain"])
def test_its_votes_are_shown_exported_and_taken_down(pottery, provider, tmp_path, text):
    judge = make_marker(provider, text, official_for=pottery)
    provider.fail_next("bad_json")
    entry = make_published(pottery, [book_quoting("K-1")])
    assert any(SCOPE in request.cell.book for request in provider.requests)
    score = entry.scores.filter(board__judge=judge).first()
    assert (score.mean_recall, score.evidence_coverage, score.trap_rate) == (0.5, None, None)

    cell, [book] = judge.verdicts.get(claim__code="K-1"), entry.books
    page = (
        client_for(None).get(reverse("book", args=["pottery", book.label]), {"cell": cell.pk}).text
    )
    assert "Sources cited" not in page and "not found" not in page and not cell.lacks_quote
    assert ("<mark" in page, "No reasoning given" in page) == (text == PROTOCOL, text == PLAIN)

    out = tmp_path / "out"
    call_command("export_board", "pottery", out, stdout=io.StringIO())
    assert read_from_disk(out / "protocol.yaml") == read(text)
    findings = verify(out)
    assert findings.faults + findings.differences == []
    copied = import_benchmark(out, "copy").benchmark
    assert claimsets.current(copied).source_digest == claimsets.current(pottery).source_digest
    claims = out / "claims" / "claims.yaml"
    claims.write_text(claims.read_text().replace("floor: 2", "floor: '2'"))
    assert "claim_set.source_digest" in [each.place for each in verify(out).differences]

    take_down(entry, book, OPERATOR, "It was sent by mistake.")
    assert "thermostat" not in json.dumps(
        list(cell.votes.values_list("reply", "passages", "raw_text"))
    )


def test_the_file_is_public_without_the_canary_unless_the_benchmark_is_sealed(pottery, provider):
    canary = "glaze-7f3a-91bc-secret"
    judge = make_marker(provider, PROTOCOL.replace("Use", canary), official_for=pottery)
    for visibility in ("public", "sealed"):
        Benchmark.objects.update(visibility=visibility, canary=canary, revision=uuid.uuid4())
        page = client_for(None).get(reverse("judge", args=["pottery", "marker"])).text
        files = dict(
            Export(official_board(Benchmark.objects.get()), Viewer(AnonymousUser())).files()
        )
        assert config_of(judge).protocol_digest in page
        for shown in (page, b"".join(files.values()).decode()):
            assert ("You mark essays" in shown, canary in shown) == (visibility == "public", False)


def test_claims_from_the_first_release_get_their_sources_by_importing_again(
    pottery, provider, checkout
):
    frozen = ClaimSet.objects.values_list("digest", "source_digest").get()
    ListedClaim.objects.update(source="")
    ClaimSet.objects.update(source_digest="")
    judge = make_marker(provider)
    with pytest.raises(Conflict, match="Run import_benchmark on the same claim files again"):
        switch_judge.make_official(pottery, judge, OPERATOR, approved=True)
    page = client_for(make_user(role="maintainer")).get(
        reverse("judge_again", args=["pottery"]), {"judge": "marker"}
    )
    assert "Run import_benchmark" in page.text
    with pytest.raises(Conflict, match=r"or upload them again\.$"):
        call_command("score", "--benchmark=pottery", "--judge=marker", checkout / "benchmark.yaml")
    assert estimates.for_books(claimsets.current(pottery), judge, [Book(pk=1, size=100)])

    claims = checkout / "claims" / "kiln.yaml"
    claims.write_text(CLAIMS.replace("back room", "cellar"))
    assert "claim files" in "".join(import_benchmark(checkout, "pottery").warnings)
    assert claimsets.current(pottery).source_digest == ""
    claims.write_text(CLAIMS)
    import_benchmark(checkout, "pottery")
    assert ClaimSet.objects.values_list("digest", "source_digest").get() == frozen

    switch_judge.make_official(pottery, judge, OPERATOR, approved=True)
    ListedClaim.objects.update(source="{}")
    make_entry(pottery)
    drain()
    assert "no longer match their digest" in judge.jobs.get().pause_reason


def test_an_erratum_to_a_sent_key_is_judged_again_only_by_judges_that_send_it(pottery, provider):
    marker = make_marker(provider, official_for=pottery)
    entry = make_published(pottery, [book_quoting("K-1")])
    built_in = make_llm_judge(provider, "built-in", passes=1, official_for=pottery)
    drain()
    digest = claimsets.current(pottery).digest
    client = client_for(make_user(role="maintainer"))

    def outlook():
        found = client.get(reverse("manage_release", args=["pottery"])).context["outlooks"]
        return next(each for each in found if each.board.is_official)

    def release(text, meanwhile=lambda: None):
        """The requests that the erratum took."""
        provider.reset()
        draft = upload_claims(pottery, text)
        estimate = outlook().estimate
        release_claims.judge_changes(draft, OPERATOR)
        drain()
        assert (estimate.requests if estimate else 0) == len(provider.requests)
        meanwhile()
        assert outlook().lapsing_rulings == 0
        release_claims.release(claimsets.open_draft(pottery), OPERATOR, "The scope was wrong.")
        assert claimsets.current(pottery).digest == digest
        return [request.cell.book for request in provider.requests]

    def rule():
        cell = built_in.verdicts.get(claim__code="K-1", claim__variant=0)
        append_ruling(cell, Outcome.PARTIAL, "Only half.", reviewer=None, rulings_seen=0)

    assert release(CLAIMS.replace("back room", "cellar"), rule) == []
    assert entry.scores.get(board=official_board(pottery), basis="reviewed").mean_recall == 0
    switch_judge.make_official(pottery, marker, OPERATOR, approved=True)
    drain()
    [sent] = provider.requests
    assert "cellar" in sent.cell.book

    [sent] = release(CLAIMS.replace("floor: 2", "floor: '2'").replace("back room", "cellar"))
    assert '"floor": "2"' in sent
    assert release(CLAIMS.replace("  traps:", "  note: Not sent.\n  traps:")) == []
    assert official_board(pottery).entry_count == 1


def test_every_estimate_counts_all_that_the_file_sends_of_a_claim(pottery, provider):
    judge = make_marker(provider, official_for=pottery)
    draft = upload_claims(pottery, CLAIMS.replace("back room", "x" * 50_000))
    [book], claim = make_entry(pottery).books, draft.claims[0]
    sample = calibration.outstanding(draft, judge, {(book.pk, claim.pk)})
    for estimate in (sample.estimate, selfcheck.report(draft).estimate):
        assert estimate.most_tokens > 50_000 * estimate.requests


def test_a_claim_edited_in_the_browser_keeps_the_order_and_types_of_the_rest(pottery):
    client = client_for(make_user(role="maintainer"))
    address = reverse("edit_claim", args=["pottery", "K-1"])
    form = client.get(address).context["form"]
    typed = {field.name: field.value() or "" for field in form} | {"rubric": "Be kind."}
    assert client.post(address, typed).status_code == 302
    sent = read()[1].claim_json(claimsets.open_draft(pottery).tagged[0].sourced)
    assert SCOPE in sent and json.loads(sent)["rubric"]["rubric"] == "Be kind."
