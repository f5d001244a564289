//! The list of a spec's versions, each with how much it changed.

use super::drift;
use super::fields::Fields;
use super::messages::CommitSummary;
use crate::base::{Result, Run};
use crate::history::line_counts::{self, LineCounts};
use crate::history::pathspec::Pathspec;
use crate::history::{CommitId, History};
use crate::types::SpecVersion;

/// In board order under `head`, which `fields` has to belong to.
pub fn list(run: &Run, history: &History, head: CommitId, fields: &Fields) -> Result<Vec<SpecVersion>> {
    let Some(versions) = &fields.versions else { return Ok(Vec::new()) };
    let mut touches = Vec::from_iter(&versions.touches);
    history.sort_in_board_order(head, &mut touches, |touch| touch.commit);

    let code = Pathspec(fields.declared.code.iter().map(|entry| entry.path.as_str()).collect());
    let of_code = run.map(&touches, |touch| {
        if touch.is_merge() {
            Ok(LineCounts::default())
        } else {
            line_counts::of_paths(run, history, touch.commit, &code)
        }
    });
    let of_code = of_code.into_iter().collect::<Result<Vec<_>>>()?;
    let with_code = touches.iter().zip(&of_code).filter(|(_, counts)| counts.files > 0).map(|(touch, _)| touch.commit);
    let in_log = code.visited(run, history, head, &Vec::from_iter(with_code))?;

    let listed = run.map(&Vec::from_iter(touches.into_iter().zip(of_code)), |&(touch, of_code)| {
        let mut counts = if in_log.contains(&touch.commit) { of_code } else { LineCounts::default() };
        if !touch.is_merge() {
            counts += line_counts::of_touch(run, history, touch)?;
        }
        let CommitSummary { subject, date, session } = drift::summary(run, history, touch.commit)?;
        let (hash, LineCounts { additions, deletions, files }) = (history.oid(touch.commit).to_string(), counts);
        Ok(SpecVersion { hash, date, reason: subject, session, additions, deletions, files })
    });
    listed.into_iter().collect()
}
