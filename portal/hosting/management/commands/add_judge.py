from argparse import ArgumentParser
from pathlib import Path
from typing import Any, get_args

from django.core.management.base import BaseCommand
from django.db import transaction

from judging import benchmarks, claimsets, cli, judge_trials, judges, sources
from judging.core.errors import InputError, Refusal
from judging.core.formats.text import decode_text
from judging.costs import estimates
from judging.llm.caveats import caveats
from judging.llm.config import PROVIDERS, ModelConfig, ReplyFormat, ServiceTier, Thinking, configure
from judging.llm.protocol_file import read_from_disk
from judging.llm.results import Answer, Cause, Failure, Remedy
from judging.models import Benchmark, Book, Judge
from leaderboard.access import OPERATOR
from leaderboard.workflow import switch_judge
from portal.hosting.boards import takeover_command
from portal.hosting.judges.prompts import prompt_warnings

_MODEL_OPTIONS = set(ModelConfig.model_fields) - {"provider", "model", "instructions"}


class Command(BaseCommand):
    help = (
        "Set up an LLM judge and try it with one small request. Keys come from the environment. "
        "Running the command again with the same settings adds nothing."
    )
    requires_system_checks = []  # they would load every page of the site

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name")
        add("--model", required=True, metavar="PROVIDER:MODEL", help=", ".join(PROVIDERS))
        add("--base-url", metavar="URL")
        add("--concurrency", type=int, metavar="N", help="total requests at once (default 16)")
        add("--stop-when-decided", action="store_true", help="skip votes once a cell is decided")
        agreeing = "end a cell when its first N votes agree; 2 is recommended"
        add("--stop-after-agreeing", type=int, default=0, metavar="N", help=agreeing)
        add("--service-tier", choices=get_args(ServiceTier), help="half price, but slower")
        add("--official-for", metavar="SLUG", help="make it this benchmark's official judge")
        votes = "votes for each cell (default 5)"
        add("--passes", type=int, default=judges.DEFAULT_PASSES, metavar="N", help=votes)
        add("--prompt", type=Path, metavar="FILE", help="a file with your own instructions")
        add("--protocol", type=Path, metavar="FILE", help="a file with your own request and reply")
        add("--key-variable", metavar="NAME_API_KEY", help="the variable that has the API key")
        add("--temperature", metavar="T")
        add("--thinking", choices=get_args(Thinking))
        add("--max-output-tokens", metavar="N")
        add("--timeout", metavar="SECONDS")
        add("--reply-format", choices=get_args(ReplyFormat))
        for kind in ("input", "cached", "output"):
            add(f"--{kind}-price", metavar="USD", help="per million tokens")
        add("--no-try", action="store_true", help="skip the trial, as when only workers have keys")
        add("--force", action="store_true", help="add the judge even if its trial fails")
        add("--yes", action="store_true", help="do not ask before judging or taking over")
        takeover_command.add_arguments(parser)

    def handle(self, *, name: str, official_for: str | None, **options: Any) -> None:
        benchmark = benchmarks.find(official_for) if official_for else None
        judge = _define(name, options)
        takeover = takeover_command.check(judge, options, official_for)
        for warning in [*caveats(judges.config_of(judge)), *prompt_warnings(judge)]:
            self.stderr.write(warning)
        if target := takeover.claim_set.benchmark if takeover else benchmark:
            self._check_claims(target, judge)
        trial = None if options["no_try"] else self._try(judge, force=options["force"])
        with transaction.atomic():
            judges.add_judge(judge)
            if options["concurrency"] is not None:
                judges.set_concurrency(judge, options["concurrency"])
            if trial:
                judge_trials.keep(judge, trial)
        self.stdout.write(
            f"Judge {judge.name}: {judge.model}, votes per cell {judge.passes}, "
            f"concurrency {judge.concurrency}, prompt {judge.prompt_digest[:12]}."
        )
        if digest := judges.config_of(judge).protocol_digest:
            self.stdout.write(f"Its protocol file has the digest {digest[:12]}.")
        if benchmark:
            self._make_official(benchmark, judge, yes=options["yes"])
        if takeover:
            takeover_command.take_over(takeover, options, self.stdout.write)

    def _check_claims(self, benchmark: Benchmark, judge: Judge) -> None:
        if claim_set := claimsets.current(benchmark):
            sources.require_for(claim_set, judge)
            if warning := sources.absent_keys_warning(claim_set, judge):
                self.stderr.write(warning)

    def _try(self, judge: Judge, *, force: bool) -> Answer | Failure:
        result = judge_trials.ask_once(judge)
        if isinstance(result, Answer):
            self.stdout.write(judge_trials.describe(judge, result))
        elif force or (judge.pk and _may_pass(result)):
            self.stderr.write(f"The trial failed. {result}")
        else:
            advice = "To add the judge anyway, add --force. To skip the trial, add --no-try."
            raise Refusal(f"The trial failed. {result}\nNothing was changed. {advice}")
        return result

    def _make_official(self, benchmark: Benchmark, judge: Judge, *, yes: bool) -> None:
        books = Book.objects.filter(run__entry__in=switch_judge.covered_by_approval(benchmark))
        claim_set = claimsets.require_current(benchmark)
        cli.confirm(estimates.for_books(claim_set, judge, books), yes=yes)
        board = switch_judge.make_official(benchmark, judge, OPERATOR, approved=True)
        for sentence in switch_judge.describe_left_behind(board):
            self.stderr.write(sentence)
        if board.is_official:
            self.stdout.write(f"{judge.name} is the official judge of {benchmark.name}.")
        else:
            self.stdout.write(
                f"{judge.name} becomes the official judge of {benchmark.name} once it has judged "
                f"the published entries ({switch_judge.awaited(board).count()} to go)."
            )


def _may_pass(failure: Failure) -> bool:
    """A rate limit, for example, must not stop a change of an existing judge's concurrency."""
    never_connected = failure.cause is Cause.UNREACHABLE and failure.usage is not None
    return failure.remedy is not Remedy.PAUSE and not never_connected


def _define(name: str, options: dict[str, Any]) -> Judge:
    settings = {option: options.get(option) for option in _MODEL_OPTIONS}
    if options["prompt"] and options["protocol"]:
        raise InputError("A protocol file has its own prompt. Leave out --prompt.")
    if path := options["prompt"]:
        settings["instructions"] = _read_prompt(path)
    if path := options["protocol"]:
        settings["instructions"], settings["own_protocol"] = read_from_disk(path)
    concurrency = options["concurrency"]
    return judges.define_judge(
        name,
        configure(options["model"], **settings),
        passes=options["passes"],
        stop_when_decided=options["stop_when_decided"],
        stop_after_agreeing=options["stop_after_agreeing"],
        concurrency=judges.DEFAULT_CONCURRENCY if concurrency is None else concurrency,
    )


def _read_prompt(path: Path) -> str:
    try:
        text = decode_text(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.", file=str(path)) from None
    if not text.strip():
        raise InputError("The prompt is empty.", file=str(path))
    return text
