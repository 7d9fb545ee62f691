from datetime import date

import pytest

from leaderboard.models import Entry
from tests.support.factories import make_recorded


@pytest.fixture
def trio(benchmark):
    """Alder, Birch and Cedar, in rank order; no two differ on enough claims to be resolved."""
    described = {
        "Birch": (
            ["ccccmm", "cccpmm", "ccmmmx"],
            {
                "model": "Wren",
                "track": "custom",
                "model_cost": (1.0, 2.0, 3.0),
                "warehouse_cost": (0.5, None, None),
            },
        ),
        "Alder": (
            ["cccmmc"] * 3,
            {"model": "Heron", "environment_mode": "cloud", "model_cost": (9.0, 9.0, 9.0)},
        ),
        "Cedar": (["mmmmpm"] * 3, {"model": "Wren", "track": "frozen-brief"}),
    }
    entries = {}
    for day, (name, (letters, metadata)) in enumerate(described.items(), 1):
        entry = make_recorded(benchmark, letters, system_name=name, **metadata)
        Entry.objects.filter(pk=entry.pk).update(slug=name.lower(), date=date(2026, 5, day))
        entries[name] = Entry.objects.get(pk=entry.pk)
    return entries
