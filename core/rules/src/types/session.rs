//! The sessions of a board.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::{Members, Number, Verbatim, present, words};

/// An item of a board's `sessions`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline, extend("x-usually-first" = true)))]
#[serde(untagged)]
#[allow(clippy::large_enum_variant, reason = "nearly every row is of the larger kind")]
pub enum SessionRow {
    /// A row with all the usual members. Those that boardcache makes from records are always of this kind.
    Full(Session),
    /// A row that the host handed in, and that has another shape.
    Host(HostSession),
}

impl<'de> Deserialize<'de> for SessionRow {
    // Serde's own way of trying each variant buffers the members, which loses the text that `Verbatim` needs.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        match serde_json::from_str(json.get()) {
            Ok(session) => Ok(Self::Full(session)),
            Err(_) => serde_json::from_str(json.get()).map(Self::Host).map_err(serde::de::Error::custom),
        }
    }
}

/// One coding agent's job, with a git worktree of its own. Most of it comes from its record: `session.json` in
/// SpexCode 0.6, and `runtime.json` with a row of the session database in 0.7.
///
/// If the host hands in its own rows, each has the host's members instead, with `source`, `ops` and `evalSummary`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Session {
    /// The session's id.
    pub id: String,
    /// The id of the node that it was started for. SpexCode 0.7 leaves it out.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(extend("x-may-be-null" = true)))]
    pub node: Option<Option<String>>,
    /// Its git branch.
    pub branch: Option<String>,
    /// A name that seldom changes: its name, or else its node, recorded title, branch or id.
    pub label: String,
    /// A headline: its name, or else its activity, note, prompt or label.
    pub title: String,
    /// The name and the title as the record has them.
    pub raw: SessionNames,
    /// The path of its worktree. It is empty if the record cannot be read.
    pub path: String,
    /// The id of the session that started it.
    pub parent: Option<String>,
    /// In SpexCode 0.7, the ids of the issues that it works on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub issues: Option<Vec<String>>,
    /// In SpexCode 0.7, the first of `issues`.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(extend("x-may-be-null" = true)))]
    pub issue: Option<Option<String>>,
    /// The program that runs the agent, such as `claude` or `codex`.
    pub harness: String,
    /// What that program is like.
    pub capabilities: Capabilities,
    /// The name of the launch configuration that started it.
    pub launcher: Option<String>,
    /// The state that its record declares.
    pub lifecycle: Lifecycle,
    /// What the agent asks a person to do with its work.
    pub proposal: Option<Proposal>,
    /// How often its work has been merged.
    pub merges: Number,
    /// The agent's last note.
    pub note: Option<String>,
    /// One word for a person, made of the lifecycle, the proposal and the liveness.
    pub status: SessionStatus,
    /// Whether the agent is running, as the host reports it.
    pub liveness: Liveness,
    /// Always false. An archived session is listed only while it may still be running: see `archiveHazard`.
    pub archived: bool,
    /// In SpexCode 0.7, when it was closed. It is always null, since a closed session is not listed.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(extend("x-may-be-null" = true)))]
    pub closed_at: Option<Option<String>>,
    /// For a session that was archived, why it may still be running. Otherwise it is null.
    pub archive_hazard: Option<String>,
    /// Always null, since the whole prompt is not on the board.
    pub prompt: (),
    /// The first line of the task that the agent was given, cut to 60 characters.
    pub prompt_preview: Option<String>,
    /// When it was made, in milliseconds since 1970.
    pub created: Number,
    /// What the agent is doing, as the host reports it, while it is online.
    pub activity: Option<String>,
    /// Takes the place of `created` in ordering the sessions.
    pub sort_key: Option<Number>,
    /// The absolute paths of the files that the agent has offered for viewing.
    pub files: Vec<String>,
    /// In SpexCode 0.7, those of `files` that a person has uploaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uploaded_files: Option<Vec<UploadedFile>>,
    /// The local web pages that it has offered.
    pub web: Vec<WebPage>,
    /// In SpexCode 0.7, the small pages that the agent has put into its conversation, by name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub widgets: Option<Vec<Widget>>,
    /// The ids of the sessions that the `zcode` harness has started under this one. It is left out if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub zcode_child_session_ids: Vec<String>,
    /// It is true while the session database cannot be read, so that `lifecycle`, `proposal`, `note` and `parent` are as
    /// they were last read. Otherwise it is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stale: Option<bool>,
    /// The same as `path`. An overlay names its session by it.
    pub source: String,
    /// Its changes to specs that the main branch does not have.
    pub ops: Vec<Op>,
    /// How the scenarios that its work affects stand. SpexCode 0.7 leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eval_summary: Option<Verbatim<EvalSummary>>,
}

/// A row that the host handed in, with what boardcache adds to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HostSession {
    /// The host's own members, which include `id` and `path`.
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schemars(with = "super::HostRow"))]
    pub members: Members,
    /// The same as `path`. An overlay names its session by it.
    pub source: String,
    /// Its changes to specs that the main branch does not have.
    pub ops: Vec<Op>,
    /// How the scenarios that its work affects stand. SpexCode 0.7 leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eval_summary: Option<Verbatim<EvalSummary>>,
}

/// The names in a session's record.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SessionNames {
    /// The name that a person gave it.
    pub name: Option<String>,
    /// The title that it was made with.
    pub title: Option<String>,
}

/// What the program that runs an agent is like.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Capabilities {
    /// Whether it runs with no terminal that a person could type into.
    pub headless: bool,
}

/// A page that an agent serves on this machine.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WebPage {
    /// Its address, on a loopback host.
    pub url: String,
    /// A name for it that is safe in a URL: the SHA-256 of the address, in base64url.
    pub key: String,
}

