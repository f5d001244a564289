//! What the check says of readings, beyond the lint of evals.

use crate::anchors::FileVersions;
use crate::base::diagnostic::quoted;
use crate::base::{Result, Run, text};
use crate::evals::capture::{Evals, Standing};
use crate::evals::explain;
use crate::evals::lines::{Measure, Verdict};
use crate::git::Oid;
use crate::history::History;
use crate::lint::Found;
use crate::lint::bases::DEEPEN;
use crate::lint::found::Subject;
use crate::types::Finding;

pub const STALE: &str = "stale";
pub const FAILING: &str = "failing";
pub const UNREACHABLE: &str = "reading-unreachable";

fn named(evals: &Evals, measure: &Measure) -> String {
    format!("the scenario {} of {}", quoted(&measure.scenario), quoted(&evals.owner.id))
}

/// For a scenario's newest reading. Whether a commit off the history is really unreachable is left to [`drop_reachable`].
pub fn findings(evals: &Evals, measure: &Measure) -> Vec<Found> {
    let mut found = Vec::new();
    if measure.verdict == Some(Verdict::Fail) {
        let cause = format!("the newest result of {} is a failure", named(evals, measure));
        found.push(Found::outside_lint(FAILING, cause, "fix the code, and run the scenario again"));
    }
    if let Standing::Off(commit) = evals.standing(&measure.code_sha) {
        let cause = format!(
            "{} was measured at {}, which no branch or tag reaches, as after a rebase, so a new clone will call it stale",
            named(evals, measure),
            commit.to_hex_with_len(8)
        );
        let finding = Found::outside_lint(UNREACHABLE, cause, "run the scenario again");
        found.push(Found { subjects: vec![Subject::Commit(commit)], ..finding });
    }
    found
}

pub fn drop_reachable(
    run: &Run,
    history: &History,
    found: &mut Vec<Found>,
    tips: impl FnOnce() -> Result<Vec<Oid>>,
) -> Result<()> {
    let measured = text::distinct(found.iter().filter(|it| it.kind == UNREACHABLE).flat_map(Found::commits).copied());
    if !measured.is_empty() {
        let unreachable = history.not_reached_from(run, tips()?, measured)?;
        found.retain(|it| it.kind != UNREACHABLE || it.commits().any(|id| unreachable.contains(id)));
    }
    Ok(())
}

/// Whether the reading may seem stale only because commits were not fetched.
fn is_past_shallow_boundary(evals: &Evals, measure: &Measure) -> bool {
    let history = &evals.history;
    if !history.is_shallow() {
        return false;
    }
    let Standing::On(commit) = evals.standing(&measure.code_sha) else { return true };
    let seen = history.ancestors(commit);
    let mut touches = evals.entries(&measure.scenario).iter().flat_map(|entry| evals.pasts[&entry.path].window(&seen));
    touches.any(|touch| history.is_shallow_boundary(touch.commit))
}

/// A stale reading is old if it was stale before. One that a shallow clone cannot judge seems so all along, which would
/// hide what a change does to it. So that one is new whenever its text or one of its files is.
pub fn subject_of_stale(evals: &Evals, measure: &Measure) -> String {
    if !is_past_shallow_boundary(evals, measure) {
        return String::new();
    }
    let entries = evals.entries(&measure.scenario);
    let files = Vec::from_iter(entries.iter().map(|entry| evals.pasts[&entry.path].in_head));
    format!("{:?}", (measure, evals.scenarios.named(&measure.scenario).map(|it| &it.hash), entries, files))
}

/// Gives the finding all its reasons, with the commits.
pub fn explain_stale(run: &Run, found: &Found, finding: &mut Finding) -> Result<()> {
    let Some((evals, name)) = found.evals.as_ref().zip(found.scenario.as_ref()) else { return Ok(()) };
    let Some(measure) = evals.sidecar.newest.iter().find(|measure| measure.scenario == *name) else { return Ok(()) };
    if is_past_shallow_boundary(evals, measure) {
        finding.cause = format!(
            "{} may now be stale: the commits since it was measured were not all fetched",
            named(evals, measure)
        );
        finding.remedy = DEEPEN.into();
        return Ok(());
    }
    let state = explain::state(run, &mut FileVersions::new(run, &evals.history), evals, measure)?;
    finding.cause = format!("{} is now stale: {}", named(evals, measure), state.cause);
    finding.commits = text::distinct(state.files.into_iter().flat_map(|file| file.commits).map(|hit| hit.commit));
    Ok(())
}
