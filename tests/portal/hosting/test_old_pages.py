"""A page that was opened before somebody else saved a change."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest
from django.urls import reverse

from judging import answering_models, claimsets, judges
from leaderboard.access import OPERATOR
from portal.hosting import claim_edits
from portal.hosting.benchmark_settings import configure
from tests.support.factories import client_for, make_user
from tests.support.hosting import Desk, as_posted, fix_claim, words_of
from tests.support.llm import make_llm_judge

pytestmark = pytest.mark.django_db


@pytest.fixture
def desk(benchmark):
    return Desk(benchmark)


def test_an_old_settings_tab_saves_only_what_was_changed_in_it(desk, benchmark):
    old_tab = as_posted(desk.get("manage").context["form"])
    newer = {
        "visibility": "sealed",
        "brief": "Explore.\nThen write.",
        "canary": "heron-4417-quartz-9082",
        "closes_at": datetime(2031, 5, 6, 7, 8, 9, 123, tzinfo=UTC),
        "job_cap_usd": Decimal("7.50"),
        "needs_approval": False,
    }
    configure(benchmark, OPERATOR, newer)
    assert desk.post("manage", **old_tab | {"appeal_limit": "9"}).status_code == 302
    assert {name: getattr(benchmark, name) for name in newer} == newer
    assert benchmark.appeal_limit == 9


def test_a_field_that_both_changed_shows_the_other_value_and_saves_the_second_time(desk, benchmark):
    old_tab = as_posted(desk.get("manage_about").context["form"])
    links = [{"title": "Paper", "url": "https://example.org/paper"}]
    configure(benchmark, OPERATOR, {"description": "Theirs.", "licence": "MIT", "links": links})
    refused = desk.post("manage_about", **old_tab | {"description": "Mine.", "licence": "MIT"})
    assert refused.status_code == 400
    assert list(refused.context["form"].errors) == ["description"]
    assert "Someone changed this to “Theirs.” after you opened the page." in words_of(refused)
    assert benchmark.description == "Theirs."
    desk.post("manage_about", **as_posted(refused.context["form"]))
    assert (benchmark.description, benchmark.licence, benchmark.links) == ("Mine.", "MIT", links)


def test_an_old_limits_tab_keeps_a_judge_that_was_allowed_since(desk, benchmark, provider):
    desk.user.roles.update(benchmark=None)
    old_tab = as_posted(desk.get("manage_limits").context["form"])
    benchmark.allowed_judges.add(judge := make_llm_judge(provider))
    desk.post("manage_limits", **old_tab | {"usd": "600"})
    assert (benchmark.ceiling_usd, list(benchmark.allowed_judges.all())) == (600, [judge])


def test_two_edits_of_one_claim_are_both_kept(desk, benchmark):
    code = claimsets.current(benchmark).claims[0].code
    old_tab = as_posted(desk.get("edit_claim", code).context["form"])
    fix_claim(benchmark, code, points=("One.", "Two."))
    assert desk.post("edit_claim", code, **old_tab | {"rubric": "Be strict."}).status_code == 302
    saved = desk.draft.claims[0]
    assert (saved.points, saved.rubric) == (["One.", "Two."], "Be strict.")


def test_an_edit_of_a_claim_that_was_retired_meanwhile_is_not_lost(desk, benchmark):
    code = claimsets.current(benchmark).claims[0].code
    old_tab = as_posted(desk.get("edit_claim", code).context["form"])
    claim_edits.retire_claim(benchmark, OPERATOR, code)
    refused = desk.post("edit_claim", code, **old_tab | {"rubric": "Be strict."})
    assert f"Someone retired {code} meanwhile." in words_of(refused)
    desk.post("edit_claim", code, **as_posted(refused.context["form"]))
    assert desk.draft.claims[0].rubric == "Be strict."


def test_strata_outlast_the_draft_that_they_were_saved_in(desk, benchmark):
    released = claimsets.current(benchmark)
    tags = released.strata
    assert tags
    old_tab = as_posted(desk.get("manage_claims").context["strata_form"])
    fix_claim(benchmark, released.claims[0].code, rubric="Be strict.")
    desk.post("choose_strata", strata=[])
    desk.post("discard_draft")
    assert claimsets.current(benchmark).strata == []
    desk.post("choose_strata", **old_tab)
    assert claimsets.current(benchmark).strata == []


def test_a_typed_erratum_outlasts_the_other_buttons_and_further_edits(desk, benchmark):
    code = claimsets.current(benchmark).claims[0].code
    fix_claim(benchmark, code, rubric="Be strict.")
    page = desk.get("manage_release")
    assert "not run yet" in words_of(page) and "0 of" not in words_of(page)
    for button in ("check_draft", "judge_draft"):
        desk.on_draft(button, erratum=f"Typed before {button}.")
        assert f"Typed before {button}." in desk.get("manage_release").text
    assert desk.on_draft("manage_release", erratum="Then a link.", keep="").status_code == 204
    fix_claim(benchmark, code, rubric="Be fair.")
    assert "Then a link." in desk.get("manage_release").text
    desk.on_draft("manage_release", erratum="Then a link.", unchecked="on")
    fix_claim(benchmark, code, rubric="Be kind.")
    assert desk.draft.version == 3
    assert "Then a link." not in desk.get("manage_release").text


def test_an_old_tab_reverts_neither_a_judges_concurrency_nor_a_models_note(benchmark, provider):
    judge, client = make_llm_judge(provider), client_for(make_user(role="maintainer"))
    url = reverse("site_judge", args=[judge.pk])
    old_tab = as_posted(client.get(url).context["form"])
    judges.set_concurrency(judge, 3, actor=None)
    client.post(url, old_tab)
    assert "changed this to “3”" in words_of(client.post(url, old_tab | {"concurrency": 5}))
    judge.refresh_from_db()
    assert judge.concurrency == 3

    judge.answering_models.create(name="first")
    model = judge.answering_models.create(benchmark=benchmark, name="second")
    answering_models.accept(model, "They agree.", actor=None)
    url = reverse("new_models", args=[benchmark.slug])
    [(_, _, form)] = client.get(url).context["rows"]
    old_tab = as_posted(form) | {"model": model.pk, "note_only": ""}
    answering_models.accept(model, "They agree on 95%.", actor=None)
    assert client.post(url, old_tab).status_code == 302
    answering_models.stop_accepting(model, actor=None)
    assert "stopped accepting second" in words_of(client.post(url, old_tab))
    model.refresh_from_db()
    assert (model.note, model.counts) == ("They agree on 95%.", False)
