"""`verify` on real exports that their host has forged, with and without the site's key."""

import json
import re
import shutil
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.db import transaction
from django.test import override_settings

from judging.core.verdicts import Outcome
from judging.rulings import append_ruling
from leaderboard import boards
from leaderboard.access import OPERATOR, Viewer
from leaderboard.core.export_format.ledger_files import HEAD, LINES, PROMPT
from leaderboard.core.export_format.packing import save
from leaderboard.core.export_format.registrations import ERASED
from leaderboard.core.export_format.verify_command import main
from leaderboard.core.ledger import kinds
from leaderboard.core.ledger.signing import fingerprint_of, public_key_of
from leaderboard.exporting import Export
from leaderboard.ledger import opening
from leaderboard.models import Entry
from leaderboard.workflow import publish as publishing
from tests.support.checkouts import edit_json, regenerate_manifest
from tests.support.factories import client_for, drain, make_benchmark, make_published, make_team
from tests.support.forging import Forger
from tests.support.llm import make_llm_judge
from tests.support.protocols import make_marker
from tests.support.registering import register
from tests.support.reviewing import cell_of
from tests.support.site import ROOT
from tests.support.uploading import upload

pytestmark = pytest.mark.django_db

SEED = "ab" * 32
KEY, OTHER_KEY = (Ed25519PrivateKey.from_private_bytes(bytes.fromhex(s)) for s in (SEED, "cd" * 32))
FINGERPRINT = fingerprint_of(public_key_of(KEY))


def rule(entry, code):
    cell = cell_of(entry, code)
    append_ruling(cell, Outcome.CORRECT, "It is there.", reviewer=None, rulings_seen=0)


def export(benchmark, path, judge="offline", viewer=OPERATOR):
    [board] = boards.matching(boards.released_boards(benchmark), judge, "")
    save(Export(board, viewer).files(), path)
    return path


@pytest.fixture(scope="module")
def story(django_db_setup, django_db_blocker, tmp_path_factory):
    """A registered entry with a ruling, between two others. Then a ruling and a withdrawal."""
    folder = tmp_path_factory.mktemp("story")

    def receipt(entry_id, name):
        (folder / name).write_text(json.dumps(opening.receipt(benchmark, entry_id)))
        return folder / name

    signing = override_settings(CLAIMBOARD_SIGNING_KEYS=[SEED])
    with django_db_blocker.unblock(), signing, transaction.atomic():
        benchmark = make_benchmark(registration="offered", quota_submissions=0)
        (rivals, rival), team = make_team(), client_for(make_team()[1])
        first = make_published(benchmark, team=rivals)
        told = SimpleNamespace(oldest=export(benchmark, folder / "oldest"))
        told.registered = folder / "201.json"
        told.registered.write_bytes((answer := register(team, above=10)).content)
        sent = upload(team, registration=answer.json()["id"], system_name="Quillwort")
        drain()
        publishing.publish(entry := Entry.objects.get(pk=sent.json()["id"]), OPERATOR)
        rule(entry, "K-5")
        told.receipt = receipt(entry.pk, "receipt.json")
        told.rivals_receipt = receipt(first.pk, "rivals.json")
        told.earlier = export(benchmark, folder / "earlier")
        last = make_published(benchmark, system_name="“Cafe\u0301”")  # as an import may store it
        told.export = export(benchmark, folder / "export")
        rule(last, "K-6")
        publishing.withdraw(first, Viewer(rival))
        told.later = export(benchmark, folder / "later")
        told.withdrawal = receipt(first.pk, "withdrawal.json")
        benchmark.visibility = "sealed"
        benchmark.save()
        told.sealed = export(benchmark, folder / "sealed", viewer=Viewer(None))
        make_published(another := make_benchmark("weaving"))
        told.another = export(another, folder / "another")
        told.slug, told.first, told.last = entry.slug, first.slug, last.slug
        transaction.set_rollback(True)
    return told


