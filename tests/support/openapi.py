"""Checks a sandbox's request log against two descriptions of LangSmith that we did not write.

One is the OpenAPI description in ../shared. The other is the SDK's generated types, which are
newer: where both cover a route, the SDK decides what is required and which values are allowed.
"""

import ast
import importlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path

import langsmith
import pytest
from jsonschema import Draft202012Validator, FormatChecker
from pydantic import TypeAdapter

from goldgate.sandbox.gateway import normalise

DESCRIPTION = Path(__file__).parents[3] / "shared/langsmith/openapi-2026-07-24.json"

# What `langsmith.Client` itself sends, though neither source lists it.
SENT_BY_THE_CLIENT = {
    "GET /api/v1/examples": {"inline_s3_urls"},
    "GET /api/v1/sessions/": {"limit"},
    "POST /api/v1/feedback$": {"extra", "feedback_config_id"},
    "POST /api/v1/feedback-configs": {"is_enforced"},
    "POST /api/v1/runs$": {"attachments"},
}
# The generated client marks these for removal on 1 July 2027, but `evaluate()` still calls them.
DEPRECATED_BUT_UNAVOIDABLE = r"\w+ /api/v1/sessions"

SDK_RESOURCES = (
    *("annotation_queues", "commits", "datasets", "evaluators", "info", "online_evaluators"),
    *("repos", "runs", "sessions", "threads", "traces"),
)

FORMATS = FormatChecker(["uuid"])


@FORMATS.checks("date-time", raises=ValueError)
def _is_time(value):
    return not isinstance(value, str) or (datetime.fromisoformat(value) and "T" in value)


@dataclass
class Operation:
    """One source's JSON Schemas for one route."""

    query: dict | None = None
    body: dict | None = None
    replies: dict = field(default_factory=dict)
    is_deprecated: bool = False


def violations(requests) -> list[str]:
    """What is wrong with the requests, and with any successful replies that the log kept."""
    if not DESCRIPTION.exists():
        pytest.skip(f"{DESCRIPTION} is absent")
    ours = (request for request in requests if request.path.startswith("/api/"))
    return sorted({f"{request}: {problem}" for request in ours for problem in _problems(request)})


def _problems(request):
    route = re.sub(r"[0-9a-f-]{36}", "id", str(request))  # So that its schemas are built once.
    described, generated = _described(route), _generated(route)
    sources = [source for source in (described, generated) if source]
    if not sources:
        yield "no such route"
        return
    is_deprecated = any(source.is_deprecated for source in sources)
    if is_deprecated and not re.match(DEPRECATED_BUT_UNAVOIDABLE, str(request)):
        yield "deprecated route"
    for place, sent in (("query", request.query), ("body", request.body)):
        schemas = [schema for source in sources if (schema := getattr(source, place))]
        known = {name for schema in schemas for name in _properties(schema)}
        if isinstance(sent, dict) and (known or place == "query"):
            known.update(*(v for k, v in SENT_BY_THE_CLIENT.items() if re.match(k, str(request))))
            yield from (f"unknown {place} field {name}" for name in sent.keys() - known)
    for source in sources:
        outdated = {"required", "enum"} if generated and source is described else set()
        for place, schema, value in _checks(request, source):
            for error in Draft202012Validator(schema, format_checker=FORMATS).iter_errors(value):
                if error.validator not in outdated and not _is_allowed_in_practice(error):
                    yield f"{place}{error.json_path[1:]}: {error.message[:200]}"


def _is_allowed_in_practice(error):
    """Where the SDK's own behaviour shows that a schema is too narrow."""
    name = error.path[-1] if error.path else None
    return (
        (name == "thread_id" and error.validator == "format")
        or (name == "operation" and error.instance in ("array_add", "array_remove"))
        or (name in ("parent_commit", "parent_run_id", "session_id") and error.instance is None)
    )


def _checks(request, source):
    if source.query:
        schemas = _properties(source.query)
        typed = {
            name: _typed(texts, schemas.get(name, {})) for name, texts in request.query.items()
        }
        yield "query", source.query, typed
    if source.body:
        yield "body", source.body, request.body
    if request.reply and request.status < 300 and source.replies:
        undeclared = {"not": {}, "description": f"status {request.status} is not declared"}
        schema = source.replies.get(str(request.status), source.replies.get("2XX", undeclared))
        yield "reply", schema, json.loads(request.reply)


