//! The counts on the board. They need only the newest reading of each scenario, and only until one axis applies.

use super::capture::{Evals, Standing};
use super::judge::{Code, Judge};
use super::lines::Verdict;
use crate::anchors;
use crate::base::{Diagnostic, Map, Result, Run};
use crate::history::History;
use crate::types::ScenarioCounts;

pub struct Counted {
    pub counts: ScenarioCounts,
    /// The places, among the scenarios, of those that count as `pass`.
    pub passing: Vec<usize>,
    /// The broken selectors that made a reading stale.
    pub faults: Vec<Diagnostic>,
}

/// Fills in `counted` for each. The selector questions of all are pooled, so that each file is gone through once.
pub fn count_all(run: &Run, history: &History, nodes: &[&Evals]) -> Result<()> {
    let pending = run.map(nodes, |evals| judge_newest(run, evals)).into_iter().collect::<Result<Vec<_>>>()?;
    let questions = pending.iter().flatten().flat_map(|(.., code)| code.questions()).cloned().collect();
    let answers = anchors::answer(run, history, questions)?;
    for (evals, scenarios) in nodes.iter().zip(pending) {
        let total = evals.scenarios.list.len();
        let (mut counts, mut faults) =
            (ScenarioCounts { total, empty: total - scenarios.len(), ..ScenarioCounts::default() }, Vec::new());
        let mut passing = Vec::new();
        for (place, verdict, code) in scenarios {
            faults.extend(code.questions().iter().flat_map(|question| answers[question].faults.clone()));
            match (verdict, code.is_stale(&answers)) {
                (Verdict::Pass, false) => passing.push(place),
                (Verdict::Fail, false) => counts.fail += 1,
                (Verdict::Pass, true) => counts.stale_pass += 1,
                (Verdict::Fail, true) => counts.stale_fail += 1,
            }
        }
        counts.pass = passing.len();
        evals.counted.get_or_init(|| Counted { counts, passing, faults });
    }
    Ok(())
}

/// The scenarios whose newest reading is a pass or a fail. The cheap axes go first.
fn judge_newest<'a>(run: &'a Run, evals: &'a Evals) -> Result<Vec<(usize, Verdict, Code<'a>)>> {
    let newest: Map<&str, _> =
        evals.sidecar.newest.iter().map(|measure| (measure.scenario.as_str(), measure)).collect();
    let (mut judge, mut judged) = (Judge::new(evals, run), Vec::new());
    for (place, scenario) in evals.scenarios.list.iter().enumerate() {
        let Some(measure) = newest.get(scenario.shown.name.as_str()) else { continue };
        let Some(verdict) = measure.verdict else { continue };
        let standing = evals.standing(&measure.code_sha);
        let has_hash = measure.scenario_hash.is_some();
        let mut code = Code::Stale;
        if standing != Standing::Lost
            && !judge.remark_applies(measure)
            && !(has_hash && judge.scenario_applies(measure, standing)?)
        {
            code = judge.code(measure, standing)?;
        }
        if !matches!(code, Code::Stale) && !has_hash && judge.scenario_applies(measure, standing)? {
            code = Code::Stale;
        }
        judged.push((place, verdict, code));
    }
    Ok(judged)
}