@pytest.fixture
def run(capsys):
    def verify(*arguments):
        code = main(list(map(str, arguments)))
        return code, "".join(capsys.readouterr())

    return verify


@pytest.fixture
def forger(story, tmp_path):
    return Forger(story.export, tmp_path / "forged")


@pytest.fixture
def caught(run):
    def check(cause, *arguments):
        code, output = run(*arguments)
        assert code == 1 and output.splitlines()[-1].startswith("FAILED"), output
        assert re.search(rf"Difference: ledger\S+, (head at )?line \d+: .*{cause}", output), output
        return output

    return check


def drop_an_entry(forger, slug):
    forger.remove(forger.lines_of(slug))
    forger.drop_folder(slug)


def change_a_vote(forger, slug):
    [line] = forger.lines_of(slug, kinds.Judged)
    forger.reword(line, forger.change_vote(slug))


def remove_a_ruling(forger, slug):
    forger.remove(forger.lines_of(slug, kinds.Ruled))
    (forger.root / "submissions" / slug / "rulings.json").unlink()


def backdate_a_registration(forger, slug):
    [line] = forger.lines_of(slug, kinds.Registered)
    for each in forger.lines[: line.number]:
        each.time -= timedelta(days=30)
    forger.reword(line, line.content.model_copy(update={"at": line.time}))
    date = {"at": line.time.isoformat()}
    forger.edit(slug, "provenance.json", lambda said: said["registration"].update(date))


FORGERIES = [drop_an_entry, change_a_vote, remove_a_ruling, backdate_a_registration]


def test_an_honest_export_passes_and_lists_what_changed_since(story, run):
    evidence = ["--key", FINGERPRINT, "--receipt", story.receipt, "--since", story.earlier]
    code, output = run(story.export, *evidence)
    assert code == 0 and output.splitlines()[-1].startswith("OK: "), output
    assert f"Signed by the key {FINGERPRINT}." in output
    assert f"Entry {story.slug}, of the receipt, is on this board." in output
    assert "Only judging the books again" in output and "Warning" not in output

    code, output = run(story.later, *evidence)
    ruled, withdrawn = re.findall(r"Changed: line \d+, \S+ (.*)", output)
    assert ruled.startswith(f"Entry {story.last} got the ruling 'correct' on claim K-6 of run 1")
    assert withdrawn == f"Entry {story.first} was withdrawn by its team."
    assert code == 0 and output.splitlines()[-1].startswith("OK, with 2 removals or corrections")


@pytest.mark.parametrize(
    ("forge", "kind"),
    list(zip(FORGERIES, [kinds.OfEntry, kinds.Judged, kinds.Ruled, kinds.Registered], strict=True)),
)
def test_each_forgery_is_caught_whoever_signs_it(forge, kind, story, forger, run, caught):
    own = forger.lines_of(story.slug, kind)[0].number
    forge(forger, story.slug)
    forged = forger.finish([KEY])
    assert run(forged, "--key", FINGERPRINT)[0] == 0  # the forgery is complete
    # To backdate a line, the forger had to backdate all those above it.
    first = 1 if forge is backdate_a_registration else own
    rivals = json.loads(story.rivals_receipt.read_text())
    last, rivals_time = rivals["head"]["count"], datetime.fromisoformat(rivals["head"]["time"])
    rivals_first = rivals["lines"][0]["number"]
    for evidence, number in (
        (["--receipt", story.receipt], own),
        (["--receipt", story.rivals_receipt], rivals_first if first == 1 else last),
        (["--since", story.earlier], first),
    ):
        if number > len(forger.lines) and forger.lines[-1].time <= rivals_time:
            # Written within one second, a shorter ledger looks the same as an old export.
            code, output = run(forged, *evidence)
            assert code == 1 and f"goes on to line {number}" in output
            continue
        assert f"line {number}: History was" in caught("History was rewritten", forged, *evidence)

    # With the true head kept, the signature is valid but not for these files.
    (forged / HEAD).write_bytes((story.export / HEAD).read_bytes())
    regenerate_manifest(forged)
    caught("not made for these contents", forged, "--key", FINGERPRINT)
    for keys, cause in ([OTHER_KEY], "is signed by"), ([], "has no valid signature"):
        forger.finish(keys)
        caught(f"{cause}.* not by the key that you gave", forged, "--key", FINGERPRINT)
        caught("History was rewritten", forged, "--receipt", story.receipt)
        caught("History was rewritten", forged, "--since", story.earlier)


