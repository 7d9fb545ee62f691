"""Forms for a new benchmark, its settings, its About page and its people."""

import re
from typing import Any, cast

from django import forms
from django.core.validators import URLValidator

from judging import claimsets
from judging.core.checks.canary import mint_canary
from judging.judges import offline_judge
from judging.models import Benchmark, Judge
from leaderboard.access import OPERATOR, SMALLEST_SEALED_STRATUM, Viewer
from leaderboard.core.export_format.settings import MAX_REGISTRATION_DAYS, MAX_RUNS
from leaderboard.models import Entry, Role
from portal.accounts.forms import OnceForm
from portal.forms import EditForm
from portal.hosting.benchmark_settings import reveals_more
from portal.hosting.forms.fields import Lines, Text
from portal.hosting.forms.ranking import ranking_fields
from portal.hosting.in_house import preset
from portal.hosting.judges.choosing import JudgeChoice, JudgeChoices
from portal.hosting.task_boards.forms import scale_fields
from portal.typed_fields import Moment, WholeNumber

_VISIBILITIES = [
    ("public", "Public: anyone sees the board, the claims and the published books."),
    (
        "sealed",
        "Sealed: anyone sees the board; only reviewers and maintainers see claims, verdicts and "
        f"books. No preview. Strata under {SMALLEST_SEALED_STRATUM} claims are hidden.",
    ),
    ("private", "Private: only the people you add see anything."),
]
_VISIBILITIES_OF_TASKS = [
    ("public", "Public: anyone sees the board, the tasks and each result."),
    (
        "sealed",
        "Sealed: anyone sees the board; only reviewers and maintainers see tasks and single "
        f"results. Strata under {SMALLEST_SEALED_STRATUM} tasks are hidden.",
    ),
    _VISIBILITIES[-1],
]
_OF_TASKS = (
    *("shown", "visibility", "reveal", "accepts_results", "auto_publish"),
    *("opens_at", "closes_at", "quota_submissions", "quota_days"),
    *("registration", "registration_days"),
)
_MOST = 1_000_000


def _visibility() -> forms.ChoiceField:
    return forms.ChoiceField(label="Who sees what", choices=_VISIBILITIES, widget=forms.RadioSelect)


def _moment(label: str, help_text: str, *, closing: bool = False) -> Moment:
    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M:%S")
    return Moment(closing=closing, label=label, help_text=help_text, required=False, widget=widget)


def _dollars(label: str, **options: Any) -> forms.DecimalField:
    return forms.DecimalField(label=label, min_value=0, max_digits=10, decimal_places=2, **options)


def _tokens(label: str, **options: Any) -> WholeNumber:
    return WholeNumber(label=label, min_value=0, max_value=10**15, **options)


class NewBenchmarkForm(forms.Form):
    name = forms.CharField(max_length=200)
    slug = forms.SlugField(
        label="URL name",
        max_length=80,
        required=False,
        help_text="As in /b/url-name/. If empty, it is made from the name.",
    )
    kind = forms.ChoiceField(
        label="What is ranked",
        required=False,
        initial=Benchmark.Kind.BOOKS,
        widget=forms.RadioSelect,
        choices=[
            (Benchmark.Kind.BOOKS, "Books: a judge on this site checks them against your claims."),
            (Benchmark.Kind.TASKS, "Tasks: a harness has graded them, and you upload its results."),
        ],
    )
    visibility = _visibility()

    def clean_slug(self) -> str:
        return str(self.cleaned_data["slug"]).lower()

    def clean_kind(self) -> str:
        return str(self.cleaned_data["kind"]) or Benchmark.Kind.BOOKS


class BenchmarkForm(EditForm):
    """A field with the same name as a benchmark's field starts with the benchmark's value."""

    def __init__(self, *args: Any, benchmark: Benchmark) -> None:
        stored = [name for name in self.base_fields if hasattr(benchmark, name)]
        super().__init__(*args)
        self.initial = {name: getattr(benchmark, name) for name in stored}
        self.benchmark = benchmark

    @property
    def values(self) -> dict[str, Any]:
        values = {name: value for name, value in self.edited.items() if name in self.initial}
        return values | ({"canary": mint_canary()} if self.cleaned_data.get("new_canary") else {})


