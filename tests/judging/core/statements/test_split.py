import hashlib
import random
import re
import textwrap

import pytest

from judging.core.errors import Refusal
from judging.core.statements.draw import distinct_statements, draw_order, normalised
from judging.core.statements.split import split_book

BOOK = """# Kiln shop

## Fees

**The fee.** A firing costs $4.50, e.g. for mugs. It rose on Nov. 5 (see `a. b`. Really.) to 5%.
[Evidence: `fees.py`] `fee_rate` is *never* read by `SELECT COUNT(*)`.

The glazes in stock are:

- celadon
- Tenmoku is sold by weight. It comes from Leeds.
  > Nobody reorders it in winter.

| # | Job | Runs at |
|---|---|---|
| 1 | `restock` | **03:00** |
| 2 | `restock` | 03:00 |

## Queries

```sql
SELECT * FROM firings
WHERE cone = 6
```

窑炉每天早上六点点火。釉料在周五补货。
"""
HIDING_PLACES = (
    "## 2.1 {}",
    "{}\n===",
    "<!-- {} -->",
    "[note]: # ({})",
    "```{}\n```",
    "    {}",
    "| {} |\n|---|",
    f"| {'Name ' * 12}{{}} |\n|---|\n| kiln |",
    "| Name |\n|---|\n| kiln | {} |",
)
WORDS = ("kiln", "glaze", "order_lines", "`a.b_c`", "2.9%", "1,250", "café", "(see below)", "vs.")


def texts(book):
    return [statement.text for statement in split_book(book)]