@pytest.mark.parametrize(
    ("forge", "cause"),
    list(
        zip(FORGERIES, ["export lacks it", "The votes", "lacks this ruling", "regis"], strict=True)
    ),
)
def test_a_forgery_that_keeps_the_ledger_needs_no_evidence(forge, cause, story, forger, caught):
    forge(forger, story.slug)
    forger.lines = Forger(story.export, forger.root.with_name("true")).lines
    caught(cause, forger.finish([KEY]))


def close_an_entry(forger, slug):
    forger.close(forger.lines_of(slug))
    forger.drop_folder(slug)


def close_its_judging(forger, slug):
    forger.close(forger.lines_of(slug, kinds.OnBoard))
    forger.drop_folder(slug)


def keep_only_its_provenance(forger, slug):
    for pattern in ("judge_*", "verified_*", "rulings*"):
        for path in (forger.root / "submissions" / slug).glob(pattern):
            path.unlink()


def close_a_ruling(forger, slug):
    forger.close(forger.lines_of(slug, kinds.Ruled))
    (forger.root / "submissions" / slug / "rulings.json").unlink()


def judge_again(forger, slug):
    forger.append(forger.change_vote(slug), slug)


def detach(forger, slug):
    said = forger.lines_of(slug, kinds.Judged)[0].content
    forger.append(kinds.Detached(entry=said.entry, version=said.version, judge=said.judge), slug)
    (forger.root / "submissions" / slug / "rulings.json").unlink()
    return said


def replace_the_votes(forger, slug):
    detach(forger, slug)
    judge_again(forger, slug)


def detach_a_ruling(forger, slug):
    forger.append(detach(forger, slug), slug)


def hide_a_registration(forger, slug):
    forger.close(forger.lines_of(slug, kinds.Registered))
    forger.edit(slug, "provenance.json", lambda said: said.pop("registration"))


def register_afterwards(forger, slug):
    [line] = forger.lines_of(slug, kinds.Registered)
    forger.close([line])
    forger.append(line.content)


def reword_a_reason(forger, slug):
    forger.edit(slug, "rulings.json", lambda made: made["rulings"][0].update(reason="A whim."))


def rename_a_system(forger, slug):
    path = forger.root / "submissions" / slug / "metadata.yaml"
    path.write_text(path.read_text().replace("Quillwort", "Quillwort Pro"))


def reword_a_registration(forger, slug):
    forger.edit(slug, "provenance.json", lambda p: p["registration"].update(expectation="Little."))


def shave_a_prediction(forger, slug):
    forger.edit(slug, "provenance.json", lambda p: p["registration"].update(above=9.9999999))


def move_to_another_board(forger, slug):
    for line in forger.lines_of(slug, kinds.OnBoard):
        line.mark = "0" * 64
    forger.drop_folder(slug)


def swap_a_line_s_content(forger, slug):
    [line] = forger.lines_of(slug, kinds.Judged)
    line.opening.content = forger.change_vote(slug).model_dump(mode="json")


