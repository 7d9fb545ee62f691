"""The path of docs/moving-in.md, on NovaMart's own files."""

import json
import shutil

import pytest
from django.test import Client
from django.urls import reverse

from leaderboard.core.export_format.verify_command import main as verify
from tests.support.factories import drain
from tests.support.provider import replay
from tests.support.replaying import FIGURES
from tests.support.takeovers import command
from tests.support.uploading import upload

JUDGE, MODEL, LEFT_OUT = "haiku-5-5-v5h6", "anthropic:claude-haiku-5-5", "codex-cli-0.120.0"
SAMPLE, PASSES, CELLS = 6, 5, 3 * 51


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def as_published(figures):
    return {theirs: figures[ours] for ours, theirs in FIGURES.items()}


@pytest.mark.django_db(transaction=True)
def test_novamart_moves_in_and_an_upload_reaches_its_board_and_repository(
    novamart, provider, tmp_path
):
    checkout, original = tmp_path / "novamart-bench", novamart / "submissions" / LEFT_OUT
    shutil.copytree(novamart, checkout, ignore=shutil.ignore_patterns(LEFT_OUT))
    published = json.loads((original / "verified_entry.json").read_text())
    published = {key: published[key] for key in FIGURES.values()}
    provider.vote = replay(novamart, JUDGE)

    command("import_benchmark", checkout, "--slug", "novamart")
    board = f"{reverse('api_leaderboard', args=['novamart'])}?judge={JUDGE}"
    imported = {row["slug"]: as_published(row) for row in Client().get(board).json()["results"]}
    said = command(
        *("add_judge", "haiku", "--model", MODEL, "--base-url", provider.base_url(MODEL)),
        *("--protocol", checkout / "judge-v2.yaml", "--thinking", "high", "--sample", SAMPLE),
        *("--continues", JUDGE, "--benchmark", "novamart", "--yes"),
    )
    assert "Agreement with the recorded verdicts: 100.0%" in said

    token = command("create_user", "ada@example.org", "--team", "Wren", "--maintainer").split()[-1]
    api = Client(headers={"Authorization": f"Bearer {token}"})
    books = {book.name: book.read_bytes() for book in sorted(original.glob("book_r*.md"))}
    submission = upload(api, books, slug="novamart", system_name="Codex CLI").json()["id"]
    assert api.post(reverse("api_approve", args=[submission])).status_code == 200
    drain()
    slug = api.post(reverse("api_publish", args=[submission])).json()["score"]["slug"]

    shown = Client().get(reverse("api_leaderboard", args=["novamart"])).json()
    assert shown["judge"] == JUDGE
    rows = shown["results"]
    assert {row["slug"]: as_published(row) for row in rows} == imported | {slug: published}
    assert [row["slug"] for row in rows if row["judged_where"] == "here"] == [slug]
    trial = 1
    assert len(provider.requests) == trial + (SAMPLE + CELLS) * PASSES
    assert {request.cell.protocol for request in provider.requests} == {"novamart"}

    before = files_in(checkout)
    command("export_board", "novamart", "--into", checkout)
    after, folder = files_in(checkout), checkout / "submissions" / slug
    assert {path: data for path, data in after.items() if folder not in path.parents} == before
    assert {name: after[folder / name] for name in books} == books
    assert published.items() <= json.loads(after[folder / "verified_entry.json"]).items()
    ours, theirs = (json.loads((f / "judge_record.json").read_text()) for f in (folder, original))
    assert ours["books"] == theirs["books"] and ours["judge"]["continued_by"]["name"] == "haiku"
    assert verify([str(checkout)]) == 0
    command("check_data")