class SettingsForm(BenchmarkForm):
    visibility = _visibility()
    reveal = forms.BooleanField(
        label="I confirm the wider visibility. What people see cannot be made secret again",
        required=False,
    )
    brief = Text(
        rows=6, required=False, help_text="The task that teams give their agents. Markdown."
    )
    run_count = WholeNumber(
        label="Runs in an entry",
        min_value=1,
        max_value=MAX_RUNS,
        help_text="One book per run; five runs give pass⁵. Cannot change while there are entries.",
    )
    accepts_results = forms.BooleanField(
        label="Teams may submit their own results",
        required=False,
        help_text="They upload their harness's files. Such entries are marked as self-reported.",
    )
    opens_at = _moment("Submissions open (UTC)", "If empty, they open on release.")
    closes_at = _moment("Submissions close (UTC)", "If empty, they never close.", closing=True)
    quota_submissions = WholeNumber(
        label="Submissions for each team", min_value=0, max_value=_MOST, help_text="0 is no limit."
    )
    quota_days = WholeNumber(label="In any period of (days)", min_value=1, max_value=3650)
    appeal_limit = WholeNumber(
        label="Appeals for each submission",
        min_value=0,
        max_value=_MOST,
        help_text="0 turns appeals off. A sealed benchmark has no appeals.",
    )
    registration = forms.ChoiceField(
        label="Teams register what they expect before they upload",
        required=False,
        widget=forms.RadioSelect,
        choices=[
            ("off", "Off"),
            ("offered", "Offered: a team may register, and its entry shows what it said."),
            ("required", "Required: each upload by a team must fill a registration."),
        ],
        help_text="Imports, experiments and documents without a team are never registered.",
    )
    registration_days = WholeNumber(
        label="Days from registering to uploading",
        required=False,
        min_value=1,
        max_value=MAX_REGISTRATION_DAYS,
        help_text="Open registrations keep their deadline, even if you turn registration off.",
    )
    first_judge = JudgeChoice(
        label="Official judge",
        queryset=Judge.objects.none(),
        required=False,
        empty_label="None yet",
    )
    needs_approval = forms.BooleanField(
        label="A maintainer approves the paid judging of each upload",
        required=False,
        help_text="If you turn this off, uploads that are already waiting still need approval.",
    )
    job_cap_usd = _dollars("Cap for one job ($)")
    month_cap_usd = _dollars("Cap for a month ($)")
    job_cap_tokens = _tokens("Cap for one job (tokens)")
    month_cap_tokens = _tokens("Cap for a month (tokens)")
    team_cap_usd = _dollars("Cap for one team in a month ($)", required=False)
    team_cap_tokens = _tokens("Cap for one team in a month (tokens)", required=False)
    auto_publish = forms.BooleanField(
        label="Publish each submission as soon as it is judged",
        required=False,
        help_text="This skips blind review, and also publishes submissions that are already "
        "judged. A flag may still block publication.",
    )
    has_teams = forms.BooleanField(
        label="Entries come from teams",
        required=False,
        help_text="Without teams, members add documents on one page, with no quota and no blind "
        "review. They can also rename, replace and erase them.",
    )
    flags_hold = forms.BooleanField(
        label="A canary or gold-wording flag blocks publication",
        required=False,
        help_text="Maintainers see the flags either way.",
    )
    auto_release = forms.BooleanField(
        label="Release each change to the claims at once",
        required=False,
        help_text="There is no self-check, and the erratum is written for you. "
        "Paid judging of the changes still waits for you.",
    )
    canary = forms.CharField(
        max_length=200,
        required=False,
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"}),
        help_text="A secret string. Put it in a # comment in each copy of your claim files. "
        "An upload that contains it is flagged, and cannot be read or downloaded.",
    )
    new_canary = forms.BooleanField(label="Generate a canary for me", required=False)

    def __init__(self, *args: Any, benchmark: Benchmark, viewer: Viewer = OPERATOR) -> None:
        offline_judge()  # so that it is among the choices
        super().__init__(*args, benchmark=benchmark)
        choice = cast("forms.ModelChoiceField[Judge]", self.fields["first_judge"])
        choice.queryset = viewer.judges_for(benchmark).order_by("name")
        self.is_released = claimsets.current(benchmark) is not None
        if not benchmark.has_books:
            self._keep_fields_of_tasks()
        else:
            del self.fields["accepts_results"]
            live = benchmark.entries.filter(state__in=Entry.LIVE)
            self.fields["run_count"].disabled = live.exists()
        # A script that does not know these boxes must not untick them.
        is_offered = benchmark.visibility == Benchmark.Visibility.PRIVATE
        if not is_offered or (self.is_bound and "in_house_shown" not in self.data):
            for name in preset.PRIVATE_ONLY:
                self.fields.pop(name, None)
        self.is_in_house = preset.is_in_house(benchmark)
        if self.is_released:
            self.fields.pop("first_judge", None)
        if not self.is_released or benchmark.visibility == Benchmark.Visibility.PUBLIC:
            del self.fields["reveal"]

    def _keep_fields_of_tasks(self) -> None:
        scoring = scale_fields(self.benchmark) | ranking_fields(self.benchmark)
        self.fields = {name: self.fields[name] for name in _OF_TASKS} | scoring
        stored = (name for name in scoring if hasattr(self.benchmark, name))
        self.initial = {**self.initial, **{name: getattr(self.benchmark, name) for name in stored}}
        self.scoring = [self[name] for name in scoring]
        cast(forms.ChoiceField, self.fields["visibility"]).choices = _VISIBILITIES_OF_TASKS
        self.fields["auto_publish"].label = "Publish each submission at once"
        self.fields["auto_publish"].help_text = "This skips review, also for those that wait now."
        self.fields["opens_at"].help_text = "If empty, they are open now."
        for name in ("quota_submissions", "quota_days"):
            self.fields[name].required = False

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        before = self.benchmark.visibility
        opens_up = reveals_more(before, data.get("visibility", before))
        if opens_up and self.is_released and not data.get("reveal"):
            self.add_error("reveal", f"Tick this box to go from {before} to {data['visibility']}.")
        for name in {"pass_mark", "cluster_by"} - self.data.keys():
            data.pop(name, None)  # a script that does not send it leaves it as it is
        for name in ("max_score", "registration", "registration_days"):
            if not data.get(name):
                data.pop(name, None)
        for name in ("team_cap_usd", "team_cap_tokens", "quota_submissions", "quota_days"):
            if data.get(name) is None:
                data.pop(name, None)  # left blank, it stays as it is
        return data


