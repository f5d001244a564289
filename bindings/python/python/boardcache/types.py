"""The shapes of boards, frames, review rows, diagnostics, options and host inputs."""

# Generated from core by tools/generate_types.py. Do not edit.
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


class Acknowledgement(TypedDict):
    """A commit with a `Spec-OK` trailer that names the node."""
    commit: CommitInfo
    """The commit with the trailer."""
    checkpoint: bool
    """Whether it changes no file, and so excuses all its ancestors. Any other excuses only itself."""
    excused: list[FileDrift]
    """The changes that would count as drift without it."""


class _AffectedScenario(TypedDict):
    name: str
    """Its name, by which readings refer to it."""
    expected: str
    """What should happen."""
    impact: list[ImpactKind]
    """How it is affected."""


class AffectedScenario(_AffectedScenario, total=False):
    """A scenario that a session's work affects."""
    code: list[str]
    """The files, or `file#selector`s, whose change makes its results stale. By default it is the node's `code`."""
    tags: list[str]
    """Words that group it with others. It is left out if there are none."""
    test: ScenarioTest
    """The automated test that performs it."""


class BoardData(TypedDict):
    """The state of a project: its spec nodes, and the sessions that work on them."""
    nodes: list[BoardNode]
    """The nodes, each parent before its children, and then the ghosts."""
    sessions: list[Session]
    """The sessions, in the order in which a dashboard lists them."""
    identity: Identity
    """How the project presents itself."""
    issuesStamp: str
    """Changes when the issues do. It is `OPEN:ALL:REPLIES:LATEST`: three counts, and the time of the last activity."""


class BoardMeta(TypedDict):
    """The members of a board that are neither nodes nor sessions. A patch replaces them together."""
    identity: Identity
    """How the project presents itself."""
    issuesStamp: str
    """Changes when the issues do. It is `OPEN:ALL:REPLIES:LATEST`: three counts, and the time of the last activity."""


class _BoardNode(TypedDict):
    id: str
    """The folder's name. Where several folders share one, names of folders above are put before it, joined by `_`."""
    parent: str | None
    """The id of the nearest node in a folder above. It is null for a node at the top."""
    path: str
    """The `spec.md`, relative to the project's root."""
    title: str
    """The `title` in the file's header, or else the id."""
    status: NodeStatus
    """Where the node stands, as worked out from git and from the sessions."""
    fmStatus: str | None
    """The `status` that the file's header states, which can be any text."""
    session: str | None
    """The session that the last commit to the `spec.md` names, or else the `session` in its header."""
    desc: str
    """The `desc` in the header: a short description, or empty."""
    code: list[str]
    """The paths that the header lists under `code`: the files that the spec describes."""
    related: list[str]
    """The paths that the header lists under `related`: files that matter to the node, but do not change its status."""
    version: int
    """How many commits have changed the content of the `spec.md`. It is 0 until the file is committed."""
    drift: int
    """How far the spec is behind its code: the sum of `behind` over `driftFiles`."""
    driftFiles: list[DriftFile]
    """The `code` files that commits have changed since the spec last changed. Acknowledged commits do not count."""
    overlays: list[Overlay]
    """The changes to the `spec.md` that sessions have and the main branch does not."""


class BoardNode(_BoardNode, total=False):
    """A node of the board: one that the project has, or one that a session is adding."""
    hue: float | None
    """The node's colour, as an angle on the colour wheel. It is 210 by default, and null if it is not a number."""
    codeEntries: list[Relation]
    """The same paths, each with its selectors."""
    codeScoped: list[Relation]
    """Those of the `code` entries that have selectors."""
    relatedEntries: list[Relation]
    """The same paths, each with its selectors."""
    relatedScoped: list[Relation]
    """Those of the `related` entries that have selectors."""
    relationProblems: list[str]
    """Mistakes in the two lists, such as a path that is listed twice, as sentences for a person."""
    reason: str
    """The subject of the last of those commits, or empty."""
    lastEdited: str | None
    """The date of that commit, in ISO 8601."""
    relatedDriftFiles: list[DriftFile]
    """Like `driftFiles`, for the `related` files that have no selectors. SpexCode 0.7 leaves it out."""
    reviewSummary: ReviewSummary
    """Counts of its issues and scenarios. It is left out if the node has neither."""
    body: str
    """Always empty."""
    ghost: Literal[True]
    """Always true. No other node has this member."""


class Capabilities(TypedDict):
    """What the program that runs an agent is like."""
    headless: bool
    """Whether it runs with no terminal that a person could type into."""


class Cause(TypedDict):
    """One kind of reason why a node is affected."""
    kind: CauseKind
    """The kind."""
    paths: list[str]
    """The changed files."""
    scenarios: list[str]
    """The scenarios that are affected in this way."""
    selectorHits: list[SelectorHit]
    """The changes to the declarations that selectors name."""


CauseKind = Literal[
    "spec",
    "eval",
    "code",
    "related",
    "contract",
    "measurement",
]
"""Why a node is affected.

- `spec`: Its `spec.md` has changed.
- `eval`: Its `eval.md` has changed.
- `code`: A file that it or a scenario lists under `code` has changed.
- `related`: A file that it or a scenario lists under `related` has changed.
- `contract`: A scenario's description or expectation has changed.
- `measurement`: The session has a reading of one of its scenarios.
"""


ChangedUnits = dict[str, Any]
"""The parts of a board that a patch replaces. A node or session is under a prefix and its id."""


class _CheckReport(TypedDict):
    base: str | None
    """The commit that it was compared with. It is null if there is none, as for a first commit."""
    rev: str | None
    """The commit that was checked. It is null for the staged changes, and if a transaction adds no commit."""
    passed: bool
    """Whether no finding fails the check."""
    findings: list[Finding]
    """What the change adds. Errors come first."""


class CheckReport(_CheckReport, total=False):
    """The result of comparing a revision with its base."""
    note: str
    """Why there is nothing to check, if the project has no nodes."""


class CheckRequest(TypedDict, total=False):
    """The change to check. By default, it is all that HEAD has and the main branch does not."""
    base: str | None
    """Compare with the commit where the change left this one. By default it is HEAD for the staged changes, and the
    main branch for a commit.
    """
    failOn: list[str]
    """What fails the check besides errors: `warn` for every finding, or else kinds and rules."""
    message: str | None
    """With `staged`, the commit's message, so that its `Spec-OK` trailers count."""
    refTransaction: str | None
    """The input of git's `reference-transaction` hook. Each commit that it adds is compared with its own parents."""
    rev: str | None
    """A name that git knows a commit by, such as `main~3`."""
    staged: bool
    """Git's index, as if it were committed now."""


class ChildCounts(TypedDict):
    """The children of an issue, counted."""
    open: int
    """How many are open."""
    closed: int
    """How many are not."""


class CommitHit(TypedDict):
    """A commit that changed what a scenario measures."""
    id: str
    """Its full id."""
    subject: str
    """The first paragraph of its message."""
    date: str
    """Its author's date."""
    session: str | None
    """The session that its `Session:` trailer names."""
    staged: bool
    """Whether it stands for the staged changes. Git has no commit with its id then."""
    selectors: list[str]
    """The selectors whose code it changed. There are none if the whole file counts."""


class CommitInfo(TypedDict):
    """A commit, as an explanation names it."""
    id: str
    """Its full id."""
    subject: str
    """The first paragraph of its message."""
    date: str
    """Its author's date."""
    session: str | None
    """The session that its `Session:` trailer names."""
    staged: bool
    """Whether it stands for the staged changes. Git has no commit with its id then."""


Consistency = Literal[
    "fresh",
    "stale-ok",
    "verified",
]
"""How current a board has to be.

- `fresh`: With watching on, every write that finished before the call is in the answer. With it off,
  everything that `invalidate` has announced is.
- `stale-ok`: The last board that was built, at once, with a flag that says whether it is current. It waits
  only if there is none yet.
- `verified`: Compares everything that the board was read from with the disk first, whatever was announced.
"""


class Convention(TypedDict):
    """How a project names its checkout and its branches."""
    main: str
    """The setting `main`, or empty."""
    mainBranch: str
    """The branch that sessions merge into."""
    branchPrefix: str | None
    """What the branches of sessions start with. It is null if the setting is not text."""


class DanglingThread(TypedDict):
    """The remarks on a scenario that has been renamed or removed."""
    scenario: str
    """The name that the scenario had."""
    threadId: str
    """The id of the issue that holds the remarks."""
    thread: Issue
    """That issue."""
    remarks: list[Remark]
    """Its remarks."""


DeltaData = TypedDict("DeltaData", {
    # The tag of the board that it applies to.
    "from": "str",
    # The tag of the board that it leads to.
    "to": "str",
    # The parts of the board that are new or have changed.
    "set": "ChangedUnits",
    # The keys of the parts that are gone: `node:ID` or `sess:ID`.
    "del": "list[str]",
})
"""The data of a `graph-delta` event: a patch, which leads from one board to the next."""


class DependentScenario(TypedDict):
    """A scenario that has a file in its code."""
    node: str
    """Its node's id."""
    scenario: str
    """Its name."""
    selectors: list[str]
    """As for a node."""
    inherited: bool
    """Whether it lists no code of its own, and so has its node's."""


class Diagnostic(TypedDict):
    """A problem with a file of the project. The board is still built, though the entry for that file may be missing."""
    path: str
    """The absolute path of the file or folder."""
    line: int | None
    """The line, counted from 1, where it is known."""
    code: DiagnosticCode
    """What kind of problem it is, for programs."""
    cause: str
    """What is wrong."""
    remedy: str
    """What to do about it."""


