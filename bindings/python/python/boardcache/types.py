"""The shapes of boards, frames, review rows and host inputs."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, TypedDict

OpKind = Literal["added", "deleted", "moved", "edited"]
Liveness = Literal["online", "starting", "offline", "unknown"]


class Relation(TypedDict):
    path: str
    selectors: list[str]


class Behind(TypedDict):
    file: str
    behind: int


class _Overlay(TypedDict):
    op: OpKind
    source: str
    label: str
    seed: str
    committed: bool
    dirty: bool
    toParent: str | None


class Overlay(_Overlay, total=False):
    """What one session's worktree does to a node."""

    branch: str | None


# `pass` is a keyword.
EvalCounts = TypedDict(
    "EvalCounts", {"total": int, "pass": int, "fail": int, "stalePass": int, "staleFail": int, "empty": int}
)


class IssueCounts(TypedDict):
    open: int
    closed: int
    openIds: list[str]


class ReviewSummary(TypedDict, total=False):
    issues: IssueCounts
    evals: EvalCounts


class _Node(TypedDict):
    id: str
    parent: str | None
    path: str
    title: str
    status: str
    fmStatus: str | None
    session: str | None
    desc: str
    code: list[str]
    related: list[str]
    version: int
    drift: int
    driftFiles: list[Behind]
    overlays: list[Overlay]


class Node(_Node, total=False):
    """A spec node. A ghost is only in a worktree, and lacks the members from `hue` to `relatedDriftFiles`."""

    hue: float | None
    codeEntries: list[Relation]
    codeScoped: list[Relation]
    relatedEntries: list[Relation]
    relatedScoped: list[Relation]
    relationProblems: list[str]
    reason: str
    lastEdited: str | None
    relatedDriftFiles: list[Behind]
    reviewSummary: ReviewSummary
    ghost: Literal[True]
    body: str


class _Op(TypedDict):
    nodeId: str
    op: OpKind
    path: str
    committed: bool
    dirty: bool


class Op(_Op, total=False):
    fromPath: str
    toPath: str


class _EvalSummary(TypedDict):
    epoch: str
    generation: int
    phase: Literal["loading", "updating", "ready", "error"]


class EvalSummary(_EvalSummary, total=False):
    revision: str
    value: dict[str, Any]
    lastKnown: dict[str, Any]


class SessionNames(TypedDict):
    name: str | None
    title: str | None


class Capabilities(TypedDict):
    headless: bool


class WebPage(TypedDict):
    url: str
    key: str


class _Session(TypedDict):
    id: str
    node: str | None
    branch: str | None
    label: str
    title: str
    raw: SessionNames
    path: str
    parent: str | None
    harness: str
    capabilities: Capabilities
    launcher: str | None
    lifecycle: str
    proposal: str | None
    merges: int
    note: str | None
    status: str
    liveness: Liveness
    archived: bool
    archiveHazard: str | None
    prompt: None
    promptPreview: str | None
    created: float
    activity: str | None
    sortKey: float | None
    files: list[str]
    web: list[WebPage]
    source: str
    ops: list[Op]
    evalSummary: EvalSummary


class Session(_Session, total=False):
    """A session. One of the host's own `rows` has its own members, with `source`, `ops` and `evalSummary`."""

    zcodeChildSessionIds: list[str]


class Identity(TypedDict):
    title: str
    icon: str


class BoardData(TypedDict):
    nodes: list[Node]
    sessions: list[Session]
    identity: Identity
    issuesStamp: str


class FullFrameData(TypedDict):
    to: str
    graph: BoardData


DeltaFrameData = TypedDict("DeltaFrameData", {"from": str, "to": str, "set": dict[str, Any], "del": list[str]})


class _Reply(TypedDict):
    by: str
    at: str
    body: str


class Reply(_Reply, total=False):
    """A reply that is a remark has the optional members."""

    rid: str
    targetCodeSha: str
    resolved: bool
    resolvedBy: str
    resolvedAt: str


class _Issue(TypedDict):
    id: str
    store: str
    concern: str
    by: str
    status: str
    nodes: list[str]
    created: str
    body: str
    replies: list[Reply]
    evidence: list[str]
    labels: list[dict[str, Any]]


class Issue(_Issue, total=False):
    url: str


class _Scenario(TypedDict):
    name: str
    expected: str


class Scenario(_Scenario, total=False):
    code: list[str]
    tags: list[str]
    test: dict[str, str]


class Remark(Reply):
    ref: str
    dangling: bool


class _Reading(TypedDict):
    scenario: str
    expected: str
    codeSha: str
    blob: str | None
    fresh: bool
    staleAxes: list[str]
    blobState: str


class Reading(_Reading, total=False):
    verdict: dict[str, Any]
    ts: str
    by: str
    evaluator: str
    blobKind: str
    timelineBlob: str
    evidence: list[dict[str, str]]
    codeDrift: list[Behind]
    humanOk: dict[str, str]
    remarks: list[Remark]
    thread: Issue


class _NodeReview(TypedDict):
    id: str
    scenarios: list[Scenario]
    evals: list[Reading]
    readings: list[Reading]


class NodeReview(_NodeReview, total=False):
    hue: float | None


class Review(TypedDict):
    issues: list[Issue]
    evalNodes: list[NodeReview]
    forgeRevision: int


class Diagnostic(TypedDict):
    path: str
    line: int | None
    cause: str
    remedy: str


class Probe(TypedDict, total=False):
    liveness: Liveness
    activity: str | None
    window: bool
    stale: bool
    resident: dict[str, Any] | None
    headless: bool


class HostInputs(TypedDict, total=False):
    probes: dict[str, Probe] | None
    rows: list[dict[str, Any]] | None
    evalSummaries: dict[str, EvalSummary] | None
    forge: dict[str, Any] | None


class ProviderRequest(TypedDict):
    agedSessions: list[str]


class SummaryRequest(TypedDict):
    id: str
    path: str
    generation: int


class LogRecord(NamedTuple):
    kind: Literal["budget", "failure", "watchdog", "cache-commit", "patrol-repair", "watch", "index"]
    message: str


class Stats(TypedDict):
    """Totals since the cache was opened. `watches` and `subscribers` are levels, and `_us` is microseconds."""

    builds: int
    splices: int
    discharges: int
    publications: int
    failures: int
    repairs: int
    files_checked: int
    files_read: int
    objects_read: int
    parses: int
    source_parses: int
    derivations: int
    units_serialised: int
    boards_joined: int
    review_nodes: int
    commits_wanted: int
    commits_compared: int
    watches: int
    subscribers: int
    check_us: int
    history_us: int
    nodes_us: int
    evals_us: int
    worktrees_us: int
    sessions_us: int
    publish_us: int
    review_us: int
    index_us: int


class FeatureStatus(TypedDict):
    name: str
    ready: bool
    contract_version: int | None
    reader_contract_version: int


class IndexStatus(TypedDict):
    path: str
    state: Literal["ready", "absent", "stale", "degraded", "damaged", "newer", "foreign", "busy", "unreadable"]
    index_matches_workspace: bool
    index_newer_than_reader: bool
    writable: bool
    size_bytes: int
    readiness_bits: int
    features: list[FeatureStatus]
    writer_version: str | None
    reader_version: str
    indexed_head: str | None
    workspace_head: str | None
    last_repair: str | None
    problems: list[str]
    remedies: list[str]
