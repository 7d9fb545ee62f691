"""What each kind of line says, as data and in plain words. No kind holds names or free text."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, PlainSerializer

from judging.core.digests import digest_json
from judging.core.humanize import counted
from judging.core.verdicts import Outcome

# Run, claim id, vote number, vote, and a graded task's score.
CastVote = tuple[int, str, int, str, float | None]
# The metadata that `Published` and `Corrected` commit to, as texts, together with "slug".
NAMES = ("system_name", "version", "model")


def stamp(time: datetime) -> str:
    return f"{time.astimezone(UTC).isoformat()[:19]}Z"


# The ledger's times are whole seconds in UTC.
Time = Annotated[
    AwareDatetime,
    Field(ge=datetime(1970, 1, 1, tzinfo=UTC), le=datetime(9000, 1, 1, tzinfo=UTC)),
    AfterValidator(lambda time: time.replace(microsecond=0)),
    PlainSerializer(stamp, when_used="json"),
]


class Content(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: ClassVar[str]
    summary: ClassVar[str]  # all that a closed line tells
    is_always_open: ClassVar[bool] = False

    def describe(self, name: str = "") -> str:
        """`name` is what to call the entry."""
        return self.summary


class Started(Content):
    kind, summary, is_always_open = "started", "The ledger began.", True
    from_present_state: bool

    def describe(self, name: str = "") -> str:
        if not self.from_present_state:
            return self.summary
        return (
            "The ledger began after the benchmark did. Its first lines give the state at that "
            "time, and prove nothing about earlier history."
        )


class Restored(Content):
    """`count` and `head` are the backup's, so they name the line just before this one."""

    kind, summary, is_always_open = "restored", "The site was restored from a backup.", True
    count: int
    head: str

    def describe(self, name: str = "") -> str:
        backup = f"ended at line {self.count} ({self.head[:12]})" if self.count else "had no ledger"
        return f"The site was restored from a backup that {backup}. Any later history was lost."


class Released(Content):
    kind, summary, is_always_open = "released", "A version of the claims was released.", True
    version: int
    digest: str

    def describe(self, name: str = "") -> str:
        return f"Version {self.version} of the claims was released ({self.digest[:12]})."


class JudgeNamed(Content):
    """`judge` is a number, since a judge can be renamed. That gets another line."""

    kind, summary = "judge", "A judge was added."
    judge: int
    name: str
    model: str
    is_imported: bool
    prompt_sha256: str = ""
    protocol_sha256: str = ""
    continues: int | None = None  # the imported judge that it took over from

    def describe(self, name: str = "") -> str:
        imported = ", with imported votes" if self.is_imported else ""
        took_over = f", continuing judge {self.continues}" if self.continues else ""
        prompt = f" Its prompt's SHA-256 begins {self.prompt_sha256[:12]}."
        return (
            f"The judge {self.name} was added as judge {self.judge}{imported}{took_over}."
            f"{prompt if self.prompt_sha256 else ''}"
        )


class MadeOfficial(Content):
    kind, summary, is_always_open = "official", "A judge became the official one.", True
    version: int
    judge: int

    def describe(self, name: str = "") -> str:
        return f"Judge {self.judge} became the official judge, on version {self.version}."


class OfEntry(Content):
    entry: str  # its id, which a registration has before the upload
    sentence: ClassVar[str]

    def describe(self, name: str = "") -> str:
        return self.sentence.format_map(self.details() | {"name": name or self.reference})

    def details(self) -> dict[str, object]:
        return dict(self)

    @property
    def reference(self) -> str:
        return f"Submission {self.entry[:8]}"


class Registered(OfEntry):
    """Its other fields are `RecordedRegistration.committed()`."""

    kind, summary = "registered", "A team registered a run."
    sentence = "{name} was registered, with what its team expected."
    at: Time
    deadline: Time
    labels: list[str]
    words: str
    measure: str
    above: str | None
    better_than: str | None


class Abandoned(OfEntry):
    kind, summary = "abandoned", "A registration was abandoned."
    sentence = "{name} was abandoned before any upload."


class Uploaded(OfEntry):
    """A later import that changes an entry's runs or books adds another. The last one counts."""

    kind, summary = "uploaded", "A submission arrived."
    sentence = "{name} was {how}."
    labels: list[str]
    books: list[str]  # each run's SHA-256, or "" where the portal has no text
    is_imported: bool = False
    is_self_reported: bool = False

    def details(self) -> dict[str, object]:
        return {"how": "imported" if self.is_imported else "uploaded"}


