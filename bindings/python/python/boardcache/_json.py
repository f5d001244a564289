"""JSON in and out. What readers share is parsed into containers that refuse to change."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NoReturn

from ._errors import InvalidArgumentError


def _refuse(*_arguments: object, **_keywords: object) -> NoReturn:
    raise TypeError("this data is shared between reads; change a copy.deepcopy() of it, or parse the JSON yourself")


class SharedDict(dict[str, Any]):
    __slots__ = ()
    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class SharedList(list[Any]):
    __slots__ = ()
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def _share_list(items: list[Any]) -> SharedList:
    return SharedList([_share_list(item) if type(item) is list else item for item in items] if items else ())


def _share_object(members: dict[str, Any]) -> SharedDict:
    for key, value in members.items():
        if type(value) is list:
            members[key] = _share_list(value)
    return SharedDict(members)


def parse_shared(text: bytes | str) -> Any:
    return json.loads(text, object_hook=_share_object)


def _as_dict(value: object) -> dict[Any, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a value of type {type(value).__name__} cannot be written as JSON")


def encode(document: Mapping[str, object] | str | bytes) -> bytes:
    """Text and bytes are taken to be JSON already."""
    if isinstance(document, bytes):
        return document
    if not isinstance(document, (str, Mapping)):
        raise TypeError(f"expected a mapping or JSON text, not {type(document).__name__}")
    try:
        text = document if isinstance(document, str) else json.dumps(document, allow_nan=False, default=_as_dict)
        return text.encode()
    except (ValueError, RecursionError) as cause:
        raise InvalidArgumentError(f"this cannot be written as JSON in UTF-8: {cause}") from cause
