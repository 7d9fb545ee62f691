"""Who may see what, in pages, the API, plots, exports and badges. The default is to deny."""

import uuid
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404

from judging.core.errors import NotAllowed
from judging.models import Benchmark, ClaimSet, Judge
from judging.models.benchmarks import BenchmarkQuerySet
from judging.models.judges import JudgeQuerySet
from judging.models.statements import PrecisionSetup
from leaderboard.models import Entry, Membership, Registration, Role
from leaderboard.models.experiments import Experiment
from leaderboard.models.registrations import RegistrationQuerySet

# A sealed benchmark hides smaller strata, because their scores would reveal single verdicts.
SMALLEST_SEALED_STRATUM = 5
# One message for both cases, so that nobody can tell a hidden thing from a missing one.
_NOT_FOUND = 'No {} "{}" was found, or you don\'t have access to it.'


def roles_on(benchmark: Benchmark) -> QuerySet[Role]:
    """The roles on this benchmark, including roles on the whole site."""
    return Role.objects.filter(Q(benchmark=benchmark) | Q(benchmark=None))


@dataclass(frozen=True)
class Sight:
    """What a viewer may know of one entry."""

    # Team, slug, system, model, the other metadata and file names.
    identity: bool = False
    scores: bool = False
    # Books, single verdicts, votes, quotes and rulings; masked where `identity` is false.
    contents: bool = False
    # What publication never reveals: contact, trajectories and upload warnings.
    private: bool = False


