"""Archiving a benchmark, bringing it back, and deleting it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from judging.core.errors import InputError
from judging.models import Benchmark
from leaderboard.access import Viewer
from portal.decorators import for_maintainers
from portal.hosting import benchmark_settings, deletion


@for_maintainers
@require_POST
def archive(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    archived = request.POST.get("archived") != "no"
    benchmark_settings.configure(benchmark, viewer, {"is_archived": archived})
    messages.success(request, f"{benchmark.name} is {'' if archived else 'no longer '}archived.")
    return redirect("manage", benchmark.slug)


@for_maintainers
@require_POST
def delete(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    if request.POST.get("confirm", "").strip().lower() != benchmark.slug.lower():
        raise InputError(f"Nothing was deleted. To delete the benchmark, type {benchmark.slug}.")
    deletion.delete_benchmark(benchmark, viewer)
    messages.success(request, f"You deleted {benchmark.name}.")
    return redirect("home")
