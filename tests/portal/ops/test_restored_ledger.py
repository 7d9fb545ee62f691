"""What a restore and a change of key mean for people who hold receipts and exports."""

import zipfile
from io import StringIO

import pytest
from django.core.management import call_command

from judging import claimsets
from judging.models import Benchmark, Judge
from leaderboard.boards import ensure_board
from leaderboard.core.export_format.verify_command import main
from leaderboard.core.ledger import kinds
from leaderboard.ledger import record
from leaderboard.ledger.site_keys import site_fingerprints
from leaderboard.models import LedgerLine
from portal.ops.backups.restoring import restore_backup
from portal.ops.backups.writing import write_backup
from tests.support.factories import client_for, make_benchmark, make_claims, make_published

OLD_KEY, NEW_KEY = "ab" * 32, "cd" * 32


@pytest.fixture
def hand_out(tmp_path, settings):
    """An export and the entry's receipt, as they are now."""
    settings.CLAIMBOARD_SIGNING_KEYS = [OLD_KEY]

    def hand_out(name, entry):
        export, receipt = tmp_path / name, tmp_path / f"{name}.json"
        call_command("export_board", "pottery", export, stdout=StringIO())
        team = client_for(entry.team.memberships.get().user)
        receipt.write_bytes(team.get(f"/api/v1/submissions/{entry.pk}/receipt/").content)
        return export, receipt

    return hand_out


@pytest.fixture
def verify(capsys):
    return lambda *arguments: (main(list(map(str, arguments))), capsys.readouterr().out)


def lose_the_database():
    call_command("flush", interactive=False, verbosity=0)


@pytest.mark.django_db(transaction=True)
def test_a_restore_leaves_one_chain_and_its_loss_is_reported(hand_out, verify, tmp_path, settings):
    benchmark, other = make_benchmark(), make_benchmark("weaving")
    kept, backup = make_published(benchmark), tmp_path / "backup.zip"
    earlier, earlier_receipt = hand_out("earlier", kept)
    removed = Judge.objects.create(name="mistyped", kind=Judge.Kind.IMPORTED, passes=1)
    ensure_board(claimsets.current(other), removed).delete()
    Judge.objects.filter(pk=removed.pk).delete()
    heads = {each: each.ledger_lines.last().as_line(is_open=False) for each in (benchmark, other)}
    write_backup(backup)
    later, later_receipt = hand_out("later", make_published(benchmark))
    [fingerprint] = site_fingerprints()
    with zipfile.ZipFile(backup) as archive:
        files = [archive.read(name) for name in archive.namelist()]
    files += [path.read_bytes() for path in (*later.rglob("*"), later_receipt) if path.is_file()]
    assert not any(OLD_KEY.encode() in data for data in files)

    for keys in ([NEW_KEY], [OLD_KEY]):
        lose_the_database()
        settings.CLAIMBOARD_SIGNING_KEYS = keys
        call_command("restore", backup, stdout=StringIO(), stderr=(warned := StringIO()))
        assert (fingerprint in warned.getvalue()) == (keys == [NEW_KEY])
    for each, head in heads.items():
        [added] = each.ledger_lines.filter(number__gt=head.number)
        assert added.as_line(is_open=True).content == kinds.Restored(
            count=head.number, head=head.hash
        )
    assert Judge.objects.create(name="next", kind=Judge.Kind.IMPORTED, passes=1).pk > removed.pk

    # Both before and after the new history has grown past the lost one.
    for name in ("restored", "grown"):
        now, _ = hand_out(name, kept)
        code, said = verify(
            now, "--key", fingerprint, "--since", earlier, "--receipt", earlier_receipt
        )
        assert (code, "restored from a backup" in said) == (0, True), said
        for evidence in (["--receipt", later_receipt], ["--since", later]):
            code, said = verify(now, *evidence)
            assert (code, "history was lost by a restore" in said) == (1, True), said
            assert f"line {heads[benchmark].number + 1}" in said and "was published" in said
        make_published(benchmark)
    call_command("check_data", stdout=StringIO())


@pytest.mark.django_db(transaction=True)
def test_a_backup_from_before_the_ledger_loses_all_of_it_and_says_so(hand_out, verify, tmp_path):
    entry = make_published(make_benchmark())
    LedgerLine.objects.all().delete()
    write_backup(tmp_path / "backup.zip")
    record.start_missing()
    _, receipt = hand_out("upgraded", entry)
    lose_the_database()
    restore_backup(tmp_path / "backup.zip")
    now, _ = hand_out("now", entry)
    assert verify(now)[0] == 0
    code, said = verify(now, "--receipt", receipt)
    assert (code, "had no ledger" in said, "lost by a restore" in said) == (1, True, True), said


@pytest.mark.django_db(transaction=True)
def test_a_first_release_that_a_restore_lost_is_reported_as_lost(hand_out, verify, tmp_path):
    unreleased = Benchmark.objects.create(slug="pottery", name="Pottery")
    claimsets.draft(unreleased, make_claims(), strata=["area"])
    write_backup(tmp_path / "backup.zip")

    def release_and_publish():
        claimsets.release(claimsets.open_draft(Benchmark.objects.get()))
        return make_published(Benchmark.objects.get())

    _, receipt = hand_out("lost", release_and_publish())
    lose_the_database()
    restore_backup(tmp_path / "backup.zip")
    now, _ = hand_out("now", release_and_publish())
    assert verify(now)[0] == 0
    code, said = verify(now, "--receipt", receipt)
    assert (code, "lost by a restore" in said) == (1, True), said


def test_a_changed_key_leaves_nobody_stuck(benchmark, hand_out, verify, settings):
    entry = make_published(benchmark)
    before, receipt = hand_out("before", entry)
    held = ["--since", before, "--receipt", receipt]
    settings.CLAIMBOARD_SIGNING_KEYS = [NEW_KEY, OLD_KEY]
    new, old = site_fingerprints()
    during, _ = hand_out("during", entry)
    assert [verify(during, "--key", key, *held)[0] for key in (old, new)] == [0, 0]
    settings.CLAIMBOARD_SIGNING_KEYS = [NEW_KEY]
    after, _ = hand_out("after", entry)
    assert [verify(after, "--key", key, *held)[0] for key in (old, new)] == [1, 0]
    assert verify(before, "--key", old)[0] == 0