DiagnosticCode = Literal[
    "artifact-malformed",
    "blob-unreadable",
    "comment-in-value",
    "config-not-moved",
    "file-unreadable",
    "filter-not-run",
    "folder-too-deep",
    "folder-unreadable",
    "header-misplaced",
    "header-unclosed",
    "history-shallow",
    "issue-too-deep",
    "key-case",
    "line-ends-cr",
    "link-broken",
    "link-outside-project",
    "main-branch-missing",
    "merge-conflict",
    "more-diagnostics",
    "node-id-duplicate",
    "node-ids-quoted",
    "reading-malformed",
    "record-malformed",
    "record-not-migrated",
    "record-not-in-database",
    "reply-marker-indented",
    "scenario-duplicate",
    "scenario-indent",
    "scenario-unnamed",
    "scenarios-misplaced",
    "selector-ambiguous",
    "selector-dead",
    "session-database-unusable",
    "source-syntax",
    "source-too-complex",
    "source-unreadable",
    "value-unknown",
    "watch-refused",
    "worktree-unreadable",
    "worktree-unrelated",
]
"""What kind of problem a diagnostic is about. Its wording may change between releases, and its code does not.

- `artifact-malformed`: A session's `files.json`, `web.json` or `widgets.json` does not hold what it should.
- `blob-unreadable`: A past version of a file is missing from the repository, damaged or too large.
- `comment-in-value`: A `#` comment after a scenario's name or path is read as part of it.
- `config-not-moved`: A config file is still at the root, where SpexCode 0.7 looks only if `.spec` has none.
- `file-unreadable`: A file cannot be read, is past its size limit, or is not a regular file.
- `filter-not-run`: Git would pass a spec through a filter, so it may show as edited when it is not.
- `folder-too-deep`: Folders under `.spec` are nested past the limit.
- `folder-unreadable`: A folder under `.spec` cannot be listed.
- `header-misplaced`: There is something before the `---` that opens a header.
- `header-unclosed`: A header has no closing `---`.
- `history-shallow`: The clone is shallow, so versions and drift count only the commits that it has.
- `issue-too-deep`: Issues are nested past the limit.
- `key-case`: A header's key is not in lower case, and is not read.
- `line-ends-cr`: A file's lines end in a lone CR.
- `link-broken`: A symbolic link leads to nothing.
- `link-outside-project`: A symbolic link leads out of the project, and is not followed.
- `main-branch-missing`: The main branch does not exist.
- `merge-conflict`: A file holds the markers of a merge conflict.
- `more-diagnostics`: A file has more problems than are listed.
- `node-id-duplicate`: Two nodes have the same id.
- `node-ids-quoted`: An issue lists its nodes in quotes or brackets.
- `reading-malformed`: A line of `evals.ndjson` is not a usable record.
- `record-malformed`: A session's record is not usable.
- `record-not-migrated`: A session has only a record of SpexCode 0.6, in a project of 0.7.
- `record-not-in-database`: A session has a record, and no row in the session database.
- `reply-marker-indented`: There are spaces around the marker of an issue's reply.
- `scenario-duplicate`: Two scenarios of a node have the same name.
- `scenario-indent`: A line of `eval.md` is indented so that it is not read as meant.
- `scenario-unnamed`: A scenario has no name.
- `scenarios-misplaced`: `scenarios:` is not at the start of a line in the header.
- `selector-ambiguous`: A selector's name is declared more than once in its file.
- `selector-dead`: A selector's name is not declared in its file.
- `session-database-unusable`: The session database is missing, has not been set up, or cannot be read.
- `source-syntax`: A file that is listed with a selector has a syntax error, or syntax that is too new.
- `source-too-complex`: A file that is listed with a selector is nested past the limit.
- `source-unreadable`: A file that is listed with a selector is missing, cannot be read, or is in no known
  language.
- `value-unknown`: A status, proposal or hue has a value that boardcache does not know.
- `watch-refused`: A folder cannot be watched for changes. The board is still right, but reads are slower and
  frames come later.
- `worktree-unreadable`: A session's worktree is not a git worktree, or is damaged.
- `worktree-unrelated`: A session's worktree shares no commit with the main branch.
"""


class DriftFile(TypedDict):
    """A file that has changed since a spec was written, or since a scenario was measured."""
    file: str
    """The path, relative to the project's root."""
    behind: int
    """How many commits have changed it since."""


ErrorCode = Literal[
    "INVALID_ARGUMENT",
    "NOT_A_REPOSITORY",
    "CONFIG",
    "REPOSITORY",
    "IO",
    "HOST",
    "TIMEOUT",
    "WATCHDOG",
    "CANCELLED",
    "CLOSED",
    "FORKED",
    "INDEX",
    "INTERNAL",
]
"""What kind of failure an error is.

- `INVALID_ARGUMENT`: The caller passed a value that cannot be used.
- `NOT_A_REPOSITORY`: The folder is not inside a git work tree.
- `CONFIG`: A config file, or the project's layout, has to be fixed.
- `REPOSITORY`: The repository is damaged, incomplete, or of a kind that cannot be read.
- `IO`: The operating system reported an error, or a folder that the board needs cannot be listed.
- `HOST`: The host's provider callback failed.
- `TIMEOUT`: The read's own timeout passed. The refresh goes on.
- `WATCHDOG`: A refresh took longer than the build timeout, and was cancelled.
- `CANCELLED`: The caller cancelled the call.
- `CLOSED`: The cache or subscription is closed.
- `FORKED`: The cache was opened by another process, before a `fork`.
- `INDEX`: The index cannot be written or repaired. Reads never fail with this.
- `INTERNAL`: A bug in boardcache.
"""


EvalCounts = TypedDict("EvalCounts", {
    # Those that have a result.
    "measured": "int",
    # All of them.
    "total": "int",
    # Those whose result is a pass that is not stale.
    "pass": "int",
    # Those whose result is a failure that is not stale.
    "fail": "int",
    # The others that have a result.
    "review": "int",
    # Those that have no result.
    "blind": "int",
    # How many changed user interface files belong to nodes that have no scenarios.
    "unknown": "int",
})
"""The scenarios that a session's work affects, as SpexCode counts them."""


class EvalRevision(TypedDict):
    """Names one state of a session's evals."""
    epoch: str
    """The `epoch` of the row's summary."""
    generation: int
    """The `generation` of the row's summary. It may be ahead of the last board's."""
    content: str
    """The `revision` of the row's summary. It changes whenever the summary or the model does."""


class _EvalSummary(TypedDict):
    epoch: str
    """Names the cache or host that counts the generations. Generations of different epochs cannot be compared."""
    generation: int
    """Goes up whenever something that the summary depends on changes."""
    phase: SummaryPhase
    """Whether there is a current value."""


class EvalSummary(_EvalSummary, total=False):
    """How the scenarios that a session's work affects stand. boardcache computes it, unless the host supplies its
    own.
    """
    lastKnown: KnownSummary
    """When it is not ready, the last summary that was."""
    revision: str
    """When it is ready, a name for what the value was computed from."""
    value: EvalCounts
    """When it is ready, the counts."""


class EvalTimeline(TypedDict):
    """All that has been recorded about one node's scenarios."""
    node: str
    """The id that was asked for."""
    hasEvalFile: bool
    """Whether there is an `eval.md` for that id. If not, the lists are empty."""
    scenarios: list[Scenario]
    """The scenarios that it declares, in that order."""
    readings: list[Reading]
    """Every reading that is not retracted, newest first."""
    retractions: list[Retraction]
    """The lines that withdraw a reading, newest first."""
    dangling: list[DanglingThread]
    """The remarks on scenarios that are not declared and have no reading. The oldest thread comes first."""


class _EvidenceFile(TypedDict):
    hash: str
    """The hash of its content, which is its name in the evidence folder."""
    state: EvidenceState
    """Whether it is on this machine. It is never `none`."""


class EvidenceFile(_EvidenceFile, total=False):
    """A file that shows what happened when a scenario was measured."""
    kind: str
    """Such as `image` or `video`."""


EvidenceState = Literal[
    "present",
    "miss",
    "none",
]
"""Whether an evidence file is on this machine. Git does not carry these files.

- `present`: It is here.
- `miss`: It is not here.
- `none`: The reading names no file.
"""


class FeatureStatus(TypedDict):
    """The state of one kind of stored facts."""
    name: str
    """`commits`, `facts`, `syntax` or `disk`."""
    ready: bool
    """Whether the index holds these facts completely."""
    contract_version: int | None
    """The version of their encoding and meaning that the index holds."""
    reader_contract_version: int
    """The version that this library reads and writes."""


class FileDrift(TypedDict):
    """The commits that have changed one file since a node's latest version."""
    file: str
    """The file, as the spec lists it."""
    commits: list[CommitInfo]
    """Each commit comes before its ancestors."""


class Finding(TypedDict):
    """One thing that a change makes worse."""
    node: str | None
    """The node's id. It is null for a finding that belongs to no node."""
    kind: str
    """The rule's name, with `stale` for `eval-drift`, or a diagnostic's code where one is more exact. It may also be
    `failing`, `reading-unreachable` or `acknowledgement`.
    """
    rule: LintRule | None
    """The rule of the lint, if it is a breach of one."""
    level: Level
    """How serious it is."""
    fails: bool
    """Whether it fails the check."""
    path: str
    """The file to look at, from the project's top folder."""
    line: int | None
    """The line, counted from 1, where it is known."""
    scenario: str | None
    """The scenario that it is about."""
    cause: str
    """What has become worse."""
    remedy: str
    """What to do about it."""
    commits: list[CommitInfo]
    """The commits that did it, where they are known."""


