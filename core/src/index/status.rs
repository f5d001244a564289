//! What a person or a script is told about the index.

use super::format::{InIndex, key};
use super::{Condition, Feature, IndexFile, Survey, ToRead};
use crate::types::{FeatureStatus, IndexState, IndexStatus};

const UPDATE: &str = "run `boardcache index`";
const REBUILD: &str = "run `boardcache index --rebuild`";

impl IndexFile {
    /// Every row's checksum is verified. A `thorough` status has SQLite check its pages too.
    pub fn status(&self, scope: &str, head: Option<String>, thorough: bool) -> IndexStatus {
        let mut survey = self.load(ToRead { scope, features: &Feature::ALL, receive: &mut |_, _| Some(()) });
        if thorough && survey.condition == Condition::Usable {
            survey.condition = self.check_pages().err().unwrap_or_default();
        }
        let findings = findings(&survey, scope, head.as_deref());
        let state = findings.first().map_or(IndexState::Ready, |(state, ..)| *state);
        let (mut problems, mut remedies): (Vec<_>, Vec<_>) =
            findings.into_iter().map(|(_, problem, remedy)| (problem, remedy.to_string())).unzip();
        remedies.dedup();
        let obstacle = self.obstacle();
        if let Some(obstacle) = obstacle.as_ref().filter(|_| state != IndexState::Ready) {
            problems.push(format!("it cannot be written: {obstacle}"));
            remedies.push("run where it can be written, or choose another file with `--index`".into());
        }
        let feature = |feature: Feature| FeatureStatus {
            name: feature.name(),
            ready: survey.is_ready(feature),
            contract_version: survey.contract(feature),
            reader_contract_version: feature.contract(),
        };
        IndexStatus {
            unwatched: Vec::new(),
            path: self.path.clone(),
            git_folder: self.repository.clone(),
            state,
            index_matches_workspace: state == IndexState::Ready,
            index_newer_than_reader: survey.condition == Condition::Newer,
            writable: obstacle.is_none(),
            size_bytes: self.path.metadata().map_or(0, |metadata| metadata.len()),
            readiness_bits: survey.bits,
            features: Feature::ALL.map(feature).into(),
            writer_version: survey.stamp(key::WRITER_VERSION).map(String::from),
            reader_version: env!("CARGO_PKG_VERSION"),
            indexed_head: survey.indexed_head().map(String::from),
            workspace_head: head,
            last_repair: survey.stamp(key::LAST_REPAIR).map(String::from),
            problems,
            remedies,
        }
    }

    /// What would stop a write.
    fn obstacle(&self) -> Option<String> {
        let existing: Vec<_> =
            self.path.ancestors().filter(|path| path.exists()).take(1 + usize::from(self.path.exists())).collect();
        let refused = existing.iter().find_map(|path| {
            Some(format!("{}: {}", path.display(), rustix::fs::access(*path, rustix::fs::Access::WRITE_OK).err()?))
        });
        let is_full = || {
            rustix::fs::statvfs(*existing.last()?)
                .ok()
                .filter(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < 1 << 20 && disk.f_blocks > 0)
        };
        self.write_ban.map(String::from).or(refused).or_else(|| is_full().map(|_| "the disk is full".into()))
    }
}

/// Each state that applies, worst first, with its problem and remedy.
fn findings(survey: &Survey, scope: &str, head: Option<&str>) -> Vec<(IndexState, String, &'static str)> {
    let only = |state, problem: &str, remedy| vec![(state, problem.to_string(), remedy)];
    match &survey.condition {
        Condition::Usable => {}
        Condition::Absent => return only(IndexState::Absent, "there is no index yet", UPDATE),
        Condition::Foreign => {
            return only(
                IndexState::Foreign,
                "the file is not a boardcache index, and is left alone",
                "move it away, or choose another with `--index`",
            );
        }
        Condition::Newer => {
            return only(
                IndexState::Newer,
                "a newer boardcache wrote it",
                "upgrade boardcache, or after a deliberate downgrade run `boardcache index --rebuild`",
            );
        }
        Condition::Busy => return only(IndexState::Busy, "another process is writing it", "try again"),
        Condition::Interrupted => return only(IndexState::Degraded, "a write was cut short", UPDATE),
        Condition::Damaged(cause) => return only(IndexState::Damaged, &format!("it is damaged: {cause}"), REBUILD),
        Condition::Unreadable(cause) => {
            return only(
                IndexState::Unreadable,
                &format!("it cannot be read: {cause}"),
                "fix its permissions, or remove it",
            );
        }
    }
    let mut findings = Vec::new();
    for feature in Feature::ALL {
        let name = feature.name();
        if let count @ 1.. = survey.bad_rows[feature as usize] {
            findings.insert(
                0,
                (IndexState::Damaged, format!("it is damaged: {count} rows of {name} fail their checksum"), UPDATE),
            );
        } else if !survey.is_ready(feature) {
            findings.push((
                IndexState::Degraded,
                format!("{name} is not ready, so that part is derived again"),
                UPDATE,
            ));
        } else if survey.contract(feature) != Some(feature.contract()) {
            findings.push((
                IndexState::Degraded,
                format!("{name} is in an older format, so that part is derived again"),
                UPDATE,
            ));
        }
    }
    if survey.stamp(key::SCOPE) != Some(scope) {
        findings.push((
            IndexState::Stale,
            "shallow boundaries, grafts or replace refs have changed since it was written".into(),
            UPDATE,
        ));
    } else if survey.indexed_head() != head {
        findings.push((IndexState::Stale, "HEAD has moved since it was written".into(), UPDATE));
    }
    findings
}
