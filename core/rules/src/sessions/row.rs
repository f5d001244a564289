//! A session's row, made from its record. Its ops and its eval summary are filled in when the board is composed.

use std::path::Path;

use super::artifacts::{Artifacts, preview};
use super::record::Record;
use super::state::State;
use crate::base::text;
use crate::types::{Capabilities, Liveness, Probe, Session, SessionNames, SessionStatus};
use crate::version::Rules;

const HEADLESS: [&str; 5] = ["zcode", "claude-headless", "codex-headless", "opencode-headless", "pi-headless"];

pub fn usable(record: &Record, artifacts: &Artifacts, probe: &Probe, state: &State, rules: &Rules) -> Session {
    let activity = probe.activity.as_deref().filter(|_| state.liveness == Liveness::Online);
    let note = record.note.as_deref().map(preview);
    let [name, node, title, branch] = [&record.name, &record.node, &record.title, &record.branch].map(Option::as_deref);
    let label = name.or(node).or(title).or(branch).unwrap_or(&record.id);
    let headlines = [name, activity, note.as_deref(), artifacts.prompt_preview.as_deref()];
    let title = headlines.into_iter().flatten().find(|text| !text.is_empty()).unwrap_or(label);
    Session {
        label: label.into(),
        title: title.into(),
        activity: activity.map(String::from),
        ..row(record, artifacts, probe, state, rules)
    }
}

pub fn corrupt(folder_name: &str, file: &Path, reason: &str, rules: &Rules) -> Session {
    let note = format!(
        "session record is unreadable: {} — {reason}. The file is kept as-is; nothing will rewrite it. A close attempt \
         quarantines the bytes and reports the preserved runtime/worktree/branch residue, but cannot signal or delete \
         without an exact owner.",
        file.display()
    );
    let record = Record { id: folder_name.into(), note: Some(note), harness: "claude".into(), ..Record::default() };
    let state = State { liveness: Liveness::Unknown, status: SessionStatus::Corrupt, hazard: None };
    let label = format!("{} (unreadable record)", text::utf16_prefix(folder_name, 8));
    Session { title: label.clone(), label, ..row(&record, &Artifacts::default(), &Probe::default(), &state, rules) }
}

fn row(record: &Record, artifacts: &Artifacts, probe: &Probe, state: &State, rules: &Rules) -> Session {
    let has_extras = rules.has_session_extras;
    Session {
        id: record.id.clone(),
        node: rules.has_session_node.then(|| record.node.clone()),
        branch: record.branch.clone(),
        label: String::new(),
        title: String::new(),
        raw: SessionNames { name: record.name.clone(), title: record.title.clone() },
        path: record.path.clone(),
        parent: record.parent.clone(),
        harness: record.harness.clone(),
        capabilities: Capabilities { headless: probe.headless.unwrap_or(HEADLESS.contains(&record.harness.as_str())) },
        launcher: record.launcher.clone(),
        lifecycle: record.lifecycle,
        proposal: record.proposal,
        merges: record.merges,
        note: record.note.clone(),
        status: state.status,
        liveness: state.liveness,
        archived: false,
        archive_hazard: state.hazard.clone(),
        prompt: (),
        prompt_preview: artifacts.prompt_preview.clone(),
        created: record.created,
        activity: None,
        sort_key: record.sort_key,
        files: artifacts.files.clone(),
        web: artifacts.web.clone(),
        zcode_child_session_ids: record.children.clone(),
        issues: has_extras.then(|| record.issues.clone()),
        issue: has_extras.then(|| record.issues.first().cloned()),
        closed_at: has_extras.then_some(None),
        uploaded_files: has_extras.then(|| artifacts.uploads.clone()),
        widgets: has_extras.then(|| artifacts.widgets.clone()),
        stale: None,
        source: record.path.clone(),
        ops: Vec::new(),
        eval_summary: None,
    }
}
