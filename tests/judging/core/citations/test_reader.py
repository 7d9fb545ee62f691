import pytest

from judging.core.citations.reader import CitationReader
from judging.core.claims import ClaimSpec
from judging.core.formats.claimfiles import read_claims

FULL_HASH = "ab12cd3" + "4" * 33
CLAIMS = [
    ClaimSpec("A", evidence=({"path": "shop/jobs/fees.py", "commit_hash": "ab12cd3"},)),
    ClaimSpec("B", evidence=({"table": "<project>.shop_stats.fee_days", "path": None},)),
    ClaimSpec("C", evidence=({"table": "shop.orders", "path": "shop/jobs/fees.py"},)),
]
ESTATE = {
    "commits": [FULL_HASH, "1234567" + "a" * 33],
    "paths": ["Makefile", "docs/fees.md", "shop/api/util.py", "shop/jobs/fees.py", "x/util.py"],
    "tables": ["acme.shop.orders", "shop_stats.fee_days"],
    "dashboards": ["Weekly sales"],
}


def names(artifacts):
    return [name for _, name in artifacts]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("See shop/jobs/fees.py.", "shop/jobs/fees.py"),
        ("See `fees.py:12-30`", "shop/jobs/fees.py"),
        ("**jobs/fees.py**", "shop/jobs/fees.py"),
        ("[code](/home/me/repo/shop/jobs/fees.py#L3)", "shop/jobs/fees.py"),
        ("`<workspace>/shop/jobs/fees.py`", "shop/jobs/fees.py"),
        (r"shop\jobs\fees.py", "shop/jobs/fees.py"),
        ("python -m shop.jobs.fees", "shop/jobs/fees.py"),
        ("(`ab12cd3`)", FULL_HASH),
        (f"https://git.example/shop/commit/{FULL_HASH}", FULL_HASH),
        ("`other-project.shop.orders`", "shop.orders"),
        ("the `orders` table", "shop.orders"),
        ("where orders.status = 1", "shop.orders"),
        ("`public.orders`", "shop.orders"),
        ("SELECT 1 FROM orders", "shop.orders"),
        ("`stats.fee_days.total`", "shop_stats.fee_days"),
        ("rows of fee_days", "shop_stats.fee_days"),
    ],
)
def test_a_gold_source_is_recognised_as_books_write_it(text, meant):
    cited = CitationReader(CLAIMS, ESTATE).read(text)
    assert names(cited.gold_cited) == names(cited.existing) == [meant]
    assert (cited.source_recall, cited.precision) == (0.25, 1)
    assert CitationReader(CLAIMS).read(text).source_recall == 0.25


def test_invented_artifacts_are_listed_once_each():
    cited = CitationReader(CLAIMS, ESTATE).read(
        "See `shop/jobs/tax.py`, shop/jobs/tax.py, other/fees.py and docs/tax.md; commit 9999999 "
        "and `dead0ff`; `shop.tax_rates`, table `vat_days`, FROM ledger.entries; the "
        '"Tax Overview" dashboard. Real: `Makefile`, `util.py`, 1234567, dashboard `weekly_sales`.'
    )
    assert names(cited.unknown) == [
        "9999999",
        "dead0ff",
        "Tax Overview",
        "docs/tax.md",
        "other/fees.py",
        "shop/jobs/tax.py",
        "ledger.entries",
        "shop.tax_rates",
        "vat_days",
    ]
    assert cited.precision == 4 / 13


@pytest.mark.parametrize(
    "text",
    [
        "Customers place orders, e.g. daily and/or weekly, on Node.js.",
        "`o.price`, `os.path.join(a)`, `created_at`, `FEE_RATE`, `np.mean`, `v2.0.1`",
        "SKU `1004856`, 1,234,567.89, a defaced facade, colour #00ff00aa",
        "Run `c8246f49-f049-4887-a4c5-c5fedc971445`, session `9f8e7d6c`",
        "`POST /orders/new`, https://example.com/app.js, qa@shop.example, `docs/*.md`",
        "My notes: `scratch/results/months.csv`, `check_1.sql`, notes.md",
        "WITH paid_rows AS (SELECT 1) SELECT EXTRACT(DAY FROM o.ts) FROM paid_rows",
        "`shop.jobs.<name>`, `shop.jobs`, `shop.INFORMATION_SCHEMA.TABLES`",
    ],
)
def test_ordinary_code_words_are_not_citations(text):
    cited = CitationReader(CLAIMS, ESTATE).read(text)
    assert cited.existing == cited.unknown == ()
    assert cited.precision is None


def test_an_invented_artifact_counts_once_however_it_is_shortened():
    cited = CitationReader(CLAIMS, ESTATE).read(
        "`tax.py`, `jobs/tax.py` and `shop/jobs/tax.py`; commits dead0ff and dead0ff12; "
        "table `vat_days`, `stats.vat_days` and `shop_stats.vat_days`."
    )
    assert names(cited.unknown) == ["dead0ff12", "shop/jobs/tax.py", "shop_stats.vat_days"]


def test_only_kinds_that_the_index_lists_can_be_unknown():
    text = "`shop/tax.py` fills `shop.tax_rates`."
    assert names(CitationReader(CLAIMS, {"paths": ["a.py"]}).read(text).unknown) == ["shop/tax.py"]
    assert CitationReader(CLAIMS).read(text).precision is None
    assert CitationReader([ClaimSpec("A")]).read(text).source_recall is None


def test_novamart_books_cite_most_gold_sources(novamart):
    files = {path.name: path.read_bytes() for path in (novamart / "claims").iterdir()}
    reader = CitationReader(claim.spec for claim in read_claims(files).claims)
    recalls = [reader.read(p.read_text()).source_recall for p in novamart.glob("*/*/book_r*.md")]
    assert len(recalls) >= 9
    assert all(0.7 < recall < 0.9 for recall in recalls)