class BenchmarkLimitsForm(EditForm):
    usd = _dollars("Ceiling for a month ($)", help_text="The highest monthly cap that it can set.")
    tokens = _tokens("Ceiling for a month (tokens)", help_text="For models with no known price.")
    judges = JudgeChoices(
        label="Paid judges that it may use",
        queryset=Judge.objects.filter(kind=Judge.Kind.LLM).order_by("name"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="The offline judge is always allowed.",
    )


class SiteCeilingForm(EditForm):
    usd = _dollars("Ceiling for a month ($)", required=False)
    tokens = _tokens("Ceiling for a month (tokens)", required=False)


class AboutForm(BenchmarkForm):
    name = forms.CharField(max_length=200)
    slug = forms.SlugField(
        label="URL name",
        max_length=80,
        required=False,
        help_text="As in /b/url-name/. Links and commands that use an earlier one keep working.",
    )
    description = Text(rows=6, required=False, help_text="Markdown.")
    brief = Text(
        rows=8, required=False, help_text="The task that teams give their agents. Markdown."
    )
    links = Lines(required=False, help_text="One per line: a title, then its https:// URL.")
    licence = forms.CharField(max_length=200, required=False)
    citation = Text(rows=6, required=False, help_text="Shown as typed, so BibTeX works.")

    def __init__(self, *args: Any, benchmark: Benchmark) -> None:
        super().__init__(*args, benchmark=benchmark)
        self.initial["links"] = [
            link["url"] if link["title"] == link["url"][:200] else f"{link['title']} {link['url']}"
            for link in benchmark.links
        ]

    def clean_slug(self) -> str:
        typed, current = str(self.cleaned_data["slug"]), self.benchmark.slug
        return current if typed in ("", current) else typed.lower()

    def clean_links(self) -> list[dict[str, str]]:
        lines = self.cleaned_data["links"]
        if faulty := [line for line in lines if _read_link(line) is None]:
            causes = [f"“{line[:80]}” does not end in an https:// URL." for line in faulty]
            raise forms.ValidationError(causes)
        return [link for line in lines if (link := _read_link(line))]


def _read_link(line: str) -> dict[str, str] | None:
    start = max(line.lower().rfind(scheme) for scheme in (" http://", " https://")) + 1
    title, url = line[:start].strip(" :|,–—-"), line[start:]
    if markdown := re.fullmatch(r"\[([^\]]*)\]\((\S+)\)", line):
        title, url = markdown.groups()
    try:
        URLValidator(["http", "https"])(url)
    except forms.ValidationError:
        return None
    return {"title": (title or url)[:200], "url": url} if len(url) <= 2000 else None


class InviteForm(OnceForm):
    level = forms.TypedChoiceField(
        label="Invite as",
        coerce=lambda level: Role.Level(int(level)),
        choices=Role.Level.choices,
        widget=forms.Select({"id": "invite_level"}),
    )


class GrantForm(forms.Form):
    emails = Text(
        label="Email addresses",
        rows=2,
        max_length=20_000,
        help_text="One or more. Each person must already have an account.",
    )
    level = forms.TypedChoiceField(
        label="Role",
        coerce=lambda level: Role.Level(int(level)),
        initial=Role.Level.MEMBER,
        widget=forms.RadioSelect,
        choices=[
            (Role.Level.MEMBER, "Member: sees a private benchmark and submits to it."),
            (Role.Level.REVIEWER, "Reviewer: also reads the claims and rules on cells."),
            (Role.Level.MAINTAINER, "Maintainer: also approves, publishes and configures."),
        ],
    )

    def word_for_tasks(self) -> None:
        cast(forms.ChoiceField, self.fields["level"]).choices = [
            (Role.Level.MEMBER, "Member: sees a private benchmark and submits to it."),
            (Role.Level.REVIEWER, "Reviewer: also sees sealed tasks and unpublished scores."),
            (Role.Level.MAINTAINER, "Maintainer: also adds results, publishes and configures."),
        ]

    def clean_emails(self) -> list[str]:
        """Lists pasted from a mail program have names too, as in `Name <address>`."""
        words = re.split(r"[\s,;<>\"]+", self.cleaned_data["emails"])
        emails = [word for word in words if "@" in word]
        if not emails:
            raise forms.ValidationError("Enter at least one email address.")
        return emails
