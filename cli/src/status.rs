use std::io::{self, Write};

use boardcache::IndexStatus;

use crate::adapter_modes::{self, AdapterMode};
use crate::terminal::harmless;

/// What `--json` prints.
#[derive(serde::Serialize)]
pub struct Status<'a> {
    #[serde(flatten)]
    index: &'a IndexStatus,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    adapter: Vec<AdapterMode>,
}

impl<'a> From<&'a IndexStatus> for Status<'a> {
    fn from(index: &'a IndexStatus) -> Self {
        Self { index, adapter: adapter_modes::of(index) }
    }
}

pub fn print(Status { index: status, adapter }: &Status) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(
        out,
        "The index is a cache that makes boardcache start faster. For the project, run `boardcache tree`.\n"
    )?;
    let mut line = |name: &str, value: &str| writeln!(out, "{name:<25}{}", harmless(value));
    let or_none = |value: &Option<String>| value.clone().unwrap_or_else(|| "none".into());
    line("index", &status.path.to_string_lossy())?;
    line("state", status.state.name())?;
    line("index_matches_workspace", &status.index_matches_workspace.to_string())?;
    line("index_newer_than_reader", &status.index_newer_than_reader.to_string())?;
    line("size", &format!("{} bytes", status.size_bytes))?;
    line("written by", &format!("{} (this is {})", or_none(&status.writer_version), status.reader_version))?;
    line("indexed HEAD", &or_none(&status.indexed_head))?;
    line("workspace HEAD", &or_none(&status.workspace_head))?;
    for feature in &status.features {
        let readiness = if feature.ready { "ready" } else { "not ready" };
        let contract = or_none(&feature.contract_version.map(|version| version.to_string()));
        line(
            feature.name,
            &format!("{readiness}, contract {contract} (this reads {})", feature.reader_contract_version),
        )?;
    }
    if let Some(damage) = &status.last_repair {
        line("last repair", damage)?;
    }
    for problem in &status.problems {
        line("problem", problem)?;
    }
    for remedy in &status.remedies {
        line("remedy", remedy)?;
    }
    for AdapterMode { part, mode, spexcode, reason, .. } in adapter {
        let reason = reason.as_ref().map(|reason| format!(", because {reason}")).unwrap_or_default();
        line(&harmless(&format!("adapter, {part}")), &format!("{mode} under SpexCode {spexcode}{reason}"))?;
    }
    Ok(())
}
