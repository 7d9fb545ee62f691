import re

from playwright.sync_api import expect

from judging import claimsets, jobs, judge_trials, worker
from judging.judges import config_of
from judging.models import Job, Judge, Verdict
from tests.support import factories
from tests.support.browsing import inspect, sign_in
from tests.support.llm import make_llm_judge
from tests.support.recorded_calls import CURRENT, OTHER_MODEL, book_of, calls_of, claims_of

MODEL = "anthropic:claude-haiku-5-5"


def test_novamarts_judge_is_uploaded_and_its_recorded_quotes_are_highlighted(
    page, live_server, provider, novamart
):
    claims = list(claims_of(novamart).values())
    benchmark = factories.make_benchmark("novamart", claims=claims, strata=())
    sign_in(page, live_server.url, factories.make_user(role="maintainer").email)
    page.goto(f"{live_server.url}/judges/new/")
    page.get_by_label("Name", exact=True).fill("own judge")
    page.get_by_label("Provider").select_option("anthropic")
    page.get_by_label("Model", exact=True).fill(MODEL)
    page.get_by_label("Base URL").fill(provider.base_url(MODEL))
    page.get_by_label("Votes for each cell").fill("1")
    page.get_by_label("Protocol file").set_input_files(novamart / "judge-v2.yaml")
    prompt = novamart / "scoring/judges/prompts/judge_v2_system_prompt.txt"
    page.get_by_label("Its system prompt file").set_input_files(prompt)
    page.get_by_role("button", name="Add and try").click()
    # The name is refused, and the files need not be chosen again.
    page.get_by_label("Name", exact=True).fill("own")
    page.get_by_role("button", name="Add and try").click()
    expect(page.get_by_text("Protocol digest")).to_be_visible()
    provider.vote = lambda cell: "correct"
    judge_trials.run_waiting()
    page.reload()
    page.get_by_text("Read the protocol").click()
    inspect(page, "judge-protocol")

    own = Judge.objects.get(name="own")
    settings = {"instructions": own.prompt, "own_protocol": config_of(own).own_protocol}
    judges = {CURRENT: own, OTHER_MODEL: make_llm_judge(provider, passes=1, **settings)}
    books = upload_books(novamart, benchmark)
    for configuration, judge in judges.items():
        for call in calls_of(novamart, configuration):
            book = books[book_of(novamart, call)]
            cell = judged_again(provider, call, book, judge)
            page.goto(f"{live_server.url}/b/novamart/books/{book.label}/?cell={cell.pk}")
            marked = letters("".join(page.locator("article mark").all_text_contents()))
            passages = cell.votes.get().passages
            findings = call["output"]["points"] + call["output"]["forbidden_points"]
            quotes = [quote for each in findings for quote in each["quotes"] if quote != "none"]
            assert (cell.value, [p["quote"] for p in passages]) == (call["verdict"], quotes)
            assert bool(marked) == bool(quotes)
            for passage in passages:
                assert passage["start"] is not None
                assert letters(book.text[passage["start"] : passage["end"]]) in marked


def upload_books(novamart, benchmark):
    books = {}
    for folder in sorted({path.parent for path in novamart.glob("submissions/*/book_r1.md")}):
        paths = sorted(folder.glob("book_r*.md"))
        entry = factories.make_entry(benchmark, [path.read_text() for path in paths])
        books |= zip(paths, entry.books, strict=True)
    for preview in Job.objects.all():
        jobs.cancel(preview)
    return books


def judged_again(provider, call, book, judge):
    claim_set = claimsets.current(book.benchmark)
    claim = next(each for each in claim_set.claims if each.code == call["claim_id"])
    provider.vote = lambda cell: call["output"]
    job = jobs.open_job(claim_set, judge, [book], cells=[(book, claim)], approved=True)
    worker.work(job.pk)
    return Verdict.objects.get(book=book, claim=claim, judge=judge)


def letters(text):
    """Without the Markdown, which the page does not show."""
    return re.sub(r"[\W\d_]", "", text)