class Forge(TypedDict, total=False):
    """The issues and pull requests of a service such as GitHub. boardcache never fetches them itself."""
    host: str | None
    """The service's name, which starts each issue's id. It is `github` by default."""
    issues: list[ForgeIssue | dict[str, Any]] | None
    """The issues."""
    prs: list[PullRequest | dict[str, Any]] | None
    """The pull requests."""
    revision: int | None
    """A number that the host raises whenever this data changes. A read can wait for it. It is 0 by default."""


class ForgeComment(TypedDict, total=False):
    """A reply to an issue on the forge. A text that is left out is empty."""
    author: str | None
    """Who wrote it."""
    body: str | None
    """Its text."""
    createdAt: str | None
    """When it was written, in ISO 8601."""


class _ForgeIssue(TypedDict):
    number: int
    """Its number."""


class ForgeIssue(_ForgeIssue, total=False):
    """An issue on the forge. A text that is left out is empty."""
    author: str | None
    """Who made it."""
    body: str | None
    """Its text. A line `Spec: a, b` links it to the nodes with those ids."""
    closedAt: str | None
    """When it was closed, in ISO 8601. Only SpexCode 0.7 shows it."""
    comments: list[ForgeComment] | None
    """The replies to it."""
    createdAt: str | None
    """When it was made, in ISO 8601."""
    labels: list[Label] | None
    """Its labels."""
    state: str | None
    """`open`, in either case, or any other word for one that is closed."""
    title: str | None
    """Its title."""
    url: str | None
    """Its page."""


class FullData(TypedDict):
    """The data of a `graph-full` event: a whole board."""
    to: str
    """The board's tag, which names its content."""
    graph: BoardData
    """The board."""


class _GhostNode(TypedDict):
    id: str
    """The folder's name."""
    parent: str | None
    """The id of the nearest node or ghost in a folder above."""
    path: str
    """The `spec.md`, relative to the worktree's root."""
    title: str
    """The id."""
    status: NodeStatus
    """Always `active`."""
    version: int
    """Always 0."""
    session: str | None
    """Always null."""
    fmStatus: str | None
    """Always null."""
    desc: str
    """Always empty."""
    code: list[str]
    """Always empty."""
    related: list[str]
    """Always empty."""
    body: str
    """Always empty."""
    drift: int
    """Always 0."""
    driftFiles: list[DriftFile]
    """Always empty."""
    ghost: Literal[True]
    """Always true. No other node has this member."""
    overlays: list[Overlay]
    """The changes that sessions have made to it, of which at least one adds it."""


class GhostNode(_GhostNode, total=False):
    """A node that so far exists only in a session's worktree. Its file is not read, so most members have fixed
    values.
    """
    reviewSummary: ReviewSummary
    """Counts of its issues and scenarios. It is left out if the node has neither."""


class HostInputs(TypedDict, total=False):
    """What only the host knows. A member that is left out keeps its value, and a null one goes back to its default."""
    changedRows: dict[str, HostRow | dict[str, Any] | None] | None
    """Changes to `rows`, by the session's id: its new row, or null if it has none now. A row that is new, or has
    another `sortKey` or `created`, goes where SpexCode would list it.
    """
    evalSummaries: dict[str, EvalSummary | None] | None
    """Finished eval summaries, by the session's id. They take precedence over the summariser's."""
    forge: Forge | None
    """The issues and pull requests of a service such as GitHub."""
    probes: dict[str, Probe | None] | None
    """What each session's agent is doing, by the session's id."""
    rows: list[HostRow | dict[str, Any]] | None
    """The host's own session rows, in place of those that the records would give."""


class HostRow(TypedDict):
    """What a session row of the host's must have. All its other members are passed on to the board."""
    id: str
    """The session's id."""
    path: str
    """The path of its worktree."""


class _HostSession(TypedDict):
    id: str
    """The session's id."""
    path: str
    """The path of its worktree."""
    source: str
    """The same as `path`. An overlay names its session by it."""
    ops: list[Op]
    """Its changes to specs that the main branch does not have."""


class HostSession(_HostSession, total=False):
    """A row that the host handed in, with what boardcache adds to it."""
    evalSummary: EvalSummary
    """How the scenarios that its work affects stand. SpexCode 0.7 leaves it out."""


class Identity(TypedDict):
    """How a project presents itself, from `dashboard` in its `spexcode.json`."""
    title: str
    """The project's name. By default it is the name of its folder."""
    icon: str
    """The name of its icon. By default it is `spexcode`."""


ImpactKind = Literal[
    "code",
    "contract",
    "measurement",
]
"""How a scenario is affected.

- `code`: Its code has changed.
- `contract`: Its description or expectation has changed, or it was added or removed.
- `measurement`: The session has a reading of it.
"""


IndexAction = Literal[
    "status",
    "integrity-check",
    "update",
    "rebuild",
]
"""What to do with the index.

- `status`: Only look at it.
- `integrity-check`: Look at it, and have SQLite check every page.
- `update`: Add all that the board and the review rows need at this HEAD.
- `rebuild`: Derive everything from git again, and replace the file. This also replaces an index of a newer
  release.
"""


IndexState = Literal[
    "ready",
    "absent",
    "stale",
    "degraded",
    "damaged",
    "newer",
    "foreign",
    "busy",
    "unreadable",
]
"""The state of an index. If several apply, it is the worst of them. The board is right in every state.

- `ready`: It is complete, and was written at the commit that is checked out.
- `absent`: There is no file yet.
- `stale`: It was written at another commit, or before the shallow boundary, grafts or replace refs changed.
- `degraded`: Some kind of facts is missing or too old, and is derived from git instead.
- `damaged`: The file, or some of its rows, is damaged.
- `newer`: A newer release wrote it.
- `foreign`: The file is not a boardcache index.
- `busy`: Another process is writing it.
- `unreadable`: The file cannot be opened.
"""


class IndexStatus(TypedDict):
    """The state of a repository's index."""
    path: str
    """The index file."""
    git_folder: str
    """The git folder that all the repository's worktrees share."""
    state: IndexState
    """Its state."""
    index_matches_workspace: bool
    """The index is complete, and was written at the workspace's HEAD."""
    index_newer_than_reader: bool
    """A newer release wrote it, so this one neither reads nor writes it."""
    writable: bool
    """Whether this process may write it."""
    size_bytes: int
    """The size of the file."""
    readiness_bits: int
    """One bit for each kind of facts that is ready. It is the file's `PRAGMA user_version`."""
    features: list[FeatureStatus]
    """Each kind of facts."""
    writer_version: str | None
    """The release that last wrote it."""
    reader_version: str
    """This release."""
    indexed_head: str | None
    """HEAD when it was last written."""
    workspace_head: str | None
    """HEAD now."""
    last_repair: str | None
    """The damage that a writer last found and repaired."""
    problems: list[str]
    """What is wrong. The board is right regardless."""
    remedies: list[str]
    """What to do about it."""
    unwatched: list[Diagnostic]
    """What this cache cannot watch for changes now, each with its cause and remedy. It does not bear on `state`."""


class _Issue(TypedDict):
    id: str
    """The file's name without `.md`, or `FORGE#NUMBER`."""
    store: str
    """`local` for a file, or else the forge's name."""
    concern: str
    """Its title."""
    by: str
    """Its author."""
    status: str
    """`open` or `landed` for a file, or in SpexCode 0.7 `rejected`. From a forge, it is the forge's own state in
    lower case.
    """
    nodes: list[str]
    """The ids of the nodes that it is about."""
    created: str
    """When it was made, as its source gives it, or empty."""
    body: str
    """Its text."""
    replies: list[Reply]
    """The replies, in the order of the source."""
    evidence: list[str]
    """The hashes of the attached files, such as screenshots."""
    labels: list[Label]
    """The forge's labels."""


class Issue(_Issue, total=False):
    """An issue with all its replies. It comes from a file in the project, or from a forge such as GitHub."""
    blockedBy: list[str]
    """In SpexCode 0.7, the issues that block it."""
    childCounts: ChildCounts
    """In SpexCode 0.7, how many of its children are open and closed."""
    children: list[str]
    """In SpexCode 0.7, the issues whose parent it is."""
    closedAt: str | None
    """In SpexCode 0.7, when it was closed, if its source says so."""
    descendants: list[str]
    """In SpexCode 0.7, each child, followed by that child's descendants."""
    duplicateOf: str | None
    """In SpexCode 0.7, the first issue that it is a duplicate of."""
    duplicatedBy: list[str]
    """In SpexCode 0.7, the issues that are duplicates of it."""
    parent: str | None
    """In SpexCode 0.7, the id of the issue that it is a part of. It is null if that is unknown, or parents form a
    cycle.
    """
    relatedBy: list[str]
    """In SpexCode 0.7, the issues that call it related."""
    relations: list[IssueRelation]
    """In SpexCode 0.7, what it says of other issues that exist."""
    url: str
    """Its page on the forge. A local issue has none."""


class IssueCounts(TypedDict):
    """The issues that name a node."""
    open: int
    """How many are open."""
    closed: int
    """How many are not."""
    openIds: list[str]
    """The ids of the open ones, newest first."""


