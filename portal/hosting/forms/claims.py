"""Forms that change the claims: an upload, one claim, the estate index, the release."""

from collections.abc import Sequence
from typing import Any

import yaml
from django import forms

from judging.core.claims import ClaimSpec, TaggedClaim
from judging.core.errors import InputError, Problem
from judging.core.formats.claimfiles import MAX_ID_LENGTH, read_claims, write_claims
from judging.core.formats.claimtags import extras_with_tags
from judging.core.formats.warnings import reporting_warnings
from judging.core.formats.yamlfile import load_yaml
from judging.models import ClaimSet
from portal.forms import EditForm
from portal.hosting.claim_edits import fingerprint
from portal.hosting.forms.fields import Files, Lines, Names, Text, one_line


class UploadForm(forms.Form):
    claim_files = Files(
        label="Claim files",
        allow_empty_file=True,
        required=False,
        help_text="An Excel or CSV sheet with a claim in each row. Or .yaml files, with "
        "category_maps.json if you have one, or a .zip or .tar.gz that contains a claims/ folder.",
    )
    pasted = Text(
        label="Or paste a list",
        required=False,
        max_length=1_000_000,
        help_text="One claim on each line or bullet, or cells copied from a spreadsheet.",
    )
    retire_others = forms.BooleanField(
        label="These are all the claims: retire every other claim", required=False
    )

    def clean_claim_files(self) -> list[Any]:
        """A pasted list is read before this form is checked."""
        if files := list(filter(None, self.cleaned_data["claim_files"])):
            return files
        raise forms.ValidationError("Choose a file, or paste a list.")


class EstateForm(forms.Form):
    index = Files(
        label="Estate index",
        help_text="The estate.json that the estate_index command writes, or plain lists of names.",
    )


class StrataForm(EditForm):
    """`choose_strata` checks the tags."""

    strata = Names(required=False)

    def __init__(self, *args: Any, claim_set: ClaimSet | None) -> None:
        super().__init__(*args)
        self.initial = {"strata": claim_set.strata if claim_set else []}


class ReleaseForm(forms.Form):
    erratum = Text(rows=4, required=False)
    unchecked = forms.BooleanField(label="Override the self-check and release", required=False)
    carry_over = forms.BooleanField(required=False)  # the second button


class ClaimForm(EditForm):
    """Unedited text keeps its exact bytes, because a changed claim must be judged again."""

    code = forms.CharField(label="Id", max_length=MAX_ID_LENGTH, help_text="Such as BL-07.")
    text = Text(label="Claim")
    points = Lines(
        label="Must include",
        rows=4,
        required=False,
        help_text="What a correct book states: one fact per line. If empty, it is the whole claim.",
    )
    forbidden = Lines(
        label="Must not include",
        rows=2,
        required=False,
        help_text="Statements that contradict the claim, one per line.",
    )
    traps = Lines(
        rows=2,
        required=False,
        help_text="Outdated statements that a careless book would repeat, one per line.",
    )
    rubric = Text(rows=2, required=False, help_text="Guidance for the judge, such as tolerances.")
    tags = Lines(
        rows=4,
        required=False,
        help_text="One per line, as in “area: billing”. Changing tags needs no judging.",
    )
    evidence = Text(
        rows=8,
        required=False,
        help_text="A YAML list; an item may have path, table, commit_hash, sql and excerpt.",
    )
    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, claim: TaggedClaim | None) -> None:
        self.before = claim or TaggedClaim(ClaimSpec(""))
        spec = self.before.spec
        evidence = yaml.safe_dump(
            list(spec.evidence), sort_keys=False, allow_unicode=True, width=80
        )
        super().__init__(*args)
        self.initial = {
            **vars(spec),
            "points": () if spec.is_own_point else spec.points,
            "tags": [f"{name}: {group}" for name, group in self.before.tags.items()],
            "evidence": evidence if spec.evidence else "",
            "seen": fingerprint(claim),
        }
        self.fields["evidence"].widget.attrs.update({"class": "source", "spellcheck": "false"})
        if claim:
            self.fields["code"].disabled = True
            self.fields["code"].widget = forms.HiddenInput()

    def offer_as_new(self, code: str) -> None:
        """Keep what was typed about a claim that has been retired since."""
        posted = dict(self.data.items())
        self.data = posted | {"code": code, "seen": "", "shown": ""}
        if posted.get("seen"):
            self.add_error(None, f"Someone retired {code} meanwhile. To add it back, save again.")

    def clean_tags(self) -> dict[str, str]:
        shown = {one_line(f"{k}: {v}"): (k, v) for k, v in self.before.tags.items()}
        tags: dict[str, str] = {}
        for line in self.cleaned_data["tags"]:
            name, group = shown.get(line) or map(str.strip, line.partition(":")[::2])
            if not (name and group):
                raise forms.ValidationError(f"Write “{line[:80]}” as “name: value”.")
            if tags.setdefault(name, group) != group:
                raise forms.ValidationError(f"The tag “{name[:80]}” has two values. Keep one.")
        return tags

    def clean_evidence(self) -> Sequence[Any]:
        typed = self.cleaned_data["evidence"]
        if typed == self.initial["evidence"].strip():
            return self.before.spec.evidence
        try:
            items = load_yaml(f"{typed}\n".encode(), "")
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        return items if isinstance(items, list) else [items] if items else []

    def claim(self) -> TaggedClaim:
        """The claim as typed, checked in the same way as a claim file."""
        data, spec = self.cleaned_data, self.before.spec
        typed = ClaimSpec(
            code=data["code"],
            text=_kept([data["text"]], [spec.text])[0],
            points=_kept(data["points"], spec.points),
            forbidden=_kept(data["forbidden"], spec.forbidden),
            traps=_kept(data["traps"], spec.traps),
            rubric=_kept([data["rubric"]], [spec.rubric])[0],
            evidence=tuple(data["evidence"]),
        )
        claim = TaggedClaim(typed, data["tags"], extras_with_tags(self.before, data["tags"]))
        try:
            with reporting_warnings(None):  # they would be about keys that the form lacks
                checked = read_claims(write_claims([claim])).claims[0]
        except InputError as error:
            raise InputError(Problem(problem.cause) for problem in error.problems) from None
        return TaggedClaim(checked.spec, claim.tags, claim.extras)


def _kept(typed: Sequence[str], originals: Sequence[str]) -> tuple[str, ...]:
    by_words = {one_line(text): text for text in originals}
    return tuple(by_words.get(one_line(text), text) for text in typed)