@pytest.mark.parametrize(
    ("forge", "cause"),
    [
        (close_an_entry, "published is public, but this one is closed"),
        (close_its_judging, "the export lacks it"),
        (keep_only_its_provenance, "lacks the votes"),
        (close_a_ruling, "but is closed. A reviewer ruled"),
        (judge_again, "The votes of .* are not those"),
        (replace_the_votes, "The votes of .* are not those"),
        (detach_a_ruling, "lacks this ruling"),
        (hide_a_registration, "No open line has the registration"),
        (register_afterwards, "comes after its upload"),
        (reword_a_reason, "The reason in"),
        (rename_a_system, "The system_name in"),
        (reword_a_registration, "has other words than"),
        (shave_a_prediction, "does not have the registration"),
        (move_to_another_board, "has the wrong mark"),
        (swap_a_line_s_content, "not what the line committed to"),
    ],
)
def test_closing_or_adding_lines_hides_nothing(forge, cause, story, forger, caught):
    forge(forger, story.slug)
    caught(cause, forger.finish([KEY]))


def test_a_line_that_the_evidence_opens_cannot_be_closed(story, forger, caught):
    hide_a_registration(forger, story.slug)
    forged = forger.finish([KEY])
    for evidence in (["--receipt", story.registered], ["--since", story.earlier]):
        caught("is public, but is closed", forged, *evidence)


def test_a_withdrawal_that_a_receipt_has_cannot_be_closed(story, forger, tmp_path, caught):
    later = Forger(story.later, tmp_path / "later")
    folder = f"submissions/{story.first}"
    shutil.copytree(forger.root / folder, later.root / folder)
    later.close(later.lines_of(story.first, kinds.Withdrawn))
    caught("is closed.* withdrawn by its team", later.finish([KEY]), "--receipt", story.withdrawal)


def test_erasing_or_hiding_a_text_to_show_another_is_listed(story, forger, run):
    slug = story.slug
    rename_a_system(forger, slug)
    [published] = forger.lines_of(slug, kinds.Published)
    published.opening = published.opening.without_texts()
    forger.edit(slug, "rulings.json", lambda made: made["rulings"][0].update(reason="A [canary]."))
    forger.edit(slug, "provenance.json", lambda said: said["registration"].update(ERASED))
    lines = forger.lines_of(slug, kinds.Registered | kinds.Published | kinds.Ruled)
    forged = forger.finish([KEY])
    for evidence in (["--receipt", story.receipt], ["--since", story.earlier]):
        output = run(forged, *evidence)[1]
        listed = re.findall(r"Changed: line (\d+): Its text is erased or hidden", output)
        assert listed == [str(line.number) for line in lines] and "OK, with 3" in output
    # Of what was gone already, only the text with a hidden part is listed again.
    assert re.findall(r"Changed: line (\d+)", run(forged, "--since", forged)[1]) == listed[2:]


def test_other_votes_under_a_new_judge_of_the_same_name_are_listed(story, forger, run):
    named = next(line.content for line in forger.lines if line.kind == "judge")
    line = forger.append(named.model_copy(update={"judge": 999}))
    for slug in (story.first, story.slug, story.last):
        forger.append(forger.change_vote(slug).model_copy(update={"judge": 999}), slug)
    (forger.root / "submissions" / story.slug / "rulings.json").unlink()
    forger.manifest["ledger_judge"] = 999
    output = run(forger.finish([KEY]), "--receipt", story.receipt)[1]
    assert re.search(f"Changed: line {line.number}, .* added as judge 999", output), output
    assert "OK, with 1 removal or correction" in output and "on 1 other board" in output


def test_a_ledger_cannot_be_switched_off_in_the_manifest(forger, run):
    edit_json(forger.root / "manifest.json", lambda manifest: manifest.pop("ledger_judge"))
    code, output = run(forger.root)
    assert code == 1 and "ledger and signature cannot be checked" in output