class IssueRelation(TypedDict):
    """What an issue says of another."""
    type: IssueRelationKind
    """How the two are related."""
    id: str
    """The other issue's id."""


IssueRelationKind = Literal[
    "blocks",
    "related",
    "duplicate",
]
"""How an issue is related to another.

- `blocks`: The other has to wait for it. Once it is closed, this reads `related`.
- `related`: They have to do with each other.
- `duplicate`: It repeats the other.
"""


class JudgedScenario(TypedDict):
    """A scenario's newest reading, and what has happened since."""
    scenario: str
    """The scenario's name."""
    reading: ReadingInfo
    """Its newest reading."""
    reasons: list[StaleAxis]
    """The reasons why that is stale. There are none if it is fresh."""
    cause: str
    """The reasons in words."""
    files: list[StaleFile]
    """The files that make it stale."""


class KnownSummary(TypedDict):
    """An eval summary that was computed for some generation."""
    generation: int
    """The generation that it was current for."""
    revision: str
    """A name for what it was computed from."""
    value: EvalCounts
    """The counts."""


class _Label(TypedDict):
    name: str
    """Its text."""


class Label(_Label, total=False):
    """A label that a forge has put on an issue."""
    color: str
    """Its colour, as the forge gives it."""


Level = Literal[
    "error",
    "warn",
]
"""How serious a finding is.

- `error`: SpexCode refuses a commit for it.
- `warn`: It is advice.
"""


Lifecycle = Literal[
    "active",
    "idle",
    "awaiting",
    "parked",
    "error",
    "asking",
    "queued",
    "created",
    "archived",
]
"""The state that a session's record declares.

- `active`: The agent is at work.
- `idle`: It has stopped, and declared nothing.
- `awaiting`: It has finished, and waits for a person to act on its proposal.
- `parked`: It waits for something other than a person.
- `error`: It has failed.
- `asking`: It waits for the answer to a question.
- `queued`: It has not been started yet.
- `created`: In SpexCode 0.7, it has only just been made.
- `archived`: In SpexCode 0.7, it is being closed.
"""


class LintChanges(TypedDict):
    """The changes of a branch."""
    base: str
    """The commit where it left the main branch."""
    paths: int
    """How many paths differ on disk from that commit, or are untracked."""


class _LintFinding(TypedDict):
    level: Level
    """How serious it is."""
    rule: LintRule
    """The rule."""
    path: str
    """The file to open in order to mend it, from the project's top folder."""
    msg: str
    """The cause, the remedy and the place, in one line."""


class LintFinding(_LintFinding, total=False):
    """One breach of a rule."""
    count: int
    """How many files or scenarios it stands for, if its rule gives one finding for all of them."""
    file: str
    """The file that it is about, as a spec lists it."""
    line: int
    """The line of `path`, counted from 1, where it is known."""
    scenario: str
    """The scenario that it is about."""
    spec: str
    """The id of the node that it is about."""


class _LintReport(TypedDict):
    projection: str
    """Always `spex.spec-lint.report`."""
    schemaVersion: int
    """Always 1."""
    sourceFiles: list[str]
    """The files that should each have a spec, in order. A lint of evals lists none."""
    findings: list[LintFinding]
    """The lint passes if none of them is an error."""
    tag: str
    """A hash of the other members: equal reports have equal tags, in any process."""


class LintReport(_LintReport, total=False):
    """What a lint has found. It has the form of SpexCode's own report."""
    changes: LintChanges
    """What `changed` went by."""
    diagnostics: list[Diagnostic]
    """What could not be read, such as a spec's header that is never closed. Findings may be missing because of it."""
    note: str
    """Why there is nothing to lint, if the project has no nodes."""
    skipped: bool
    """It is there, and true, if `onlyIfClaimed` has passed over the commit."""


class LintRequest(TypedDict, total=False):
    """What to lint. By default, it is the specs on disk."""
    changed: bool
    """With `evals`, only the nodes that the current branch and its uncommitted edits reach."""
    evals: bool
    """Lint the scenarios and their readings, and not the specs."""
    message: str | None
    """With `staged`, the commit's message, so that its `Spec-OK` trailers count."""
    onlyIfClaimed: bool
    """With `pending`, pass over a commit that changes no spec, no config and no file that a spec lists."""
    pending: str | None
    """A commit that is about to be put on the current branch. It is judged as SpexCode's git hook judges it."""
    preCommit: bool
    """With `evals`, only what SpexCode refuses to commit: a staged `eval.md` with a mistake of form, and staged
    evidence.
    """
    rev: str | None
    """A name that git knows a commit by, such as `main~3`."""
    staged: bool
    """Git's index, as if it were committed now."""


LintRule = Literal[
    "integrity",
    "one-govern",
    "id-format",
    "mention",
    "living",
    "anchor-drift",
    "related-drift",
    "drift",
    "anchor",
    "confusable-id",
    "coverage",
    "owners",
    "diagram-id",
    "diagram-source",
    "eval-drift",
    "eval-missing",
    "eval-coverage",
    "eval-dangling",
    "eval-owners",
    "eval-schema",
    "stray-evidence",
]
"""A rule of the lint.

- `integrity`: What a spec lists exists, is listed once, and has selectors that work. All specs are tracked by
  git.
- `one-govern`: A node has at most one path in its `code`.
- `id-format`: A node's folder has a valid name that no other node's has.
- `mention`: Each `[[id]]` in a spec names a node.
- `living`: A spec has no heading for a past version, such as `## v2`.
- `anchor-drift`: No commit has changed what a selector in `code` names since the spec last changed.
- `related-drift`: No commit has changed a `related` file since the spec last changed.
- `drift`: No commit has changed a file of `code` since the spec last changed.
- `anchor`: No selector names a TypeScript interface or type alias.
- `confusable-id`: No two nodes have names that differ in only one character.
- `coverage`: Some spec lists each source file.
- `owners`: No file is in the `code` of too many nodes.
- `diagram-id`: Each box of a node's architecture diagram is one of its children.
- `diagram-source`: Each source of such a box is a spec, or a file in some node's `code`.
- `eval-drift`: Each scenario's newest reading is fresh.
- `eval-missing`: Each scenario has a reading.
- `eval-coverage`: A node with a source file in its `code` has an `eval.md`.
- `eval-dangling`: Each remark is on a scenario that is declared or measured.
- `eval-owners`: No file is in the `code` of too many scenarios.
- `eval-schema`: Each `eval.md` is well formed, and what it lists exists.
- `stray-evidence`: No evidence of a reading is staged.
"""


Liveness = Literal[
    "online",
    "starting",
    "offline",
    "unknown",
]
"""Whether an agent is running.

- `online`: It is running.
- `starting`: It is being started.
- `offline`: It is not running.
- `unknown`: The host could not find out.
"""


LogKind = Literal[
    "budget",
    "failure",
    "watchdog",
    "cache-commit",
    "patrol-repair",
    "watch",
    "index",
]
"""What a log record is about.

- `budget`: A refresh took longer than the `budget` option.
- `failure`: A refresh failed, and the last good board is kept. Or an eval summary failed, or log records were
  dropped.
- `watchdog`: A refresh was cancelled, since it took longer than the build timeout.
- `cache-commit`: There is a new board. It is logged only in debug mode, and its message is one JSON object.
- `patrol-repair`: The periodic comparison with the disk found a change that nothing had announced.
- `watch`: A folder cannot be watched, and is checked instead.
- `index`: The index could not be used or written.
"""


class LogRecord(NamedTuple):
    """One line for the host's log. boardcache itself never prints."""
    kind: LogKind
    """What it is about."""
    message: str
    """The line."""


class NodeImpact(TypedDict):
    """What a session's work changes for one node."""
    id: str
    """The node's id."""
    causes: list[Cause]
    """Why it is affected, one for each kind."""
    scenarios: list[ScenarioImpact]
    """All the scenarios that it has at the base or now, in order of name."""


class _NodeReview(TypedDict):
    id: str
    """The node's id."""
    scenarios: list[Scenario]
    """The scenarios that its `eval.md` declares, in that order."""
    evals: list[Reading]
    """The newest reading of each scenario that has one, newest first."""
    readings: list[Reading]
    """Every reading that has not been retracted, newest first."""


class NodeReview(_NodeReview, total=False):
    """One node's scenarios and their results."""
    hue: float | None
    """The node's colour. It is left out for a ghost."""


NodeStatus = Literal[
    "pending",
    "active",
    "merged",
    "drift",
]
"""Where a node stands.

- `pending`: It is planned: its header says so and lists no code, or it has not been committed yet.
- `active`: A session is changing it.
- `merged`: It is committed, and its code has not changed since.
- `drift`: Its code has changed since the spec last did.
"""


class _Notice(TypedDict):
    error: NoticeError | None
    """Why the last refresh failed, or else why a tag is missing. It is null while all is well."""


class Notice(_Notice, total=False):
    """The present state of what no frame shows. A tag is there if it was asked for and could be computed."""
    diagnostics: str
    """The tag of the latest board's diagnostics."""
    evalLint: str
    """The `tag` of the lint of the evals on disk."""
    lint: str
    """The `tag` of the lint of the specs on disk."""
    review: str
    """The tag of the latest board's review rows."""


class NoticeError(TypedDict):
    """A failure, as a call would report it."""
    code: ErrorCode
    """Its kind."""
    message: str
    """Its cause, and the remedy if there is one."""


