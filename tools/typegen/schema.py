"""Reads the part of JSON Schema that `boardcache schema` uses."""

from __future__ import annotations

import textwrap
from typing import Any, NamedTuple

Schema = dict[str, Any]
Definitions = dict[str, Schema]

NOTICE = "Generated from core by tools/generate_types.py. Do not edit."
WIDTH = 120


class Member(NamedTuple):
    key: str
    schema: Schema
    is_required: bool


def members_of(schema: Schema) -> list[Member]:
    """The required members in the order of their struct, and then the others by name."""
    required, properties = schema.get("required", []), schema["properties"]
    keys = required + [key for key in properties if key not in required]
    return [Member(key, properties[key], key in required) for key in keys]


def words_of(schema: Schema) -> list[tuple[str, str]]:
    """Each word of an enum with its meaning. It is empty for any other schema."""
    return [(case["const"], case["description"]) for case in schema.get("oneOf", [])]


def cases_of(schema: Schema) -> list[Schema]:
    """The alternatives that a typed program should expect. None of them has alternatives of its own."""
    if "anyOf" in schema:
        cases = schema["anyOf"][:1] if schema.get("x-usually-first") else schema["anyOf"]
        # The schema `true` allows any JSON.
        return [inner for case in cases for inner in cases_of({"type": "any"} if case is True else case)]
    if isinstance(schema.get("type"), list):
        return [{**schema, "type": name} for name in schema["type"]]
    return [schema]


def name_of(reference: Schema) -> str:
    return str(reference["$ref"]).removeprefix("#/$defs/")


def is_open(definition: Schema) -> bool:
    """Whether a host may give it further members."""
    return definition.get("additionalProperties") is True


def doc_lines(schema: Schema, margin: int) -> list[str]:
    """The description, with the meaning of each word of an enum, wrapped to leave `margin` columns."""
    lines: list[str] = []
    for paragraph in schema.get("description", "").split("\n\n"):
        lines += [*textwrap.wrap(paragraph, WIDTH - margin), ""]
    for word, meaning in words_of(schema):
        lines += textwrap.wrap(f"- `{word}`: {meaning}", WIDTH - margin, subsequent_indent="  ")
    return "\n".join(lines).strip().splitlines()