def test_a_book_splits_into_sentences_items_rows_and_code():
    assert texts(BOOK) == [
        "The fee. A firing costs $4.50, e.g. for mugs.",
        "It rose on Nov. 5 (see `a. b`. Really.) to 5%. [Evidence: `fees.py`]",
        "`fee_rate` is never read by `SELECT COUNT(*)`.",
        "The glazes in stock are: celadon",
        "Tenmoku is sold by weight.",
        "It comes from Leeds.",
        "Nobody reorders it in winter.",
        *["Job: `restock` | Runs at: 03:00"] * 2,
        "SELECT * FROM firings WHERE cone = 6",
        "窑炉每天早上六点点火。",
        "釉料在周五补货。",
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_statement_has_its_place_and_context(line_end):
    book = BOOK.replace("\n", line_end)
    found = split_book(book)
    places = [book[each.start : each.end] for each in found]
    assert places[0] == "**The fee.** A firing costs $4.50, e.g. for mugs."
    assert places[3:7] == ["celadon", *(each.text for each in found[4:7])]
    assert places[7] == "| 1 | `restock` | **03:00** |"
    assert (found[4].heading, found[4].before, found[4].after) == (
        "Kiln shop > Fees",
        "The glazes in stock are: … celadon",
        "It comes from Leeds.",
    )
    assert (found[9].heading, found[9].before) == ("Kiln shop > Queries", "")


def random_book(chance):
    def sentence():
        return f"The {' '.join(chance.choices(WORDS, k=chance.randint(3, 25)))} holds."

    def paragraph():
        return " ".join(sentence() for _ in range(chance.randint(1, 4)))

    blocks = (
        paragraph,
        lambda: f"## Part {chance.randrange(99)}",
        lambda: f"- {paragraph()}\n- {paragraph()}",
        lambda: f"| Name | Note |\n|---|---|\n| kiln | {sentence()} |\n| glaze | {sentence()} |",
    )
    return "\n\n".join(chance.choice(blocks)() for _ in range(12)) + "\n"


def wrapped(book, width):
    options = {"break_long_words": False, "break_on_hyphens": False}
    return "\n".join(textwrap.fill(line, width, **options) for line in book.split("\n"))


@pytest.mark.parametrize("seed", range(15))
def test_layout_and_repetition_do_not_change_the_draw(seed):
    chance = random.Random(seed)
    book = random_book(chance)
    expected = [normalised(each.text) for each in draw_order(book, "nonce", 1)]
    assert expected
    for changed in (
        wrapped(book, chance.randint(30, 100)),
        wrapped(book, 60).replace("\n", "\r\n"),
        book.replace("holds.\n\nThe", "holds. The").replace("holds.\n- ", "holds. - "),
        re.sub(
            r"The .*? holds\.", lambda m: chance.choice("*_").join(("", m[0], "")), book
        ).replace("kiln", "**kiln**"),
        "\n".join([book] * 3),
        f"\ufeff```markdown\n{book}```\n",
    ):
        drawn = draw_order(changed, "nonce", 1)
        assert [normalised(each.text) for each in drawn] == expected
        for each in drawn:
            assert normalised(changed[each.start : each.end]).endswith("holds")


def test_only_a_change_of_meaning_makes_a_new_statement():
    same = ["The fee is 2.9%.", "the  FEE is **2.9%**!", "The `f\u200bee` is 2.9 %"]
    other = ["The fee is 29%.", "The fee is -2.9%.", "The fee is >2.9%.", "The fee is 2.9."]
    other += ["The fee is $2.9.", "The fee is €2.9.", "The fee is 2 9%."]
    assert len(distinct_statements("\n\n".join(same + other))) == 1 + len(other)


def test_the_draw_is_even_and_fixed_by_nonce_run_and_method():
    book = " ".join(f"The kiln holds {number} mugs." for number in range(10))

    def order(nonce, run=1):
        return "".join(each.text[15] for each in draw_order(book, nonce, run))

    # Published draws depend on this value.
    assert order("nonce") == "1358297640"
    assert order("nonce", 2) != order("nonce")
    firsts = "".join(order(str(nonce))[0] for nonce in range(300))
    assert all(15 <= firsts.count(digit) <= 45 for digit in "0123456789")
    with pytest.raises(Refusal, match="method 2"):
        draw_order(book, "nonce", 1, method=2)


def test_odd_markup_hides_nothing_and_no_statement_is_huge():
    assert texts(f"{'>' * 40} The kiln is cold.\n\n- The fee is 5%.") == [
        "The kiln is cold.",
        "The fee is 5%.",
    ]
    words = [f"w{number}" for number in range(2000)]
    for start, end in (("", ""), ("# ", ""), ("    ", ""), ("| a |\n|-|\n| ", " |")):
        found = texts(start + " ".join(words) + end)
        assert max(map(len, found)) <= 700
        assert re.findall(r"w\d+", " ".join(found)) == words
    assert texts("") == texts("---\n\n# 2.1 Title of a part\n\n-\n\n```\n") == []


@pytest.mark.parametrize("markup", HIDING_PLACES)
def test_no_markup_hides_a_statement(markup):
    for said in ("A firing costs 9 euros", "The kiln is cold."):
        assert any(said in text for text in texts(markup.format(said)))


def test_a_book_on_one_line_has_the_same_statements():
    book = BOOK.replace("| `restock` | 03:00 |", "| | `a || b` - Late |").replace("  > ", "- ")
    book += f"\n## More\n\n{'The kiln is cold. ' * 20}"
    assert texts(book.replace("\n", " ")) == texts(book)


def real_books(novamart):
    return [path.read_text() for path in sorted(novamart.glob("submissions/*/book_r*.md"))]


def test_real_books_keep_their_statements_when_lines_are_wrapped_or_joined(novamart):
    for book in real_books(novamart):
        before = distinct_statements(book).keys()
        changes = {wrapped(book, 80): 95, book.replace("\n", " "): 95, " ".join(book.split()): 90}
        for changed, percent in changes.items():
            after = distinct_statements(changed).keys()
            assert 100 * len(before & after) >= percent * max(len(before), len(after))


def digest_of_draws(books):
    places = [[(each.start, each.end) for each in draw_order(book, "nonce", 1)] for book in books]
    return hashlib.sha256(str(places).encode()).hexdigest()[:16]


# `verify` draws again from published books. If one of these digests changes, through our code or
# markdown-it-py's, the change needs a new METHOD, and this one must keep working.
def test_method_1_is_frozen():
    odd = [markup.format("Größe № 7 costs €9, i.e. **a lot**.") for markup in HIDING_PLACES]
    odd += [
        "Fees\n====\n1) One is free;\nlazy line\n\n\t~~~\n>> - a\tb c d",
        "a | b\n-|-\n1 | 2 | 3",
    ]
    books = [BOOK, BOOK.replace("\n", " ") * 2, wrapped(BOOK, 20), BOOK.replace("\n", "\r\n"), *odd]
    books += [f"{'>' * 40} {BOOK}", "; ".join(f"word {number}" for number in range(300))]
    assert digest_of_draws(books) == "c5b91866e0ee4d26"


def test_method_1_is_frozen_for_real_books(novamart):
    assert digest_of_draws(real_books(novamart)) == "3e2e746ea821ada4"