class Viewer:
    """A signed-in user, an anonymous visitor, or the operator (commands and automatic actions)."""

    def __init__(
        self, user: AbstractBaseUser | AnonymousUser | None = None, *, is_operator: bool = False
    ) -> None:
        self.user = user if isinstance(user, AbstractBaseUser) and user.is_active else None
        self.is_operator = is_operator

    @cached_property
    def team_ids(self) -> frozenset[int]:
        if self.user is None:
            return frozenset()
        memberships = Membership.objects.filter(user_id=self.user.pk)
        return frozenset(memberships.values_list("team_id", flat=True))

    @cached_property
    def _levels(self) -> dict[int | None, int]:
        if self.is_operator:
            return {None: Role.Level.MAINTAINER}
        if self.user is None:
            return {}
        return dict(Role.objects.filter(user_id=self.user.pk).values_list("benchmark_id", "level"))

    def _holds(self, level: Role.Level, benchmark_id: int | None) -> bool:
        return max(self._levels.get(None, 0), self._levels.get(benchmark_id, 0)) >= level

    def _where_holding(self, level: Role.Level) -> Q:
        if self._holds(level, None):
            return Q(pk__isnull=False)
        return Q(pk__in=[pk for pk, held in self._levels.items() if held >= level])

    @property
    def maintains_site(self) -> bool:
        """A site maintainer maintains every benchmark, and may add benchmarks and judges."""
        return self._holds(Role.Level.MAINTAINER, None)

    def maintains(self, benchmark: Benchmark) -> bool:
        return self._holds(Role.Level.MAINTAINER, benchmark.pk)

    def reviews(self, benchmark: Benchmark) -> bool:
        """Whether the viewer is staff of the benchmark: a reviewer or a maintainer."""
        return self._holds(Role.Level.REVIEWER, benchmark.pk)

    def owns(self, entry: Entry) -> bool:
        return entry.team_id in self.team_ids

    def added(self, entry: Entry) -> bool:
        """Whether it is the viewer's own document, on a benchmark that still has no teams."""
        if self.user is None or entry.benchmark.has_teams:
            return False
        return entry.team_id is None and entry.uploader_id == self.user.pk

    def require_site_maintainer(self) -> None:
        if not self.maintains_site:
            raise NotAllowed("Only a maintainer of the whole site may do this.")

    def require_maintainer(self, benchmark: Benchmark) -> None:
        if not self.maintains(benchmark):
            raise NotAllowed("Only a maintainer of this benchmark may do this.")

    def require_reviewer(self, benchmark: Benchmark) -> None:
        if not self.reviews(benchmark):
            raise NotAllowed("Only a reviewer or maintainer of this benchmark may do this.")

    def require_owner(self, entry: Entry) -> None:
        if not self.owns(entry):
            raise NotAllowed("Only the submitting team may do this.")

    def benchmarks(self) -> BenchmarkQuerySet:
        """The benchmarks that the viewer may see. Only staff see one before its first release."""
        released = ClaimSet.objects.filter(benchmark=OuterRef("pk"), released_at__isnull=False)
        unrestricted = Q(visibility__in=[Benchmark.Visibility.PUBLIC, Benchmark.Visibility.SEALED])
        admitted = unrestricted | self._where_holding(Role.Level.MEMBER)
        is_staff = self._where_holding(Role.Level.REVIEWER)
        # One that is still being imported, or being deleted, has a loose end.
        return Benchmark.objects.filter((Exists(released) & admitted) | is_staff, loose_ends=None)

    def benchmark_or_404(self, slug: str) -> Benchmark:
        if benchmark := self.benchmarks().named(slug).first():
            return benchmark
        raise Http404(_NOT_FOUND.format("benchmark", slug))

    def _is_admitted(self, benchmark: Benchmark) -> bool:
        is_private = benchmark.visibility == Benchmark.Visibility.PRIVATE
        return not is_private or self._holds(Role.Level.MEMBER, benchmark.pk)

    def sees_claims(self, benchmark: Benchmark) -> bool:
        """Claims, rubrics, errata, and any figure about a single claim."""
        if benchmark.is_sealed:
            return self.reviews(benchmark)
        return self._is_admitted(benchmark)

    def sees_stratum(self, benchmark: Benchmark, claims: int) -> bool:
        return claims >= SMALLEST_SEALED_STRATUM or self.sees_claims(benchmark)

    def sees_sources(self, setup: PrecisionSetup) -> bool:
        """The sources of precision, and quotes and reasoning from them. They include the claims."""
        benchmark = setup.benchmark
        return self.sees_claims(benchmark) if setup.sources_are_public else self.reviews(benchmark)

    def judges_for(self, benchmark: Benchmark) -> JudgeQuerySet:
        """The judges that they may choose for it. Others may belong to a private benchmark."""
        allowed = Q(kind=Judge.Kind.OFFLINE) | Q(pk__in=benchmark.allowed_judges.all())
        return Judge.objects.runnable().filter(Q() if self.maintains_site else allowed)

    def submissions(self) -> QuerySet[Entry]:
        """Entries in any state, of the viewer's teams and of benchmarks where they are staff."""
        staffed = Benchmark.objects.filter(self._where_holding(Role.Level.REVIEWER))
        return Entry.objects.filter(
            Q(team__in=self.team_ids, benchmark__in=self.benchmarks()) | Q(benchmark__in=staffed)
        ).select_related("benchmark")

    def submission_or_404(self, entry_id: uuid.UUID | str) -> Entry:
        if entry := self.submissions().filter(pk=entry_id).first():
            return entry
        raise Http404(_NOT_FOUND.format("submission", entry_id))

    def experiments(self) -> QuerySet[Experiment]:
        """Those of the viewer's teams; no role gives more. Sealing a benchmark hides its own."""
        unsealed = self.benchmarks().exclude(visibility=Benchmark.Visibility.SEALED)
        own = Experiment.objects.filter(team__in=self.team_ids, benchmark__in=unsealed)
        return own.select_related("benchmark", "team")

    def experiment_or_404(self, experiment_id: uuid.UUID | str) -> Experiment:
        if experiment := self.experiments().filter(pk=experiment_id).first():
            return experiment
        raise Http404(_NOT_FOUND.format("experiment", experiment_id))

    def registrations(self) -> RegistrationQuerySet:
        """Those of the viewer's teams; no role gives more. Others read one through its entry."""
        own = Registration.objects.filter(team__in=self.team_ids, benchmark__in=self.benchmarks())
        return own.select_related("benchmark", "team", "entry")

    def registration_or_404(self, registration_id: uuid.UUID | str) -> Registration:
        if registration := self.registrations().filter(pk=registration_id).first():
            return registration
        raise Http404(_NOT_FOUND.format("registration", registration_id))

    def sight(self, entry: Entry) -> Sight:
        benchmark = entry.benchmark
        if not self._is_admitted(benchmark):
            return Sight()
        owns = self.owns(entry)
        if self.reviews(benchmark):
            identity = owns or entry.unsealed_at is not None
            private = owns or (identity and self.maintains(benchmark))
            return Sight(identity=identity, scores=True, contents=True, private=private)
        if not (owns or entry.is_published or self.added(entry)):
            return Sight()
        return Sight(
            identity=True,
            scores=entry.is_published or not benchmark.is_sealed,
            contents=not benchmark.is_sealed,
            private=owns,
        )


OPERATOR = Viewer(is_operator=True)