class NoticeRequest(TypedDict, total=False):
    """The tags that notices should have. With none, they tell only of failures and recoveries."""
    diagnostics: bool
    """That of the board's diagnostics."""
    evalLint: bool
    """That of the lint of the evals on disk."""
    lint: bool
    """That of the lint of the specs on disk."""
    review: bool
    """That of the board's review rows."""


class _Op(TypedDict):
    nodeId: str
    """The id of the node, or the name of its folder if the project has no such node."""
    op: OpKind
    """What the session did."""
    path: str
    """The `spec.md`, relative to the worktree's root. For a move it is the new path."""
    committed: bool
    """Whether the session's commits change the file."""
    dirty: bool
    """Whether the file has changes that the session has not committed."""


class Op(_Op, total=False):
    """A change to one `spec.md` that a session has and the main branch does not."""
    fromPath: str
    """For a move, the old path."""
    toPath: str
    """For a move, the new path."""


OpKind = Literal[
    "added",
    "deleted",
    "moved",
    "edited",
]
"""What a session did to a `spec.md`.

- `added`: It made the file.
- `deleted`: It removed the file.
- `moved`: It gave the file another path, and may have edited it too.
- `edited`: It changed the file in place.
"""


class OptionValues(TypedDict, total=False):
    """The options of a cache that are values. One that is left out or null has its default."""
    budget: float | None
    """A refresh that takes longer is logged. By default `SPEXCODE_BOARD_BUDGET_MS`, or else 1.5 s. It is given in
    seconds.
    """
    build_timeout: float | None
    """A refresh that takes longer is cancelled. By default `SPEXCODE_BOARD_BUILD_TIMEOUT_MS`, or else 120 s. A year
    or more is no limit. It is given in seconds.
    """
    compute_summaries: bool | None
    """Whether to compute the sessions' eval summaries while there is a subscriber. A summariser, or a summary that
    the host hands in, comes first. On by default.
    """
    debug: bool | None
    """Log a `cache-commit` record for each new board. By default, whether `SPEXCODE_BOARD_DEBUG` is `1`."""
    home: str | bytes | os.PathLike[str] | os.PathLike[bytes] | None
    """SpexCode's home folder. By default `SPEXCODE_HOME`, or else `~/.spexcode`."""
    index_path: str | bytes | os.PathLike[str] | os.PathLike[bytes] | None
    """The index file. By default it is in the user's cache folder, one for each repository."""
    issues_dir: str | bytes | os.PathLike[str] | os.PathLike[bytes] | None
    """The folder of local issues. By default `SPEXCODE_ISSUES_DIR`, or else the project's own."""
    max_watches: int | None
    """The most folders to watch. The project's come before the sessions', and the rest are checked on the disk
    instead. On macOS one watch covers a folder with all that is below it. With 0, no watcher is started at all.
    Unlimited by default.
    """
    patrol: float | None
    """How often everything is compared with the disk while the cache is in use. 15 s by default, and never with
    zero. It is given in seconds.
    """
    read_only: bool | None
    """Use the index, and never write it or any file beside it. Off by default."""
    resume_depth: int | None
    """How many of the latest boards a subscriber can resume from. By default `SPEXCODE_BOARD_RESUME_DEPTH`, or else
    64.
    """
    retry_backoff: float | None
    """The pause after a failed refresh. By default `SPEXCODE_BOARD_RETRY_BACKOFF_MS`, or else 1 s. It is given in
    seconds.
    """
    share: bool | None
    """Whether to share history and parsed files with the other caches of this process. The board is the same either
    way. On by default.
    """
    single_read: bool | None
    """Says that the program reads one board and exits, as a hook does. Nothing is watched, and no time is spent on
    finding edits that were made during the build. Off by default.
    """
    spexcode: SpexcodeVersion | None
    """The version of SpexCode whose board is built. By default it is 0.7 while the project has a
    `.spec/spexcode.json` or session records of 0.7, and otherwise 0.6.
    """
    threads: int | None
    """The most threads that one build keeps busy. By default the number of cores, but at most 8."""
    timeout: float | None
    """How long a read waits unless it says otherwise. By default `SPEXCODE_BOARD_TIMEOUT_MS`, or else 20 s. A year
    or more is no limit. It is given in seconds.
    """
    track_summaries: bool | None
    """Watch all that a session's eval summary depends on, and name the sessions that it has changed for in the
    provider's next request. It is for a host that keeps summaries itself. Off by default.
    """


class _Overlay(TypedDict):
    op: OpKind
    """What the session did to the `spec.md`."""
    source: str
    """The path of the session's worktree."""
    label: str
    """A short name for the session: its node (in SpexCode 0.6), or else its branch, or else its path."""
    seed: str
    """The session's id. Of several sessions with one worktree, it is the last on the board."""
    committed: bool
    """Whether the session's commits change the file."""
    dirty: bool
    """Whether the file has changes that the session has not committed."""
    toParent: str | None
    """For a move, the id of the node that it is moved under. Otherwise it is null."""


class Overlay(_Overlay, total=False):
    """A session's change to a node, as the node shows it."""
    branch: str | None
    """The session's git branch, as its record gives it."""


class OwnersReport(TypedDict):
    """The owners of some files."""
    maxOwners: int
    """How many nodes may govern one whole file before the lint warns."""
    paths: list[PathOwners]
    """One for each path that was asked about."""


class OwnersRequest(TypedDict, total=False):
    """The files to ask about. By default, the specs on disk answer."""
    paths: list[str]
    """Each may end in `:LINE`. A relative one starts at the folder that the cache was opened on if the file is
    there, and otherwise at the project's top folder.
    """
    rev: str | None
    """A name that git knows a commit by, such as `main~3`."""
    scenarios: bool | None
    """Whether to look for scenarios too, which reads every `eval.md`. By default it does."""
    staged: bool
    """Git's index, as if it were committed now."""


class OwningNode(TypedDict):
    """A node that lists a file."""
    node: str
    """Its id."""
    spec: str
    """Its `spec.md`, from the project's top folder."""
    desc: str
    """Its description."""
    selectors: list[str]
    """The selectors that it lists the file with or, for a line, those that hold it. There are none for the whole
    file.
    """


class PathOwners(TypedDict):
    """The owners of a file, or of one of its lines."""
    path: str
    """From the project's top folder."""
    line: int | None
    """The line that was asked about, counted from 1."""
    governors: list[OwningNode]
    """The nodes that have it in their `code`."""
    references: list[OwningNode]
    """The nodes that have it in their `related`."""
    scenarios: list[DependentScenario]
    """The scenarios that have it in their code."""


class Probe(TypedDict, total=False):
    """What the host has observed of one session's agent."""
    activity: str | None
    """What it is doing, in words for a person. It is shown while the agent is online."""
    headless: bool | None
    """Whether it runs with no terminal. By default that follows from its harness."""
    liveness: Liveness | None
    """Whether it is running. By default it is offline. A `codex-headless` agent is instead online by default in
    SpexCode 0.6, and goes by `resident` in 0.7.
    """
    resident: Resident | None
    """For a Codex session: the server that may hold it. It is null if the host knows of none."""
    stale: bool | None
    """For an archived session: whether its record changed while the host was looking."""
    window: bool | None
    """For an archived session: whether its terminal window still exists."""


class ProjectLayout(TypedDict):
    """Where a project's main checkout and its sessions' worktrees are."""
    main: str
    """The setting `main`, or else the path of the main checkout."""
    convention: Convention
    """The settings that name these things."""
    worktrees: list[Worktree]
    """The main checkout, then the sessions in the order of their folders' names, then those with unusable records."""


Proposal = Literal[
    "merge",
    "nothing",
    "close",
]
"""What an agent that has finished asks a person to do.

- `merge`: Merge its work.
- `nothing`: Nothing.
- `close`: Close the session.
"""


class ProviderRequest(TypedDict):
    """What the host's provider is asked, whenever sessions are listed. It answers with host inputs."""
    agedSessions: list[str]
    """The ids of the sessions whose eval summaries a change has made out of date, if the cache tracks that."""
    changedSessions: list[str] | None
    """The ids of the sessions whose records or rows in the session database have changed since the last answer. The
    provider may answer for those alone, with `changedRows`. It is null if anything may have changed: the first
    time, after `invalidate` or a failure, and on each patrol.
    """


class PullRequest(TypedDict, total=False):
    """A pull request on the forge. One from a branch `node/ID…` links the issues that it closes to the node `ID`."""
    closesIssues: list[int] | None
    """The numbers of the issues that it closes. Anything else in the list is skipped."""
    headRefName: str | None
    """The name of its branch."""


class _Reading(TypedDict):
    scenario: str
    """The scenario's name."""
    expected: str
    """What the scenario now says should happen. It is empty if the scenario is no longer declared."""
    codeSha: str
    """The commit that was measured."""
    blob: str | None
    """The hash of the main evidence file: the first video, or else the first file."""
    fresh: bool
    """Whether it still applies. It is true when `staleAxes` is empty."""
    staleAxes: list[StaleAxis]
    """The reasons why it is stale."""
    blobState: EvidenceState
    """Whether the main evidence file is on this machine."""


