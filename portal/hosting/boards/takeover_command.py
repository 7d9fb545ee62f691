"""`add_judge --continues`: the check, the sample and the decision, in a terminal."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from judging import benchmarks, cli
from judging.core.agreement import Agreement
from judging.core.errors import InputError, Problem
from judging.core.humanize import counted
from judging.models import Judge
from leaderboard.access import OPERATOR
from leaderboard.takeover import sample, steps
from leaderboard.workflow import switch_judge

Say = Callable[[str], None]


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("continuing an imported board").add_argument
    add("--continues", metavar="IMPORTED_JUDGE", help="judge new uploads for this judge's board")
    add("--benchmark", metavar="SLUG", help="the benchmark that has the board")
    cells = f"imported cells to compare first (default {sample.DEFAULT_CELLS})"
    add("--sample", type=int, metavar="N", help=cells)
    add("--override", metavar="REASON", help="a public reason to go on if the records differ")


def check(judge: Judge, options: dict[str, Any], official_for: str | None) -> steps.Plan | None:
    """Refuse before anything is sent or saved. None without `--continues`."""
    if options["continues"] is None:
        for name in ("benchmark", "sample", "override"):
            if options[name] is not None:
                raise InputError(f"--{name} needs --continues. See also --official-for.")
        return None
    if official_for:
        raise InputError("--continues makes the imported board official. Leave out --official-for.")
    if not options["benchmark"]:
        raise InputError("--continues needs --benchmark SLUG.")
    size = sample.DEFAULT_CELLS if options["sample"] is None else options["sample"]
    plan = steps.plan(benchmarks.find(options["benchmark"]), judge, options["continues"], size)
    if _is_done(plan):
        return plan
    try:
        plan.checked_reason(options["override"] or "")
    except InputError as error:
        hint = 'Nothing was changed. To go on anyway, add --override "a public reason".'
        raise InputError([*error.problems, Problem(hint)]) from None
    return plan


def take_over(plan: steps.Plan, options: dict[str, Any], say: Say) -> None:
    if not _is_done(plan) and not _try_and_accept(plan, options, say):
        say("Not accepted yet. Run this again with --yes, or decide under Judges and boards.")
        return
    say(f"{plan.judge.name} continues the board of {plan.imported.name}.")


def _is_done(plan: steps.Plan) -> bool:
    active = plan.claim_set.benchmark.takeovers.active()
    return active.filter(judge=plan.judge.pk, imported=plan.imported).exists()


def _try_and_accept(plan: steps.Plan, options: dict[str, Any], say: Say) -> bool:
    for sentence in (*plan.comparison.differences, *plan.comparison.notes):
        say(sentence)
    say(f"The sample has {counted(len(plan.drawn), 'imported cell')}.")
    cli.confirm(plan.estimate, yes=options["yes"])
    takeover = steps.propose(plan, OPERATOR, options["override"] or "", is_local=True)
    if takeover.job:
        cli.run(takeover.job)
    _report(sample.result_of(takeover), say)
    board = steps.board_of(takeover)
    for sentence in switch_judge.describe_left_behind(board):
        say(sentence)
    entries, estimate = steps.catch_up(board, plan.judge)
    if estimate:
        lacking = counted(entries, "entry", "entries")
        say(f"The board lacks {lacking}, which workers will judge. Estimate: {estimate}.")
    if not (options["yes"] or _agrees()):
        return False
    steps.accept(takeover, OPERATOR)
    return True


def _report(result: sample.Result, say: Say) -> None:
    if result.with_records:
        say(f"Agreement with the recorded verdicts: {_in_words(result.with_records)}")
        passes = _in_words(result.between_passes) if result.between_passes else "only one pass."
        say(f"The recorded passes' agreement with each other: {passes}")
    if result.unanswered:
        say(f"The judge did not answer {counted(result.unanswered, 'cell')}.")
    if result.is_worse:
        say("Warning: it agrees less often than the passes do, so it may score differently.")


def _in_words(agreement: Agreement) -> str:
    kappa = "undefined" if agreement.kappa is None else f"{agreement.kappa:.3f}"
    return (
        f"{agreement.raw:.1%} on correct or not, kappa {kappa}, same verdict {agreement.exact:.1%}."
    )


def _agrees() -> bool:
    """Unlike an estimate, the result needs an answer: without a terminal, that is no."""
    if sys.stdin is None or not sys.stdin.isatty():
        return False
    print("Accept, and judge uploads for this board? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
