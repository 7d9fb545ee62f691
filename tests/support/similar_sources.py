"""Hides claims' evidence in invented code and SQL that uses the same names and words."""

import random
import re
from datetime import date, timedelta

from judging.core.source_packs.pack_file import Source

FIELDS = ("path", "commit_hash", "symbol", "table", "columns", "sql", "excerpt")
# Each {name} is drawn anew. No comment is a real sentence, but its words have their real rates.
PYTHON = (
    '''def {name}_{column}(conn, {column}, {column}=None):
    """{words}."""
    rows = conn.execute(
        "SELECT {column}, {column} FROM {table} WHERE {column} = %s AND status = {digit}", params
    ).fetchall()
    if not rows:
        log.warning("{name}", {column}=len(rows))
        return None
    return sum(row["{column}"] for row in rows[:{constant}])''',
    "# {words}\n{constant} = {number}\n{constant} = {rate}  # {words}",
    """@router.post("/{word}/{word}")
def {name}(body: dict):
    # {words}, see {path}
    with db.connect() as conn:
        for row in body["{column}"]:
            conn.execute("INSERT INTO {table} ({column}, {column}) VALUES (%s, %s)", row)
    return dict({column}=body.get("{column}"), {name}={number})""",
)
SQL = (
    """-- {words}
SELECT a.{column}, COUNT(*) AS {name}, SUM(b.{column}) AS {name}
FROM `{table}` a JOIN `{table}` b ON a.{column} = b.{column}
WHERE a.created_at >= '{date}' AND a.status IN ({digit}, {digit})
GROUP BY 1 HAVING COUNT(*) > {number} ORDER BY 2 DESC;""",
    """CREATE TABLE IF NOT EXISTS {table} (
    {column} BIGINT NOT NULL,
    {column} NUMERIC(12, 2),  -- {words}
    {column} TEXT,
    created_at TIMESTAMPTZ DEFAULT now()
);""",
    "UPDATE {table} SET {column} = {number}\nWHERE {column} IS NULL AND {column} < '{date}';",
)
HISTORY = (
    """commit {hash} ({date})
    {words}
--- {path}
-    {constant} = {number}
+    {constant} = {number}
     {name} = {name}({column}, "{table}")""",
)
KINDS = {"py": PYTHON, "sql": SQL, "diff": HISTORY}


def written(evidence, fields=FIELDS):
    values = (evidence.get(field) for field in fields)
    return "\n".join(" ".join(v) if isinstance(v, list) else str(v) for v in values if v).strip()


def similar_sources(claims, size, seed):
    """About `size` characters in files of 2 to 8 KB, which contain none of the evidence."""
    chance = random.Random(seed)
    draws = _draws(claims, chance)
    number = 0
    while size > 0:
        kind = chance.choice(("py", "py", "sql", "sql", "diff"))
        templates = "\n\n".join(chance.choices(KINDS[kind], k=chance.randint(6, 24)))
        text = re.sub(r"\{(\w+)\}", lambda slot: draws[slot[1]](), templates) + "\n"
        size, number = size - len(text), number + 1
        yield Source(f"{draws['word']()}/{draws['name']()}_{number}.{kind}", text)


def hide_evidence(claims, sources, seed, fields=FIELDS):
    """Put each piece between two blocks of its own random file.

    Returns the sources and, for each claim, its pieces as (file name, first line, last line).
    """
    chance, sources, places = random.Random(seed), list(sources), {}
    pieces = [(c.code, text) for c in claims for e in c.evidence if (text := written(e, fields))]
    for (code, text), at in zip(
        pieces, chance.sample(range(len(sources)), len(pieces)), strict=True
    ):
        blocks = sources[at].text.split("\n\n")
        position = chance.randrange(len(blocks))
        first = 1 + sum(block.count("\n") + 2 for block in blocks[:position])
        blocks.insert(position, text)
        sources[at] = Source(sources[at].name, "\n\n".join(blocks))
        places.setdefault(code, []).append((sources[at].name, first, first + text.count("\n")))
    return sources, places


def is_retrieved(passages, places):
    """Whether a passage has the last line of a piece, where its excerpt is."""
    return any(
        passage.source == name and passage.line <= last <= passage.line + passage.text.count("\n")
        for passage in passages
        for name, _, last in places
    )


def _draws(claims, chance):
    evidence = [each for claim in claims for each in claim.evidence]
    everything = " ".join([*(claim.text for claim in claims), *map(written, evidence)])
    prose = " ".join([*(c.text for c in claims), *(str(e.get("excerpt") or "") for e in evidence)])
    names = re.findall(r"\b[a-z]+(?:_[a-z0-9]+)+\b", everything)
    pools = {
        "table": [e["table"] for e in evidence if e.get("table")],
        "path": [e["path"] for e in evidence if e.get("path")],
        "column": [column for e in evidence for column in e.get("columns") or ()] + names,
        "name": names,
        "constant": re.findall(r"\b[A-Z]+(?:_[A-Z]+)+\b", everything),
        "word": re.findall(r"\b[A-Za-z]+\b", prose),
    }
    draws = {kind: lambda pool=pool: chance.choice(pool) for kind, pool in pools.items()}
    return draws | {
        "words": lambda: " ".join(chance.choices(pools["word"], k=chance.randint(5, 16))),
        "digit": lambda: str(chance.randrange(7)),
        "number": lambda: str(int(10 ** chance.uniform(0, 4))),
        "rate": lambda: f"{chance.random():.2f}",
        "hash": lambda: f"{chance.getrandbits(28):07x}",
        "date": lambda: str(date(2019, 9, 25) + timedelta(chance.randrange(100))),
    }
