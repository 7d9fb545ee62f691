import io

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from judging.models.statements import PrecisionSetup, Statement
from tests.support.factories import client_for, drain, make_user
from tests.support.llm import make_llm_judge
from tests.support.provider import knowing
from tests.support.statement_checks import (
    check_url,
    entry_with_an_error,
    packed,
    post_check,
    wrong_statement,
)

URL = "/b/pottery/manage/precision/"


@pytest.fixture
def maintainer(benchmark):
    return client_for(make_user(role="maintainer"))


def act(client, action, **fields):
    return client.post(URL, {"action": action} | fields, follow=True)


def test_sources_are_uploaded_used_published_replaced_and_removed(benchmark, maintainer):
    entry_with_an_error(benchmark)
    for content in (b"", b"PK\x03\x04 a zip"):
        (wrong := io.BytesIO(content)).name = "code.zip"
        refused = act(maintainer, "upload", file=wrong).context["upload"]
        assert "claimboard pack_sources" in str(refused.errors)
    uploaded = act(maintainer, "upload", file=packed()).text
    pack = benchmark.source_packs.get()
    assert pack.digest in uploaded
    listed = maintainer.get(reverse("source_pack", args=["pottery", pack.pk]), {"q": "FEE"})
    assert [name for name, _ in listed.context["page"]] == ["fees.py"]

    assert "15 statements to check" in act(maintainer, "estimate", pack=pack.pk, per_book=5).text
    assert PrecisionSetup.current(benchmark) is None
    assert "0 of 9 statements" in act(maintainer, "turn_on", pack=pack.pk, per_book=5).text
    setup = PrecisionSetup.current(benchmark)
    assert act(maintainer, "public", setup=setup.pk).status_code == 400
    assert "sources are public" in act(maintainer, "public", setup=setup.pk, understood="on").text
    assert act(maintainer, "remove", pack=pack.pk).status_code == 409

    act(maintainer, "upload", file=packed("COURIER_FEE = 13"))
    other = benchmark.source_packs.latest("pk")
    assert "This replaces" in act(maintainer, "estimate", pack=other.pk, per_book=5).text
    assert "sources are private" in act(maintainer, "turn_on", pack=other.pk, per_book=5).text
    assert act(maintainer, "public", setup=setup.pk, understood="on").status_code == 409
    act(maintainer, "remove", pack=pack.pk)
    assert list(benchmark.source_packs.stored()) == [other]
    act(maintainer, "turn_off", setup=PrecisionSetup.current(benchmark).pk)
    assert PrecisionSetup.current(benchmark) is None


def test_a_judge_has_an_estimate_is_retried_and_is_measured_by_blind_checks(
    benchmark, maintainer, provider, monkeypatch
):
    monkeypatch.setattr("judging.worker.save_results.MOST_FAILURES", 1)
    entry = entry_with_an_error(benchmark)
    act(maintainer, "upload", file=packed())
    pack, judge = benchmark.source_packs.get(), make_llm_judge(provider)
    chosen = {"pack": pack.pk, "judge": judge.pk, "per_book": 5}
    assert "15 requests" in act(maintainer, "estimate", **chosen).text
    knows = knowing(["15 euros"], "unknown")
    provider.vote = lambda asked: "bad_json" if "crates" in asked.statement else knows(asked)
    act(maintainer, "turn_on", **chosen)
    drain()
    assert "failed on 3 statements" in maintainer.get(URL).text
    provider.vote = knows
    assert (
        "Being judged" in act(maintainer, "retry", setup=PrecisionSetup.current(benchmark).pk).text
    )
    drain()
    assert "9 of 9 statements" in maintainer.get(URL).text

    assert "The sources make this" not in maintainer.get(check_url(wrong_statement(entry))).text
    post_check(maintainer, wrong_statement(entry, 1), "false")
    post_check(maintainer, wrong_statement(entry, 2), "supported")
    for statement in Statement.objects.filter(value="unknown")[:2]:
        post_check(maintainer, statement, "unknown")
    page = maintainer.get(URL).context
    assert (page["comparison"].agreement.kappa, page["comparison"].same_share) == (0.5, 0.75)
    assert list(page["differing"]) == [wrong_statement(entry, 2)]
    assert wrong_statement(entry, 2).final_value == "false"


def test_a_paused_check_gives_its_cause_and_is_resumed(benchmark, maintainer, provider):
    entry_with_an_error(benchmark)
    unindexed = "No other test has these sources."
    act(maintainer, "upload", file=packed(unindexed))
    pack = benchmark.source_packs.get()
    act(maintainer, "turn_on", pack=pack.pk, judge=make_llm_judge(provider).pk, per_book=5)
    default_storage.delete(pack.storage_name)
    provider.vote = knowing(["15 euros"], "unknown")
    drain()
    for url in URL, reverse("dashboard", args=["pottery"]):
        page = maintainer.get(url).text
        assert "Upload the sources again" in page
        assert "Only the check of statements is paused" in page and ">Resume<" in page
    act(maintainer, "upload", file=packed(unindexed))
    job = Statement.objects.first().job
    maintainer.post(reverse("resume_jobs", args=["pottery"]), {"jobs": job.pk})
    drain()
    page = maintainer.get(URL).text
    assert "9 of 9 statements" in page and "is paused" not in page
