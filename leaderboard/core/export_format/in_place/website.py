"""Adding rows to `website/leaderboard.json`. Of the rows that are there, only the rank changes."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

from judging.core.errors import InputError
from judging.core.formats.jsonfile import load_json
from leaderboard.core.export_format.in_place import json_text
from leaderboard.core.uploads.metadata import Metadata

WEBSITE = "website/leaderboard.json"
Facts = dict[str, Any]

_NAMES = ("system", "system_name", "version", "model", "effort")
# Each gives the rank of the figure at a position in a list that is sorted, best first.
_WAYS_TO_RANK: tuple[Callable[[list[float], int], int], ...] = (
    lambda figures, at: at + 1,  # 1, 2, 3 through a tie
    lambda figures, at: figures.index(figures[at]) + 1,  # 1, 1, 3
    lambda figures, at: len(set(figures[: at + 1])),  # 1, 1, 2
)


class UnknownLayout(Exception):
    """The file is valid JSON, but it is not clear where a row belongs. The message says why."""


def facts_of(slug: str, metadata: Metadata, published: dict[str, Any]) -> Facts:
    """All that a row could say about an entry. `published` is its verified_entry."""
    named = ("system_name", "version", "model", "effort", "environment_mode", "track")
    return {
        **{key: getattr(metadata, key) for key in (*named, "submitted_by")},
        "slug": slug,
        "system": metadata.system_name,
        "mode": metadata.environment_mode,
        **published,
    }


@dataclass(eq=False)
class _Row:
    text: str
    values: dict[str, Any]
    slug: str | None = None  # of its entry, once that is known

    def agrees(self, facts: Facts, *keys: str) -> bool:
        return all((self.values[k] or "") == (facts.get(k) or "") for k in keys if k in self.values)

    def likeness(self, facts: Facts) -> int:
        """0 if the row has other figures. Otherwise, the more names agree the higher."""
        if "mean_recall" not in self.values or not self.agrees(facts, "mean_recall", "runs_sorted"):
            return 0
        return 1 + sum(self.agrees(facts, key) for key in _NAMES)


class Website:
    def __init__(self, data: bytes) -> None:
        document = load_json(data, WEBSITE)
        try:
            self.text = data.decode()
        except UnicodeDecodeError:
            raise InputError("Save this file as UTF-8.", file=WEBSITE) from None
        rows = document.get("entries") if isinstance(document, dict) else None
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise UnknownLayout("It has no list of objects under the key 'entries'.")
        self.span = json_text.members(self.text)["entries"]
        spans = json_text.items(self.text, self.span.start)
        self.rows = [_Row(self.text[span.start : span.end], span.value) for span in spans]
        self.modes: dict[str, Any] = {}  # the website's own word for each environment
        self.unfilled: set[str] = set()  # keys that every row has, but whose meaning is unknown

    def shown_judges(self, known: dict[str, list[Facts]]) -> list[str]:
        """The judges whose figures the rows have, beginning with the one that has most rows."""

        def rows_of(judge: str) -> int:
            return sum(any(map(row.likeness, known[judge])) for row in self.rows)

        judges = sorted(known, key=rows_of, reverse=True)
        return [judge for judge in judges if sum(map(self._match, known[judge]))]

    def _match(self, facts: Facts) -> bool:
        free = (row for row in self.rows if row.slug is None and row.likeness(facts))
        row = max(free, key=lambda row: row.likeness(facts), default=None)
        if row is None or self.has_row(facts["slug"]):
            return False
        row.slug = facts["slug"]
        self.modes[facts["mode"]] = row.values.get("mode")
        return True

    def has_row(self, slug: str) -> bool:
        return any(row.slug == slug for row in self.rows)

    def add(self, facts: Facts) -> None:
        """A row that was left behind when the entry's folder was deleted is used again."""
        figure, rank_at = self._ranking(facts)
        facts = facts | {"mode": self.modes.get(facts["mode"], facts["mode"])}
        ranked = self._ranked()
        is_in_order = ranked == [row for row in self.rows if row in ranked]
        row = self._left_behind(facts)
        if row and row.likeness(facts):
            row.slug = facts["slug"]
            return
        position = self.rows.index(row) if row else len(self.rows)
        if row:
            self.rows.remove(row)
            ranked = self._ranked()
        new = self._filled(row or self._blank(facts), facts)
        place = sum(each.values[figure] >= facts[figure] for each in ranked)
        if is_in_order and ranked:
            position = (
                self.rows.index(ranked[place - 1]) + 1 if place else self.rows.index(ranked[0])
            )
        self.rows.insert(position, new)
        ranked.insert(place, new)
        figures = [each.values[figure] for each in ranked]
        for at, each in enumerate(ranked):
            each.text = json_text.with_values(each.text, {"rank": rank_at(figures, at)})
            each.values = json.loads(each.text)

    def content(self) -> bytes:
        if not self.span.value:  # there is no row whose spacing could be copied
            rows = [row.values for row in self.rows]
            return json_text.dump_like(
                self.text.encode(), load_json(self.text.encode(), WEBSITE) | {"entries": rows}
            )
        start, end = self.span.start, self.span.end
        array = json_text.with_items(self.text[start:end], [row.text for row in self.rows])
        return (self.text[:start] + array + self.text[end:]).encode()

    def _ranked(self) -> list[_Row]:
        """In rank order, without rows that are listed unranked beside the others."""
        ranked = [row for row in self.rows if isinstance(row.values.get("rank"), int)]
        return sorted(ranked, key=lambda row: row.values["rank"]) or list(self.rows)

    def _ranking(self, facts: Facts) -> tuple[str, Callable[[list[float], int], int]]:
        """The figure and the way of counting that give the ranks in the file."""
        ranked = self._ranked()
        keys = ("mean_recall", f"pass{len(facts['runs_sorted'])}", "any_run")
        for key, rank_at in product(keys, _WAYS_TO_RANK):
            figures: list[Any] = [row.values.get(key) for row in ranked]
            if not all(isinstance(figure, int | float) for figure in figures):
                continue
            ranks = [rank_at(figures, at) for at in range(len(ranked))]
            given = [row.values.get("rank", rank) for row, rank in zip(ranked, ranks, strict=True)]
            if figures == sorted(figures, reverse=True) and given == ranks:
                return key, rank_at
        raise UnknownLayout(f"Its rows are not ranked by {' or '.join(keys)}.")

    def _left_behind(self, facts: Facts) -> _Row | None:
        free = (row for row in self.rows if row.slug is None and row.agrees(facts, *_NAMES))
        return next((r for r in free if r.likeness(facts) or r.agrees(facts, "date")), None)

    def _blank(self, facts: Facts) -> _Row:
        """The plainest row, emptied of what it says about its own entry."""
        if not self.rows:
            figures = ("runs_sorted", "mean_recall", "ci95", f"pass{len(facts['runs_sorted'])}")
            keys = ("system", "version", "model", "effort", "date", *figures, "mode", "verified")
            values = dict.fromkeys((*keys, "submitted_by", "rank"))
            return _Row(json.dumps(values), values)
        sample = min(self._ranked(), key=lambda row: len(row.values))
        unknown = sample.values.keys() - facts.keys() - {"rank"}
        self.unfilled |= unknown
        return self._filled(sample, dict.fromkeys(unknown))

    def _filled(self, row: _Row, values: Facts) -> _Row:
        text = json_text.with_values(row.text, values)
        return _Row(text, json.loads(text), values.get("slug"))
