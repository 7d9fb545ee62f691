"""Damaged files, for FUZZ_SECONDS a reader. FUZZ_SEED repeats a run.

A reader must refuse with an InputError, or give something that PostgreSQL can store and that
reads back the same once written. Either way it must be quick.
"""

import io
import json
import os
import random
import tempfile
import time
import traceback
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

import pytest
import yaml

from judging.core.errors import InputError
from judging.core.formats.claimfiles import CATEGORY_MAP, read_claims, write_claims
from judging.core.formats.text import storable
from leaderboard.core.export_format.records import read_record, write_record
from leaderboard.core.uploads.archives import ArchiveLimits, read_archive, unpack_archive
from leaderboard.core.uploads.metadata import read_metadata, write_metadata
from portal.ops.demo import FOLDER as DEMO
from portal.submissions.upload.parse import read_upload
from tests.fuzz.mutating import damaged_archive, damaged_json, damaged_yaml
from tests.support import checkouts

SECONDS = float(os.environ.get("FUZZ_SECONDS", 30))
SEED = int(os.environ.get("FUZZ_SEED", time.time()))
SLOW_SECONDS = 2

CLAIMS = yaml.safe_load((DEMO / "claims" / "fleet.yaml").read_text())[:2]
CLAIMS[0]["traps"] = ["Every bike has a battery."]
CLAIM_FILE = yaml.safe_dump(CLAIMS).encode()
CATEGORIES = {"claims": {"FL-01": {"shape": "rule", "source": "code"}, "FL-02": {"shape": None}}}
METADATA = yaml.safe_load((DEMO / "sample" / "metadata.yaml").read_text()) | {
    "track": "custom",
    "prompt_files": ["prompt.md"],
    "trajectories_included": True,
    "tokens": ["1.2M", 900, None],
    "seconds": ["1h 5m", "12:30", 80],
    "contact": "potter@example.org",
    "hardware": {"cores": 4, "disks": ["ssd"]},
}
RECORD = checkouts.record(["ccpm", "cxmm"], passes=2) | {
    "judge": {"name": "grader", "model": "m-1", "effort": "low"},
    "uneven_passes": False,
    "unanswered": [["book_r1", "K-1"]],
}
RECORD["books"]["book_r1"]["pass1"]["claim_recall"] = 0.5
RECORD["books"]["book_r1"]["pass1"]["replies"] = {
    "K-1": {
        "points": [{"quotes": ["Kiln K-1 cools"], "found": True}],
        "forbidden": [],
        "justification": "Stated.",
        "book_evidence": "weak",
        "verdict": "correct",
    }
}
UPLOAD = {f"entry/{path.name}": path.read_bytes()[:300] for path in (DEMO / "sample").iterdir()}


def assert_storable(value):
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, default=list)
    assert storable(text) == text, "a lone surrogate"
    assert "\\u0000" not in text.replace("\\\\", ""), "a NUL"


def reading_back(read, *arguments):
    try:
        return read(*arguments)
    except InputError as error:
        raise AssertionError(f"what was written is refused: {error}") from error


def check_claims(files):
    claims = read_claims(files).claims
    assert_storable([asdict(claim) for claim in claims])
    again = reading_back(read_claims, write_claims(claims)).claims
    assert [(c.spec.digest, c.tags) for c in again] == [(c.spec.digest, c.tags) for c in claims]


def check_claim_file(data):
    check_claims({"claims.yaml": data})


def check_category_map(data):
    check_claims({"claims.yaml": CLAIM_FILE, CATEGORY_MAP: data})


def check_record(data):
    record = read_record(data, "judge_record.json", checkouts.CODES)
    written = write_record(record, len(checkouts.CODES))
    assert_storable(json.loads(written))
    again = reading_back(read_record, written, "judge_record.json", checkouts.CODES)
    for book in record.books:
        for code in checkouts.CODES:
            assert again.verdict(book, code) == record.verdict(book, code)


def check_metadata(data):
    metadata, warnings = read_metadata(data, "metadata.yaml")
    assert_storable([asdict(metadata), warnings])
    again = reading_back(read_metadata, write_metadata(metadata), "metadata.yaml")[0]
    unpublished = {"contact": "", "extras": {}, "books": ()}
    assert replace(again, **unpublished) == replace(metadata, **unpublished)


def check_archive(data):
    for member in read_archive(io.BytesIO(data), "entry.zip", ArchiveLimits()):
        assert_storable(member.path)
        assert not {"", ".", ".."} & set(member.path.split("/")) and "\\" not in member.path
        member.read()
    with tempfile.TemporaryDirectory() as folder:
        unpack_archive(io.BytesIO(data), "entry.zip", Path(folder), ArchiveLimits())


def check_upload(data):
    with read_upload([("entry.zip", io.BytesIO(data))], 3) as upload:
        books = [(book.path, book.text) for book in upload.books]
        assert_storable([books, asdict(upload.metadata), upload.warnings])


def fault_in(check, data, outcomes):
    """Where the reader went wrong and how, or None."""
    started = time.process_time()
    try:
        check(data)
        outcomes["read"] += 1
    except InputError as refusal:
        outcomes["refused"] += 1
        if not refusal.problems or storable(str(refusal)) != str(refusal):
            return "a refusal that cannot be shown", ascii(refusal)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} at {frame.filename}:{frame.lineno}", ascii(error)[:300]
    seconds = time.process_time() - started
    return ("too slow", f"{seconds:.1f} s") if seconds > SLOW_SECONDS else None


@pytest.mark.parametrize(
    ("check", "damage", "good"),
    [
        pytest.param(check_claim_file, damaged_yaml, CLAIMS, id="claims"),
        pytest.param(check_category_map, damaged_json, CATEGORIES, id="categories"),
        pytest.param(check_record, damaged_json, RECORD, id="record"),
        pytest.param(check_metadata, damaged_yaml, METADATA, id="metadata"),
        pytest.param(check_archive, damaged_archive, UPLOAD, id="archive"),
        pytest.param(check_upload, damaged_archive, UPLOAD, id="upload"),
    ],
)
def test_a_damaged_file_is_read_whole_or_refused(check, damage, good, tmp_path, capsys):
    draw, deadline = random.Random(SEED), time.monotonic() + SECONDS
    found, outcomes = {}, Counter()
    while time.monotonic() < deadline:
        data = damage(draw, good)
        if (fault := fault_in(check, data, outcomes)) and fault[0] not in found:
            kept = tmp_path / f"finding-{len(found)}"
            kept.write_bytes(data)
            found[fault[0]] = f"{fault[0]}: {fault[1]}\n  input: {kept}"
    with capsys.disabled():
        print(f" {check.__name__}: {dict(outcomes)}, FUZZ_SEED={SEED}")
    if found:
        pytest.fail("\n".join(found.values()), pytrace=False)
    assert outcomes["read"] and outcomes["refused"]
