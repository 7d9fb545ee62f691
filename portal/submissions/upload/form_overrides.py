"""An upload as it would be submitted: its files, what was typed over them, and the warnings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from judging.core.errors import InputError
from judging.core.humanize import listed
from judging.core.masking.mask import Mask
from judging.models import Benchmark
from leaderboard.core.graded_tasks.results import GradedEntry
from leaderboard.core.uploads.metadata import Metadata, fit_to_runs, parse_metadata
from leaderboard.display.name_mask import mask_of
from leaderboard.models import Registration
from portal.submissions.upload.book_files import described
from portal.submissions.upload.parse import Upload

_BLANK_COST = "is blank for some runs"
_OWN_NAME = "mentions a name that you declared"


def amend(
    upload: Upload,
    typed: Mapping[str, object],
    benchmark: Benchmark,
    team_name: str,
    registration: Registration | None = None,
) -> Upload:
    """Replace the metadata file's values with the typed fields, and add warnings."""
    sent = upload.metadata
    metadata, typing_warnings = parse_metadata(typed, over=sent)
    metadata = replace(
        metadata,
        system_name=metadata.system_name or (registration.system_name if registration else ""),
        prompt_files=sent.prompt_files,
        trajectories_included=sent.trajectories_included,
    )
    metadata, figure_warnings = fit_to_runs(metadata, upload.run_count)
    texts = {book.path: book.text for book in upload.books}
    warnings = [
        *upload.warnings,
        *typing_warnings,
        *figure_warnings,
        *metadata_warnings(metadata, texts, benchmark, team_name),
    ]
    return replace(upload, metadata=metadata, warnings=warnings)


def metadata_warnings(
    metadata: Metadata, texts: Mapping[str, str], benchmark: Benchmark, team_name: str
) -> list[str]:
    """The warnings that a correction can change. `texts` has each book by its file's name."""
    names = [team_name, metadata.system_name, metadata.model, metadata.submitted_by]
    return [*_partial_costs(metadata), *_own_names(texts, [*names, metadata.contact], benchmark)]


def is_about_metadata(warning: str) -> bool:
    return _BLANK_COST in warning or _OWN_NAME in warning


def require_system_name(upload: Upload) -> None:
    if not upload.metadata.system_name:
        raise InputError(
            "The system needs a name. Set system_name in the form, the request or metadata.yaml.",
            file=upload.metadata_path,
            place="system_name",
        )


def summary(upload: Upload) -> dict[str, Any]:
    """How the files were read, as plain data."""
    return {
        "books": [described(book) for book in upload.books],
        "metadata_file": upload.metadata_path,
        "prompts": [part.path for part in upload.prompts],
        "trajectories": [part.path for part in upload.trajectories],
        "warnings": upload.warnings,
        **({"results": _results(upload, upload.graded)} if upload.graded else {}),
    }


def _results(upload: Upload, graded: GradedEntry) -> dict[str, Any]:
    files = [part.path for part in upload.results]
    counts = {"runs": len(graded.runs), "tasks": len(graded.runs[0])}
    return counts | {"files": files, "summary": upload.summary}


def _partial_costs(metadata: Metadata) -> list[str]:
    costs = {"model_cost": metadata.model_cost, "warehouse_cost": metadata.warehouse_cost}
    return [
        f"{field} {_BLANK_COST}, so the total cost covers only the other runs."
        for field, figures in costs.items()
        if None in figures
    ]


def _own_names(texts: Mapping[str, str], names: list[str], benchmark: Benchmark) -> list[str]:
    names = [name for name in names if name]
    # The reviewers' mask skips words used in the claims, so it would leak those words to a team.
    mask = Mask(names) if benchmark.is_sealed else mask_of(names, benchmark)
    return [
        f"{path} {_OWN_NAME}: {listed([f'“{n}”' for n in found])}. "
        "Review is blind, so reviewers see the name masked. The judge reads the book unchanged."
        for path, text in texts.items()
        if (found := mask.found(text))
    ]
