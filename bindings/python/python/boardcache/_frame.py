"""Frames, and applying them to a parsed board."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, Literal, cast

from . import _native
from ._errors import InvalidArgumentError
from ._json import SharedDict, SharedList, parse_shared
from .types import BoardData, DeltaData, FullData


class Frame:
    """One step of the change stream: a whole board, or a patch."""

    __slots__ = ("_data", "_json", "_native")

    def __init__(self, native: _native.Frame) -> None:
        self._native = native
        self._json: bytes | None = None
        self._data: FullData | DeltaData | None = None

    @property
    def event(self) -> Literal["graph-full", "graph-delta"]:
        """The name of its server-sent event."""
        return self._native.event

    @property
    def json(self) -> bytes:
        """The event's data: UTF-8 JSON on one line."""
        if self._json is None:
            self._json = self._native.json()
        return self._json

    @property
    def data(self) -> FullData | DeltaData:
        """`json`, parsed on first use."""
        if self._data is None:
            self._data = json.loads(self.json)
        return self._data

    @property
    def from_tag(self) -> str | None:
        """The tag of the board that a patch applies to."""
        return self._native.from_tag

    @property
    def to_tag(self) -> str:
        """The tag of the board that this frame leads to."""
        return self._native.to_tag

    def __repr__(self) -> str:
        return f"<boardcache.Frame {self.event} to {self.to_tag}>"


class FullFrame(Frame):
    """A frame that holds a whole board."""

    __slots__ = ()

    @property
    def event(self) -> Literal["graph-full"]:
        return "graph-full"

    @property
    def data(self) -> FullData:
        return cast(FullData, super().data)


class DeltaFrame(Frame):
    """A frame that holds a patch."""

    __slots__ = ()

    @property
    def event(self) -> Literal["graph-delta"]:
        return "graph-delta"

    @property
    def data(self) -> DeltaData:
        return cast(DeltaData, super().data)


def frame_of(native: _native.Frame) -> FullFrame | DeltaFrame:
    return FullFrame(native) if native.event == "graph-full" else DeltaFrame(native)


class TaggedBoard(SharedDict):
    """A parsed board that knows its tag, so that a patch for another can be refused."""

    __slots__ = ("tag",)

    def __init__(self, members: Mapping[str, Any], tag: str) -> None:
        super().__init__(members)
        self.tag = tag


_MISFIT = "the patch is for another board; ask for the whole board again"


def _patched(units: list[Any], prefix: str, order: list[str] | None, changed: Mapping[str, Any]) -> list[Any]:
    """The same list if the patch does not touch it."""
    new = {key[len(prefix) :]: unit for key, unit in changed.items() if key.startswith(prefix)}
    if order is None and not new:
        return units
    held = {unit["id"]: unit for unit in units}
    ids = held.keys() if order is None else dict.fromkeys(order).keys()
    if not new.keys() <= ids or not ids - new.keys() <= held.keys():
        raise InvalidArgumentError(_MISFIT)
    return SharedList(new.get(id) or held[id] for id in ids)


def apply_frame(board: BoardData | None, frame: Frame | FullData | DeltaData) -> BoardData:
    """The board that a frame, or its parsed data, leads to from `board`. What it does not touch is shared, not copied.

    A patch for another board is refused: always if `board` came from boardcache, and otherwise if its nodes or sessions
    do not fit.
    """
    data: Any = parse_shared(frame.json) if isinstance(frame, Frame) else frame
    if not isinstance(data, Mapping) or "to" not in data or not ("graph" in data or "set" in data):
        raise TypeError("expected a Frame, or its parsed data")
    if "graph" in data:
        return cast(BoardData, TaggedBoard(data["graph"], data["to"]))
    if board is None:
        raise InvalidArgumentError("a patch needs the board that it applies to")
    if getattr(board, "tag", data["from"]) != data["from"]:
        raise InvalidArgumentError(_MISFIT)
    changed = data["set"]
    nodes = _patched(board["nodes"], "node:", changed.get("nodes#order"), changed)
    sessions = _patched(board["sessions"], "sess:", changed.get("sess#order"), changed)
    members = {**board, "nodes": nodes, "sessions": sessions, **changed.get("meta", {})}
    return cast(BoardData, TaggedBoard(members, data["to"]))
