"""The About page's form, with a field for each stratum and for each of its groups."""

from typing import Any

from django import forms

from judging import claimsets
from judging.core.digests import digest_json
from judging.models import Benchmark
from leaderboard.core.export_format.strata_descriptions import LONGEST_DESCRIPTION
from portal.hosting import strata
from portal.hosting.forms.fields import one_line
from portal.hosting.forms.settings import AboutForm

# Django refuses a form with over 1,000 fields. `benchmark.yaml` can describe the rest.
_MOST_STRATA, _MOST_GROUPS = 20, 30


class AboutAndStrataForm(AboutForm):
    def __init__(self, *args: Any, benchmark: Benchmark) -> None:
        super().__init__(*args, benchmark=benchmark)
        # For each field, its tag and its group; no group means the tag itself.
        self._described: dict[str, tuple[str, str | None]] = {}
        claim_set = claimsets.current(benchmark) or claimsets.open_draft(benchmark)
        tags = [tag for tag in strata.preview(claim_set) if tag.is_stratum] if claim_set else []
        for tag in tags[:_MOST_STRATA]:
            stored = benchmark.strata_descriptions.get(tag.name, {})
            field = self._add(tag.name, None, stored.get("description", ""))
            field.label = f"What the stratum “{tag.name}” means"
            if tag is tags[0]:
                field.help_text = "Optional, like those below. Readers see it beside the figures."
            for group in tag.groups[:_MOST_GROUPS]:
                field = self._add(
                    tag.name, group.name, stored.get("groups", {}).get(group.name, "")
                )
                field.label = f"{tag.name}: {group.name}"

    def _add(self, tag: str, group: str | None, text: str) -> forms.Field:
        # Not numbered, because the strata may change while the page is open.
        name = f"stratum_{digest_json([tag, group])[:12]}"
        self._described[name] = tag, group
        self.fields[name] = forms.CharField(
            max_length=LONGEST_DESCRIPTION, required=False, initial=one_line(text)
        )
        return self.fields[name]

    @property
    def values(self) -> dict[str, Any]:
        described = dict(self.benchmark.strata_descriptions)
        for name, text in self.edited.items():
            if name in self._described:
                tag, group = self._described[name]
                described[tag] = _with(described.get(tag, {}), group, text)
        kept = {tag: each for tag, each in described.items() if any(each.values())}
        return super().values | {"strata_descriptions": kept}


def _with(stored: dict[str, Any], group: str | None, text: str) -> dict[str, Any]:
    description, groups = stored.get("description", ""), stored.get("groups", {})
    if group is None:
        return {"description": text, "groups": groups}
    groups = {name: each for name, each in (groups | {group: text}).items() if each}
    return {"description": description, "groups": groups}
