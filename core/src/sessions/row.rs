//! The members of a session's row, apart from its ops and its eval summary.

use std::path::Path;

use serde::Serialize;

use super::artifacts::{Artifacts, WebPage, preview};
use super::host::{Liveness, Probe};
use super::record::Record;
use super::state::State;
use crate::base::json::{Number, Opaque};
use crate::base::text;

const HEADLESS: [&str; 5] = ["zcode", "claude-headless", "codex-headless", "opencode-headless", "pi-headless"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    id: &'a str,
    node: &'a Option<String>,
    branch: &'a Option<String>,
    label: &'a str,
    title: &'a str,
    raw: Raw<'a>,
    path: &'a str,
    parent: &'a Option<String>,
    harness: &'a str,
    capabilities: Capabilities,
    launcher: &'a Option<String>,
    lifecycle: &'a str,
    proposal: Option<&'a str>,
    merges: Number,
    note: &'a Option<String>,
    status: &'a str,
    liveness: &'a str,
    archived: bool,
    archive_hazard: &'a Option<String>,
    prompt: (),
    prompt_preview: &'a Option<String>,
    created: Number,
    activity: Option<&'a str>,
    sort_key: Option<Number>,
    files: &'a [String],
    web: &'a [WebPage],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    zcode_child_session_ids: &'a [String],
}

#[derive(Serialize)]
struct Raw<'a> {
    name: &'a Option<String>,
    title: &'a Option<String>,
}

#[derive(Serialize)]
struct Capabilities {
    headless: bool,
}

pub fn usable(record: &Record, artifacts: &Artifacts, probe: &Probe, state: &State) -> Opaque {
    let activity = probe.activity.as_deref().filter(|_| state.liveness == Liveness::Online);
    let note = record.note.as_deref().map(preview);
    let [name, node, title, branch] = [&record.name, &record.node, &record.title, &record.branch].map(Option::as_deref);
    let label = name.or(node).or(title).or(branch).unwrap_or(&record.id);
    let headlines = [name, activity, note.as_deref(), artifacts.prompt_preview.as_deref()];
    let title = headlines.into_iter().flatten().find(|text| !text.is_empty()).unwrap_or(label);
    Opaque::of(&Row { label, title, activity, ..row(record, artifacts, probe, state) })
}

pub fn corrupt(folder_name: &str, file: &Path, reason: &str) -> Opaque {
    let note = format!(
        "session record is unreadable: {} — {reason}. The file is kept as-is; nothing will rewrite it. A close attempt \
         quarantines the bytes and reports the preserved runtime/worktree/branch residue, but cannot signal or delete \
         without an exact owner.",
        file.display()
    );
    let record = Record {
        id: folder_name.into(),
        note: Some(note),
        harness: "claude".into(),
        lifecycle: "active",
        ..Record::default()
    };
    let state = State { liveness: Liveness::Unknown, status: "corrupt", hazard: None };
    let label = format!("{} (unreadable record)", text::utf16_prefix(folder_name, 8));
    Opaque::of(&Row { label: &label, title: &label, ..row(&record, &Artifacts::default(), &Probe::default(), &state) })
}

fn row<'a>(record: &'a Record, artifacts: &'a Artifacts, probe: &Probe, state: &'a State) -> Row<'a> {
    Row {
        id: &record.id,
        node: &record.node,
        branch: &record.branch,
        label: "",
        title: "",
        raw: Raw { name: &record.name, title: &record.title },
        path: &record.path,
        parent: &record.parent,
        harness: &record.harness,
        capabilities: Capabilities { headless: probe.headless.unwrap_or(HEADLESS.contains(&record.harness.as_str())) },
        launcher: &record.launcher,
        lifecycle: record.lifecycle,
        proposal: record.proposal,
        merges: record.merges,
        note: &record.note,
        status: state.status,
        liveness: state.liveness.word(),
        archived: false,
        archive_hazard: &state.hazard,
        prompt: (),
        prompt_preview: &artifacts.prompt_preview,
        created: record.created,
        activity: None,
        sort_key: record.sort_key,
        files: &artifacts.files,
        web: &artifacts.web,
        zcode_child_session_ids: &record.children,
    }
}