/// A file that a person has sent to an agent.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct UploadedFile {
    /// Its absolute path.
    pub path: String,
    /// The name that it was sent under.
    pub name: String,
    /// When it was sent, in milliseconds since 1970.
    pub uploaded_at: Number,
}

/// A small page that an agent has put into its conversation, such as a form.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Widget {
    /// Its name within the session.
    pub name: String,
    /// The hash of its document.
    pub body: String,
    /// What a person last sent from it, which can be any JSON. It is null until then.
    pub state: Verbatim<serde_json::Value>,
    /// When it last changed, in ISO 8601, or empty.
    pub updated_at: String,
}

words! {
    /// The state that a session's record declares.
    #[derive(Default)]
    pub enum Lifecycle {
        /// The agent is at work.
        #[default]
        Active = "active",
        /// It has stopped, and declared nothing.
        Idle = "idle",
        /// It has finished, and waits for a person to act on its proposal.
        Awaiting = "awaiting",
        /// It waits for something other than a person.
        Parked = "parked",
        /// It has failed.
        Error = "error",
        /// It waits for the answer to a question.
        Asking = "asking",
        /// It has not been started yet.
        Queued = "queued",
        /// In SpexCode 0.7, it has only just been made.
        Created = "created",
        /// In SpexCode 0.7, it is being closed.
        Archived = "archived",
    }
}

words! {
    /// What an agent that has finished asks a person to do.
    pub enum Proposal {
        /// Merge its work.
        Merge = "merge",
        /// Nothing.
        Nothing = "nothing",
        /// Close the session.
        Close = "close",
    }
}

words! {
    /// Whether an agent is running.
    pub enum Liveness {
        /// It is running.
        Online = "online",
        /// It is being started.
        Starting = "starting",
        /// It is not running.
        Offline = "offline",
        /// The host could not find out.
        Unknown = "unknown",
    }
}

words! {
    /// How a session stands, in one word for a person.
    pub enum SessionStatus {
        /// The agent is running and at work.
        Working = "working",
        /// It is running, and has stopped working.
        Idle = "idle",
        /// It is being started.
        Starting = "starting",
        /// It should be running, and is not.
        Offline = "offline",
        /// It should be running, and the host could not find out whether it is.
        Unknown = "unknown",
        /// It has not been started yet.
        Queued = "queued",
        /// In SpexCode 0.7, it has only just been made.
        Created = "created",
        /// It waits for something other than a person.
        Parked = "parked",
        /// It waits for the answer to a question.
        Asking = "asking",
        /// It has failed.
        Error = "error",
        /// It has finished, and asks for a merge.
        Review = "review",
        /// It has finished, and asks to be closed.
        ClosePending = "close-pending",
        /// It has finished, and asks for nothing.
        Done = "done",
        /// Its worktree is gone.
        Retired = "retired",
        /// Its record cannot be read.
        Corrupt = "corrupt",
    }
}

/// A change to one `spec.md` that a session has and the main branch does not.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Op {
    /// The id of the node, or the name of its folder if the project has no such node.
    pub node_id: String,
    /// What the session did.
    pub op: OpKind,
    /// The `spec.md`, relative to the worktree's root. For a move it is the new path.
    pub path: String,
    /// For a move, the old path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_path: Option<String>,
    /// For a move, the new path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_path: Option<String>,
    /// Whether the session's commits change the file.
    pub committed: bool,
    /// Whether the file has changes that the session has not committed.
    pub dirty: bool,
}

words! {
    /// What a session did to a `spec.md`.
    pub enum OpKind {
        /// It made the file.
        Added = "added",
        /// It removed the file.
        Deleted = "deleted",
        /// It gave the file another path, and may have edited it too.
        Moved = "moved",
        /// It changed the file in place.
        Edited = "edited",
    }
}

/// How the scenarios that a session's work affects stand. boardcache computes it, unless the host supplies its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct EvalSummary {
    /// Names the cache or host that counts the generations. Generations of different epochs cannot be compared.
    pub epoch: String,
    /// Goes up whenever something that the summary depends on changes.
    pub generation: u64,
    /// Whether there is a current value.
    pub phase: SummaryPhase,
    /// When it is ready, a name for what the value was computed from.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub revision: Option<Verbatim<String>>,
    /// When it is ready, the counts.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub value: Option<Verbatim<EvalCounts>>,
    /// When it is not ready, the last summary that was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_known: Option<KnownSummary>,
}

words! {
    /// Whether an eval summary has a current value.
    pub enum SummaryPhase {
        /// None has been computed yet.
        Loading = "loading",
        /// There is only one from before the last change.
        Updating = "updating",
        /// It is current.
        Ready = "ready",
        /// It could not be computed, as when the worktree is gone.
        Error = "error",
    }
}

/// An eval summary that was computed for some generation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct KnownSummary {
    /// The generation that it was current for.
    pub generation: u64,
    /// A name for what it was computed from.
    pub revision: Verbatim<String>,
    /// The counts.
    pub value: Verbatim<EvalCounts>,
}

/// The scenarios that a session's work affects, as SpexCode counts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct EvalCounts {
    /// Those that have a result.
    pub measured: u64,
    /// All of them.
    pub total: u64,
    /// Those whose result is a pass that is not stale.
    pub pass: u64,
    /// Those whose result is a failure that is not stale.
    pub fail: u64,
    /// The others that have a result.
    pub review: u64,
    /// Those that have no result.
    pub blind: u64,
    /// How many changed user interface files belong to nodes that have no scenarios.
    pub unknown: u64,
}
