"""Small invented checkouts in NovaMart's layout."""

import json
import random

import yaml

from judging.core.digests import digest_bytes

CODES = ["K-1", "K-2", "K-3", "K-4"]
WORDS = {"c": "correct", "p": "partial", "m": "missing", "x": "contradicted"}


def write_claims(root, codes=CODES):
    claims = [
        {
            "claim_id": code,
            "claim_text": f"Kiln {code} cools for {n + 2} days before unloading.",
            "must_include": [f"Kiln {code} cools for {n + 2} days."],
            "tags": {"room": "yard" if n % 2 else "shed"},
        }
        for n, code in enumerate(codes)
    ]
    (root / "claims").mkdir(parents=True, exist_ok=True)
    (root / "claims" / "kilns.yaml").write_text(yaml.safe_dump(claims))


def record(runs, *, judge="grader", passes=3, codes=CODES):
    """Each run is a letter a claim, as in "ccpm"; every pass agrees."""
    return {
        "judge_model": judge,
        "books": {
            f"book_r{number}": {
                f"pass{n}": {"verdicts": dict(zip(codes, map(WORDS.get, run), strict=True))}
                for n in range(1, passes + 1)
            }
            for number, run in enumerate(runs, 1)
        },
    }


def write_entry(root, slug, runs, *, books=True, **record_options):
    folder = root / "submissions" / slug
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "metadata.yaml").write_text(
        f"system_name: {slug}\nversion: 1.10\ncontact: potter@example.com\n"
    )
    (folder / "judge_record.json").write_text(json.dumps(record(runs, **record_options)))
    for number in range(1, len(runs) + 1) if books else ():
        text = f"# Notes of {slug}, run {number}\n\nKiln K-1 cools for 2 days before unloading.\n"
        (folder / f"book_r{number}.md").write_text(text)
    return folder


def write_checkout(root):
    write_claims(root)
    alpha = write_entry(root, "alpha", ["cccm", "ccpm", "cccx"])
    write_entry(root, "beta", ["cmmm", "mmmm", "cpmm"], books=False)
    published = {"runs_sorted": [75.0, 75.0, 50.0], "mean_recall": 66.7, "pass3": 50.0}
    (alpha / "verified_entry.json").write_text(json.dumps(published | {"date": "2026-03-04"}))
    return root


def write_large_checkout(root, entries, *, claims=51, runs=3, passes=5, books=True, book_bytes=0):
    """Entries of spread-out skill on claims of spread-out difficulty; books padded to a size."""
    draw = random.Random(0)
    codes = [f"K-{n}" for n in range(claims)]
    hardness = [draw.uniform(-0.4, 0.4) for _ in codes]
    padding = "".join(f"Shelf {n} was swept on day {n * 7}.\n" for n in range(book_bytes // 30))
    write_claims(root, codes)
    for number in range(entries):
        skill = draw.uniform(0.25, 0.8)
        rows = [["c" if draw.random() < skill - h else "p" for h in hardness] for _ in range(runs)]
        folder = write_entry(root, f"entry-{number}", rows, books=books, passes=passes, codes=codes)
        for book in folder.glob("book_*.md"):
            book.write_text(book.read_text() + padding[:book_bytes])
    return root


def edit_json(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def regenerate_manifest(root):
    files = {
        path.relative_to(root).as_posix(): digest_bytes(path.read_bytes())
        for path in root.rglob("*")
        if path.is_file() and path.name != "manifest.json"
    }
    edit_json(root / "manifest.json", lambda manifest: manifest.update(files=files))
