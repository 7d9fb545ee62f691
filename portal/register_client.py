"""`claimboard register`: say what you expect before a run; list, show or abandon registrations."""

import argparse
import json
import uuid
from typing import Any
from urllib.parse import quote

import httpx

from judging.core.formats.text import storable
from portal.api_client import Exit, Stop, address, connect, request_json, say, show

_REQUIRED = ("system_name", "expectation", "falsifier")
_FIELDS = (*_REQUIRED, "above", "better_than", "team")
_SHOWN = ("status", *_FIELDS, "labels", "deadline", "url")


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    given = {key: value for key in _FIELDS if (value := getattr(options, key)) is not None}
    if empty := [key for key, value in given.items() if not value.strip()]:
        parser.error(f"--{empty[0].replace('_', '-')} is empty")
    if options.list or options.show or options.abandon:
        if given:
            parser.error("a registration cannot be changed; give its fields only to make a new one")
    elif missing := [key for key in _REQUIRED if key not in given]:
        parser.error(f"a registration needs --{missing[0].replace('_', '-')}")
    if not (options.benchmark or options.show or options.abandon):
        parser.error("give the benchmark's slug with --benchmark")
    try:
        with connect(options.url) as portal:
            _print(_send(portal, options, given), options.url, as_json=options.json)
    except Stop as stop:
        say(str(stop))
        return stop.code
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    return Exit.OK


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="claimboard register",
        description="Register a run, and print the id for `claimboard submit --registration`. "
        "The token and the exit codes are those of `claimboard submit`.",
    )
    add = parser.add_argument
    add("--url", required=True, type=address, help="the portal's URL")
    add("--benchmark", metavar="SLUG", type=storable)
    add("--json", action="store_true", help="print the whole answer, with the receipt")
    add = parser.add_argument_group("a new registration, which cannot be changed").add_argument
    add("--system-name", metavar="TEXT", type=storable)
    add("--expectation", metavar="TEXT", type=storable, help="what you expect")
    add("--falsifier", metavar="TEXT", type=storable, help="what would prove you wrong")
    add("--above", metavar="PERCENT", type=storable, help="the mean that you expect to exceed")
    add("--better-than", metavar="SLUG", type=storable, help="an entry that you expect to beat")
    add("--team", type=storable, help="which of your teams; if you have none, a new one's name")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--list", action="store_true", help="list your teams' registrations")
    add("--show", metavar="ID", type=uuid.UUID)
    add("--abandon", metavar="ID", type=uuid.UUID, help="give one up; your later entries count it")
    return parser


def _send(portal: httpx.Client, options: argparse.Namespace, given: dict[str, str]) -> Any:
    if options.show:
        return request_json(portal, "GET", f"registrations/{options.show}/")
    if options.abandon:
        return request_json(portal, "POST", f"registrations/{options.abandon}/abandon/")
    route = f"benchmarks/{quote(options.benchmark, safe='')}/registrations/"
    if options.list:
        return request_json(portal, "GET", route)
    return request_json(portal, "POST", route, json=given)


def _print(answer: Any, url: str, *, as_json: bool) -> None:
    if as_json:
        show(json.dumps(answer, indent=2))
    elif "registrations" in answer:
        for each in answer["registrations"]:
            show(f"{each['id']}  {each['status']:9}  {each['system_name']}")
        if not answer["registrations"]:
            say("Your teams have no registration on this benchmark.")
    else:
        for key in (key for key in _SHOWN if answer[key] not in ("", None)):
            say(f"{key}: {' '.join(answer[key]) if key == 'labels' else answer[key]}")
        say(f"Save its receipt with `claimboard receipt {answer['id']} --url {url} --output FILE`.")
        show(answer["id"])
