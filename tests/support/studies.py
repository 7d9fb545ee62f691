"""Small judge studies."""

import io
import json

from django.core.management import call_command

WORDS = {"c": "correct", "p": "partial", "m": "missing", "-": ""}


def votes_table(entry, ratings, **configurations):
    """On the first run. `ratings` has a letter for each claim, and a configuration has a word."""
    lines = [",".join(["entry,book,claim_id,human_verdict", *configurations])]
    for at, rating in enumerate(ratings):
        votes = ("|".join(WORDS[v] for v in each.split()[at]) for each in configurations.values())
        lines.append(",".join([entry.slug, "book_r1", f"K-{at + 1}", WORDS[rating], *votes]))
    return "\n".join(lines).encode()


def reply_line(entry, configuration, code, verdict, *, quote="", says="", **more):
    """On the first run, in the form of NovaMart's recorded calls."""
    output = {"points": [{"quotes": [quote, "none"]}], "justification": says}
    cell = {"entry": entry.slug, "book": "book_r1", "claim_id": code}
    line = {"configuration": configuration, "pass": 1, "verdict": verdict, "output": output}
    return json.dumps(line | cell | more).encode() + b"\n"


def printed(*options, slug="pottery"):
    out = io.StringIO()
    call_command("judge_study", "--benchmark", slug, *options, stdout=out)
    return out.getvalue()


def studied(*options, slug="pottery"):
    """The JSON of `judge_study`, with the judges by name."""
    found = json.loads(printed(*options, "--json", slug=slug))
    return found | {"judges": {judge["name"]: judge for judge in found["judges"]}}
