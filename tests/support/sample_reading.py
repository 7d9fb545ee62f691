"""What can be seen of a site that `sample_site` made, in this release or an earlier one."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from django.apps import apps
from django.conf import settings
from django.test import Client, override_settings

from judging import benchmarks
from leaderboard.access import OPERATOR, Viewer
from leaderboard.boards import released_boards
from leaderboard.core.export_format.ledger_check import Evidence
from leaderboard.core.export_format.ledger_reading import read_earlier, read_receipt
from leaderboard.core.export_format.packing import save
from leaderboard.core.export_format.verify import verify
from leaderboard.exporting import Export
from leaderboard.ledger import record
from leaderboard.ledger.site_keys import site_fingerprints
from portal.ops import drift
from portal.ops.backups.writing import LEFT_OUT


def observe(sample):
    """What the site holds, and what it tells the people and paths in `fill`'s answer."""
    models = apps.get_models(include_auto_created=True)
    tables = {model._meta.db_table: model for model in models}
    rows = {name: model.objects.count() for name, model in tables.items() if name not in LEFT_OUT}
    with serving():
        api = dict(_read_api(sample))
        for path in sample["pages"]:
            assert Client().get(path).status_code == 200, path
    return {"rows": rows, "api": api, "drift": list(drift.differences(Counter()))}


def serving():
    """The product's settings have neither the test client's host nor uncollected static files."""
    plain_static = {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
    return override_settings(
        ALLOWED_HOSTS=["testserver"],
        STORAGES=settings.STORAGES | {"staticfiles": plain_static},
        STATIC_ROOT=None,
    )


def get(path, token):
    response = Client().get(path, headers={"Authorization": f"Bearer {token}"})
    assert response.status_code == 200, (path, response.content)
    return response


def _read_api(sample):
    for email, token in sample["tokens"].items():
        for path in [*sample["api"], *sample.get("own_api", {}).get(email, ())]:
            yield f"{email} {path}", get(path, token).json()


def export(benchmark, board, path):
    save(Export(board, Viewer() if benchmark.is_sealed else OPERATOR).files(), path)


def ledger_faults(stored_exports):
    """Start the ledgers, and export every board. Each must continue the release's exports."""
    record.start_missing()
    counts = Counter()
    found = list(drift.differences(counts))
    assert counts["ledger lines"]
    evidence = {}
    for path in map(Path, stored_exports):
        earlier = read_earlier(path)
        receipts = [read_receipt(file) for file in [path.with_suffix(".json")] if file.exists()]
        benchmark = benchmarks.find(earlier.ledger.head.benchmark)
        evidence[benchmark, earlier.ledger.judge] = Evidence(site_fingerprints(), receipts, earlier)
    for benchmark in record.released_benchmarks():
        for board in released_boards(benchmark):
            held = evidence.get((benchmark, board.judge_id), Evidence(site_fingerprints()))
            with TemporaryDirectory() as folder:
                export(benchmark, board, Path(folder))
                findings = verify(Path(folder), held)
            ledger = findings.ledger
            problems = findings.faults + findings.differences + ledger.lost + ledger.too_old
            found += [f"{benchmark.slug}, {board}: {problem}" for problem in problems]
    return found