class Reading(_Reading, total=False):
    """One result of a scenario, measured at one commit: a line of `evals.ndjson`, and whether it still holds."""
    blobKind: str
    """The kind of the main evidence file."""
    by: str
    """Who filed the result."""
    codeDrift: list[DriftFile]
    """If its code has changed, the files that have. It is left out if there are none."""
    evaluator: str
    """What did the measuring."""
    evidence: list[EvidenceFile]
    """The files that show what happened, such as screenshots. It is left out if there are none."""
    humanOk: SignOff
    """A person's approval of it."""
    remarks: list[Remark]
    """The remarks on this very reading. It is left out if there are none."""
    thread: Issue
    """The issue that holds the remarks on this scenario."""
    timelineBlob: str
    """The hash of a file that says which step happens when in the video."""
    ts: str
    """When it was measured."""
    verdict: Verdict
    """How it came out."""


class ReadingInfo(TypedDict):
    """A reading, as an explanation names it."""
    codeSha: str
    """The commit that was measured."""
    ts: str | None
    """When it was measured."""
    passed: bool | None
    """Whether it passed. It is null if the reading says neither `pass` nor `fail`."""


class Relation(TypedDict):
    """A path that a node or scenario lists, with all the selectors that it gives for that path."""
    path: str
    """The path, relative to the project's root."""
    selectors: list[str]
    """The names after `#`. Each picks one function, class or the like. With none, the whole file is meant."""


class _Remark(TypedDict):
    rid: str
    """Its id within its issue."""
    ref: str
    """Its id in the project: `ISSUE#RID`."""
    by: str
    """Its author."""
    at: str
    """When it was written."""
    body: str
    """Its text."""
    targetCodeSha: str
    """The commit of the reading that it objects to, or empty."""
    resolved: bool
    """Whether somebody has resolved it."""
    dangling: bool
    """Whether no reading measured the commit that it names. It is then shown on the scenario's newest reading."""


class Remark(_Remark, total=False):
    """An objection to a reading."""
    resolvedAt: str
    """When it was resolved. It is left out if that is not known."""
    resolvedBy: str
    """Who resolved it. It is left out if that is not known."""


class _Reply(TypedDict):
    by: str
    """Its author."""
    at: str
    """When it was written, as its source gives it."""
    body: str
    """Its text."""


class Reply(_Reply, total=False):
    """A reply to an issue. One that has a `rid` is a remark."""
    resolved: bool
    """Whether somebody has resolved it."""
    resolvedAt: str
    """When it was resolved."""
    resolvedBy: str
    """Who resolved it."""
    rid: str
    """The remark's id within its issue."""
    targetCodeSha: str
    """The commit of the result that it objects to, or empty."""


class Resident(TypedDict, total=False):
    """A server that runs many Codex sessions in one process, as it concerns one of them."""
    error: str | None
    """Why it did not answer."""
    healthy: bool
    """Whether the server answered. It is true by default."""
    loaded: bool
    """Whether it still has the session loaded."""


class Retraction(TypedDict):
    """Withdraws a reading. It has whatever other members its author gave it."""
    scenario: str
    """The reading's scenario."""
    retracts: str
    """The reading's `ts`."""


class Review(TypedDict):
    """The detail behind the counts on a board: every issue, and every result of every scenario."""
    issues: list[Issue]
    """Every issue, newest first, apart from those that hold the remarks on a scenario."""
    evalNodes: list[NodeReview]
    """The nodes that have an `eval.md`, in the board's order."""
    forgeRevision: int
    """The revision of the host's forge data that the issues were made with."""


class ReviewSummary(TypedDict, total=False):
    """Counts of what the review rows hold for one node."""
    evals: ScenarioCounts
    """It is left out if the node has no `eval.md`."""
    issues: IssueCounts
    """It is left out if no issue names the node."""


class _Scenario(TypedDict):
    name: str
    """Its name, by which readings refer to it."""
    expected: str
    """What should happen."""


class Scenario(_Scenario, total=False):
    """A check of a node's behaviour, as its `eval.md` declares it."""
    code: list[str]
    """The files, or `file#selector`s, whose change makes its results stale. By default it is the node's `code`."""
    tags: list[str]
    """Words that group it with others. It is left out if there are none."""
    test: ScenarioTest
    """The automated test that performs it."""


ScenarioCounts = TypedDict("ScenarioCounts", {
    # All the scenarios, which is the sum of the other five.
    "total": "int",
    # Those that passed, and are not stale.
    "pass": "int",
    # Those that failed, and are not stale.
    "fail": "int",
    # Those that passed, and are stale.
    "stalePass": "int",
    # Those that failed, and are stale.
    "staleFail": "int",
    # Those with no result, or with one that is neither a pass nor a failure.
    "empty": "int",
})
"""A node's scenarios, counted by the newest result of each. A result is stale once what it measured has changed."""


class ScenarioDelta(TypedDict):
    """How a scenario's declaration has changed."""
    kind: ScenarioDeltaKind
    """In one word."""
    semantic: bool
    """Whether its description or expectation differs, which makes its readings stale."""
    metadata: bool
    """Whether its tags, test, related files or code differ."""
    metadataOnly: bool
    """Whether only those differ."""


ScenarioDeltaKind = Literal[
    "added",
    "removed",
    "modified",
    "unchanged",
]
"""What has happened to a scenario's declaration.

- `added`: It is new.
- `removed`: It is gone.
- `modified`: It differs.
- `unchanged`: It is the same.
"""


class ScenarioImpact(TypedDict):
    """What a session's work changes for one scenario."""
    name: str
    """The scenario's name."""
    state: ScenarioState
    """Whether it is declared at the base, now, or both."""
    impact: list[ImpactKind]
    """How it is affected. It is empty if it is not."""
    selectorHits: list[SelectorHit]
    """The changes to the declarations that its selectors name."""
    baseEffectiveCode: list[Relation]
    """Its code at the base: its own list, or else its node's."""
    headEffectiveCode: list[Relation]
    """Its code now."""
    baseScenarioHash: str | None
    """The hash of its description and expectation at the base."""
    headScenarioHash: str | None
    """That hash now."""
    delta: ScenarioDelta
    """How its declaration has changed."""


ScenarioState = Literal[
    "added",
    "removed",
    "present",
]
"""Where a scenario is declared.

- `added`: Only now.
- `removed`: Only at the base.
- `present`: At both.
"""


class _ScenarioTest(TypedDict):
    path: str
    """The test's file."""


class ScenarioTest(_ScenarioTest, total=False):
    """The automated test that performs a scenario."""
    name: str
    """The test's name within the file. It is left out if none is given."""


Scope = Literal[
    "full",
    "sessions",
]
"""What a host says has changed.

- `full`: Anything. All that the board was read from is compared with the disk, and what differs is computed
  again.
- `sessions`: The sessions: their records, or what the provider would say.
"""


class SelectorHit(TypedDict):
    """One change to declarations that selectors name."""
    path: str
    """The path that the selectors are on."""
    commit: str
    """The commit, or `worktree` for a change that is not committed."""
    selectors: list[str]
    """The selectors whose declarations it changed."""


class _Session(TypedDict):
    id: str
    """The session's id."""
    branch: str | None
    """Its git branch."""
    label: str
    """A name that seldom changes: its name, or else its node, recorded title, branch or id."""
    title: str
    """A headline: its name, or else its activity, note, prompt or label."""
    raw: SessionNames
    """The name and the title as the record has them."""
    path: str
    """The path of its worktree. It is empty if the record cannot be read."""
    parent: str | None
    """The id of the session that started it."""
    harness: str
    """The program that runs the agent, such as `claude` or `codex`."""
    capabilities: Capabilities
    """What that program is like."""
    launcher: str | None
    """The name of the launch configuration that started it."""
    lifecycle: Lifecycle
    """The state that its record declares."""
    proposal: Proposal | None
    """What the agent asks a person to do with its work."""
    merges: float
    """How often its work has been merged."""
    note: str | None
    """The agent's last note."""
    status: SessionStatus
    """One word for a person, made of the lifecycle, the proposal and the liveness."""
    liveness: Liveness
    """Whether the agent is running, as the host reports it."""
    archived: bool
    """Always false. An archived session is listed only while it may still be running: see `archiveHazard`."""
    archiveHazard: str | None
    """For a session that was archived, why it may still be running. Otherwise it is null."""
    prompt: None
    """Always null, since the whole prompt is not on the board."""
    promptPreview: str | None
    """The first line of the task that the agent was given, cut to 60 characters."""
    created: float
    """When it was made, in milliseconds since 1970."""
    activity: str | None
    """What the agent is doing, as the host reports it, while it is online."""
    sortKey: float | None
    """Takes the place of `created` in ordering the sessions."""
    files: list[str]
    """The absolute paths of the files that the agent has offered for viewing."""
    web: list[WebPage]
    """The local web pages that it has offered."""
    source: str
    """The same as `path`. An overlay names its session by it."""
    ops: list[Op]
    """Its changes to specs that the main branch does not have."""


