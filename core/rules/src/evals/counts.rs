//! The counts on the board. They need only the newest reading of each scenario, and only until one axis applies.

use super::capture::{Evals, Standing};
use super::judge::{Code, Judge};
use super::lines::{Measure, Verdict};
use crate::anchors;
use crate::base::{Diagnostic, Map, Result, Run};
use crate::history::History;
use crate::types::{ScenarioCounts, StaleAxis};

pub struct Counted {
    pub counts: ScenarioCounts,
    /// The places, among the scenarios, of those that count as stale, in ascending order and each with one of its reasons.
    pub stale: Vec<(usize, StaleAxis)>,
    /// The broken selectors that made a reading stale.
    pub faults: Vec<Diagnostic>,
}

/// Fills in `counted` for each. The selector questions of all are pooled, so that each file is gone through once.
pub fn count_all(run: &Run, history: &History, nodes: &[&Evals]) -> Result<()> {
    let pending = run.map(nodes, |evals| judge_newest(run, evals)).into_iter().collect::<Result<Vec<_>>>()?;
    let questions = pending.iter().flatten().flat_map(|judged| judged.code.questions()).cloned().collect();
    let answers = anchors::answer(run, history, questions)?;
    for (evals, scenarios) in nodes.iter().zip(pending) {
        let total = evals.scenarios.list.len();
        let (mut counts, mut faults) =
            (ScenarioCounts { total, empty: total - scenarios.len(), ..ScenarioCounts::default() }, Vec::new());
        let mut stale = Vec::new();
        for Judged { place, verdict, code, axis } in scenarios {
            faults.extend(code.questions().iter().flat_map(|question| answers[question].faults.clone()));
            let is_stale = code.is_stale(&answers);
            match (verdict, is_stale) {
                (Verdict::Pass, false) => counts.pass += 1,
                (Verdict::Fail, false) => counts.fail += 1,
                (Verdict::Pass, true) => counts.stale_pass += 1,
                (Verdict::Fail, true) => counts.stale_fail += 1,
            }
            stale.extend(is_stale.then_some((place, axis)));
        }
        evals.counted.get_or_init(|| Counted { counts, stale, faults });
    }
    Ok(())
}

/// A scenario whose newest reading is a pass or a fail.
struct Judged<'a> {
    place: usize,
    verdict: Verdict,
    /// It is [`Code::Stale`] too if another axis applies.
    code: Code<'a>,
    /// The reason, if it proves stale.
    axis: StaleAxis,
}

fn judge_newest<'a>(run: &'a Run, evals: &'a Evals) -> Result<Vec<Judged<'a>>> {
    let newest: Map<&str, _> =
        evals.sidecar.newest.iter().map(|measure| (measure.scenario.as_str(), measure)).collect();
    let (mut judge, mut judged) = (Judge::new(evals, run), Vec::new());
    for (place, scenario) in evals.scenarios.list.iter().enumerate() {
        let Some(measure) = newest.get(scenario.shown.name.as_str()) else { continue };
        let Some(verdict) = measure.verdict else { continue };
        let (code, axis) = first_reason(&mut judge, measure, evals.standing(&measure.code_sha))?;
        judged.push(Judged { place, verdict, code, axis });
    }
    Ok(judged)
}

/// The cheap axes go first.
fn first_reason<'a>(judge: &mut Judge<'a>, measure: &Measure, standing: Standing) -> Result<(Code<'a>, StaleAxis)> {
    let has_hash = measure.scenario_hash.is_some();
    if standing == Standing::Lost {
        return Ok((Code::Stale, StaleAxis::Anchor));
    }
    if judge.remark_applies(measure) {
        return Ok((Code::Stale, StaleAxis::Remark));
    }
    if has_hash && judge.scenario_applies(measure, standing)? {
        return Ok((Code::Stale, StaleAxis::Scenario));
    }
    let code = judge.code(measure, standing)?;
    if !matches!(code, Code::Stale) && !has_hash && judge.scenario_applies(measure, standing)? {
        return Ok((Code::Stale, StaleAxis::Scenario));
    }
    Ok((code, StaleAxis::Code))
}
