"""For the self-check: books with a known verdict, and finding points with several facts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from judging.core.claims import ClaimSpec
from judging.core.verdicts import Outcome

UNRELATED_BOOK = """\
# Keeping a sourdough starter

Stir equal weights of rye flour and lukewarm water in a glass jar, and cover it with muslin.
Bubbles appear once wild yeast wakes up. A sour, fruity smell is a good sign; pink streaks are not.
Knead gently, let the dough rise overnight, and bake it under a lid until the crust crackles.
"""

# Tolerances and examples, which guide the judge and are not facts to find.
_ASIDE = re.compile(r"\([^()]*\)|\b(?:e\.g|i\.e|vs|etc|approx)\.")
_GUIDANCE = re.compile(
    r"\b(?:accept\w*|toleran\w+|counts? as|is enough|suffices|not required)\b", re.I
)
_SENTENCE_END = re.compile(r"; |(?<=[\w%])\. (?=[A-Z])")
_VERB = (
    r"(?:is|are|was|were|has|have|had|does|do|did|can|cannot|will|must|never|only|also|then"
    r"|\w{3,}ed)"
)
_SECOND_CLAUSE = re.compile(
    rf",? (?:and|but) (?:it|they|there|{_VERB})\b|,? (?:while|whereas) "
    rf"|, (?:and|but) (?:\S+ ){{1,3}}{_VERB}\b"
)
_FIGURE = re.compile(r"(?<![\w.-])\d(?:[\d,.:/-]*\d)?")
_MANY_FIGURES = 3


@dataclass(frozen=True)
class Probe:
    """A small book, and the verdict that it must get if the claim and the judge both work."""

    code: str
    book: str
    expected: Outcome


def probes(claim: ClaimSpec, *, with_contradictions: bool) -> Iterator[Probe]:
    """`with_contradictions` is for judges that can recognise one."""
    stated = "\n\n".join(dict.fromkeys([claim.text, *claim.points]))
    yield Probe(claim.code, f"{stated}\n", Outcome.CORRECT)
    yield Probe(claim.code, UNRELATED_BOOK, Outcome.MISSING)
    if with_contradictions:
        for point in dict.fromkeys(claim.must_not_say):
            yield Probe(claim.code, f"{point}\n", Outcome.CONTRADICTED)


def why_bundled(point: str) -> str:
    """Why a rubric point seems to contain several facts, or "" if it seems to contain one."""
    sentences = [
        sentence
        for sentence in _SENTENCE_END.split(" ".join(_ASIDE.sub("", point).split()))
        if not _GUIDANCE.search(sentence)
    ]
    if len(sentences) > 1:
        return f"It makes {len(sentences)} statements."
    if any(_SECOND_CLAUSE.search(sentence) for sentence in sentences):
        return "It joins two statements."
    figures = {figure for sentence in sentences for figure in _FIGURE.findall(sentence)}
    return f"It asks for {len(figures)} figures." if len(figures) >= _MANY_FIGURES else ""