class Session(_Session, total=False):
    """One coding agent's job, with a git worktree of its own. Most of it comes from its record: `session.json` in
    SpexCode 0.6, and `runtime.json` with a row of the session database in 0.7.

    If the host hands in its own rows, each has the host's members instead, with `source`, `ops` and
    `evalSummary`.
    """
    closedAt: str | None
    """In SpexCode 0.7, when it was closed. It is always null, since a closed session is not listed."""
    evalSummary: EvalSummary
    """How the scenarios that its work affects stand. SpexCode 0.7 leaves it out."""
    issue: str | None
    """In SpexCode 0.7, the first of `issues`."""
    issues: list[str]
    """In SpexCode 0.7, the ids of the issues that it works on."""
    node: str | None
    """The id of the node that it was started for. SpexCode 0.7 leaves it out."""
    stale: bool
    """It is true while the session database cannot be read, so that `lifecycle`, `proposal`, `note` and `parent` are
    as they were last read. Otherwise it is left out.
    """
    uploadedFiles: list[UploadedFile]
    """In SpexCode 0.7, those of `files` that a person has uploaded."""
    widgets: list[Widget]
    """In SpexCode 0.7, the small pages that the agent has put into its conversation, by name."""
    zcodeChildSessionIds: list[str]
    """The ids of the sessions that the `zcode` harness has started under this one. It is left out if there are none."""


class SessionEvals(TypedDict):
    """The scenarios that one session's work affects, and their results."""
    summary: EvalCounts
    """The counts, as the session's row shows them."""
    model: SessionModel
    """The detail behind the counts."""
    evalRevision: EvalRevision
    """Which summary on the session's row this belongs to."""
    impactRevision: str
    """A digest of the model's `impact`."""
    diagnostics: list[Diagnostic]
    """What is wrong with the worktree's files, such as a selector that names nothing."""


class SessionImpact(TypedDict):
    """What a session's work changes, node by node."""
    base: str
    """The commit at which the session left the main branch."""
    head: str
    """The worktree's HEAD."""
    nodes: list[NodeImpact]
    """The nodes that are affected or whose scenarios have changed, in order of id."""


class SessionModel(TypedDict):
    """The nodes and scenarios that a session's work affects."""
    id: str
    """The session's id."""
    node: str | None
    """The node that the session was started for."""
    branch: str | None
    """The session's branch."""
    title: str
    """That node's title, or else the node, the branch or the start of the id."""
    nodes: list[SessionNode]
    """The affected nodes that have scenarios, or need some. Those with most results from this session come first."""
    impact: SessionImpact
    """Why each node and scenario is affected."""


class SessionNames(TypedDict):
    """The names in a session's record."""
    name: str | None
    """The name that a person gave it."""
    title: str | None
    """The title that it was made with."""


class SessionNode(TypedDict):
    """One affected node, as the session's worktree has it."""
    id: str
    """The node's id."""
    title: str
    """Its title."""
    hue: float | None
    """Its colour."""
    desc: str
    """Its description."""
    hasEvalFile: bool
    """Whether it has an `eval.md`."""
    uncoveredFrontend: bool
    """Whether it has no `eval.md`, although the session changed user interface files that it lists."""
    unknownCoverage: list[str]
    """The user interface files that make `uncoveredFrontend` true."""
    causes: list[Cause]
    """Why it is affected."""
    scenarios: list[AffectedScenario]
    """Its affected scenarios, in the order of its `eval.md`."""
    evals: list[SessionReading]
    """Every reading of those scenarios, newest first, judged at the worktree's HEAD."""


class _SessionReading(TypedDict):
    scenario: str
    """The scenario's name."""
    expected: str
    """What the scenario now says should happen. It is empty if the scenario is no longer declared."""
    codeSha: str
    """The commit that was measured."""
    blob: str | None
    """The hash of the main evidence file: the first video, or else the first file."""
    fresh: bool
    """Whether it still applies. It is true when `staleAxes` is empty."""
    staleAxes: list[StaleAxis]
    """The reasons why it is stale."""
    blobState: EvidenceState
    """Whether the main evidence file is on this machine."""
    inSession: bool
    """Whether the session filed it, or it measured one of the session's own commits."""


class SessionReading(_SessionReading, total=False):
    """A reading, as a session sees it."""
    blobKind: str
    """The kind of the main evidence file."""
    by: str
    """Who filed the result."""
    codeDrift: list[DriftFile]
    """If its code has changed, the files that have. It is left out if there are none."""
    evaluator: str
    """What did the measuring."""
    evidence: list[EvidenceFile]
    """The files that show what happened, such as screenshots. It is left out if there are none."""
    humanOk: SignOff
    """A person's approval of it."""
    remarks: list[Remark]
    """The remarks on this very reading. It is left out if there are none."""
    thread: Issue
    """The issue that holds the remarks on this scenario."""
    timelineBlob: str
    """The hash of a file that says which step happens when in the video."""
    ts: str
    """When it was measured."""
    verdict: Verdict
    """How it came out."""


SessionStatus = Literal[
    "working",
    "idle",
    "starting",
    "offline",
    "unknown",
    "queued",
    "created",
    "parked",
    "asking",
    "error",
    "review",
    "close-pending",
    "done",
    "retired",
    "corrupt",
]
"""How a session stands, in one word for a person.

- `working`: The agent is running and at work.
- `idle`: It is running, and has stopped working.
- `starting`: It is being started.
- `offline`: It should be running, and is not.
- `unknown`: It should be running, and the host could not find out whether it is.
- `queued`: It has not been started yet.
- `created`: In SpexCode 0.7, it has only just been made.
- `parked`: It waits for something other than a person.
- `asking`: It waits for the answer to a question.
- `error`: It has failed.
- `review`: It has finished, and asks for a merge.
- `close-pending`: It has finished, and asks to be closed.
- `done`: It has finished, and asks for nothing.
- `retired`: Its worktree is gone.
- `corrupt`: Its record cannot be read.
"""


class SignOff(TypedDict, total=False):
    """A person's approval of a reading."""
    by: str
    """Who gave it."""
    ts: str
    """When it was given."""


class _Spec(TypedDict):
    id: str
    """The folder's name. Where several folders share one, names of folders above are put before it, joined by `_`."""
    parent: str | None
    """The id of the nearest node in a folder above. It is null for a node at the top."""
    path: str
    """The `spec.md`, relative to the project's root."""
    title: str
    """The `title` in the file's header, or else the id."""
    status: NodeStatus
    """Where the node stands, as worked out from git and from the sessions."""
    fmStatus: str | None
    """The `status` that the file's header states, which can be any text."""
    session: str | None
    """The session that the last commit to the `spec.md` names, or else the `session` in its header."""
    hue: float | None
    """The node's colour, as an angle on the colour wheel. It is 210 by default, and null if it is not a number."""
    desc: str
    """The `desc` in the header: a short description, or empty."""
    code: list[str]
    """The paths that the header lists under `code`: the files that the spec describes."""
    codeEntries: list[Relation]
    """The same paths, each with its selectors."""
    codeScoped: list[Relation]
    """Those of the `code` entries that have selectors."""
    related: list[str]
    """The paths that the header lists under `related`: files that matter to the node, but do not change its status."""
    relatedEntries: list[Relation]
    """The same paths, each with its selectors."""
    relatedScoped: list[Relation]
    """Those of the `related` entries that have selectors."""
    relationProblems: list[str]
    """Mistakes in the two lists, such as a path that is listed twice, as sentences for a person."""
    version: int
    """How many commits have changed the content of the `spec.md`. It is 0 until the file is committed."""
    reason: str
    """The subject of the last of those commits, or empty."""
    lastEdited: str | None
    """The date of that commit, in ISO 8601."""
    drift: int
    """How far the spec is behind its code: the sum of `behind` over `driftFiles`."""
    driftFiles: list[DriftFile]
    """The `code` files that commits have changed since the spec last changed. Acknowledged commits do not count."""
    overlays: list[Overlay]
    """The changes to the `spec.md` that sessions have and the main branch does not."""
    body: str
    """All that follows the header, trimmed."""
    parts: SpecParts | None
    """It is null if the body has neither of the two headings."""


class Spec(_Spec, total=False):
    """A node with its text. Sessions and issues play no part: `overlays` is empty, and `reviewSummary` is left out."""
    relatedDriftFiles: list[DriftFile]
    """Like `driftFiles`, for the `related` files that have no selectors. SpexCode 0.7 leaves it out."""
    reviewSummary: ReviewSummary
    """Counts of its issues and scenarios. It is left out if the node has neither."""


class SpecContent(TypedDict):
    """The text of a `spec.md`. Its lines end in LF, however the file was saved."""
    body: str
    """All that follows the header, trimmed."""
    parts: SpecParts | None
    """It is null if the body has neither of the two headings."""


class _SpecNode(TypedDict):
    id: str
    """The folder's name. Where several folders share one, names of folders above are put before it, joined by `_`."""
    parent: str | None
    """The id of the nearest node in a folder above. It is null for a node at the top."""
    path: str
    """The `spec.md`, relative to the project's root."""
    title: str
    """The `title` in the file's header, or else the id."""
    status: NodeStatus
    """Where the node stands, as worked out from git and from the sessions."""
    fmStatus: str | None
    """The `status` that the file's header states, which can be any text."""
    session: str | None
    """The session that the last commit to the `spec.md` names, or else the `session` in its header."""
    hue: float | None
    """The node's colour, as an angle on the colour wheel. It is 210 by default, and null if it is not a number."""
    desc: str
    """The `desc` in the header: a short description, or empty."""
    code: list[str]
    """The paths that the header lists under `code`: the files that the spec describes."""
    codeEntries: list[Relation]
    """The same paths, each with its selectors."""
    codeScoped: list[Relation]
    """Those of the `code` entries that have selectors."""
    related: list[str]
    """The paths that the header lists under `related`: files that matter to the node, but do not change its status."""
    relatedEntries: list[Relation]
    """The same paths, each with its selectors."""
    relatedScoped: list[Relation]
    """Those of the `related` entries that have selectors."""
    relationProblems: list[str]
    """Mistakes in the two lists, such as a path that is listed twice, as sentences for a person."""
    version: int
    """How many commits have changed the content of the `spec.md`. It is 0 until the file is committed."""
    reason: str
    """The subject of the last of those commits, or empty."""
    lastEdited: str | None
    """The date of that commit, in ISO 8601."""
    drift: int
    """How far the spec is behind its code: the sum of `behind` over `driftFiles`."""
    driftFiles: list[DriftFile]
    """The `code` files that commits have changed since the spec last changed. Acknowledged commits do not count."""
    overlays: list[Overlay]
    """The changes to the `spec.md` that sessions have and the main branch does not."""


