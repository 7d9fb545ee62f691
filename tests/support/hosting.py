"""A maintainer at the hosting pages."""

import html
from dataclasses import replace

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils.html import strip_tags

from judging import claimsets
from judging.models import Benchmark
from leaderboard.access import OPERATOR
from portal.hosting import claim_edits, tasks
from tests.support.factories import client_for, drain, make_user


class Desk:
    """One benchmark's maintainer, signed in."""

    def __init__(self, benchmark):
        self.benchmark = benchmark
        self.user = make_user(role="maintainer", benchmark=benchmark)
        self.client = client_for(self.user)

    @classmethod
    def of_new_benchmark(cls, **fields):
        return cls(Benchmark.objects.create(slug="kilns", name="Kilns", **fields))

    @property
    def draft(self):
        return claimsets.open_draft(self.benchmark)

    def get(self, route, *args):
        return self.client.get(reverse(route, args=[self.benchmark.slug, *args]))

    def post(self, route, /, *args, **data):
        response = self.client.post(reverse(route, args=[self.benchmark.slug, *args]), data)
        self.benchmark.refresh_from_db()
        return response

    def submit(self, route, /, *args, **typed):
        """Send a page's form as a browser would: what it showed, with `typed` over it."""
        form = self.get(route, *args).context["form"]
        return self.post(route, *args, **as_posted(form, **typed))

    def upload(self, files, **options):
        return self.post("manage_claims", claim_files=as_uploads(files), **options)

    def on_draft(self, route, **data):
        return self.post(route, draft=self.draft.pk, **data)


def as_posted(form, **typed):
    values = {field.name: field.value() for field in form} | typed
    return {
        name: value if isinstance(value, list) else str(value).replace("\n", "\r\n")
        for name, value in values.items()
        if value is not None and value is not False
    }


def as_uploads(files):
    pairs = files.items() if isinstance(files, dict) else files
    return [
        SimpleUploadedFile(name, data.encode() if isinstance(data, str) else data)
        for name, data in pairs
    ]


def words_of(response):
    return " ".join(html.unescape(strip_tags(response.text.replace("<", " <"))).split())


def work():
    """Do what the workers would, the self-check's preparation included."""
    tasks.sweep()
    drain()


def fix_claim(benchmark, code, **parts):
    """Change parts of one claim in the draft, and give the draft."""
    claim = claim_edits.claims_of(claim_edits.working_set(benchmark))[code]
    fixed = replace(claim, spec=replace(claim.spec, **parts))
    claim_edits.save_claim(benchmark, OPERATOR, fixed, seen=claim_edits.fingerprint(claim))
    return claimsets.open_draft(benchmark)
