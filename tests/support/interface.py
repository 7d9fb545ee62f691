"""What programs can depend on in this code. Each subject has a list of words.

A release stores both as text files in tests/fixtures, with a line for each subject.
"""

import ast
import re
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path
from unittest import mock

from django.core.management import get_commands, load_command_class
from django.core.management.base import BaseCommand
from django.urls import URLResolver, get_resolver
from drf_spectacular.generators import SchemaGenerator

from portal import cli

ROOT = Path(cli.__file__).parents[1]
PACKAGES = ("judging", "leaderboard", "portal")


def as_text(subjects):
    return "".join(" ".join([subject, *words]) + "\n" for subject, words in subjects.items())


def read(path):
    return {subject: words for subject, *words in map(str.split, path.read_text().splitlines())}


def python_names():
    """By module: the functions, classes, methods and constants with no leading underscore."""
    found = {}
    for path in _sources():
        parts = path.relative_to(ROOT).with_suffix("").parts
        if not {"migrations", "__main__"} & set(parts):
            names = _defined(ast.parse(path.read_text()).body)
            found[".".join(parts).removesuffix(".__init__")] = list(dict.fromkeys(names))
    return dict(sorted(found.items()))


def _sources():
    return [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]


def _defined(statements):
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name[0] != "_":
            yield node.name
            for member in node.body if isinstance(node, ast.ClassDef) else ():
                if isinstance(member, ast.FunctionDef) and member.name[0] != "_":
                    yield f"{node.name}.{member.name}"
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names = [target.id for target in targets if isinstance(target, ast.Name)]
            names = ast.literal_eval(node.value) if names == ["__all__"] else names
            yield from (name for name in names if name[0] != "_" and name != "logger")


def outside_python():
    """Commands with their options, URLs, the API's parameters and keys, and variables."""
    found = {f"command:{name}": options for name, options in _commands()}
    found |= {f"url:/{_unnamed(pattern)}": () for pattern in _urls(get_resolver().url_patterns)}
    found |= dict(_operations())
    quoted = re.compile(r'"(CLAIMBOARD_[A-Z0-9_]*[A-Z0-9])"')
    found["variables"] = {name for path in _sources() for name in quoted.findall(path.read_text())}
    return {subject: sorted(words) for subject, words in sorted(found.items())}


def _commands():
    of_django = _options(BaseCommand().create_parser("claimboard", ""))
    for name, app in get_commands().items():
        if app.startswith(PACKAGES):
            parser = load_command_class(app, name).create_parser("claimboard", name)
            yield name, _options(parser) - of_django
    for name, module in cli.STANDALONE.items():
        yield name, _options(_parser_of(import_module(module).main))


def _parser_of(main):
    """Some commands build their parser inside `main`, so stop it where it would parse."""
    stop = {"autospec": True, "side_effect": InterruptedError}
    with mock.patch.object(ArgumentParser, "_parse_known_args", **stop) as parse:
        try:
            main([])
        except InterruptedError:
            return parse.call_args.args[0]
    raise AssertionError(f"{main.__module__} parsed no arguments.")


def _options(parser):
    flags = {flag: action for action in parser._actions for flag in action.option_strings}
    return {*flags, *(f"{flag}={each}" for flag in flags for each in flags[flag].choices or ())}


def _urls(patterns, prefix=""):
    for each in patterns:
        if not isinstance(each, URLResolver):
            yield f"{prefix}{each.pattern}"
        elif each.namespace != "admin" and str(each.pattern) != "accounts/":  # the libraries' own
            yield from _urls(each.url_patterns, f"{prefix}{each.pattern}")


def _unnamed(pattern):
    """A parameter's name is not part of the URL."""
    return re.sub(r"<[^>]*>|\{\w+\}", "*", pattern)


def _operations():
    schema = SchemaGenerator().get_schema(public=True)

    def keys(shape, prefix):
        if "$ref" in shape:
            shape = schema["components"]["schemas"][shape["$ref"].rpartition("/")[2]]
        inner = [shape.get("items"), shape.get("additionalProperties")]
        for part in [*inner, *shape.get("allOf", ()), *shape.get("oneOf", ())]:
            if isinstance(part, dict):
                yield from keys(part, prefix)
        for key, part in shape.get("properties", {}).items():
            yield f"{prefix}.{key}"
            yield from keys(part, f"{prefix}.{key}")

    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            words = {f"?{p['name']}" for p in operation.get("parameters", ()) if p["in"] == "query"}
            bodies = {"request": operation.get("requestBody", {}), **operation["responses"]}
            for name, body in bodies.items():
                for content in body.get("content", {}).values():
                    words.update(keys(content.get("schema", {}), name))
            yield f"{method.upper()}:{_unnamed(path)}", words
