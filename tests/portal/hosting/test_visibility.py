"""Secrets are planted, and then looked for on every route and behind every link."""

import re
from copy import copy
from dataclasses import replace
from types import SimpleNamespace

import pytest
from django.urls import reverse

from judging import claimsets, rulings
from judging.core.claims import ClaimSpec, TaggedClaim
from judging.core.verdicts import Outcome
from judging.judges import offline_judge
from judging.models import Job, Verdict
from leaderboard.access import OPERATOR
from leaderboard.boards import ensure_board
from leaderboard.entries import add_attachment
from leaderboard.models import Role
from leaderboard.workflow import publish as publishing
from leaderboard.workflow import release_claims, switch_judge
from portal.submissions.notices import delivery
from tests.support.crawling import crawl, leaks, read
from tests.support.experiments import PLANTED, plant_experiment
from tests.support.factories import (
    client_for,
    drain,
    make_benchmark,
    make_claims,
    make_entry,
    make_team,
    make_user,
)
from tests.support.hosting import fix_claim, work
from tests.support.llm import book_quoting, make_llm_judge
from tests.support.provider_votes import literal, reply_for
from tests.support.uploading import upload

pytestmark = pytest.mark.django_db

SECRET = SimpleNamespace(
    code="ZQWOMBAT",
    claim="marzipan lighthouse",
    point="the velvet abacus counts every seventh lantern twice on winter market days",
    forbidden="obsidian trombone",
    trap="saffron glacier",
    rubric="walnut periscope",
    evidence="tundra_harmonica",
    small_stratum="quinceorchard",
    justification="cobalt marmalade",
    book="juniper accordion",
    ruling="pewter flamingo",
    erratum="gingham asteroid",
    draft="tapioca sextant",
)
CANARY = "heron-4417-quartz-9082"
PROMPT = "lacquer pangolin"
# Six claims of seven, as a figure and not as a position in a drawing.
UNPUBLISHED_SCORE = re.compile(r'85\.7(?!%")')


def planted_claims():
    spec = ClaimSpec(
        SECRET.code,
        text=f"The {SECRET.claim} is dark.",
        points=(SECRET.point,),
        forbidden=(SECRET.forbidden,),
        traps=(SECRET.trap,),
        rubric=f"Accept the {SECRET.rubric}.",
        evidence=({"table": f"shop.{SECRET.evidence}", "path": f"src/{SECRET.evidence}.py"},),
    )
    ordinary = [replace(claim, tags={"area": "workshop"}) for claim in make_claims()]
    return [*ordinary, TaggedClaim(spec, {"area": SECRET.small_stratum})]


def stage(model, **fields):
    """Entries in each state, a ruling, an erratum, and a draft that has been judged."""
    model.vote = lambda cell: (
        reply_for(cell, literal(cell)) | {"justification": f"A {SECRET.justification}."}
    )
    settings = {"run_count": 2, "needs_approval": False, "canary": CANARY, "quota_submissions": 0}
    benchmark = make_benchmark(claims=planted_claims(), **settings, **fields)
    make_llm_judge(model, official_for=benchmark, passes=1)
    team, owner = make_team("Zephyr Labs")
    # From before the benchmark was sealed or made private.
    earlier = copy(benchmark)
    earlier.visibility = "public"
    experiment = plant_experiment(earlier, owner)

    def submit(*codes, more=""):
        books = [f"{book_quoting(*codes)}\n{SECRET.book}. {more}" for _ in range(2)]
        return make_entry(benchmark, books, team=team, system_name="Nightjar")

    published, rival = submit("K-1", more=SECRET.point), submit("K-2", more=SECRET.trap)
    unpublished = submit("K-1", "K-2", "K-3", "K-4", "K-5", more=f"{SECRET.point} {CANARY}")
    add_attachment(published, "prompt", "prompt.md", PROMPT.encode())
    # A second board, so that there are judges to compare cell by cell.
    second = ensure_board(claimsets.current(benchmark), offline_judge())
    switch_judge.judge_all(second, approved=True)
    drain()
    cell = Verdict.objects.get(book=published.books[0], claim__code="K-5", judge__name="model")
    rulings.append_ruling(cell, Outcome.CORRECT, SECRET.ruling, reviewer=None, rulings_seen=0)
    for entry in (published, rival):
        publishing.publish(entry, OPERATOR)
    for code, rubric in (("K-6", "Stricter."), ("K-4", SECRET.draft)):
        draft = fix_claim(benchmark, code, rubric=rubric)
        release_claims.judge_changes(draft, OPERATOR)
        work()
        if draft.version == 2:
            release_claims.release(draft, OPERATOR, f"It was the {SECRET.erratum}.")

    values = {
        "slug": [benchmark.slug],
        "code": [SECRET.code, "K-4"],
        "name": ["model"],
        "number": [1],
        "entry_id": [published.pk, unpublished.pk],
        "experiment_id": [experiment.pk],
        "work_id": [experiment.pk],
        "*": [published.slug, published.books[0].label, cell.pk, Job.objects.last().pk],
    }
    queries = [
        f"?a={published.slug}&b={rival.slug}&cell={cell.pk}&judge=model&version=1&scores=judge",
        "?a=model&b=offline&judge=offline",
        "?version=3",
    ]
    return SimpleNamespace(
        benchmark=benchmark,
        owner=owner,
        unpublished=unpublished,
        cell=cell,
        read_as=lambda user: read_everything(client_for(user), values, queries if user else []),
    )


