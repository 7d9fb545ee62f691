"""Registrations, made directly or through the API."""

from portal.submissions.registrations import actions

SAID = {
    "system_name": "Quillwort",
    "expectation": "Reading the invoices first finds the courier rule.",
    "falsifier": "Any run overlooks Saturday.",
}


def make_registration(benchmark, user, **fields):
    """It turns registration on, if it was off."""
    if not benchmark.takes_registrations:
        benchmark.registration = "offered"
        benchmark.save(update_fields=["registration"])
    blank = {"team": "", "above": None, "better_than": ""}
    return actions.register(benchmark, user, blank | SAID | fields)


def register(client, slug="pottery", **fields):
    route = f"/api/v1/benchmarks/{slug}/registrations/"
    return client.post(route, SAID | fields, content_type="application/json")
