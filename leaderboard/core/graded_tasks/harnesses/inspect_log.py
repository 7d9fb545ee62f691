"""Inspect's logs: `.json`, and `.eval`, which is a zip with a summary of each sample."""

import copy
import zipfile
import zlib
from typing import IO, Any

import zstandard

from judging.core.errors import InputError, Problem
from leaderboard.core.graded_tasks.attempts import Attempt, Reading, short_reason
from leaderboard.core.graded_tasks.skimming import as_dict, as_list, as_text, dig, skim
from leaderboard.core.graded_tasks.sources import Source, amount, settings_of, token_count, total

_ZSTANDARD = 93  # zipfile reads this method only from Python 3.14 on
_HEADERS = ("header.json", "_journal/start.json")  # a log that was cut off has only the second
_DAMAGE = (zipfile.BadZipFile, zlib.error, zstandard.ZstdError, EOFError, ValueError, RuntimeError)


def read(source: Source) -> Reading | None:
    log = as_dict(_unpack(source) if source.start.startswith(b"PK") else source.document)
    about = dig(log, "eval")
    if not (dig(about, "task") and dig(about, "model")):
        return None
    # A sample that was tried again is listed again, and its last try counts.
    samples = {
        (as_text(dig(each, "id")), as_text(dig(each, "epoch"))): each
        for each in as_list(log.get("samples"))
    }
    reading = Reading("Inspect log")
    scores = {key: _scores(sample) for key, sample in samples.items()}
    names = list(dict.fromkeys(name for each in scores.values() for name in each))
    if not names:
        cause = "This log has no scored samples. Score it with `inspect score`, or leave it out."
        if log.get("status") == "success":
            raise InputError(cause, file=source.name)
        reading.warnings.append(Problem("This run stopped before any score.", source.name))
        return reading
    scorer = source.choose_scorer(names, reading)
    model, task = as_text(about["model"]), as_text(about["task"]).rpartition("/")[2]
    set_up = settings_of(
        *(about.get(key) for key in ("task_args", "solver_args", "model_generate_config")),
        dig(log, "plan", "config"),
        {"solver": about.get("solver")},
    )

    def attempt(key: tuple[str, str]) -> Attempt:
        sample = samples[key]
        error = dig(sample, "error", "message") or dig(sample, "error")
        limit = as_text(dig(sample, "limit", "type") or dig(sample, "limit"))
        usage = as_dict(dig(sample, "model_usage")).values()
        costs = [amount(dig(each, "total_cost"), "a cost") for each in usage]
        metadata = as_dict(dig(sample, "metadata"))
        return source.attempt(
            key[0],
            scores[key].get(scorer),
            entry=(model, "", ""),
            about_entry={"model": model},
            set_up=set_up,
            run=key[1],
            task_set=task,
            columns={name.lower(): as_text(value) for name, value in metadata.items()},
            reason=short_reason(as_text(error) or (limit and f"{limit} limit")),
            cost=total(costs),
            seconds=amount(dig(sample, "total_time"), "a time"),
            tokens=token_count(*(dig(each, "total_tokens") for each in usage)),
        )

    reading.attempts = source.each(samples, attempt)
    reading.planned = [(task, as_text(id_)) for id_ in as_list(dig(about, "dataset", "sample_ids"))]
    reading.warnings += [Problem(cause, source.name) for cause in _cautions(log, reading)]
    if task_id := as_text(about.get("task_id")):
        reading.retry = f"{task_id} {model} {task}", log.get("status") == "success"
    return reading


def _scores(sample: object) -> dict[str, object]:
    """By scorer. One that gives several values has a name for each, such as `rubric.accuracy`."""
    found: dict[str, object] = {}
    for scorer, score in as_dict(dig(sample, "scores")).items():
        if isinstance(value := dig(score, "value"), dict):
            found |= {f"{scorer}.{key}": each for key, each in value.items()}
        elif value is not None:
            found[scorer] = value
    return found


def _cautions(log: dict[str, Any], reading: Reading) -> list[str]:
    cautions = []
    if (status := as_text(log.get("status")) or "started") != "success":
        cautions.append(f"This run did not finish: its status is {status!r}.")
    if any(attempt.is_error for attempt in reading.attempts):
        cautions.append("Inspect's own figure leaves out samples with no score, so it may differ.")
    reducer = next(iter(as_list(dig(log, "eval", "config", "epochs_reducer"))), "mean")
    if reducer != "mean":
        cautions.append(f"Inspect combined epochs by {as_text(reducer)!r}; a board uses the mean.")
    return cautions


def _unpack(source: Source) -> dict[str, Any] | None:
    """The header, with the summaries as its samples. The transcripts are never unpacked."""
    try:
        with source.open() as stream, zipfile.ZipFile(stream) as archive:
            names = dict.fromkeys(archive.namelist())

            def load(name: str) -> list[Any]:
                with _open_member(archive, name) as member:
                    return skim(member, source.name, source.budget, is_packed=True)

            if not (header := next((name for name in _HEADERS if name in names), None)):
                return None
            journal = [name for name in names if name.startswith("_journal/summaries/")]
            parts = ["summaries.json"] if "summaries.json" in names else journal
            samples = [each for part in parts for value in load(part) for each in as_list(value)]
            return as_dict(next(iter(load(header)), None)) | {"samples": samples}
    except _DAMAGE:
        cause = (
            "This Inspect log, Excel workbook or zip is damaged or was cut short. Copy it again."
        )
        raise InputError(cause, file=source.name) from None


def _open_member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    info: Any = copy.copy(archive.getinfo(name))
    if info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return archive.open(info)
    if info.compress_type != _ZSTANDARD:
        raise zipfile.BadZipFile("Inspect uses no other compression")
    # Have zipfile hand over the packed bytes as they are.
    info.compress_type, info.file_size, info.CRC = zipfile.ZIP_STORED, info.compress_size, None
    return zstandard.ZstdDecompressor().stream_reader(archive.open(info), read_across_frames=True)
