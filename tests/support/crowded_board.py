"""A board of 120 entries whose names are long, alike and in many scripts."""

from itertools import cycle, islice, product

from django.db import transaction

from judging.models import Judge
from leaderboard import boards
from leaderboard.models import Score
from leaderboard.scores import standings
from tests.support.factories import FACTS, make_benchmark, make_claims, make_recorded

JUDGE = "a-judge-with-a-very-long-name-" * 3 + "first"
OTHER_JUDGE = JUDGE.replace("first", "second")
# Each has the part that differs in its middle, where shortening would cut it out.
_SYSTEMS = [
    "Retrieval augmented knowledge extraction agent, variant {}, with a planner and long memory",
    "WAREHOUSEWIDEKNOWLEDGEMININGWORKFLOW{}WITHMEMORYANDWITHOUTANYSPACESWHATSOEVERINITSNAME",
    "Система извлечения корпоративных знаний, вариант {}, с планировщиком и долгой памятью",
    "企业知识抽取智能体长上下文检索增强实验版本第{}号带有规划器和长期记忆以及自我检查功能",
    "نظام استخراج المعرفة المؤسسية الإصدار {} مع مخطط وذاكرة طويلة المدى",
    "Σύστημα εξαγωγής εταιρικής γνώσης, παραλλαγή {}, με σχεδιαστή και μακρά μνήμη",
]
_MODEL = "provider/large-reasoning-model-2026-05-01-preview-experimental"


@transaction.atomic
def make_crowded_board():
    """Returns the entries. All of them have scores from two judges."""
    claims = make_claims({f"{code}-{n}": fact for code, fact in FACTS.items() for n in range(4)})
    for number, claim in enumerate(claims):
        claim.tags["area"] = _SYSTEMS[number % 2].format(number % 4)
    meaning = {"description": _SYSTEMS[2], "groups": {claims[1].tags["area"]: _SYSTEMS[1]}}
    benchmark = make_benchmark(
        name=_SYSTEMS[1].format(""), claims=claims, strata_descriptions={"area": meaning}
    )
    entries = [
        make_recorded(
            benchmark,
            ["".join(islice(cycle("c" * (20 - n) + "mpx"), run, run + 24)) for run in range(3)],
            judge=JUDGE,
            system_name=system.format(n),
            version="2026.05.01-nightly+build.12345",
            model=f"{_MODEL}-{n % 2}",
            effort=("low", "extremely-high-with-extended-thinking")[n % 2],
            track=("custom", "frozen-brief")[n % 2],
            trajectories_included=n % 3 == 0,
            model_cost=(1000.0 * n + 1, 2.0, 3.0),
        )
        for n, system in product(range(20), _SYSTEMS)
    ]
    first = boards.first_board(benchmark)
    judge = Judge.objects.create(name=OTHER_JUDGE, kind=Judge.Kind.IMPORTED, passes=1)
    second = boards.ensure_board(first.claim_set, judge)
    copies = list(first.scores.all())
    for score in copies:
        score.pk, score.board = None, second
        score.letters = [run.replace("p", "c") for run in score.letters]
    Score.objects.bulk_create(copies)
    standings.rerank(second)
    return entries
