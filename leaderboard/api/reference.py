"""The OpenAPI schema, and a page written from it that needs no script."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator

from leaderboard.display.caching import public_page

Schema = dict[str, Any]


@cache
def openapi() -> Schema:
    generator: Any = SchemaGenerator
    return dict(generator().get_schema(public=True))


@public_page
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(openapi(), json_dumps_params={"indent": 1})


@public_page
def docs(request: HttpRequest) -> HttpResponse:
    document = openapi()
    context = {
        "info": document["info"],
        "root": request.build_absolute_uri("/api/v1/"),
        "operations": [
            _operation(path, method, operation)
            for path, methods in document["paths"].items()
            for method, operation in methods.items()
        ],
        "objects": [
            {
                "name": name,
                "description": each.get("description", ""),
                "fields": _fields(each),
                "is_request": name.endswith("Request"),
            }
            for name, each in document["components"]["schemas"].items()
            if "properties" in each
        ],
    }
    return render(request, "leaderboard/api_docs.html", context)


def _operation(path: str, method: str, operation: Schema) -> Schema:
    parameters = [
        _field(each["name"], each["schema"] | each, each.get("required", False))
        for each in operation.get("parameters", [])
        if each["in"] != "path"
    ]
    return {
        "id": operation["operationId"],
        "method": method.upper(),
        "path": path.removeprefix("/api/v1/"),
        "description": operation.get("description") or operation.get("summary", ""),
        "needs_token": {} not in operation.get("security", [{}]),
        "parameters": parameters,
        "body": _contents(operation.get("requestBody", {})),
        "responses": [
            (status, each.get("description", ""), _contents(each))
            for status, each in operation["responses"].items()
        ],
    }


def _contents(message: Schema) -> list[tuple[str, tuple[str, str]]]:
    return [(media, _kind(each["schema"])) for media, each in message.get("content", {}).items()]


def _fields(schema: Schema) -> list[Schema]:
    required = schema.get("required", [])
    return [_field(name, each, name in required) for name, each in schema["properties"].items()]


def _field(name: str, schema: Schema, is_required: bool) -> Schema:
    return {
        "name": name,
        "kind": _kind(schema),
        "is_nullable": schema.get("nullable", False),
        "is_required": is_required,
        "description": schema.get("description", ""),
    }


def _kind(schema: Schema) -> tuple[str, str]:
    """A type in words, and the name of the object, if any, that those words lead up to."""
    if "$ref" in schema:
        name = schema["$ref"].rsplit("/", 1)[1]
        target = openapi()["components"]["schemas"][name]
        return ("", name) if "properties" in target else _kind(target)
    if parts := schema.get("allOf") or schema.get("oneOf"):
        return _kind(parts[0])
    for key, words in (("items", "list of"), ("additionalProperties", "map of")):
        if isinstance(schema.get(key), dict):
            inner, name = _kind(schema[key])
            return f"{words} {inner}", name
    if "enum" in schema:
        return " | ".join(map(str, schema["enum"])), ""
    return "file" if schema.get("format") == "binary" else schema.get("type", "anything"), ""