def _properties(schema):
    if reference := schema.get("$ref"):
        for step in reference.split("/")[1:]:
            schema = schema[step]
    return schema.get("properties", {})


def _typed(texts, schema):
    """A query parameter as the JSON value that its schema expects."""
    types = {option.get("type") for option in schema.get("anyOf", [schema])}
    if "array" in types or len(texts) > 1:
        return texts
    if types & {"integer", "number", "boolean"}:
        with suppress(ValueError):
            return json.loads(texts[0].lower())
    return texts[0]


def _best_match(routes, request):
    """Of the templates that fit, the one with the fewest parameters."""
    fits = (each for each in routes if re.fullmatch(re.sub(r"\{\w+}", "[^/]+", each), request))
    return min(fits, key=lambda template: template.count("{"), default=None)


@cache
def _description():
    document = json.loads(DESCRIPTION.read_bytes())
    routes = {
        f"{method.upper()} {normalise(path)}": operation
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
    }
    return routes, document["components"]


@cache
def _described(request):
    routes, components = _description()
    template = _best_match(routes, request)
    # A newer fixed path, such as `/items/count`, can fit an older template by accident.
    newer = _best_match(_generated_calls(), request)
    if template is None or (newer and newer.count("{") < template.count("{")):
        return None

    def json_schema(part):
        schema = part.get("content", {}).get("application/json", {}).get("schema")
        return schema and {**schema, "components": components}

    operation = routes[template]
    parameters = [each for each in operation.get("parameters", ()) if each["in"] == "query"]
    return Operation(
        query={
            "properties": {each["name"]: each["schema"] for each in parameters},
            "required": [each["name"] for each in parameters if each.get("required")],
            "components": components,
        },
        body=json_schema(operation.get("requestBody", {})),
        replies={code: json_schema(reply) or {} for code, reply in operation["responses"].items()},
        is_deprecated=operation.get("deprecated", False),
    )


@cache
def _generated_calls():
    """Each route that the generated client calls: its module, its method and the call itself."""
    root, calls = Path(langsmith.__file__).parent, {}
    for path in sorted((root / "resources").rglob("*.py")):
        parts = path.relative_to(root).with_suffix("").parts
        if not parts[1].startswith(SDK_RESOURCES):
            continue
        synchronous = path.read_text(encoding="utf-8").partition("\nclass Async")[0]
        classes = [node for node in ast.parse(synchronous).body if isinstance(node, ast.ClassDef)]
        for method in (node for each in classes for node in each.body):
            if isinstance(method, ast.FunctionDef) and (route := _route_of(method.body[-1])):
                calls[route] = (".".join(("langsmith", *parts)), method, method.body[-1].value)
    return calls


def _route_of(statement):
    source = ast.unparse(statement) if isinstance(statement, ast.Return) else ""
    if call := re.match(r"return self\._([a-z]+)\w*\((?:path_template\()?'(/[^']+)'", source):
        override = re.search(r"method='(\w+)'", source)
        return f"{(override or call)[1].upper()} {normalise(call[2])}"
    return None


@cache
def _generated(request):
    template = _best_match(_generated_calls(), request)
    older = _best_match(_description()[0], request)
    if template is None or (older and older.count("{") < template.count("{")):
        return None
    module, method, call = _generated_calls()[template]
    names = vars(importlib.import_module(module))
    arguments = {node.arg: node.value for node in ast.walk(call) if isinstance(node, ast.keyword)}

    def schema_of(node):
        schema = TypeAdapter(eval(ast.unparse(node), dict(names))).json_schema()
        in_path = re.findall(r"\{(\w+)}", template)
        return schema | {"required": [n for n in schema.get("required", ()) if n not in in_path]}

    def parameters(place):
        return schema_of(arguments[place].args[1]) if place in arguments else None

    reply = arguments.get("page") or arguments["cast_to"]
    if "TopLevelArray" in ast.unparse(reply):
        reply = ast.parse(f"list[{ast.unparse(arguments['model'])}]")
    return Operation(
        query=parameters("query"),
        body=parameters("body"),
        replies={"2XX": schema_of(reply)},
        is_deprecated=any("deprecated" in ast.unparse(each) for each in method.decorator_list),
    )
