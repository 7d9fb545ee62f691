"""What a job that checks statements works with, and asking about one statement.

Indexing and searching are slow, so neither is done in the lane's own thread.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace

from judging import claimsets, jobs
from judging.core.errors import Refusal
from judging.core.source_packs.index import SourceIndex
from judging.core.statements.split import Statement
from judging.llm import statement_prompt
from judging.llm.config import ModelConfig
from judging.llm.estimates import uncounted_usage
from judging.llm.prompt import Prompt
from judging.llm.results import Answer, Cause, Failure
from judging.models import Job
from judging.models.statements import PrecisionSetup
from judging.statements import drawn, sources
from judging.storage import StorageUnavailable


@dataclass
class StatementMaterials:
    job: Job
    statements: dict[int, Statement]
    open_index: Callable[[], SourceIndex]
    own_model: str | None = None  # as in `Materials`


class StatementLoader:
    def __init__(self, woken: threading.Event) -> None:
        self._woken = woken
        # By claim set, which stands for a benchmark's current setup.
        self._indexing: dict[int, Future[None]] = {}

    def load(self, queued: Job) -> StatementMaterials | None:
        """None while the sources are being indexed, or if the job had to be paused."""
        indexing = self._indexing.get(queued.claim_set_id)
        if indexing and not indexing.done():
            return None
        self._indexing.pop(queued.claim_set_id, None)
        job = Job.objects.select_related("judge", "claim_set__benchmark").get(pk=queued.pk)
        setup = PrecisionSetup.objects.filter(statements__job=job).first()
        if setup is None:
            return None
        error = indexing.exception() if indexing else None
        if error and (isinstance(error, StorageUnavailable) or not isinstance(error, Refusal)):
            raise error
        if cause := str(error or "") or _changed_terms(setup):
            jobs.pause(job, cause)
        elif indexing is None:
            self._indexing[queued.claim_set_id] = self._start(sources.opener(setup))
        else:
            rows = job.statements.values_list("pk", *Statement.__dataclass_fields__)
            statements = {pk: Statement(*fields) for pk, *fields in rows}
            return StatementMaterials(job, statements, sources.opener(setup))
        return None

    def _start(self, open_index: Callable[[], SourceIndex]) -> Future[None]:
        indexing: Future[None] = Future()

        def run() -> None:
            try:
                open_index()
                indexing.set_result(None)
                self._woken.set()
            except Exception as error:
                indexing.set_exception(error)

        threading.Thread(target=run, name="indexing", daemon=True).start()
        return indexing


def _changed_terms(setup: PrecisionSetup) -> str:
    if not claimsets.is_intact(setup.claim_set):
        return f"The claims of {setup.claim_set} no longer match their digest."
    return drawn.obstacle(setup)


def check(
    config: ModelConfig, statement: Statement, open_index: Callable[[], SourceIndex]
) -> Answer | Failure:
    """Search the sources, ask the judge, and look for its quotes in the sources."""
    from judging.llm.client import ask

    result: Answer | Failure | None = None
    try:
        index = open_index()
        prompt = prompt_for(statement, index)
        result = ask(config, prompt, statement, more_claims=False)
        if isinstance(result, Answer) and isinstance(result.reply, statement_prompt.StatementReply):
            places = {quote: index.find_quote(quote) for quote in result.reply.quotes}
            result.reply.found_in = {quote: path for quote, path in places.items() if path}
            return replace(result, usage=result.usage or uncounted_usage(prompt, result.raw))
    except Exception as error:  # with no result, the request would keep its lease forever
        failure = Failure(Cause.NO_SOURCES, str(error))
        return replace(failure, usage=result.usage) if result else failure
    return result


def prompt_for(statement: Statement, index: SourceIndex) -> Prompt:
    # The nearest heading often names what the statement is about.
    query = f"{statement.text} {statement.heading.rpartition(' > ')[2]}"
    return statement_prompt.build_prompt(statement, index.search(query, statement_prompt.PASSAGES))
