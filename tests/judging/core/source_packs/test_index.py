import io
from concurrent.futures import ThreadPoolExecutor

import pytest

from judging.core.claims import ClaimSpec
from judging.core.errors import InputError
from judging.core.source_packs.index import open_index
from judging.core.source_packs.pack_file import Source, write_pack
from judging.core.source_packs.passages import LONGEST_PASSAGE, cut

CLAIM = ClaimSpec(
    "K-1",
    "The kiln is fired on Mondays.",
    points=("Firing takes nine hours.",),
    forbidden=("The kiln runs on charcoal.",),
    evidence=({"path": "rota.txt", "span": None, "excerpt": "Stoker arrives at dawn"},),
)
FEES = """FEE_RATE = 0.029  # of the price
- 130 orders were unpaid. 12 were refunded, for a loss of -170.41 in all
the total is 1,250 mugs
"""
SOURCES = [
    Source("fees.py", FEES),
    Source("shop.js", "function reorderGlazes() {}"),
    Source("log.txt", "2019-11-05 shelves 392630"),
    Source("notes.md", "釉料在周五补货，窑炉每天早上六点点火。 Печь топят по средам."),
    Source("long.sql", "".join(f"SELECT {number} FROM firings;\n" for number in range(200))),
]


def packed(sources=SOURCES):
    file = io.BytesIO()
    return write_pack(sources, file).digest, file.getvalue()


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    digest, data = packed()
    return open_index(tmp_path_factory.mktemp("a?b#c"), [CLAIM], digest, lambda: io.BytesIO(data))


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("What are the fee rates?", "fees.py"),
        ("We reordered a glaze.", "shop.js"),
        ("It was Nov 5.", "log.txt"),
        ("There were 392,630.", "log.txt"),
        ("周五补货", "notes.md"),
        ("ПЕЧЬ", "notes.md"),
        ("nine hours", "claim K-1"),
        ("the stoker", "claim K-1, evidence 1"),
        ('"stoker* NOT (dawn) NEAR/2 text:^ {a} -"\0\ud800', "claim K-1, evidence 1"),
    ],
)
def test_search_finds_other_spellings_and_takes_no_syntax(index, text, source):
    assert index.search(text)[0].source == source


def test_search_has_a_limit_and_never_finds_what_a_claim_forbids(index):
    assert len(index.search("firings " * 5000, limit=3)) == 3
    assert index.search("charcoal") == index.search("") == index.search('" AND *') == []


@pytest.mark.parametrize(
    ("quote", "source"),
    [
        (" FEE_RATE=0.029\r\n #\u00a0of the", "fees.py"),
        ("130 orders were unpaid", "fees.py"),
        ("12 were refunded", "fees.py"),
        ("Печь топят по средам", "notes.md"),
        ("窑炉每天早上六点点火。 Печь", "notes.md"),
        ("Stoker arrives at dawn", "claim K-1, evidence 1"),
        (SOURCES[-1].text[400:900].partition("\n")[2].rpartition("\n")[0], "long.sql"),
        ("FEE_RATE = 0.02", None),
        ("FEE_RATE = 0.039", None),
        ("30 orders were unpaid", None),
        ("1 30 orders were unpaid", None),
        ("170.41 in all the total", None),
        ("the total is 1", None),
        ("the total is 1, 250 mugs", None),
        ("paid. 12 were refunded", None),
        ("FEE_RATE ... of the price", None),
        ("of the", None),
        ("reorderGlazes", None),
        ("", None),
    ],
)
def test_a_quote_may_differ_only_in_white_space(index, quote, source):
    assert index.find_quote(quote) == source


def test_passages_cover_a_source_and_know_their_lines():
    passages = list(cut(SOURCES[-1]))
    assert "\n".join(each.text for each in passages) + "\n" == SOURCES[-1].text
    assert all(each.text.startswith(f"SELECT {each.line - 1} ") for each in passages)
    assert max(len(each.text) for each in cut(Source("a", "x" * 5000))) == LONGEST_PASSAGE


def test_an_index_is_built_once_and_never_half(tmp_path):
    (digest, data), opened = packed(), []

    def search(_=None, claims=(CLAIM,), data=data):
        index = open_index(tmp_path, claims, digest, lambda: opened.append(1) or io.BytesIO(data))
        return [passage.source for passage in index.search("shelves on Mondays")]

    with pytest.raises(InputError, match="damaged"):
        search(data=data[:-20])
    with pytest.raises(InputError, match="digest"):
        search(data=packed(SOURCES[:1])[1])
    opened.clear()
    with ThreadPoolExecutor(4) as pool:
        assert all(set(found) == {"log.txt", "claim K-1"} for found in pool.map(search, range(4)))
    assert len(opened) == 1
    assert search(claims=()) == ["log.txt"]
    assert open_index(tmp_path, [CLAIM]).search("shelves on Mondays")[0].source == "claim K-1"
