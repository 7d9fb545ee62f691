"""Importing benchmarks, entries and judge records that were made elsewhere."""

from leaderboard.importing.checkouts import import_benchmark, judge_offline
from leaderboard.importing.importer import Imported
from leaderboard.importing.records import attach_record
from leaderboard.importing.results import import_results

__all__ = ["Imported", "attach_record", "import_benchmark", "import_results", "judge_offline"]
