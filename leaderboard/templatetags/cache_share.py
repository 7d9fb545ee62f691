"""How much of a job's input the provider's cache served. Show it to maintainers only."""

from django import template
from django.db.models import QuerySet

from judging.costs import cache_share
from judging.costs.cache_share import CacheShare
from judging.models import Job
from leaderboard.models import Entry

register = template.Library()


@register.simple_tag
def cache_share_of(job: Job) -> CacheShare | None:
    return cache_share.of_job(job)


@register.simple_tag
def cache_shares_of(jobs: QuerySet[Job]) -> list[tuple[Job, CacheShare]]:
    return cache_share.of_latest(jobs)


@register.simple_tag
def cache_shares_of_stopped(entry: Entry) -> list[tuple[Job, CacheShare]]:
    jobs = Job.objects.filter(books__run__entry=entry).exclude(state=Job.State.RUNNING)
    return cache_share.of_latest(jobs.distinct())
