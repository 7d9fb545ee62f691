from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from judging.core.claim_diff import Change, changes
from judging.core.claims import ClaimSpec, TaggedClaim


def claim(code, text="The cap is 12 euros.", **tags):
    return TaggedClaim(ClaimSpec(code, text=text, points=("A point.",)), tags)


def test_each_kind_of_change_is_told_apart():
    before = [claim("A"), claim("B"), claim("C"), claim("D"), claim("E")]
    after = [claim("F"), claim("A"), claim("B", "Other."), claim("C", area="x")]
    after.append(replace(claim("E"), extras={"claim_name": None}))
    found = {change.code: change.kind for change in changes(before, after)}
    assert found == {"B": "fixed", "C": "retagged", "D": "retired", "F": "added"}


def test_only_the_words_that_differ_are_marked():
    parts = Change("A", claim("A"), claim("A", "The cap is 15 euros.")).parts
    assert list(parts) == ["Claim"]
    assert [(p.text, p.is_old, p.is_new) for p in parts["Claim"]] == [
        ("The cap is ", False, False),
        ("12", True, False),
        ("15", False, True),
        (" euros.", False, False),
    ]


def test_a_retired_claim_is_shown_in_brief():
    assert list(Change("A", claim("A", area="x"), None).parts) == ["Claim", "Must include"]


@given(st.text("ab \n\t"), st.text("ab \n\t"))
def test_the_pieces_give_back_both_texts(before, after):
    pieces = Change("A", claim("A", f"x{before}"), claim("A", f"y{after}")).parts["Claim"]
    assert "".join(p.text for p in pieces if not p.is_new) == f"x{before}"
    assert "".join(p.text for p in pieces if not p.is_old) == f"y{after}"