class Published(OfEntry):
    """Also when it is reinstated. Its texts are `NAMES` and "slug"."""

    kind, summary, is_always_open = "published", "An entry was published.", True
    sentence = "{name} was published."
    nonce: str
    is_registered: bool = False  # so that its `Registered` line cannot be left closed
    other_registrations: dict[str, int] | None = None  # as in its provenance


class Corrected(OfEntry):
    """Its texts are `NAMES` and "slug", as they are after the correction."""

    kind, summary = "corrected", "A submission's metadata was corrected."
    sentence = "{name} had its metadata corrected."


class Rejected(OfEntry):
    kind, summary = "rejected", "A submission was rejected."
    sentence = "{name} was rejected."


class Withdrawn(OfEntry):
    kind, summary = "withdrawn", "A submission was withdrawn."
    sentence = "{name} was withdrawn by {who}."
    by: Literal["team", "maintainers"]

    def details(self) -> dict[str, object]:
        return {"who": "its team" if self.by == "team" else "the maintainers"}


class Reinstated(OfEntry):
    """Before its first publication. After that, it is `Published` again."""

    kind, summary = "reinstated", "A rejection or withdrawal was undone."
    sentence = "{name} was reinstated."


class TakenDown(OfEntry):
    kind, summary = "taken_down", "A file or text was taken down."
    sentence = "{name} had {what} taken down."
    run: int | None = None  # None for another file, or a registration's words

    def details(self) -> dict[str, object]:
        return {"what": f"the book of run {self.run}" if self.run else "a file or text"}


class OnBoard(OfEntry):
    """About one entry on one board. Such a line has a mark: see `lines.mark_of`."""

    version: int
    judge: int


class Judged(OnBoard):
    """The entry got its score on the board: each cell has a verdict or a ruling.

    Until a `Detached` line, a later one can only add: votes on `unanswered` cells, or scores.
    """

    kind, summary = "judged", "A submission was judged."
    sentence = "{name} was judged on version {version} by judge {judge}{gaps}."
    votes: str
    scores: str = ""
    unanswered: list[tuple[int, str]] = []  # run and claim id

    @classmethod
    def of(
        cls,
        entry: str,
        version: int,
        judge: int,
        votes: Iterable[CastVote],
        unanswered: Collection[tuple[int, str]] = (),
    ) -> Self:
        """`unanswered` has every cell without a verdict of the judge. Its votes are left out."""
        gaps = set(unanswered)
        cast = sorted(vote for vote in votes if not (gaps and vote[:2] in gaps))
        scores = [(*vote[:3], round(vote[4] * 10**9)) for vote in cast if vote[4] is not None]
        return cls(
            entry=entry,
            version=version,
            judge=judge,
            votes=digest_json(["claimboard-ledger-1/votes", [vote[:4] for vote in cast]]),
            scores=digest_json(["claimboard-ledger-1/scores", scores]) if scores else "",
            unanswered=sorted(gaps),
        )

    def details(self) -> dict[str, object]:
        gaps = f", with {counted(len(self.unanswered), 'cell')} unanswered"
        return dict(self) | {"gaps": gaps if self.unanswered else ""}


class Ruled(OnBoard):
    """One for each board on which the ruling counts. Its text is "reason"."""

    kind, summary = "ruled", "A reviewer ruled on a cell."
    sentence = (
        "{name} got the ruling '{verdict}' on claim {claim} of run {run}, "
        "on version {version} under judge {judge}."
    )
    run: int
    claim: str
    verdict: Outcome
    at: Time
    after_unsealing: bool = False
    on_own_books: bool = False


class Detached(OnBoard):
    """Earlier `Judged` and `Ruled` lines no longer count. A replacement follows as new ones."""

    kind, summary = "detached", "A submission's votes were removed from a board."
    sentence = "{name} had its votes and rulings on version {version} by judge {judge} removed."


KINDS: dict[str, type[Content]] = {
    each.kind: each
    for each in (
        *(Started, Restored, Released, JudgeNamed, Registered, Abandoned, Uploaded, Published),
        *(Corrected, Rejected, Withdrawn, TakenDown, Judged, Ruled, Detached),
        *(MadeOfficial, Reinstated),
    )
}