def read_everything(client, values, queries):
    """Every route and link, then each of the benchmark's open routes with each query."""
    answers = crawl(client, values, per_shape=1)
    open_paths = {
        answer.route: answer.url.partition("?")[0]
        for answer in answers
        if "/pottery/" in answer.url and answer.status in (200, 400) and "manage" not in answer.url
    }
    return answers + [read(client.get(p + q)) for p in open_paths.values() for q in queries]


def found_in(answers, secrets):
    """An address that the test itself asked for may be echoed, as in a sign-in redirect."""
    assert [answer.url for answer in answers if answer.status == 500] == []
    found = []
    for answer in answers:
        text, url = answer.text.lower(), answer.url.lower()
        # Looking for one word first is much quicker than matching every spelling.
        words = {secret: max(re.findall("[a-z]+", secret.lower()), key=len) for secret in secrets}
        found += leaks(
            [answer], [s for s, word in words.items() if word in text and word not in url]
        )
    return found


def test_nothing_sealed_reaches_a_team_or_a_stranger(provider, mailoutbox, settings):
    settings.CLAIMBOARD_SENDS_MAIL = True
    scene = stage(provider, visibility="sealed")
    secrets = [*vars(SECRET).values(), CANARY, *PLANTED]
    Role.objects.create(user=scene.owner, benchmark=scene.benchmark, level=Role.Level.MEMBER)
    as_stranger, as_team = scene.read_as(None), scene.read_as(scene.owner)
    client = client_for(scene.owner)
    appeal = {"cell": scene.cell.pk, "passage": "Logbook", "argument": "Look again."}
    as_team += [
        read(client.post(reverse("appeal", args=[scene.unpublished.pk]), appeal)),
        read(upload(client, {"1.md": SECRET.point.encode(), "2.md": b"Two."}, system_name="N")),
    ]
    assert found_in([*as_stranger, *as_team], secrets) == []
    delivery.send_due_mail()
    assert mailoutbox
    assert not any(secret in mail.body for mail in mailoutbox for secret in secrets)

    assert {"ledger", "api_receipt", "receipt_json"} <= {
        a.route for a in as_team if a.status == 200
    }
    board = next(answer for answer in as_stranger if answer.route == "board")
    # The large group is hidden with the small one, which would follow from it by subtraction.
    assert "Nightjar" in board.text and not leaks(as_stranger, ["workshop"])
    assert [answer.url for answer in as_team if UNPUBLISHED_SCORE.search(answer.text)] == []


def test_the_same_crawl_finds_every_secret_as_a_maintainer(provider):
    scene = stage(provider, visibility="sealed")
    answers = scene.read_as(make_user(role="maintainer", benchmark=scene.benchmark))
    everything = "".join(answer.text for answer in answers)
    assert [secret for secret in vars(SECRET).values() if secret not in everything] == []
    assert UNPUBLISHED_SCORE.search(everything)
    assert found_in(answers, PLANTED) == []


def test_a_private_benchmark_shows_nothing_to_those_who_are_not_members(provider):
    scene = stage(provider, visibility="private", name="Skunkworks Atlas")
    secrets = [*vars(SECRET).values(), CANARY, PROMPT, "Skunkworks Atlas", "Nightjar", "workshop"]
    # The owner is a former member, whose entries are here, and maintains another benchmark.
    other = make_benchmark("other")
    Role.objects.create(user=scene.owner, benchmark=other, level=Role.Level.MAINTAINER)
    for outsider in (None, scene.owner):
        answers = scene.read_as(outsider)
        assert found_in(answers, [*secrets, *PLANTED]) == []
        statuses = {a.status for a in answers if "/pottery/" in a.url.partition("?")[0]}
        assert statuses <= {302, 401, 404, 405}

    answers = scene.read_as(make_user(role="member", benchmark=scene.benchmark))
    assert all(found_in(answers, [shown]) for shown in (SECRET.rubric, SECRET.erratum, PROMPT))
    assert found_in(answers, [SECRET.draft, CANARY, *PLANTED]) == []
