"""Writes the manual's page of fields."""

from __future__ import annotations

from collections.abc import Iterator

from .schema import NOTICE, Definitions, Schema, cases_of, members_of, name_of, words_of

# Each section lists the types that its roots lead to, apart from those of an earlier section.
SECTIONS = {
    "The board": ["BoardData"],
    "The review rows": ["Review"],
    "Diagnostics": ["Diagnostic"],
    "Errors": ["ErrorCode"],
    "Explanations": ["Why"],
    "The lint": ["LintRequest", "LintReport"],
    "Owners": ["OwnersRequest", "OwnersReport"],
    "Checks": ["CheckRequest", "CheckReport"],
    "Session evals": ["SessionEvals"],
    "Statistics": ["Stats"],
}
PRELUDE = f"""<!-- {NOTICE} -->
# Fields

This page lists the fields of boardcache's JSON, and the codes of its diagnostics and errors. [Concepts](concepts.md)
explains the terms, with examples. A field marked `?` may be left out. `boardcache schema` prints all of this as a JSON
Schema, along with the types of the other calls.
"""


def description(schema: Schema) -> str:
    return " ".join(schema.get("description", "").split()).replace("|", "\\|")


def type_of(schema: Schema) -> str:
    def one(case: Schema) -> str:
        if "$ref" in case:
            return f"[{name_of(case)}](#{name_of(case).lower()})"
        if "const" in case:
            return f"`{str(case['const']).lower()}`"
        if case["type"] == "array":
            return f"list of {type_of(case['items'])}"
        return str(case["type"])

    return " or ".join(dict.fromkeys(one(case) for case in cases_of(schema)))


def references(schema: Schema) -> Iterator[str]:
    for case in cases_of(schema):
        if "$ref" in case:
            yield name_of(case)
        elif "items" in case:
            yield from references(case["items"])
        elif "properties" in case:
            for member in members_of(case):
                yield from references(member.schema)


def entry(name: str, definition: Schema) -> str:
    lines = [f"### {name}", "", description(definition), ""]
    if words := words_of(definition):
        lines += ["| Word | Meaning |", "|---|---|"]
        lines += [f"| `{word}` | {description({'description': meaning})} |" for word, meaning in words]
    elif "properties" in definition:
        lines += ["| Field | Type | Meaning |", "|---|---|---|"]
        for key, schema, is_required in members_of(definition):
            lines.append(f"| `{key}`{'' if is_required else '?'} | {type_of(schema)} | {description(schema)} |")
    else:
        lines.append(f"Type: {type_of(definition)}.")
    return "\n".join(lines) + "\n"


def page(definitions: Definitions) -> str:
    contents = "".join(f"- [{title}](#{title.lower().replace(' ', '-')})\n" for title in SECTIONS)
    blocks = [PRELUDE, contents]
    listed: set[str] = set()
    for title, roots in SECTIONS.items():
        blocks.append(f"## {title}\n")
        pending = roots[::-1]
        while pending:
            name = pending.pop()
            if name not in listed:
                listed.add(name)
                blocks.append(entry(name, definitions[name]))
                pending += reversed(list(references(definitions[name])))
    return "\n".join(blocks)
