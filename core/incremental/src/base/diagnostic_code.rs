use super::words;

words! {
    /// What kind of problem a diagnostic is about. Its wording may change between releases, and its code does not.
    #[non_exhaustive]
    pub enum DiagnosticCode {
        /// A session's `files.json`, `web.json` or `widgets.json` does not hold what it should.
        ArtifactMalformed = "artifact-malformed",
        /// A past version of a file is missing from the repository, damaged or too large.
        BlobUnreadable = "blob-unreadable",
        /// A `#` comment after a scenario's name or path is read as part of it.
        CommentInValue = "comment-in-value",
        /// A config file is still at the root, where SpexCode 0.7 looks only if `.spec` has none.
        ConfigNotMoved = "config-not-moved",
        /// A file cannot be read, is past its size limit, or is not a regular file.
        FileUnreadable = "file-unreadable",
        /// Git would pass a spec through a filter, so it may show as edited when it is not.
        FilterNotRun = "filter-not-run",
        /// Folders under `.spec` are nested past the limit.
        FolderTooDeep = "folder-too-deep",
        /// A folder under `.spec` cannot be listed.
        FolderUnreadable = "folder-unreadable",
        /// There is something before the `---` that opens a header.
        HeaderMisplaced = "header-misplaced",
        /// A header has no closing `---`.
        HeaderUnclosed = "header-unclosed",
        /// The clone is shallow, so versions and drift count only the commits that it has.
        HistoryShallow = "history-shallow",
        /// Issues are nested past the limit.
        IssueTooDeep = "issue-too-deep",
        /// A header's key is not in lower case, and is not read.
        KeyCase = "key-case",
        /// A file's lines end in a lone CR.
        LineEndsCr = "line-ends-cr",
        /// A symbolic link leads to nothing.
        LinkBroken = "link-broken",
        /// A symbolic link leads out of the project, and is not followed.
        LinkOutsideProject = "link-outside-project",
        /// The main branch does not exist.
        MainBranchMissing = "main-branch-missing",
        /// A file holds the markers of a merge conflict.
        MergeConflict = "merge-conflict",
        /// A file has more problems than are listed.
        MoreDiagnostics = "more-diagnostics",
        /// Two nodes have the same id.
        NodeIdDuplicate = "node-id-duplicate",
        /// An issue lists its nodes in quotes or brackets.
        NodeIdsQuoted = "node-ids-quoted",
        /// A line of `evals.ndjson` is not a usable record.
        ReadingMalformed = "reading-malformed",
        /// A session's record is not usable.
        RecordMalformed = "record-malformed",
        /// A session has only a record of SpexCode 0.6, in a project of 0.7.
        RecordNotMigrated = "record-not-migrated",
        /// A session has a record, and no row in the session database.
        RecordNotInDatabase = "record-not-in-database",
        /// There are spaces around the marker of an issue's reply.
        ReplyMarkerIndented = "reply-marker-indented",
        /// Two scenarios of a node have the same name.
        ScenarioDuplicate = "scenario-duplicate",
        /// A line of `eval.md` is indented so that it is not read as meant.
        ScenarioIndent = "scenario-indent",
        /// A scenario has no name.
        ScenarioUnnamed = "scenario-unnamed",
        /// `scenarios:` is not at the start of a line in the header.
        ScenariosMisplaced = "scenarios-misplaced",
        /// A selector's name is declared more than once in its file.
        SelectorAmbiguous = "selector-ambiguous",
        /// A selector's name is not declared in its file.
        SelectorDead = "selector-dead",
        /// The session database is missing, has not been set up, or cannot be read.
        SessionDatabaseUnusable = "session-database-unusable",
        /// A file that is listed with a selector has a syntax error, or syntax that is too new.
        SourceSyntax = "source-syntax",
        /// A file that is listed with a selector is nested past the limit.
        SourceTooComplex = "source-too-complex",
        /// A file that is listed with a selector is missing, cannot be read, or is in no known language.
        SourceUnreadable = "source-unreadable",
        /// A status, proposal or hue has a value that boardcache does not know.
        ValueUnknown = "value-unknown",
        /// A folder cannot be watched for changes. The board is still right, but reads are slower and frames come later.
        WatchRefused = "watch-refused",
        /// A session's worktree is not a git worktree, or is damaged.
        WorktreeUnreadable = "worktree-unreadable",
        /// A session's worktree shares no commit with the main branch.
        WorktreeUnrelated = "worktree-unrelated",
    }
}
