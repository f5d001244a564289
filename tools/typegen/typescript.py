"""Writes TypeScript types."""

from __future__ import annotations

import re

from .schema import NOTICE, WIDTH, Definitions, Schema, cases_of, doc_lines, is_open, members_of, name_of, words_of

SCALARS = {
    "string": "string",
    "integer": "number",
    "number": "number",
    "boolean": "boolean",
    "null": "null",
    "any": "unknown",
}
# The package hands these out frozen, since boards share the parts that did not change.
FROZEN = {"BoardData", "DeltaData", "FullData", "Review"}
PRELUDE = f"""// {NOTICE}

/** `T` as it is handed out: read-only at every depth. */
export type Frozen<T> = T extends object ? {{ readonly [Key in keyof T]: Frozen<T[Key]> }} : T
"""


def comment(schema: Schema, indent: str = "") -> list[str]:
    lines = doc_lines(schema, margin=10)
    if len(lines) <= 1:
        return [f"{indent}/** {line} */" for line in lines]
    return [f"{indent}/**", *(f"{indent} * {line}".rstrip() for line in lines), f"{indent} */"]


def type_of(schema: Schema, definitions: Definitions, is_input: bool) -> str:
    def one(case: Schema) -> str:
        if "$ref" in case:
            name = name_of(case)
            # An index signature would refuse the host's own interfaces, and with none, a literal could add no member.
            return f"{name} | ({name} & Record<string, unknown>)" if is_open(definitions[name]) else name
        if case.get("const") is True:
            return "true"
        if case["type"] == "array":
            item = type_of(case["items"], definitions, is_input)
            return ("readonly " if is_input else "") + (f"({item})[]" if " " in item else f"{item}[]")
        if case["type"] == "object":
            return f"Record<string, {type_of(case['additionalProperties'], definitions, is_input)}>"
        return "string | URL" if (case.get("x-kind"), case["type"]) == ("path", "string") else SCALARS[case["type"]]

    return " | ".join(dict.fromkeys(one(case) for case in cases_of(schema)))


def property_name(key: str) -> str:
    """The package gives the keys of stats and of the index's status in camelCase, like all others."""
    name = re.sub("_(.)", lambda match: match[1].upper(), key)
    return name if name.isidentifier() else f"'{name}'"


def absent_markers(name: str, definitions: Definitions) -> list[str]:
    """The constant members that only the other cases of a union have. Declaring them lets a program test for them."""
    markers = []
    for union in definitions.values():
        cases = [name_of(case) for case in union.get("anyOf", []) if "$ref" in case]
        if name in cases:
            others = [definitions[case] for case in cases if case != name]
            markers += [key for other in others for key, schema, _ in members_of(other) if "const" in schema]
    return markers


def parts_of_frozen(definitions: Definitions) -> set[str]:
    """Their lists are read-only, so that a variable of such a type can hold a part of a board."""
    found: set[str] = set()
    pending = list(FROZEN)
    while pending:
        names = set(re.findall(r"#/\$defs/(\w+)", str(definitions[pending.pop()]))) - found
        found |= names
        pending += names
    return found


def body(name: str, definitions: Definitions) -> list[str]:
    definition = definitions[name]
    is_input = definition.get("writeOnly", False)
    is_shared = name in parts_of_frozen(definitions)
    lines = []
    for key, schema, is_required in members_of(definition):
        lines += comment(schema, "  ")
        written = type_of(schema, definitions, is_input or is_shared)
        # Without it, `exactOptionalPropertyTypes` would refuse a value that may be undefined.
        written += " | undefined" if is_input and not is_required else ""
        lines.append(f"  {property_name(key)}{'' if is_required else '?'}: {written}")
    for pattern, schema in definition.get("patternProperties", {}).items():
        prefix = pattern.removeprefix("^")
        lines.append(f"  [key: `{prefix}${{string}}`]: {type_of(schema, definitions, is_input)} | undefined")
    return lines + [f"  {key}?: undefined" for key in absent_markers(name, definitions)]


def declaration(name: str, definitions: Definitions) -> list[str]:
    definition = definitions[name]
    if words := [f"'{word}'" for word, _ in words_of(definition)]:
        line = f"export type {name} = {' | '.join(words)}"
        return [line] if len(line) <= WIDTH else [f"export type {name} =", *(f"  | {word}" for word in words)]
    if "properties" not in definition:
        return [f"export type {name} = {type_of(definition, definitions, is_input=False)}"]
    if name in FROZEN:
        return [f"export type {name} = Frozen<{{", *body(name, definitions), "}>"]
    return [f"export interface {name} {{", *body(name, definitions), "}"]


def module(definitions: Definitions) -> str:
    blocks = ["\n".join(comment(definitions[name]) + declaration(name, definitions)) + "\n" for name in definitions]
    return "\n".join([PRELUDE, *blocks])
