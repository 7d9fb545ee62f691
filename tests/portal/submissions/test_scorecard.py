import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging.models import Vote
from leaderboard.access import OPERATOR
from leaderboard.models import Entry
from leaderboard.workflow import publish as publishing
from portal.ops.models import Heartbeat
from portal.ops.monitoring import heartbeat
from tests.support.factories import (
    FACTS,
    book_stating,
    client_for,
    drain,
    make_benchmark,
    make_claims,
    make_entry,
    make_published,
    make_user,
)
from tests.support.llm import book_quoting, make_llm_judge
from tests.support.uploading import three_books, upload

CANARY = "7f3a91c2-55de-canary"


def judged(client, files=None, **fields):
    made = upload(client, files or three_books(), **{"system_name": "Heron"} | fields).json()
    drain()
    return Entry.objects.get(pk=made["id"])


def card_of(client, entry, query=""):
    return client.get(f"/api/v1/submissions/{entry.pk}/scorecard/{query}")


def everything_shown(client, entry):
    routes = ("", "progress/", "scorecard.json", "scorecard.md", "?judge=offline&missed=1")
    urls = [f"/submissions/{entry.pk}/{route}" for route in routes]
    urls += [f"/api/v1/submissions/{entry.pk}/{r}" for r in ("", "scorecard/", "scorecard.md")]
    urls += ["/submissions/", "/notices/", "/api/v1/benchmarks/pottery/submissions/"]
    answers = [client.get(url) for url in [*urls, "/b/pottery/submit/"]]
    assert {answer.status_code for answer in answers} <= {200, 409}
    return "\n".join(answer.text for answer in answers)


def test_the_scorecard_says_what_each_book_missed_and_where_it_would_rank(benchmark, owner):
    for codes in (FACTS, ["K-1"]):
        make_published(benchmark, [book_stating(*codes) for _ in range(3)])
    card = card_of(owner, judged(owner)).json()
    assert (card["judge"], card["is_preview"], card["since_last"]) == ("offline", True, None)
    assert (card["score"]["rank"], card["entries"]) == (2, 3)
    assert [book["recall"] for book in card["books"]] == [66.7, 50.0, 33.3]
    assert [miss["claim"] for miss in card["books"][0]["missed"]] == ["K-5", "K-6"]
    assert card["books"][0]["missed"][0]["points"] == [
        {"kind": "required", "text": FACTS["K-5"], "found": False, "quotes": []}
    ]


def test_the_difference_is_from_the_teams_own_last_submission(benchmark, owner):
    judged(owner, three_books(*FACTS))
    last = judged(owner, three_books("K-1", "K-2"))
    make_published(benchmark)
    entry = judged(owner, three_books("K-2", "K-3", "K-4"))
    change = card_of(owner, entry).json()["since_last"]
    assert (change["submission"], change["delta"], change["resolved"]) == (
        str(last.pk),
        16.7,
        False,
    )
    assert (change["gained"], change["lost"]) == (["K-3", "K-4"], ["K-1"])
    assert "+16.7 points" in owner.get(f"/submissions/{entry.pk}/").text


def test_the_page_shows_each_verdict_with_its_passages(benchmark, owner):
    entry = judged(owner)
    page = owner.get(f"/submissions/{entry.pk}/")
    assert [result.claim.code for result in page.context["claims"]] == list(FACTS)
    assert "The kiln thermostat reads 40 indeed degrees low" in page.text
    assert f"{entry.books[0].label}/?cell=" in page.text
    missed = owner.get(f"/submissions/{entry.pk}/?missed=2").context["claims"]
    assert [result.claim.code for result in missed] == ["K-4", "K-5", "K-6"]


def test_the_downloads_hold_the_scorecard_and_keep_text_as_text(benchmark, owner):
    entry = judged(owner, system_name="![x](http://a.test) <i>clay_stock")
    download = owner.get(f"/submissions/{entry.pk}/scorecard.json")
    assert json.loads(download.content) == card_of(owner, entry).json()
    markdown = owner.get(f"/submissions/{entry.pk}/scorecard.md")
    assert f"scorecard-{entry.reference}.md" in markdown["Content-Disposition"]
    assert markdown.text.startswith("# Scorecard: !\\[x\\](http://a.test) \\<i>clay_stock\n")
    for line in ("Mean recall: 50.0%", "Would rank: 1 of 1", f"Not found: {FACTS['K-6']}"):
        assert line in markdown.text
    assert "<i>" not in owner.get(f"/submissions/{entry.pk}/").text


