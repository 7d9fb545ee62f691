"""From scores to shares of their maximum, and to passes. Scales that do not fit are named."""

from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal

from judging.core.errors import InputError, Problem
from judging.core.humanize import listed
from leaderboard.core.graded_tasks.attempts import Attempt, full_name
from leaderboard.core.graded_tasks.options import Options
from leaderboard.core.graded_tasks.values import is_number, parse_number, shown

_ONE, _HUNDRED = Decimal(1), Decimal(100)
# Beside scores of this size, a fraction is more likely on another scale than just low.
_WIDE_SCALE = 5
_NOT_A_MARK = "is not a pass mark. Write a number, like 0.7 or 70%"

_Scored = tuple[Attempt, Decimal]


@dataclass(frozen=True)
class Graded:
    attempts: list[Attempt]
    options: Options  # with the maximum that was found, and whether there is a pass mark
    description: str
    warnings: list[Problem]


def graded(attempts: list[Attempt], options: Options) -> Graded:
    """Fill in each attempt's `passed` and `share`."""
    scale = _Scale(attempts, options)
    done, problems = [], []
    for attempt in attempts:
        try:
            done.append(scale.apply(attempt))
        except ValueError as error:
            problems.append(attempt.problem(str(error)))
    if problems:
        raise InputError(problems)
    if scale.mark and scale.scored and not any(attempt.passed for attempt in done):
        highest = shown(max(score for _, score in scale.scored))
        cause = f"The pass mark {options.pass_mark} is above every score; the highest is {highest}."
        scale.warnings.append(Problem(f"{cause} No task is passed."))
    kept = replace(options, max_score=scale.max_score, has_pass_mark=scale.has_pass_mark)
    return Graded(done, kept, scale.description(), scale.warnings)


def parse_mark(text: str) -> tuple[Decimal, bool]:
    """The number, and whether it is a percentage."""
    return parse_number(text, _NOT_A_MARK)


