"""An entry's citation figures, as one viewer may see them."""

from dataclasses import dataclass

from django import template
from django.http import HttpRequest

from leaderboard.access import Viewer
from leaderboard.display.name_mask import mask_seen_by
from leaderboard.models import BookCitations, Entry

register = template.Library()


@dataclass(frozen=True)
class Row:
    run: int
    figures: BookCitations
    # Kind and name. These come from the book, so only viewers who may read it get them.
    unknown: list[tuple[str, str]]

    @property
    def unlisted(self) -> int:
        return self.figures.cited - self.figures.existing - len(self.unknown)


@register.simple_tag
def citation_rows(request: HttpRequest, entry: Entry) -> list[Row]:
    viewer = Viewer(getattr(request, "user", None))
    sight = viewer.sight(entry)
    stored = BookCitations.objects.filter(book__run__entry=entry).exclude(gold=0, cited=0)
    measured = stored.select_related("book__run").defer("book__text").order_by("book__run__number")
    if not (sight.scores and measured):
        return []
    mask = mask_seen_by(viewer, entry)
    rows = []
    for figures in measured:
        shown = figures.unknown if sight.contents and figures.book.is_servable else []
        unknown = [(kind.removesuffix("s"), mask.apply(name)) for kind, name in shown]
        rows.append(Row(figures.book.run.number, figures, unknown))
    return rows
