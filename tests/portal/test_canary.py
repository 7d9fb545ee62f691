"""No route, link or export gives anyone a file that holds the canary, at any moment."""

import pytest

from judging.models import Verdict
from leaderboard import canary, entries, labelling, tasks
from leaderboard.access import OPERATOR
from tests.support.crawling import crawl, leaks
from tests.support.factories import (
    FACTS,
    client_for,
    make_published,
    make_team,
    make_user,
)

CANARY = "plum-7f3a-91c2-kite"
# Beside the canary in each file, and so in any quote of the sentence that states K-1.
NEIGHBOUR = "xylophone"


@pytest.mark.django_db
def test_a_published_file_is_withheld_from_the_moment_its_canary_is_set(benchmark):
    team, owner = make_team()
    text = f"{NEIGHBOUR} {CANARY} {FACTS['K-1']}"
    entry = make_published(benchmark, [text, "Second run.", "Third run."], team=team)
    attached = [
        entries.add_attachment(entry, kind, f"{kind}.md", text.encode())
        for kind in ("prompt", "trajectory")
    ]
    sample = labelling.draw_sample(benchmark, OPERATOR, size=18, seed=1)
    cell = Verdict.objects.get(book=entry.books[0], claim__code="K-1")
    values = {
        "slug": [benchmark.slug],
        "sample_id": [sample.pk],
        "position": [sample.cells.filter(book=entry.books[0]).first().position],
        "entry_id": [entry.pk],
        "label": [entry.books[0].label],
        "verdict_id": [cell.pk],
        "attachment_id": [attachment.pk for attachment in attached],
        "*": [entry.slug, 1],
    }

    def found(person, *words):
        return leaks(crawl(client_for(person), values, per_shape=1), [CANARY, NEIGHBOUR, *words])

    assert found(None)

    benchmark.canary = CANARY
    benchmark.save()
    canary.changed(benchmark)
    maintainer = make_user(role="maintainer", benchmark=benchmark)
    # A maintainer may read the canary itself, in the settings.
    assert leaks(crawl(client_for(maintainer), values, per_shape=1), [NEIGHBOUR]) == []

    tasks.sweep()
    assert entry.flags.filter(kind="canary").count() == 3
    assert found(owner, "contains the canary") == []