class SpecNode(_SpecNode, total=False):
    """A folder under `.spec` with a `spec.md`, which describes one part of the project."""
    relatedDriftFiles: list[DriftFile]
    """Like `driftFiles`, for the `related` files that have no selectors. SpexCode 0.7 leaves it out."""
    reviewSummary: ReviewSummary
    """Counts of its issues and scenarios. It is left out if the node has neither."""


class SpecParts(TypedDict):
    """The two parts that a spec's body can be divided into."""
    rawSource: str
    """The text under `## raw source`: what a person asked for."""
    expandedSpec: str
    """The text under `## expanded spec`: what was worked out from that."""


class SpecText(TypedDict):
    """What a search needs of a node."""
    id: str
    """The node's id."""
    title: str
    """The `title` in the file's header, or else the id."""
    path: str
    """The `spec.md`, relative to the project's root."""
    desc: str
    """The `desc` in the header, or empty."""
    body: str
    """All that follows the header, trimmed."""


class SpecVersion(TypedDict):
    """A commit that changed a node's `spec.md`. The counts cover that file and the node's `code`, and are 0 for a
    merge.
    """
    hash: str
    """The commit's id."""
    date: str
    """When it was written, in ISO 8601."""
    reason: str
    """Its subject."""
    session: str | None
    """The session that its message names."""
    additions: int
    """How many lines it added."""
    deletions: int
    """How many lines it removed."""
    files: int
    """How many files it changed."""


SpexcodeVersion = Literal[
    "0.6",
    "0.7",
]
"""A version of SpexCode. It decides which files are read, and which members a board has.

- `0.6`: 0.6, which has evals and keeps its config at the project's root.
- `0.7`: 0.7, which has no evals, keeps its config in `.spec`, and has a database of sessions.
"""


StaleAxis = Literal[
    "anchor",
    "code",
    "scenario",
    "remark",
]
"""A reason why a reading is stale.

- `anchor`: The commit that it measured is not in the repository.
- `code`: The scenario's code has changed since.
- `scenario`: The scenario's own text has changed since, or it is no longer declared.
- `remark`: A remark on the scenario is unresolved, or was resolved only after the reading.
"""


class StaleFile(TypedDict):
    """A file whose change has made a reading stale."""
    file: str
    """The file, as the scenario or its node lists it."""
    commits: list[CommitHit]
    """The commits since the reading that changed it. With selectors, only those that changed what one names."""
    problems: list[str]
    """What is wrong with its selectors. With a broken selector, any change to the file makes the reading stale."""


class Stats(TypedDict):
    """What a cache has done since it was opened. All are totals, except where a field says "now"."""
    builds: int
    """Refreshes that computed some of the nodes or issues again."""
    splices: int
    """Refreshes that only listed the sessions again."""
    discharges: int
    """Refreshes that found the project's files unchanged."""
    publications: int
    """Times that a new board became the one that reads return."""
    failures: int
    """Refreshes that failed, or took longer than the build timeout."""
    repairs: int
    """Changes that only the periodic comparison with the disk found."""
    files_checked: int
    """Files and folders whose metadata was sampled."""
    files_read: int
    """Files whose bytes were read."""
    names_listed: int
    """Names that were read from the listings of folders."""
    tracked_compared: int
    """Files that git tracks and that were compared with a worktree."""
    objects_read: int
    """Git objects that were read."""
    parses: int
    """Texts that were parsed: specs, scenarios, readings, issues, session records, config and source files."""
    source_parses: int
    """Source files that were parsed."""
    reading_lines: int
    """Lines of `evals.ndjson` files that were parsed for the board."""
    derivations: int
    """Intermediate results that were computed."""
    session_rows: int
    """Session rows that were derived from records."""
    database_reads: int
    """Times that the table of the session database was read."""
    units_serialised: int
    """Parts of the board, such as a node or a session, that were written as JSON."""
    boards_joined: int
    """Times the whole JSON text was joined."""
    review_nodes: int
    """Nodes whose review rows were derived."""
    session_evals: int
    """Times that a session's evals were brought up to date."""
    findings_compared: int
    """Findings that a check has looked for in its bases."""
    commits_wanted: int
    """Commits whose changes are needed and were not known."""
    commits_compared: int
    """Wanted commits that have been compared with their parents."""
    watches: int
    """Folders that are watched now."""
    subscribers: int
    """Subscriptions that are open now."""
    check_us: int
    """Microseconds spent looking for changes on the disk."""
    history_us: int
    """Microseconds spent reading history."""
    nodes_us: int
    """Microseconds spent on specs, drift and the inputs of evals."""
    evals_us: int
    """Microseconds spent on freshness, selectors included."""
    worktrees_us: int
    """Microseconds spent on worktrees."""
    sessions_us: int
    """Microseconds spent listing sessions, the host's provider included."""
    publish_us: int
    """Microseconds spent adding the sessions to the nodes and writing JSON."""
    review_us: int
    """Microseconds spent on review rows."""
    index_us: int
    """Microseconds spent loading and writing the index."""


class SummaryAnswer(TypedDict):
    """What the host's summariser answers."""
    revision: str
    """The host's name for what the value was computed from."""
    value: EvalCounts
    """The counts."""


SummaryPhase = Literal[
    "loading",
    "updating",
    "ready",
    "error",
]
"""Whether an eval summary has a current value.

- `loading`: None has been computed yet.
- `updating`: There is only one from before the last change.
- `ready`: It is current.
- `error`: It could not be computed, as when the worktree is gone.
"""


class SummaryRequest(TypedDict):
    """What the host's summariser is asked: to compute one session's eval summary."""
    id: str
    """The session's id."""
    path: str
    """The path of its worktree."""
    generation: int
    """The generation that the answer will be shown with."""


class UndeclaredScenario(TypedDict):
    """A scenario that `evals.ndjson` has readings of, and that `eval.md` does not declare."""
    scenario: str
    """The name that its readings give."""
    reading: ReadingInfo
    """The newest of them."""
    readings: int
    """How many there are."""


class UploadedFile(TypedDict):
    """A file that a person has sent to an agent."""
    path: str
    """Its absolute path."""
    name: str
    """The name that it was sent under."""
    uploadedAt: float
    """When it was sent, in milliseconds since 1970."""


class _Verdict(TypedDict):
    status: str
    """`pass` or `fail`. Any other word counts as no result."""


class Verdict(_Verdict, total=False):
    """How a scenario came out. It has whatever other members its author gave it."""
    note: str
    """The author's comment."""


class WebPage(TypedDict):
    """A page that an agent serves on this machine."""
    url: str
    """Its address, on a loopback host."""
    key: str
    """A name for it that is safe in a URL: the SHA-256 of the address, in base64url."""


class Why(TypedDict):
    """The commits and readings behind one node's drift and eval counts."""
    node: str
    """The node's id."""
    path: str
    """Its `spec.md`, from the project's top folder."""
    status: NodeStatus
    """Its status on the board."""
    version: int
    """How many commits have changed its `spec.md`."""
    versionCommit: CommitInfo | None
    """The last commit that changed its `spec.md`, from which drift is counted. It is null if there is none."""
    drift: list[FileDrift]
    """The files of its `code` that have changed since."""
    relatedDrift: list[FileDrift]
    """The `related` files that have changed since. They do not count as drift."""
    acknowledgements: list[Acknowledgement]
    """The commits whose `Spec-OK` trailer keeps changes to those files from counting, newest first."""
    evals: list[JudgedScenario]
    """The declared scenarios whose newest reading is stale."""
    failing: list[JudgedScenario]
    """The declared scenarios whose newest reading is fresh, and is a failure."""
    undeclared: list[UndeclaredScenario]
    """The scenarios that have readings and are no longer declared. The board's counts leave them out."""


class Widget(TypedDict):
    """A small page that an agent has put into its conversation, such as a form."""
    name: str
    """Its name within the session."""
    body: str
    """The hash of its document."""
    state: Any
    """What a person last sent from it, which can be any JSON. It is null until then."""
    updatedAt: str
    """When it last changed, in ISO 8601, or empty."""


class _Worktree(TypedDict):
    path: str
    """Its folder. It is empty if the session's record is unusable."""
    session: str | None
    """The session's id. It is null for the main checkout."""
    isMain: bool
    """Whether it is the main checkout."""
    ops: list[Op]
    """Its changes to specs. An archived session has none."""


class Worktree(_Worktree, total=False):
    """The main checkout, or one session's worktree."""
    branch: str | None
    """Its branch, as the record gives it."""
    liveness: Liveness
    """It is `offline` while the session is being resumed, `unknown` if its record is unusable, and else left out."""
    node: str | None
    """The node that the session works on. SpexCode 0.7 leaves it out."""
    status: str | None
    """The `status` as the record gives it, or `corrupt`. It is null for the main checkout."""
