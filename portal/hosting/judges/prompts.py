from judging.llm.prompt import DEFAULT_INSTRUCTIONS
from judging.models import Benchmark, Judge
from leaderboard.checks.run import prompt_warning


def prompt_warnings(judge: Judge) -> list[str]:
    """A sentence for each benchmark whose claims a maintainer's own prompt gives away."""
    if judge.prompt == DEFAULT_INSTRUCTIONS:
        return []
    benchmarks = Benchmark.objects.filter(kind=Benchmark.Kind.BOOKS)
    return [warning for each in benchmarks if (warning := prompt_warning(judge.prompt, each))]