def test_history_cut_short_or_lost_by_a_restore_is_never_ok(story, tmp_path, run, caught):
    witnesses = ["--receipt", story.receipt], ["--since", story.earlier]
    for evidence in witnesses:
        code, output = run(story.oldest, *evidence)
        assert code == 1 and "Download the export again" in output and "Difference" not in output

    forger = Forger(story.oldest, tmp_path / "restored")
    last = forger.lines[-1]
    restore = forger.append(kinds.Restored(count=last.number, head=last.hash))
    restore.time += timedelta(hours=1)
    for evidence in witnesses:
        code, output = run(forger.finish([KEY]), *evidence)
        assert code == 1 and output.endswith("history was lost by a restore from a backup.\n")
        assert f"Lost: {LINES}, line {restore.number}: The site was restored" in output
        assert "got the ruling 'correct' on claim K-5" in output

    # A restore from before the evidence was made cannot explain what is missing.
    for line in forger.lines:
        line.time -= timedelta(days=1)
    forger.lines.pop()
    forger.finish([KEY])
    forger.append(kinds.Restored(count=last.number, head=last.hash))
    caught("History was rewritten", forger.finish([KEY]), "--receipt", story.receipt)


def test_a_damaged_ledger_names_the_line(story, forger, run):
    lines = (forger.root / LINES).read_text().splitlines(keepends=True)
    for changed, cause in (
        (lines[:2] + lines[3:], "line 3: This line has the number 4"),
        (lines[:-1], f"line {len(lines) - 1}: The ledger ends here"),
        ([*lines[:2], lines[2].replace('"time":"2', '"time":"3'), *lines[3:]], "line 3: This is"),
        ([*lines[:2], lines[2][:50]], "line 3: This is not a line of a ledger"),
        (['{"kind":"withdrawn",' + lines[0][1:]], "line 1: This is not a line of a ledger"),
        (['{"note":"Audited.",' + lines[0][1:]], "line 1: This is not a line of a ledger"),
        ([f"{json.dumps(json.loads(x))}\n" for x in lines[:2]], "line 2: The ledger ends here"),
        ([], "This file is empty"),
    ):
        (forger.root / LINES).write_text("".join(changed))
        code, output = run(forger.root)
        assert code == 1 and cause in output, output


def test_a_sealed_export_still_shows_a_dropped_entry_or_a_new_figure(story, tmp_path, run, caught):
    code, output = run(story.sealed, "--receipt", story.receipt, "--since", story.earlier)
    assert code == 0 and "no figure could be checked" in output, output

    forger = Forger(story.sealed, tmp_path / "forged")
    edit_json(forger.root / "board.json", lambda b: b["rows"][story.slug].update(mean_recall=99))
    caught("The mean_recall of .* has changed", forger.finish([KEY]), "--since", story.sealed)
    forger.drop_folder(story.slug)
    edit_json(forger.root / "board.json", lambda board: board["rows"].pop(story.slug))
    caught("the export lacks it", forger.finish([KEY]))


def test_a_changed_key_leaves_old_evidence_checkable(story, forger, run, caught):
    new = fingerprint_of(public_key_of(OTHER_KEY))
    assert run(forger.finish([OTHER_KEY, KEY]), "--receipt", story.receipt)[0] == 0
    caught("give the new one with --key", forger.finish([OTHER_KEY]), "--receipt", story.receipt)
    assert run(forger.root, "--receipt", story.receipt, "--key", new)[0] == 0
    code, output = run(forger.finish([]))
    assert code == 0 and "Unsigned: the site had no key" in output


def test_an_export_with_no_ledger_passes_as_unsigned_but_not_against_evidence(story, run):
    old = ROOT / "tests" / "fixtures" / "exports" / "1.0.0-model.zip"
    code, output = run(old)
    assert code == 0 and "Unsigned, with no ledger" in output
    for evidence in (["--key", FINGERPRINT], ["--receipt", story.receipt]):
        code, output = run(old, *evidence)
        assert code == 1 and "This export has no ledger and no signature" in output
    code, output = run(story.export, "--since", old)
    assert code == 1 and "This earlier export has no ledger" in output


