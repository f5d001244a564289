"""Writes Python types that load in Python 3.9, which has neither `NotRequired` nor `|` on types at run time."""

from __future__ import annotations

import keyword

from .schema import NOTICE, Definitions, Member, Schema, cases_of, doc_lines, is_open, members_of, name_of, words_of

SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None", "any": "Any"}
PATH = "str | bytes | os.PathLike[str] | os.PathLike[bytes]"
# `Cache` declares these itself, since it takes them by position too.
POSITIONAL_OPTIONS = {"watch", "index"}
# The package gives these as objects with attributes, and all others as dictionaries.
TUPLES = {"LogRecord"}
PRELUDE = f'''"""The shapes of boards, frames, review rows, diagnostics, options and host inputs."""

# {NOTICE}
# fmt: off

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from typing import TypedDict
else:
    try:
        # Before Python 3.12, Pydantic takes only this one. It is there wherever Pydantic is.
        from typing_extensions import TypedDict
    except ImportError:
        from typing import TypedDict
'''


def is_alias(definition: Schema) -> bool:
    """A union of plain types. It is written out where it is used."""
    return not words_of(definition) and all(case.get("type") in SCALARS for case in cases_of(definition))


def type_of(schema: Schema, definitions: Definitions) -> str:
    def one(case: Schema) -> str:
        if "$ref" in case:
            name = name_of(case)
            if is_alias(definitions[name]):
                return type_of(definitions[name], definitions)
            return f"{name} | dict[str, Any]" if is_open(definitions[name]) else name
        if case.get("const") is True:
            return "Literal[True]"
        if case["type"] == "array":
            return f"list[{type_of(case['items'], definitions)}]"
        if case["type"] == "object":
            return f"dict[str, {type_of(case['additionalProperties'], definitions)}]"
        return PATH if (case.get("x-kind"), case["type"]) == ("path", "string") else SCALARS[case["type"]]

    return " | ".join(dict.fromkeys(one(case) for case in cases_of(schema)))


def docstring(schema: Schema, indent: str = "") -> list[str]:
    lines = doc_lines(schema, margin=10)
    if len(lines) <= 1:
        return [f'{indent}"""{line}"""' for line in lines]
    return [f'{indent}"""{lines[0]}', *(f"{indent}{line}".rstrip() for line in lines[1:]), f'{indent}"""']


def merged_members(union: Schema, definitions: Definitions) -> list[Member]:
    """Type checkers cannot narrow a union of dictionaries well, so it is one, which requires what all cases do."""
    cases = [{member.key: member for member in members_of(definitions[name_of(case)])} for case in cases_of(union)]
    merged: dict[str, Member] = {}
    for case in cases:
        for key, member in case.items():
            is_required = all(key in other and other[key].is_required for other in cases)
            merged.setdefault(key, member._replace(is_required=is_required))
    return list(merged.values())


def python_members(definition: Schema, definitions: Definitions) -> list[Member]:
    if "properties" not in definition:
        return merged_members(definition, definitions)
    members = [member._replace(key=member.schema.get("x-keyword", member.key)) for member in members_of(definition)]
    return [member for member in members if member.schema.get("x-keyword") not in POSITIONAL_OPTIONS]


def class_of(header: str, definition: Schema, members: list[Member], definitions: Definitions) -> str:
    lines = [f"class {header}:", *docstring(definition, "    ")]
    for key, schema, _ in members:
        if schema.get("x-kind") == "duration":
            schema = {**schema, "description": f"{schema['description']} It is given in seconds."}
        lines += [f"    {key}: {type_of(schema, definitions)}", *docstring(schema, "    ")]
    return "\n".join(lines)


def call_of(name: str, definition: Schema, members: list[Member], definitions: Definitions) -> str:
    """For keys that a class cannot have. All of them have to be required."""
    lines = [f'{name} = TypedDict("{name}", {{']
    for key, schema, is_required in members:
        assert is_required, f"{name}.{key} is optional"
        lines += [f"    # {line}" for line in doc_lines(schema, margin=6)]
        lines.append(f'    "{key}": "{type_of(schema, definitions)}",')
    return "\n".join([*lines, "})", *docstring(definition)])


def declarations(name: str, definitions: Definitions) -> list[str]:
    definition = definitions[name]
    if is_alias(definition):
        return []
    if words := [f'    "{word}",' for word, _ in words_of(definition)]:
        return ["\n".join([f"{name} = Literal[", *words, "]", *docstring(definition)])]
    if "patternProperties" in definition:
        return ["\n".join([f"{name} = dict[str, Any]", *docstring(definition)])]
    members = python_members(definition, definitions)
    required = [member for member in members if member.is_required]
    optional = [member for member in members if not member.is_required]
    if any(keyword.iskeyword(member.key) for member in members):
        return [call_of(name, definition, members, definitions)]
    if name in TUPLES:
        return [class_of(f"{name}(NamedTuple)", definition, members, definitions)]
    if not optional:
        return [class_of(f"{name}(TypedDict)", definition, required, definitions)]
    if not required:
        return [class_of(f"{name}(TypedDict, total=False)", definition, optional, definitions)]
    return [
        class_of(f"_{name}(TypedDict)", {}, required, definitions),
        class_of(f"{name}(_{name}, total=False)", definition, optional, definitions),
    ]


def module(definitions: Definitions) -> str:
    blocks = [block + "\n" for name in definitions for block in declarations(name, definitions)]
    return "\n\n".join([PRELUDE, *blocks])