class _Scale:
    def __init__(self, attempts: list[Attempt], options: Options) -> None:
        self.options = options
        self.warnings: list[Problem] = []
        try:
            self.mark = parse_mark(options.pass_mark) if options.pass_mark else None
        except ValueError as error:
            raise InputError(str(error), place="--pass-mark") from None
        self.given = _given_maximum(options.max_score)
        self.scored = [(a, a.score) for a in attempts if a.score is not None]
        # Those whose file does not say what they are out of.
        self.bare = [(a, score) for a, score in self.scored if a.maximum is None]
        maxima = {None if a.is_percent else a.maximum for a, _ in self.scored}
        self.common_maximum = maxima.pop() if len(maxima) == 1 else None
        self.is_binary = len(self.bare) == len(self.scored) and self.given in (None, 1)
        self.is_binary &= all(score in (0, 1) for _, score in self.bare)
        has_marks = bool(self.mark) or any(a.pass_mark for a in attempts)
        is_decided = all(a.passed is not None for a, _ in self.scored)
        self.has_pass_mark = has_marks or self.is_binary or is_decided
        if options.has_pass_mark is not None:
            self.has_pass_mark = options.has_pass_mark
        self.check_for_two_scales()
        self.maximum = self.given or self.find_maximum()
        self.check_mark()
        # Beside a column of maxima, a mark of 1 or less is a share, except where other rows' marks
        # are points, or the board keeps no scores: version 1.0.0 did not read that column.
        self.is_mark_in_points = any(a.pass_mark and self.plain_mark(a) > 1 for a, _ in self.scored)
        self.is_mark_in_points |= options.has_pass_mark is not None and not options.max_score
        self.check_small_marks()
        self.max_score = options.max_score
        if self.max_score or not (self.maximum and self.scored):
            return
        if options.has_pass_mark is None:
            if has_marks or not self.is_binary:
                self.max_score = shown(self.maximum)
        elif not self.is_binary:
            cause = (
                "This board keeps only passes and failures, so the scores were not kept. To keep "
                f"them, import every entry's files with --max-score {shown(self.maximum)}."
            )
            self.warnings.append(Problem(cause))

    def find_maximum(self) -> Decimal | None:
        lowest = min(self.scored, key=lambda pair: pair[1], default=None)
        if lowest and lowest[1] < 0 and not self.options.max_score:
            cause = f"The score {shown(lowest[1])} is below 0. Correct it, or leave it blank."
            return self.without_scores(lowest[0].problem(cause))
        if not self.bare:
            # For later files that give no maximum, the one that the pass mark is written for.
            is_share = self.mark and self.mark[0] <= 1
            return _ONE if is_share else self.common_maximum or _ONE
        if self.options.max_score:
            cause = f"This score has no maximum. Give it in a column {self.options.max_score}."
            raise InputError(attempt.problem(cause) for attempt, _ in self.bare)
        highest = max(self.bare, key=lambda pair: pair[1])
        if highest[1] <= 1:
            return _ONE
        if 50 < highest[1] <= 100:
            cause = (
                f"The highest score is {shown(highest[1])}, so scores were read as out of 100. "
                "If they are out of another number, give --max-score."
            )
            self.warnings.append(Problem(cause))
            return _HUNDRED
        cause = f"Scores reach {shown(highest[1])}. Give --max-score to say what they are out of."
        return self.without_scores(highest[0].problem(cause))

    def without_scores(self, problem: Problem) -> Decimal | None:
        if not self.has_pass_mark:
            raise InputError([problem])
        self.warnings.append(
            replace(problem, cause=f"{problem.cause} Only passes and failures were kept.")
        )
        return None

    def check_for_two_scales(self) -> None:
        """Look for a run that seems to be scored out of 1, beside scores that are not."""
        stated = self.common_maximum or self.given
        top = stated or max((score for _, score in self.bare), default=_ONE)
        runs: dict[object, list[_Scored]] = defaultdict(list)
        for attempt, score in self.scored if self.common_maximum else self.bare:
            if score > 0 and top > 1:
                key = attempt.file, attempt.entry, attempt.run, *attempt.about_entry.values()
                runs[key].append((attempt, score))
        high = sorted((pair for pair in self.bare if pair[1] > 1), key=lambda pair: -pair[1])
        others = f"{full_name(high[0][0].entry)} has {_some(high)}".strip() if high else ""
        others = f"the maximum is {shown(top)}" if stated else others
        problems = []
        for own in runs.values():
            low = [pair for pair in own if pair[1] <= 1]
            has_fractions = any(score < 1 for _, score in low)
            if len(low) * 2 > len(own) and (has_fractions or top >= _WIDE_SCALE):
                is_sure = has_fractions and len(low) > 1 and top >= _WIDE_SCALE and not stated
            elif not stated and top > 50 and len(own) > 2 and all(s <= 10 for _, s in own):
                low, is_sure = own, False
            else:
                continue
            cause = (
                f"These scores seem to be on two scales: {full_name(low[0][0].entry) or 'this run'}"
                f" has {_some(low)}, but {others}. Put them on one scale, or add a column "
                "max_score."
            )
            if is_sure:
                problems.append(low[0][0].problem(f"{cause} If they are right, give --max-score."))
            else:
                self.warnings.append(low[0][0].problem(cause))
        if problems:
            raise InputError(problems)
        fractions = [pair for pair in self.bare if 0 < pair[1] < 1]
        are_whole = bool(high) and all(score % 1 == 0 for _, score in high if score <= 100)
        if fractions and are_whole and 50 < top <= 100 and not self.warnings:
            cause = (
                f"Scores such as {_some(fractions)} are below 1, but the others are whole numbers "
                f"up to {shown(high[0][1])}. If they are on two scales, put them on one."
            )
            self.warnings.append(fractions[0][0].problem(cause))

    def check_mark(self) -> None:
        if not self.mark:
            return
        (mark, is_percent), typed = self.mark, self.options.pass_mark
        if (mark < 0 and self.maximum) or (is_percent and mark > 100):
            raise InputError(f"The pass mark {typed} is off the scale.", place="--pass-mark")
        scores = [s for a, s in self.bare if a.passed is None and not a.pass_mark]
        if is_percent or not scores:
            return
        top = self.maximum or max(scores)
        if self.maximum and mark > self.maximum:
            remedy = f"Write it as {shown(mark / 100)} or {typed}%" if top == 1 else "Correct it"
            raise InputError(
                f"The pass mark {typed} is above every score: the highest is {shown(max(scores))}, "
                f"out of {shown(top)}. {remedy}, or give the right --max-score.",
                place="--pass-mark",
            )
        if 0 < mark <= 1 < top:
            cause = (
                f"The pass mark is {typed}, but scores go up to {shown(top)}. If it is a share of "
                f"the maximum, write it as {shown(mark * 100)}%, with --max-score."
            )
            if mark < 1 and top >= _WIDE_SCALE:
                raise InputError(cause, place="--pass-mark")
            self.warnings.append(Problem(cause))

    def check_small_marks(self) -> None:
        """A mark of 1 or less could be points, or a share of the maximum."""
        for attempt, score in self.scored:
            mark, maximum = self.plain_mark(attempt), attempt.maximum
            if attempt.passed is not None or not 0 < mark <= min(score, _ONE):
                continue
            if maximum is None:
                if not (attempt.pass_mark and mark < 1 and score >= _WIDE_SCALE):
                    continue
            elif not attempt.is_maximum_in_column or score >= mark * maximum:
                continue
            out_of = f" out of {shown(maximum)}" if maximum else ""
            if maximum is None or self.is_mark_in_points:
                cause = (
                    f"The pass mark {shown(mark)} was read as points, so {shown(score)}{out_of} "
                    f"passes. If it is a share of the maximum, write it as {shown(mark * 100)}%."
                )
            elif mark == 1 and self.given in (None, 1):
                cause = (
                    f"The pass mark 1 was read as 100% of the maximum, so {shown(score)}{out_of} "
                    "fails. If you mean 1 point, write pass or fail in a column called result."
                )
            else:
                continue
            self.warnings.append(attempt.problem(cause))
            return

    def plain_mark(self, attempt: Attempt) -> Decimal:
        """Its pass mark; 0 if it has none, or a percentage."""
        typed = attempt.pass_mark or self.options.pass_mark
        return parse_mark(typed)[0] if is_number(typed) and "%" not in typed else Decimal(0)

    def apply(self, attempt: Attempt) -> Attempt:
        score, passed = attempt.score, attempt.passed
        if score is None:
            return replace(attempt, share=float(bool(passed))) if self.max_score else attempt
        maximum = self.maximum if attempt.maximum is None else attempt.maximum
        least = 0 if self.maximum else score  # where no scores are kept, it may be a penalty
        if maximum is not None and not (maximum > 0 and least <= score <= maximum):
            raise ValueError(
                f"The score {shown(score)} is impossible on a scale from 0 to {shown(maximum)}. "
                "Correct the score or its maximum."
            )
        if not self.has_pass_mark:
            passed = score == maximum
        elif passed is None:
            passed = self.passes(attempt, score, maximum)
        share = round(float(score / maximum), 12) if maximum and self.max_score else None
        return replace(attempt, passed=passed, share=share)

    def passes(self, attempt: Attempt, score: Decimal, maximum: Decimal | None) -> bool:
        typed = attempt.pass_mark or self.options.pass_mark
        if not typed:
            if score in (0, maximum or 1):
                return bool(score)
            raise ValueError(
                f"{shown(score)} is a score, but there is no pass mark to say whether it passes. "
                "Write pass or fail, or import it with --pass-mark."
            )
        mark, is_percent = parse_mark(typed)
        if is_percent:
            if maximum is None:
                raise ValueError(
                    f"{shown(score)} is not a percentage. Write the pass mark without %, "
                    "or give --max-score."
                )
            return score * 100 >= mark * maximum
        if attempt.maximum is not None and not (
            self.is_mark_in_points and attempt.is_maximum_in_column
        ):
            if self.given and mark <= self.given:
                return score * self.given >= mark * attempt.maximum
            if mark <= 1:
                return score >= mark * attempt.maximum
            if attempt.is_percent:
                cause = f"{shown(score)}% is a percentage. Write the pass mark as {typed}%."
                raise ValueError(cause)
        if maximum and mark > maximum:
            raise ValueError(
                f"The pass mark {typed} is above every score that this task can get, since its "
                f"maximum is {shown(maximum)}. Write the mark as a percentage, like 70%."
            )
        return score >= mark

    def description(self) -> str:
        if not self.max_score:
            return "pass or fail" + (
                f", at a pass mark of {self.options.pass_mark}" * bool(self.mark)
            )
        maxima = {attempt.maximum or self.maximum or _ONE for attempt, _ in self.scored}
        least, most = (shown(pick(maxima, default=self.given or _ONE)) for pick in (min, max))
        scale = f"scores from 0 to {most}"
        if least != most:
            scale = f"scores out of each one's own maximum, which is from {least} to {most}"
        if not self.has_pass_mark:
            return f"{scale}, with no pass mark"
        if not self.mark:
            return f"{scale}; the files say what passes"
        is_share = self.mark[0] <= 1 and not (self.mark[1] or self.bare or self.given)
        return f"{scale}; the pass mark is {self.options.pass_mark}{' of the maximum' * is_share}"


def _given_maximum(typed: str) -> Decimal | None:
    """None if it is not given, or names a column."""
    if not is_number(typed):
        return None
    maximum, _ = parse_number(typed, "")
    if not Decimal("1e-9") < maximum < 10**9:
        raise InputError("The maximum score must be a number above 0.", place="--max-score")
    return maximum


def _some(scores: list[_Scored]) -> str:
    return listed(list(dict.fromkeys(shown(score) for _, score in scores[:3])))
