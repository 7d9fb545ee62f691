"""A view keeps its state: every link names the judge and version, and a switch loses nothing."""

import re
from collections import Counter, deque
from html import unescape
from html.parser import HTMLParser
from urllib.parse import parse_qs, unquote, urlencode, urljoin, urlsplit

import pytest
from django.urls import resolve

from judging import benchmarks, storage
from leaderboard import entries
from leaderboard.access import OPERATOR
from leaderboard.display.parameters import PARAMETERS
from leaderboard.models import Board
from leaderboard.workflow import release_claims
from tests.support.factories import drain, make_published, make_recorded
from tests.support.hosting import fix_claim
from tests.support.reading import listed, read

URL = "/b/pottery/"


class Links(HTMLParser):
    """Where a page leads: its links, its images, its forms as they stand, and its own address."""

    def __init__(self, url, markup):
        super().__init__()
        self.url, self.keeping, self.switching, self.fields = url, [], [], None
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form":
            self.fields = []
        elif tag == "input" and attrs["type"] == "hidden":
            self.fields.append((attrs["name"], attrs["value"]))
        elif attrs.get("name") == "permalink":
            self.keeping.append(attrs["content"])
        elif tag in ("a", "img") and not (to := attrs.get("href") or attrs["src"]).startswith("#"):
            found = self.switching if attrs.get("rel") == "alternate" else self.keeping
            found.append(urljoin(self.url, to))

    def handle_endtag(self, tag):
        if tag == "form":
            self.keeping.append(urljoin(self.url, f"?{urlencode(self.fields)}"))


def query_of(url):
    return parse_qs(urlsplit(url).query)


def crawl(client, start, expected):
    """Check each link of each kind of page that `start` leads to. Return the routes reached."""
    waiting, visits = deque([start]), Counter()
    while waiting:
        url = waiting.popleft()
        response = client.get(url)
        assert response.status_code == 200, url
        if "html" not in response["Content-Type"]:
            continue
        links = Links(url, response.text)
        for link in links.switching:
            assert {"judge", "version"} <= query_of(link).keys(), f"{link} on {url}"
        for link in (link for link in links.keeping if link.startswith(URL)):
            route = resolve(unquote(urlsplit(link).path)).view_name
            if route != "submit":
                query = query_of(link)
                assert {key: query.get(key) for key in expected} == expected, f"{link} on {url}"
                visits[shape := (route, "cell" in query)] += 1
                if visits[shape] == 1 and route != "export":
                    waiting.append(link)
    return {route for route, _ in visits}


def switch(client, url, judge, **query):
    """The link in the page's menu that leads to another judge."""
    links = Links(url, client.get(url, query).text).switching
    return next(link for link in links if query_of(link)["judge"] == [judge])


@pytest.fixture
def published(trio, benchmark):
    """Two entries that only the preview has, beside the three of the judge `recorded`."""
    return [make_published(benchmark, system_name=name) for name in ("Maple", "Rowan")]


def test_every_link_keeps_the_judge_and_version(client, published, benchmark):
    with storage.atomic_with_files():
        for entry in published:
            entries.add_attachment(entry, "prompt", "prompt.md", b"Be thorough.")
    crawl(client, URL, {"judge": ["recorded"], "version": ["1"]})
    home = Links("/", client.get("/").text).keeping
    assert {urlsplit(to).query for to in home if URL in to and "submit" not in to} == {
        "judge=recorded&version=1"
    }

    draft = fix_claim(benchmark, "K-1", text="Reworded.", points=("Reworded.",))
    release_claims.judge_changes(draft, OPERATOR)
    drain()
    release_claims.release(draft, OPERATOR, "K-1 was wrong.")
    old = {"judge": ["offline"], "version": ["1"]}
    reached = crawl(client, f"{URL}?{urlencode(old, doseq=True)}", old)
    pages = "board plots claims claim compare compare_judges about book entry badge prompt cells"
    assert reached >= {*pages.split(), "versions", "judges", "judge", "board_csv", "export"}
    assert reached <= {*PARAMETERS, "export", "prompt_file"}
    assert "not the main board" in read(client, URL, **old)
    assert "Claim set version 1" in read(client, f"{URL}compare/judges/", **old)


def test_a_switch_of_judge_keeps_the_search_filter_sort_and_chosen_entries(client, published):
    state = {"q": ["r"], "model": ["Wren"], "sort": ["-date"], "scores": ["judge"]}
    there = switch(client, URL, "offline", page=1, **state)
    assert query_of(there) == state | {"judge": ["offline"], "version": ["1"]}
    back = switch(client, there, "recorded")
    assert listed(client, **query_of(back)) == ["Cedar", "Birch"]

    chosen = ["alder", "cedar"]
    for path, other in (("plots/", "claims/"), ("claims/", "plots/")):
        there = switch(client, URL + path, "offline", entry=chosen)
        assert there.startswith(URL + path) and query_of(there)["entry"] == chosen
        assert "does not have 2 of the chosen entries" in client.get(there).text
        links = Links(URL, client.get(URL + path, {"entry": chosen}).text).keeping
        assert query_of(next(to for to in links if URL + other in to))["entry"] == chosen


def test_a_switch_of_judge_never_swaps_the_compared_pair(client, published):
    there = switch(client, f"{URL}compare/", "offline")
    assert (query_of(there)["a"], query_of(there)["b"]) == (["alder"], ["birch"])
    page = client.get(there).text
    assert "Alder · Heron and Birch · Wren have no score from this judge" in page
    assert "Maple" not in page
    back = Links(URL, page).switching[-1]
    assert "Alder · Heron cannot be told apart from Birch" in read(client, back)
    assert "Birch · Wren cannot be told apart from Alder" in read(
        client, f"{URL}compare/", b="alder"
    )


def test_a_copied_link_and_badge_keep_their_figure_when_the_main_board_changes(
    client, trio, benchmark
):
    snippet = unescape(client.get(f"{URL}entries/alder/").text)
    badge, page = re.search(r"\[!\[pottery]\((\S+)\)]\((\S+)\)<", snippet).groups()
    other = make_recorded(benchmark, ["cmmmmm"] * 3, judge="stricter")
    other.scores.update(entry=trio["Alder"])
    Board.objects.filter(judge__name="stricter").update(is_chosen=True)
    benchmarks.touch(benchmark)
    assert "Pottery v1 · recorded: 66.7%" in client.get(badge).text
    assert "Mean recall 66.7" in read(client, page)
    # A link that names no judge still works, and follows the main board.
    assert "Pottery v1 · stricter: 16.7%" in client.get(badge.partition("?")[0]).text


def test_a_book_opens_at_its_passage_and_leads_back_to_its_board(client, published):
    entry = published[0]
    cells = client.get(f"{URL}entries/{entry.slug}/claims/K-2/").text
    link = urlsplit(unescape(re.search(r'href="([^"]*)">Read book 1', cells)[1]))
    book = client.get(f"{link.path}?{link.query}").text
    assert re.search(rf'id="{link.fragment}"></span><mark>[^<]*Glaze batches', book)
    back = f'href="{URL}entries/{entry.slug}/?judge=offline&amp;version=1"'
    assert back in book and back in client.get(link.path).text
    assert back in client.get(link.path, {"cell": query_of(link.geturl())["cell"]}).text
