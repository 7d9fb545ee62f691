"""Damaged files get a refusal, never a crash. FUZZ_ROUNDS=5000 searches for longer."""

import json
import os
import random
from contextlib import suppress

import pytest
import yaml
from django.db import transaction
from django.utils import timezone

from judging.core.errors import InputError
from judging.core.verdicts import Outcome
from judging.models import Verdict
from judging.rulings import append_ruling
from leaderboard.access import OPERATOR
from leaderboard.boards import released_boards
from leaderboard.core.export_format.packing import save
from leaderboard.core.export_format.verify import verify
from leaderboard.exporting import Export
from leaderboard.importing import import_benchmark, import_results
from tests.support.factories import make_benchmark, make_claims, make_published

pytestmark = pytest.mark.django_db

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 40))
ODD_VALUES = [
    *(
        None,
        True,
        0,
        -1,
        1.5,
        10**30,
        10**400,
        "",
        " ",
        "x" * 400,
        "é\u2028",
        "../..",
        "0001-01-01",
    ),
    *("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "correct", "book_r1", "K-1", "\0"),
    *([], [[]], [None], ["a", "b"], [{}], {}, {"": ""}, {"a": {"b": []}}, {"name": []}),
]
ODD_CELLS = [*map(str, ODD_VALUES), "1e999", "1e-999", "9" * 5000, "٣", "1,5", "1.300", "5%", '"']


def places(value):
    """Every (container, key) within a document."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def damaged(text, is_json, draw):
    document = json.loads(text) if is_json else yaml.safe_load(text)
    # Choosing the name first keeps the few keys near the top as likely as the many below.
    by_name = {}
    for container, key in places(document):
        by_name.setdefault(str(key), []).append((container, key))
    container, key = draw.choice(by_name[draw.choice(sorted(by_name))])
    action = draw.random()
    if action < 0.15:
        del container[key]
    elif action < 0.3 and isinstance(container, dict):
        container[str(draw.choice(ODD_VALUES))] = container.pop(key)
    else:
        container[key] = draw.choice(ODD_VALUES)
    return json.dumps(document) if is_json else yaml.safe_dump(document)


def exports_soundly(benchmark, folder):
    for number, board in enumerate(released_boards(benchmark)):
        save(Export(board, OPERATOR).files(), folder / str(number))
        findings = verify(folder / str(number))
        assert findings.faults == []


def test_a_damaged_export_is_refused_or_imports_as_something_that_exports(tmp_path):
    benchmark = make_benchmark(claims=make_claims()[:2], run_count=2, opens_at=timezone.now())
    make_published(benchmark, model_cost=(1.0, 2.0), tokens=(5, 6))
    append_ruling(Verdict.objects.first(), Outcome.PARTIAL, "Half.", reviewer=None, rulings_seen=0)
    source = tmp_path / "source"
    save(Export(released_boards(benchmark)[0], OPERATOR).files(), source)
    benchmark.delete()
    paths = sorted(path for path in source.rglob("*") if path.suffix in (".json", ".yaml"))
    weights = [4 if path.stem in ("claims", "judge_record") else 1 for path in paths]
    draw, imported = random.Random(0), 0
    for number in range(ROUNDS):
        [path] = draw.choices(paths, weights)
        original = path.read_text()
        path.write_text(damaged(original, path.suffix == ".json", draw))
        verify(source)
        with suppress(InputError), transaction.atomic():
            copy = import_benchmark(source, "copy").benchmark
            imported += 1
            exports_soundly(copy, tmp_path / str(number))
            transaction.set_rollback(True)
        path.write_text(original)
    assert 0 < imported < ROUNDS


def test_a_damaged_table_is_refused_or_imports_as_something_that_exports(tmp_path):
    header = ["entry", "run", "item", "result", "cost", "seconds", "tags", "model", "area"]
    draw, imported = random.Random(0), 0
    for number in range(ROUNDS):
        rows = [list(header), ["a", "1", "t1", "0.8", "1", "2", "k=v", "m", "x"]]
        for _ in range(draw.randint(1, 2)):
            draw.choices(rows, [1, 4])[0][draw.randrange(len(header))] = draw.choice(ODD_CELLS)
        (tmp_path / "t.tsv").write_text("\n".join(map("\t".join, rows)))
        with suppress(InputError), transaction.atomic():
            benchmark = import_results([tmp_path / "t.tsv"], "tasks", pass_mark="0.5").benchmark
            imported += 1
            exports_soundly(benchmark, tmp_path / str(number))
            transaction.set_rollback(True)
    assert 0 < imported < ROUNDS
