//! All that differs between the versions of SpexCode. The rest of the core asks for a rule, never for a version.

use crate::base::{Error, ErrorExt, Result};
use crate::git::repository::Repository;
use crate::memo::Cx;
use crate::types::Lifecycle;
pub use crate::types::SpexcodeVersion as Version;

pub struct Rules {
    /// Where the config files may be, from the root. The first folder that has a file is used, for each file alone.
    pub config_folders: &'static [&'static str],
    /// The bytes of a project's path that become `-` in the name of its session store.
    pub store_key_replaces: &'static [u8],

    /// Quotes come off every value of a spec's header, with YAML's escapes. Otherwise `desc` keeps its own.
    pub unquotes_all_values: bool,
    /// Nodes have `relatedDriftFiles`.
    pub has_related_drift: bool,
    /// Scenarios, readings, remarks and sessions' eval summaries exist, and selectors are resolved for them.
    pub has_evals: bool,

    /// The folders whose source files the lint expects a spec for, if the config names none.
    pub default_governed_roots: &'static [&'static str],
    /// Ids, and mentions of them, may have combining marks.
    pub allows_marks_in_ids: bool,
    /// A spec that mentions one unknown node several times gets one finding.
    pub reports_mentions_once: bool,
    /// A node may have a `diagram.json`, which the lint checks.
    pub has_diagrams: bool,
    /// A commit that the lint passes over still gets a warning for each of its source files.
    pub reports_sources_of_skipped: bool,

    /// The statuses that an issue's file may state. Any other word is read as `open`.
    pub issue_statuses: &'static [&'static str],
    pub issue_status_remedy: &'static str,
    /// Issues have `closedAt`, a parent and relations.
    pub has_issue_hierarchy: bool,

    /// The name of a session's record.
    pub record_file: &'static str,
    /// The name that the record had before SpexCode migrated the store.
    pub former_record_file: Option<&'static str>,
    /// A session's lifecycle, proposal, note and parent are in the session database, not in its record.
    pub has_session_database: bool,
    /// The lifecycles that the version does not have.
    pub unknown_lifecycles: &'static [Lifecycle],
    /// A session names the node that it works on, and is labelled by it.
    pub has_session_node: bool,
    /// A session has issues, uploads and widgets, and one with `closed_at` has no row.
    pub has_session_extras: bool,
    /// A `codex-headless` agent is as alive as its server says. Otherwise it is taken to be online.
    pub asks_resident_for_liveness: bool,

    /// The dashboard computes each board's tag itself, so the tag and the text that it covers are the dashboard's.
    pub has_dashboard_tag: bool,
}

const RULES_0_6: Rules = Rules {
    config_folders: &[""],
    store_key_replaces: b"/.",
    unquotes_all_values: false,
    has_related_drift: true,
    has_evals: true,
    default_governed_roots: &["spec-dashboard/src", "spec-cli/src"],
    allows_marks_in_ids: false,
    reports_mentions_once: false,
    has_diagrams: false,
    reports_sources_of_skipped: false,
    issue_statuses: &["open", "landed"],
    issue_status_remedy: "use open or landed",
    has_issue_hierarchy: false,
    record_file: "session.json",
    former_record_file: None,
    has_session_database: false,
    unknown_lifecycles: &[Lifecycle::Created, Lifecycle::Archived],
    has_session_node: true,
    has_session_extras: false,
    asks_resident_for_liveness: false,
    has_dashboard_tag: false,
};

const RULES_0_7: Rules = Rules {
    config_folders: &[".spec", ""],
    store_key_replaces: b"/.:\\",
    unquotes_all_values: true,
    has_related_drift: false,
    has_evals: false,
    default_governed_roots: &[],
    allows_marks_in_ids: true,
    reports_mentions_once: true,
    has_diagrams: true,
    reports_sources_of_skipped: true,
    issue_statuses: &["open", "landed", "rejected"],
    issue_status_remedy: "use open, landed or rejected",
    has_issue_hierarchy: true,
    record_file: "runtime.json",
    former_record_file: Some(RULES_0_6.record_file),
    has_session_database: true,
    unknown_lifecycles: &[],
    has_session_node: false,
    has_session_extras: true,
    asks_resident_for_liveness: true,
    has_dashboard_tag: true,
};

impl Version {
    /// The version whose files all the work on evals reads.
    pub(crate) const WITH_EVALS: Self = Self::V0_6;

    pub(crate) fn rules(self) -> &'static Rules {
        match self {
            Self::V0_6 => &RULES_0_6,
            Self::V0_7 => &RULES_0_7,
        }
    }
}

impl Rules {
    pub fn of(version: Version) -> &'static Self {
        version.rules()
    }
}

pub fn require_evals(version: Version) -> Result<()> {
    let refusal = || Error::invalid(format!("this is a project of SpexCode {version}, which has no evals"));
    version.rules().has_evals.then_some(()).ok_or_else(refusal)
}

/// `chosen` is the host's own choice. No file of a project states its version, but only 0.7 has a config in `.spec`.
/// The main checkout counts too, since a linked worktree on an older branch shares its session store.
pub fn of_work_tree(cx: &mut Cx, repository: &Repository, chosen: Option<Version>) -> Result<Version> {
    if let Some(version) = chosen {
        return Ok(version);
    }
    for root in [&repository.root, repository.main_checkout()] {
        if root.resolve(cx, ".spec/spexcode.json")?.exists(cx) {
            return Ok(Version::V0_7);
        }
    }
    Ok(Version::V0_6)
}
