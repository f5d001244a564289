use serde::Serialize;

/// What kind of problem a [`Diagnostic`](super::Diagnostic) is about. Its words may change between releases, and its code
/// does not. In JSON, `SelectorDead` is `"selector-dead"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DiagnosticCode {
    /// A session's `files.json` or `web.json` is not a list of what it should hold.
    ArtifactMalformed,
    /// A past version of a file is missing from the repository, damaged or too large.
    BlobUnreadable,
    /// A `#` comment after a scenario's name or path is read as part of it.
    CommentInValue,
    /// A file cannot be read, is past its size limit, or is not a regular file.
    FileUnreadable,
    /// Git would pass a spec through a filter, so it may show as edited when it is not.
    FilterNotRun,
    /// Folders under `.spec` are nested past the limit.
    FolderTooDeep,
    /// A folder under `.spec` cannot be listed.
    FolderUnreadable,
    /// Something stands before the `---` that opens a header.
    HeaderMisplaced,
    /// A header has no closing `---`.
    HeaderUnclosed,
    /// The clone is shallow, so versions and drift count only the commits that it has.
    HistoryShallow,
    /// A header's key is not in lower case, and is not read.
    KeyCase,
    /// A file's lines end in a lone CR.
    LineEndsCr,
    /// A symbolic link leads to nothing.
    LinkBroken,
    /// A symbolic link leads out of the project, and is not followed.
    LinkOutsideProject,
    /// The main branch does not exist.
    MainBranchMissing,
    /// A file holds the markers of a merge conflict.
    MergeConflict,
    /// A file has more problems than are listed.
    MoreDiagnostics,
    /// Two nodes have the same id.
    NodeIdDuplicate,
    /// An issue lists its nodes in quotes or brackets.
    NodeIdsQuoted,
    /// A line of `evals.ndjson` is not a usable record.
    ReadingMalformed,
    /// A session's record is not usable.
    RecordMalformed,
    /// Blanks stand around the marker of an issue's reply.
    ReplyMarkerIndented,
    /// Two scenarios of a node have the same name.
    ScenarioDuplicate,
    /// A line of `eval.md` is indented so that it is not read as meant.
    ScenarioIndent,
    /// A scenario has no name.
    ScenarioUnnamed,
    /// `scenarios:` is not at the start of a line in the header.
    ScenariosMisplaced,
    /// A selector names several units of its file.
    SelectorAmbiguous,
    /// A selector names no unit of its file.
    SelectorDead,
    /// A file that selectors point into has a syntax error, or syntax that is too new.
    SourceSyntax,
    /// A file that selectors point into is nested past the limit.
    SourceTooComplex,
    /// A file that selectors point into is missing, cannot be read, or is in no known language.
    SourceUnreadable,
    /// A status, proposal or hue has a value that means nothing.
    ValueUnknown,
    /// A session's worktree is not a git worktree, or is damaged.
    WorktreeUnreadable,
    /// A session's worktree shares no commit with the main branch.
    WorktreeUnrelated,
}
