"""What a table's columns are for, going by their headings."""

import re
from collections.abc import Collection
from functools import lru_cache

# For each role, the headings that can have it. The earliest that a table has is used.
_HEADINGS = {
    "entry": "entry entry_name system system_name submission agent agent_name harness scaffold "
    "method model model_name model_id model_name_or_path llm",
    "item": "item task_id item_id instance_id sample_id question_id problem_id test_id case_id "
    "test_case_id example_id task_name item_name task instance problem test_case test_name test "
    "case qid doc_id id question sample example",
    "result": "result passed pass is_resolved resolved is_correct correct success is_success "
    "solved is_pass is_passed pass_fail exact_match verdict outcome status",
    "score": "score reward task_score final_score total_score score_pct score_percent points "
    "judge_score eval_score grade accuracy acc f1 value",
    "maximum": "max_score maximum_score score_max max_points max_reward points_possible "
    "possible_points max_possible max_possible_score out_of ceiling score_ceiling maximum max",
    "pass_mark": "pass_mark pass_threshold passing_score",
    "cost": "model_cost model_cost_usd llm_cost llm_cost_usd api_cost api_cost_usd token_cost "
    "token_cost_usd inference_cost agent_cost cost cost_usd usd_cost cost_dollars cost_in_usd usd "
    "spend spend_usd task_cost task_cost_usd run_cost run_cost_usd cost_per_task price_usd",
    "warehouse_cost": "warehouse_cost warehouse_cost_usd warehouse_usd wh_cost query_cost "
    "query_cost_usd bigquery_cost bigquery_cost_usd bq_cost snowflake_cost db_cost database_cost",
    "total_cost": "total_cost total_cost_usd total_spend",
    "seconds": "seconds time_seconds duration_seconds runtime_seconds elapsed_seconds "
    "latency_seconds wall_time_seconds time_s time_sec duration_s duration_sec runtime_s "
    "elapsed_s latency_s wall_time_s secs",
    "tokens": "tokens total_tokens n_tokens num_tokens tokens_used",
    "reason": "failure_reason failure_mode failure_type fail_reason error_type error "
    "error_message exception reason",
    "model": "model model_name model_id llm",
    "version": "version agent_version",
    "effort": "effort reasoning_effort",
    "submitted_by": "submitted_by",
    "tags": "tags",
}
ROLES = {role: headings.split() for role, headings in _HEADINGS.items()}
_UNSPACED = {name.replace("_", ""): name for names in ROLES.values() for name in names}
_NEEDED = {
    heading: "item" if role == "item" else "result"
    for role in ("item", "result", "score")
    for heading in ROLES[role]
}
_RUN = re.compile(
    r"(?:run|trial|attempt|epoch|seed|repeat|repetition|rep|replicate|rollout|iteration|round"
    r"|try|sample|completion|experiment|batch|job)"
    r"(?:_?(?:id|no|nr|num|number|index|idx|name))?|random_seed"
)
_TASK_SET = re.compile(r"(?:dataset|benchmark|suite|subset|split|domain|task_set)(?:_name)?")
_SET_UP = re.compile(
    r"(?:^|_)(?:agent|harness|scaffold|framework|solver|strategy|method|model|provider|version"
    r"|effort|reasoning|thinking|temperature|temp|top_p|top_k|shots?|fewshot|cot|budget|prompt"
    r"|config|configuration|setup|set_up|settings?|variant|condition|arm|mode|mcp|skills?|plugins?"
    r"|toolset|db|database|warehouse|engine|backend|dialect|project_type|env|environment"
    r"|quantization|retriever|retrieval|rag|sandbox|checkpoint|max_turns|max_steps)(?:_|$)"
    r"|^(?:use_|with_)?(?:tools|context|memory)$"
)
# A limit that was set, though its heading has a measure's word.
_LIMIT = re.compile(
    r"^max_(?:\w+_)?(?:tokens|cost)$|(?:^|_)(?:budget|(?:time|token|cost)_limit)(?:_|$)"
)
# What a harness measures or notes in each trial. It describes neither the task nor the entry.
_MEASURE = re.compile(
    r"(?:^|_)(?:costs?|usd|tokens|latency|elapsed|timestamp|seconds|ms)(?:_|$)"
    r"|(?:^|_)(?:started|finished|ended|created|completed)_at$"
    r"|^(?:(?:wall|total|run)_?)?(?:time|duration|minutes)(?:_min|_minutes)?$"
    r"|^(?:(?:n|num)_)?(?:turns|api_calls|tool_calls)$|^(?:result_num|passed_percentage)$"
)
_CIRCUMSTANCE = re.compile(
    r"(?:^|_)(?:date|day|time|when|at|id|uuid|host|hostname|machine|node|worker|gpu|user|operator"
    r"|commit|sha|hash|file|filename|path|dir|folder|log|url|source|notes?|comments?|remarks?"
    r"|grader|rater|annotator|reviewer|tester|author|by"
    r"|status|steps|duration|runtime|output|answer|response|prediction)(?:_|$)"
)


@lru_cache(maxsize=4096)
def plain(heading: str) -> str:
    """`Cost (USD)`, `cost $` and `cost-usd` all become `cost_usd`."""
    words = re.findall(r"[^\W_]+", heading.lower().replace("$", " usd ").replace("%", " pct "))
    return "_".join(dict.fromkeys(words)) or heading


def meaning(heading: str) -> str:
    """`item` or `result` for a heading that can have that role, which every table needs."""
    return _NEEDED.get(known_as(heading), heading)


def known_as(heading: str) -> str:
    """The usual spelling of a heading, for `TaskID` and others that were written as one word."""
    name = plain(heading)
    return _UNSPACED.get(name.replace("_", ""), name)


def roles_of(headings: Collection[str]) -> dict[str, str]:
    """The heading that has each role."""
    by_name = {known_as(heading): heading for heading in reversed(list(headings))}
    roles: dict[str, str] = {}
    for role, names in ROLES.items():
        fitting = (by_name[name] for name in names if name in by_name)
        free = (each for each in fitting if role == "model" or each not in roles.values())
        if heading := next(free, ""):
            roles[role] = heading
    return roles


def could_name_runs(heading: str) -> bool:
    return bool(_RUN.fullmatch(plain(heading)))


def could_name_task_sets(heading: str) -> bool:
    return bool(_TASK_SET.fullmatch(plain(heading)))


def is_set_up(heading: str) -> bool:
    name = plain(heading)
    return bool(_LIMIT.search(name) or (_SET_UP.search(name) and not is_measure(name)))


def is_measure(heading: str) -> bool:
    return bool(_MEASURE.search(plain(heading))) and not _LIMIT.search(plain(heading))


def is_circumstance(heading: str) -> bool:
    """Whether it says when, where or how a run went, which does not make it another entry."""
    is_outcome = meaning(heading) == "result"
    return is_outcome or could_name_runs(heading) or bool(_CIRCUMSTANCE.search(plain(heading)))
