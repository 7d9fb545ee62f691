"""An invented judge with a protocol file, and what its model would answer."""

import json
import re

from judging.llm.protocol_file import read_uploads
from tests.support.llm import make_llm_judge

SYSTEM = "  You mark essays about pottery.\nAnswer in JSON. \n"
PROTOCOL = """\
system_file: prompts/marker.txt
user: "Fact: {claim}\\n<essay>{book}</essay> Use {braces}."
claim:
  ref: claim_id
  where: scope
  rubric: match
reply:
  points: wanted
  forbidden: banned
  no_quote: n/a
  justification: why
  verdict:
    from: coverage
    map: {All: correct, some: partial, nothing: missing}
    if_forbidden_found: contradicted
"""
PLAIN = PROTOCOL.partition("reply:")[0] + "reply: {verdict: verdict}\n"


def read(text=PROTOCOL):
    return read_uploads("marker.yaml", text.encode(), {"marker.txt": f"{SYSTEM}\n".encode()})


def write(folder, text=PROTOCOL):
    (folder / "prompts").mkdir(exist_ok=True)
    (folder / "prompts" / "marker.txt").write_text(f"{SYSTEM}\n")
    (folder / "marker.yaml").write_text(text)
    return folder / "marker.yaml"


def make_marker(provider, text=PROTOCOL, name="marker", **options):
    system, own = read(text)
    built_in = provider.vote
    provider.vote = lambda cell: mark(cell) if cell.protocol == "other" else built_in(cell)
    return make_llm_judge(
        provider, name, instructions=system, own_protocol=own, passes=1, **options
    )


def mark(cell):
    """Finds the points that the essay has word for word."""
    fact, essay = re.fullmatch(r"Fact: (.*?)\n<essay>(.*)</essay>.*", cell.book, re.DOTALL).groups()
    rubric = json.loads(fact)["rubric"]
    wanted, banned = (
        [{"found": p in essay, "quotes": [p if p in essay else "N/A"]} for p in rubric[key]]
        for key in ("must_include", "must_not_include")
    )
    is_whole = all(point["found"] for point in wanted)
    said = {"coverage": "all", "verdict": "correct"} if is_whole else {"coverage": "nothing"}
    return {
        "wanted": wanted,
        "banned": banned,
        "why": "Marked by wording.",
        "verdict": "missing",
    } | said
