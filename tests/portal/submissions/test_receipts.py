"""A team's receipt: in the API, as a download, and from `claimboard receipt`."""

import json

import pytest

from leaderboard.access import OPERATOR, Viewer
from leaderboard.core.ledger.receipts import Receipt
from leaderboard.ledger.site_keys import site_fingerprints
from leaderboard.workflow import publish as publishing
from portal import receipt_client
from portal.accounts.tokens import issue_token
from portal.submissions.delete import delete
from tests.support.factories import (
    client_for,
    drain,
    make_benchmark,
    make_entry,
    make_team,
    make_user,
)
from tests.support.registering import make_registration


@pytest.fixture(autouse=True)
def signed(settings):
    settings.CLAIMBOARD_SIGNING_KEYS = ["ab" * 32]


def test_only_the_team_gets_one_in_every_state(benchmark):
    team, owner = make_team()
    client, maintainer = client_for(owner), client_for(make_user(role="maintainer"))

    def kinds(work, *, staff_get=403):
        route, file = (
            f"/api/v1/submissions/{work.pk}/receipt/",
            f"/submissions/{work.pk}/receipt.json",
        )
        answer, download = client.get(route), client.get(file)
        receipt = Receipt.model_validate(answer.json())
        assert receipt.head.fingerprints == site_fingerprints()
        assert receipt.head.count == benchmark.ledger_lines.count()
        assert download.json()["lines"] == answer.json()["lines"]
        assert f"receipt-{work.reference}-line-" in download["Content-Disposition"]
        assert "no-store" in answer["Cache-Control"] and work.nonce not in answer.text
        assert {maintainer.get(path).status_code for path in (route, file)} == {staff_get}
        return [line.kind for line in receipt.lines]

    registration = make_registration(benchmark, owner)
    assert kinds(registration, staff_get=404) == ["registered"]
    entry = make_entry(benchmark, team=team)
    assert kinds(entry) == ["uploaded"]
    for page in (f"/submissions/{entry.pk}/", f"/registrations/{registration.pk}/"):
        assert f'/{page.split("/")[2]}/receipt.json"' in client.get(page).text
    drain()
    publishing.reject(entry, OPERATOR, "Out of scope.")
    assert kinds(entry) == ["uploaded", "judged", "rejected"]
    delete(entry, Viewer(owner))
    assert kinds(entry)[:3] == ["uploaded", "judged", "rejected"]


def test_the_client_prints_or_saves_it(
    live_server, transactional_db, monkeypatch, capsys, tmp_path
):
    team, owner = make_team()
    entry, file = make_entry(make_benchmark(), team=team), tmp_path / "receipt.json"
    monkeypatch.setenv("CLAIMBOARD_TOKEN", issue_token(owner, "test"))
    monkeypatch.setenv("NO_PROXY", "*")

    def run(*arguments):
        code = receipt_client.main([*map(str, arguments), "--url", live_server.url])
        return code, *capsys.readouterr()

    code, out, err = run(f"{live_server.url}/submissions/{entry.pk}/")
    assert (code, site_fingerprints()[0] in err) == (0, True)
    assert run(entry.pk, "--output", file)[:2] == (0, "")
    saved = file.read_text()
    assert json.loads(saved)["lines"] == json.loads(out)["lines"] != []
    code, _, err = run(entry.pk, "--output", file)
    assert (code, "Name a new file" in err, file.read_text()) == (1, True, saved)
    code, _, err = run("00000000-0000-0000-0000-000000000000")
    assert (code, "No submission" in err) == (3, True)
    with pytest.raises(SystemExit):
        run(entry.reference)
    assert "give the whole id" in capsys.readouterr().err
