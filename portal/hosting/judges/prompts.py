from judging.judges import config_of
from judging.llm.prompt import DEFAULT_INSTRUCTIONS
from judging.models import Benchmark, Judge
from leaderboard.checks.run import prompt_warning


def prompt_warnings(judge: Judge) -> list[str]:
    """A warning for each benchmark whose claims are leaked by the judge's custom prompt."""
    if judge.prompt == DEFAULT_INSTRUCTIONS:
        return []
    own = config_of(judge).own_protocol
    wording = f"{judge.prompt}\n\n{own.user}" if own else judge.prompt
    benchmarks = Benchmark.objects.filter(kind=Benchmark.Kind.BOOKS)
    return [warning for each in benchmarks if (warning := prompt_warning(wording, each))]
