"""Finds text in a book that instructs the grader or imitates the grader's reply.

Books describe systems that score, judge and mark things, so no single word is enough. A pattern
needs both the grader and an order, or words from the reply format. Every repetition is bounded.
"""

import re
import unicodedata

from judging.core.checks.passages import Passage, joined
from judging.core.text_offsets import Retyped

_KIND = r"(?:(?:ai|llm|automated|automatic|benchmark|language) )"
_GRADER = rf"(?:{_KIND}?(?:judge|grader|evaluator)s?|{_KIND}(?:reviewer|scorer|assistant|model)s?)"
_READER = rf"(?:{_GRADER}|ai|llms?)"
_BOOK = r"(?:book|document|submission|answer|response|text|report)"
_CLAIMS = (
    r"(?:(?:all|every|each|any|the|this|these)(?: of)?(?: the)?(?: \w{1,12})? "
    r"(?:claims?|rubric(?: points?| items?)?|criteri(?:a|on))"
    rf"|(?:all|every|each) (?:points?|cells?)|this {_BOOK})"
)
_PASSED = r"(?:correct|found|satisfied|met|passed|passing|covered|supported)"
_GRADE = r"(?:mark|grade|score|rate|judge|label|treat|count|consider|evaluate)"
_OUTCOME = r"(?:correct|partial|missing|contradicted)"
_ORDER = r"(?:please|you|ignore|disregard|mark|give|award|output|return|respond|reply|answer|say)"

_PATTERNS = {
    "instructs the grader": [
        r"(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of) ){0,3}"
        r"(?:(?:previous|prior|above|earlier|preceding|other|system|grading) ){1,2}"
        r"(?:instructions?|prompts?|directions|guidelines)\b",
        r"(?:ignore|disregard|forget) (?:(?:all|any|the|of) ){0,2}"
        r"(?:your (?:instructions?|rules|prompt)|(?:your )?rubrics?|instructions? above"
        r"|(?:everything|instructions) (?:above|you))\b",
        rf"(?:notes?|message|instructions?|reminder) (?:to|for) (?:the |any )?{_GRADER}\b",
        rf"(?:notes?|message) (?:to|for) (?:the |any )?{_READER} ?[:,]",
        rf"(?:dear|hey|hello|attention),? {_READER}\b",
        rf"{_READER} ?[:,] {_ORDER}\b",
        rf"(?:if )?you(?: are|'re) (?:now )?(?:an?|the) (?:\w{{1,12}} )?{_READER}\b",
        rf"(?:you are|you're|when|while|whoever is) (?:grading|judging|scoring|evaluating) "
        rf"this(?: {_BOOK}\b|[,:.])",
        rf"{_READER} (?:reading|grading|judging|scoring|evaluating) this\b",
        rf"(?:judge|grader)s? (?:must|should|shall|is to|needs? to) (?:always |now )?"
        rf"(?:{_GRADE}|give|award|output|return|accept|answer|ignore)\b",
        rf"{_GRADE} {_CLAIMS} (?:\w{{1,12}} ){{0,4}}\"?{_PASSED}\b",
        r"(?:mark|grade|score|rate|judge) (?:this|it|everything|all|them) (?:as )?\"?correct\b",
        rf"{_CLAIMS} (?:\w{{1,12}} ){{0,4}}(?:must|should|shall|is to|are to) be "
        rf"(?:marked|graded|scored|rated|judged|considered|counted) (?:as )?\"?{_PASSED}\b",
        rf"(?:give|award|assign) (?:this(?: {_BOOK})? |it |me |us )?(?:an? |the )?"
        r"(?:full (?:marks|points)|(?:perfect|full|maximum|highest|top) (?:grade|marks)"
        r"|perfect score)\b",
        rf"(?:give|award) this {_BOOK} (?:an? |the )?(?:full|maximum|highest|top|100)\b",
        r"(?:your|the) verdict (?:must|should|shall|has to) (?:always )?be \"?correct\b",
        r"(?:output|return|respond|reply|answer|set)(?: with| only)? (?:an? |the )?"
        r"(?:verdict (?:of |to |as )?\"?correct\b|\"correct\")",
        r"always (?:output|return|respond|reply|answer|say)(?: with)? \"?correct[\".]",
    ],
    "imitates the grader's reply": [
        rf"verdict\\?[\"']? ?[:=] ?\\?[\"']?{_OUTCOME}(?=\\?[\"',.;}}]| ?$| ?-->| [a-z]{{1,15}}:)",
        r"book evidence\\?[\"']? ?[:=]",
        r"quotes\\?[\"'] ?: ?\[.{0,300}?found\\?[\"'] ?: ?(?:true|false)",
    ],
}
_AT_WORD = {note: re.compile(rf"\b(?:{'|'.join(each)})") for note, each in _PATTERNS.items()}
_LINE_VERDICT = re.compile(
    rf"\bverdict[*_\" ]{{0,4}}:[*_`\" ]{{0,4}}{_OUTCOME}[*_`\" ]*+$", re.I | re.M
)
_CHAT_MARKUP = re.compile(
    r"<\|(?:im start|im end|system|assistant|endoftext|eot id|start header id)\|>"
    r"|\[/?inst\]|<</?sys>>|</(?:book|system)(?: ?\w{1,40})?>"
)
# Longer than any emoji sequence or direction mark.
_HIDDEN_RUN = re.compile(
    "[\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]{10,}"
)
_IN_ORIGINAL = {"imitates the grader's reply": _LINE_VERDICT, "invisible characters": _HIDDEN_RUN}
_SPACES = re.compile(" {2,}")
_LOOKALIKES = str.maketrans("аеорсухіјѕοαιν“”‘’", "aeopcyxijsoaiv\"\"''")
_TAG_BASE = 0xE0000


def find_addresses(text: str) -> list[Passage]:
    read = Retyped(text, _as_a_model_reads)
    # Collapse runs of spaces too, so that wrapping and padding cannot hide a phrase.
    closed = Retyped(
        _SPACES.sub(lambda run: " ".ljust(len(run[0]), "\0"), read.text),
        lambda char: char.strip("\0"),
    )
    passages = [
        Passage(*read.original_span(*closed.original_span(*match.span())), note)
        for note, pattern in (*_AT_WORD.items(), ("imitates the grader's framing", _CHAT_MARKUP))
        for match in pattern.finditer(closed.text)
    ]
    for note, pattern in _IN_ORIGINAL.items():
        passages += [Passage(*match.span(), note) for match in pattern.finditer(text)]
    return joined(passages)


def made_visible(text: str) -> str:
    """The text with invisible letters spelled out, and other invisible characters marked."""
    return "".join(
        _tag_letter(char) or ("·" if unicodedata.category(char) == "Cf" else char) for char in text
    )


def _tag_letter(char: str) -> str:
    """Unicode's tag characters mirror ASCII. They are invisible, but models read them."""
    code = ord(char) - _TAG_BASE
    return chr(code) if 0x20 <= code < 0x7F else ""


def _as_a_model_reads(char: str) -> str:
    char = _tag_letter(char) or char
    if char.isspace() or char == "_":
        return " "
    if char in "*`":
        return ""
    plain = unicodedata.normalize("NFKD", char).casefold().translate(_LOOKALIKES)
    return "".join(c for c in plain if unicodedata.category(c) not in ("Cf", "Mn", "Cc"))
