"""The invented benchmark that a first start loads."""

import io
from pathlib import Path
from typing import Any

import yaml

from judging import storage
from judging.core.source_packs.pack_file import SUFFIX, Source, write_pack
from judging.models import Benchmark, FormerSlug
from judging.models.statements import PrecisionSetup, Statement, StatementLabel
from judging.statements import labels, sources
from leaderboard.importing import import_benchmark, judge_offline
from leaderboard.precision import checking, figures

SLUG = "demo"
FOLDER = Path(__file__).parent / "demo_benchmark"
_PRECISION = Path(__file__).parent / "demo_precision"
# The book with the planted errors is no longer than this, so they are always drawn.
_PER_BOOK = 12
# Its statements are left for the user to check.
_UNLABELLED_ENTRY = "demo-burrower-0.9"


def load_demo() -> None:
    """Import the demo, once, and judge it now so that the first visitor finds a full board."""
    was_renamed_or_deleted = FormerSlug.objects.filter(slug=SLUG).exists()
    if was_renamed_or_deleted or Benchmark.objects.filter(slug=SLUG).exists():
        return
    imported = import_benchmark(FOLDER, SLUG, is_demo=True, auto_publish=True)
    judge_offline(imported)
    with storage.atomic_with_files():
        _label(_turn_precision_on(imported.benchmark))


def _turn_precision_on(benchmark: Benchmark) -> PrecisionSetup:
    file = io.BytesIO()
    write_pack(map(Source._make, _read("estate.yaml").items()), file)
    pack = sources.store_pack(benchmark, file, f"pedalport{SUFFIX}")
    setup = checking.turn_on(benchmark, pack=pack, per_book=_PER_BOOK)
    checking.set_public(setup, True)
    return setup


def _label(setup: PrecisionSetup) -> None:
    """In bulk, since `labels.add` computes the entry's figure again for every label."""
    by_piece = {piece: label for label in _read("labels.yaml") for piece in label["of"]}
    statements = list(setup.statements.exclude(book__run__entry__slug=_UNLABELLED_ENTRY))
    made = [
        _model_label(statement, said)
        for statement in statements
        for piece, said in by_piece.items()
        if piece in statement.text
    ]
    for label in StatementLabel.objects.bulk_create(made):
        labels.copy_latest(label.statement, [label])
    Statement.objects.bulk_update(statements, ["labelled_value", "is_model_labelled"])
    figures.store(setup.benchmark, setup.benchmark.entries.all())


def _model_label(statement: Statement, said: dict[str, Any]) -> StatementLabel:
    return StatementLabel(
        statement=statement,
        rater="a language model",
        is_model_labelled=True,
        value=said["verdict"],
        quotes=[{"quote": quote, "path": path} for path, quote in said.get("quotes", {}).items()],
        reason=said.get("reason", ""),
    )


def _read(name: str) -> Any:
    return yaml.safe_load((_PRECISION / name).read_bytes())
