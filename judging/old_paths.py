"""Keeps the module paths of release 1.0.0 importable. Each gives the module at its new path."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# (old package, new package): their modules, as `old>new` where the name has changed too.
_MOVES = {
    ("judging", "judging"): (
        "waking>enqueue terminal>cli files>storage scratch>scratch_books trials>judge_trials"
    ),
    ("judging", "judging.costs"): "spend estimating>estimates",
    ("judging.working", "judging.worker"): (
        "lane paid>llm_lane offline>offline_lane choosing>cell_order materials>job_inputs "
        "reserving>reserve_requests recording>save_results health>provider_backoff"
    ),
    ("judging.llm", "judging.llm"): "reading>parse_reply classify>classify_errors outcomes>results",
    ("judging.core", "judging.core"): (
        "changes>claim_diff probes>selfcheck_books stopping>early_stop phrases>humanize "
        "retyping>text_offsets"
    ),
    ("judging.core", "judging.core.formats"): (
        "claimfiles claimtags labelfiles jsonfile yamlfile tables text"
    ),
    ("judging.core", "judging.core.masking"): "spellings everyday_words",
    ("judging.core", "judging.core.citations"): "mentions estate estate_command",
    ("leaderboard", "leaderboard.scores"): (
        "rescoring>rescore ranking>standings strata local_scores>local_report"
    ),
    ("leaderboard", "leaderboard.workflow"): (
        "publishing>publish status reactions>after_verdicts succession>switch_judge "
        "errata>release_claims"
    ),
    ("leaderboard", "leaderboard.checks"): "screening>run flagging>find_flags duplicates citations",
    ("leaderboard", "leaderboard.display"): (
        "cells blinding>name_mask marks>entry_badges wording>names"
    ),
    ("leaderboard.api", "leaderboard.display"): "rows",
    ("leaderboard.views", "leaderboard.display"): (
        "listing>filters scene>board_context caching responding>responses"
    ),
    ("leaderboard.views", "leaderboard.exporting"): "export>download export_urls>urls",
    ("leaderboard.core", "leaderboard.core.stats"): (
        "scoring ranks resampling concordance reply_figures"
    ),
    ("leaderboard.core", "leaderboard.core.uploads"): "archives metadata quantities runs unpacking",
    ("leaderboard.core", "leaderboard.core.markdown"): "rendering highlighting",
    ("leaderboard.core", "leaderboard.core.graded_tasks"): "results results_table",
    ("leaderboard.core", "leaderboard.core.export_format"): "verify verify_command",
    ("leaderboard.core.layout", "leaderboard.core.export_format"): (
        "additions checkout definition entries folders integrity packing records results settings "
        "shapes writer"
    ),
    ("portal.submissions", "portal.submissions.upload"): (
        "receiving>multipart gathering>unpack reading>parse understanding>form_overrides "
        "drafts>pending"
    ),
    ("portal.submissions", "portal.submissions"): (
        "intake>create tracking>progress overview>list_rows"
    ),
    ("portal.submissions", "portal.submissions.api"): (
        "api_urls>urls serializers describing>describe"
    ),
    ("portal.submissions", "portal.submissions.notices"): "announcing>events",
    ("portal.hosting", "portal.hosting"): (
        "configuring>benchmark_settings drafting>claim_edits uploads>claim_uploads"
    ),
    ("portal.review", "portal.review"): "history>audit_log worklist>dashboard_items",
    ("portal.calibration", "portal.calibration.views"): "judges labelling",
    ("portal.ops", "portal.ops.monitoring"): "health heartbeat metrics logs",
    ("portal", "portal"): (
        "embedded>data_folder client>submit_client guards>decorators refusals>error_responses"
    ),
}
NEW_PATHS = {
    f"{old}.{module.partition('>')[0]}": f"{new}.{module.rpartition('>')[2]}"
    for (old, new), modules in _MOVES.items()
    for module in modules.split()
}
_REMOVED_PACKAGES = ("judging.working", "leaderboard.core.layout")


class OldPathFinder(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name in NEW_PATHS or name in _REMOVED_PACKAGES:
            return ModuleSpec(name, self, is_package=name in _REMOVED_PACKAGES)
        return None

    def exec_module(self, module: ModuleType) -> None:
        # Python returns whatever is in sys.modules afterwards, so both paths give one object.
        if module.__name__ in NEW_PATHS:
            sys.modules[module.__name__] = import_module(NEW_PATHS[module.__name__])