def test_the_preview_shows_while_the_official_judge_waits(benchmark, owner, provider):
    make_llm_judge(provider, official_for=benchmark, passes=1)
    entry = judged(owner, {f"r{n}.md": book_quoting("K-1").encode() for n in (1, 2, 3)})
    api = f"/api/v1/submissions/{entry.pk}/"
    waiting = owner.get(api).json()
    assert (waiting["status"], waiting["score"], waiting["judge"]) == ("waiting", None, "model")
    assert card_of(owner, entry).json()["is_preview"]
    assert "a maintainer approves it first" in owner.get(f"/submissions/{entry.pk}/").text
    assert owner.get("/submissions/").context["rows"][0].status == "waiting"
    assert card_of(owner, entry, "?judge=model").status_code == 409
    maintainer = client_for(make_user(role="maintainer"))
    assert maintainer.post(f"{api}approve/").json()["status"] == "judging"
    drain()
    assert card_of(owner, entry).json()["judge"] == "model"
    assert card_of(owner, entry, "?judge=offline").json()["judge"] == "offline"
    assert owner.get(api).json()["books"][0]["verdicts"]["K-1"] == "correct"


def test_progress_gives_the_place_in_the_queue(benchmark, owner):
    heartbeat.record("one", Heartbeat.Role.WORKER)
    make_entry(benchmark)
    made = upload(owner).json()
    assert made["progress"]["ahead"] == 1
    shown = owner.get(f"/submissions/{made['id']}/progress/").text
    for words in ("0 of 18 cells", "2nd in the queue", "under a minute left"):
        assert words in shown


def test_a_sealed_benchmark_shows_a_score_once_published_and_never_a_verdict(owner, provider):
    benchmark = make_benchmark(visibility="sealed", needs_approval=False)
    make_llm_judge(provider, official_for=benchmark, passes=1)
    books = [{f"r{n}.md": book_quoting("K-1").encode() for n in (1, 2, 3)} for _ in range(2)]
    judged(owner, books[0])
    entry = judged(owner, books[1])
    secrets = [*FACTS, *FACTS.values(), Vote.objects.first().reply["justification"]]
    shown = everything_shown(owner, entry)
    assert [secret for secret in secrets if secret in shown] == []
    assert not re.search(r"(?<!:)16\.7", shown)  # after a colon it is the seconds of a time
    publishing.publish(entry, OPERATOR)
    shown = everything_shown(owner, entry)
    assert [secret for secret in secrets if secret in shown] == []
    card = card_of(owner, entry).json()
    assert (card["score"]["mean_recall"], card["since_last"]) == (16.7, None)
    assert card["books"][0]["missed"] is None


def test_name_warnings_do_not_tell_which_words_a_sealed_claim_has(owner):
    make_benchmark(visibility="sealed")
    books = {
        f"r{n}.md": f"Book {n} is on the thermostat and the xylophone.".encode() for n in "123"
    }
    made = upload(owner, books, system_name="thermostat", model="xylophone").json()
    assert "“thermostat”, “xylophone”" in made["warnings"][-1]


def test_a_canary_is_never_shown_to_the_team(owner):
    make_benchmark(canary=CANARY)
    books = three_books()
    books["book_r1.md"] = books["book_r1.md"].replace(b" indeed ", f" {CANARY} ".encode())
    entry = judged(owner, books)
    assert entry.flags.filter(kind="canary").exists()
    assert "canary" not in everything_shown(owner, entry).lower()
    publishing.reject(entry, OPERATOR, f"It holds {CANARY.upper()}.")
    assert "canary" not in everything_shown(owner, entry).lower()


def test_a_submissions_pages_are_for_its_team(benchmark, owner, team):
    entry = judged(owner, keep_private="yes")
    page = f"/submissions/{entry.pk}/"
    teammate, outsider = client_for(make_user(team=team)), client_for(make_user(team="Others"))
    staff = client_for(make_user(role="maintainer"))
    for route in ("progress/", "scorecard.json", "scorecard.md"):
        codes = [client.get(page + route).status_code for client in (teammate, outsider, staff)]
        assert codes == [200, 404, 403]
    assert (outsider.get(page).status_code, "review" in staff.get(page).url) == (404, True)
    assert ["Heron" in c.get("/submissions/").text for c in (teammate, outsider, staff)] == [
        1,
        0,
        0,
    ]
    for route in ("request-publication/", "withdraw/"):
        codes = [client.post(page + route).status_code for client in (outsider, staff, teammate)]
        assert codes == [404, 403, 302]
    entry.refresh_from_db()
    assert (entry.keep_private, entry.state) == (False, "withdrawn")


def queries(client, url):
    with CaptureQueriesContext(connection) as captured:
        assert client.get(url).status_code == 200
    return len(captured)


@pytest.mark.parametrize("url", ["/submissions/", "/notices/"])
def test_lists_take_the_same_queries_however_long(benchmark, owner, url):
    judged(owner)
    few = queries(owner, url)
    for _ in range(3):
        judged(owner)
    assert queries(owner, url) == few


def test_the_page_takes_the_same_queries_however_many_claims(benchmark, owner):
    more = {f"M-{n}": f"Shelf {n} is emptied on day {n + 7}." for n in range(20)}
    make_benchmark("larger", claims=make_claims(FACTS | more))
    counts = [
        queries(owner, f"/submissions/{judged(owner, slug=slug).pk}/")
        for slug in ("pottery", "larger")
    ]
    assert counts[0] == counts[1]
