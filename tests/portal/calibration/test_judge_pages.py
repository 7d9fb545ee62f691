import pytest

from judging import claimsets
from judging.models import Judge
from leaderboard import boards, labelling
from leaderboard.access import OPERATOR
from tests.support.factories import (
    FACTS,
    client_for,
    make_benchmark,
    make_recorded,
    make_user,
)

pytestmark = pytest.mark.django_db

PAGE = "/b/pottery/judges/recorded/"


def label(entry, verdicts, rater=""):
    rows = [f"{entry.slug},1,K-{n},{verdict}" for n, verdict in enumerate(verdicts.split(), 1)]
    data = "\n".join(["entry,book,claim_id,human_verdict", *rows]).encode()
    labelling.import_labels(
        claimsets.current(entry.benchmark), OPERATOR, data, "a.csv", rater=rater
    )


def test_a_judge_is_unmeasured_until_labels_come_and_the_cache_follows(benchmark, client):
    entry = make_recorded(benchmark, ["cccmmp"] * 3)
    assert "Not measured" in client.get(PAGE).text
    label(entry, "correct correct missing missing missing")
    assert "0.615" in client.get(PAGE).text
    assert "0.615" in client.get("/b/pottery/judges/").text


def test_raters_are_compared_but_never_named(benchmark, client):
    entry = make_recorded(benchmark, ["cccmmp"] * 3)
    label(entry, "correct correct correct missing", rater="one@example.org")
    label(entry, "correct correct missing missing", rater="two@example.org")
    page = client.get(PAGE).text
    assert "Raters 1 and 2" in page and "0.500" in page and "example.org" not in page


def test_labels_on_unpublished_books_count_only_for_staff(benchmark, client):
    label(
        make_recorded(benchmark, ["cccmmp"] * 3, published=False), "correct correct missing missing"
    )
    assert "Not measured" in client.get(PAGE).text
    page = client_for(make_user(role="reviewer", benchmark=benchmark)).get(PAGE).text
    assert "0.500" in page and "ratings of unpublished books" in page


def test_an_undefined_kappa_is_said_to_be_so(benchmark, client):
    label(make_recorded(benchmark, ["cccmmp"] * 3), "correct correct")
    assert "It is undefined here" in client.get(PAGE).text


def test_private_benchmarks_and_other_benchmarks_judges_are_not_found(benchmark, client):
    make_recorded(make_benchmark("glass", visibility="private"), ["cccmmp"] * 3)
    for url in (PAGE, "/b/glass/judges/", "/b/glass/judges/recorded/"):
        assert client.get(url).status_code == 404


def test_any_name_leads_to_its_judge(benchmark, client):
    make_recorded(benchmark, ["cccmmp"] * 3, judge="lab/model:2 <b>?")
    url = "/b/pottery/judges/lab/model:2%20%3Cb%3E%3F/"
    assert url in client.get("/b/pottery/judges/").text
    assert "lab/model:2 &lt;b&gt;?" in client.get(url).text


def test_only_maintainers_are_warned_of_a_prompt_that_holds_the_answers(benchmark, client):
    judge = Judge.objects.create(
        name="model",
        kind="llm",
        model="openai-compatible:wren",
        prompt=" ".join(FACTS.values()),
        base_url="http://inner.example",
    )
    boards.ensure_board(claimsets.current(benchmark), judge)
    url = "/b/pottery/judges/model/"
    maintainer = client_for(make_user(role="maintainer", benchmark=benchmark))
    assert "repeats the wording of 6 claims" in maintainer.get(url).text
    page = client.get(url).text
    assert not any(word in page for word in ("repeats the wording", "kiln", "inner.example"))


def test_more_entries_and_labels_cost_no_more_queries(
    benchmark, client, django_assert_max_num_queries
):
    def add_entry():
        label(make_recorded(benchmark, ["cccmmp"] * 3), "correct correct missing missing")

    add_entry()
    counts = {}
    for url in (PAGE, "/b/pottery/judges/"):
        with django_assert_max_num_queries(15) as queries:
            client.get(url)
        counts[url] = len(queries)
    for _ in range(7):
        add_entry()
    for url in counts:
        with django_assert_max_num_queries(counts[url]):
            assert "0.500" in client.get(url).text