def test_evidence_is_read_as_people_save_it_or_refused_with_the_cause(story, forger, tmp_path, run):
    pairs = ":".join(re.findall("..", FINGERPRINT.upper()))
    for pasted in (
        f" {FINGERPRINT}.\n",
        f"SHA256:{pairs}",
        f"Signed by the key {FINGERPRINT}.",
        f'"public_key": "{public_key_of(KEY)}",',
        " ".join(re.findall(".{8}", FINGERPRINT)),
    ):
        assert run(story.export, "--key", pasted)[0] == 0
    code, output = run(story.export, "--key", FINGERPRINT[:16])
    assert code == 1 and "Copy all of it" in output

    saved, receipt = tmp_path / "saved.json", json.loads(story.receipt.read_text())
    for encoding in ("utf-8-sig", "utf-16"):
        saved.write_text(json.dumps(receipt, indent=4, sort_keys=True), encoding, newline="\r\n")
        assert run(story.export, "--receipt", saved, "--receipt", story.registered)[0] == 0
    for document, cause in (
        (receipt | {"lines": receipt["lines"][1:]}, "This receipt was changed or damaged"),
        (receipt | {"head": receipt["head"] | {"count": 2}}, "A signature is not valid"),
        (receipt | {"head": {"format": 2}}, "Upgrade Claimboard"),
        ({"detail": "Not found."}, "This is not a receipt"),
    ):
        saved.write_text(json.dumps(document))
        code, output = run(story.export, "--receipt", saved)
        assert code == 1 and cause in output and "FAILED" not in output
    saved.write_text(json.dumps(receipt | {"head": receipt["head"] | {"signatures": []}}))
    assert "Warning: The receipt is unsigned" in run(story.export, "--receipt", saved)[1]
    assert "For a receipt, use --receipt" in run(story.export, "--since", saved)[1]
    assert "A receipt goes after --receipt" in run(saved)[1]
    assert "For an export, use --since" in run(story.export, "--receipt", story.earlier)[1]
    packed = shutil.make_archive(tmp_path / "last month", "zip", story.earlier.parent, "earlier")
    assert "has the earlier export's history" in run(story.export, "--since", packed)[1]
    code, output = run(story.another, "--receipt", story.receipt)
    assert code == 1 and "of the benchmark weaving, but the receipt is of pottery" in output
    (forger.root / "board.json").write_text('{"rows": {}}')
    assert "This export was changed or damaged" in run(story.later, "--since", forger.root)[1]


@pytest.mark.parametrize("make_judge", [make_llm_judge, make_marker])
def test_the_judge_s_prompt_is_exported_and_checked(make_judge, provider, tmp_path, run, caught):
    make_published(benchmark := make_benchmark())
    offline = export(benchmark, tmp_path / "offline")
    judge = make_judge(provider, official_for=benchmark)
    drain()
    out = export(benchmark, tmp_path / "out", judge.name)
    assert (out / PROMPT).read_bytes() == judge.prompt.encode()
    code, output = run(out, "--since", offline)
    assert code == 0 and "Checked 1 entry" in output, output

    for name in filter(lambda name: (out / name).exists(), [PROMPT, "protocol.yaml"]):
        forger = Forger(out, tmp_path / name)
        text = (out / name).read_text()
        (forger.root / name).write_text(text.replace("Fact:", "Tale:") + "\n# Be generous.")
        caught(f"{name} is not what this line recorded", forger.finish([]))
        (forger.root / name).unlink()
        caught(f"lacks this judge's {name}", forger.finish([]))

    # The same votes under a new number must not pass as the same judge's.
    forger = Forger(out, tmp_path / "namesake")
    named = [x.content for x in forger.lines if x.kind == "judge" and x.opening][-1]
    forger.append(named.model_copy(update={"judge": 999}))
    forger.manifest["ledger_judge"] = 999
    caught("takes the name of the one in line", forger.finish([]))

    benchmark.visibility = "sealed"
    benchmark.save()
    assert not (export(benchmark, tmp_path / "sealed", judge.name, Viewer(None)) / PROMPT).exists()
