//! One node's review rows, with the retractions and remarks that no row shows.

use serde_json::value::RawValue;

use super::Board;
use crate::base::{Result, json, text};
use crate::evals::capture::Evals;
use crate::evals::rows;
use crate::types::{DanglingThread, EvalTimeline};

impl Board {
    /// All that has been recorded about one node's scenarios, as JSON, or `None` if no node has this id. It works like
    /// [`Board::node_review`].
    pub fn eval_timeline_json(&self, id: &str) -> Result<Option<String>> {
        let structure = &self.snapshot.parts.structure;
        let of_node = structure.nodes_with_id(id).find_map(|node| node.evals.as_ref());
        let evals: Option<&Evals> = of_node.or(structure.strays.get(id)).map(|evals| &**evals);
        if evals.is_none() && self.node_json(id).is_none() {
            return Ok(None);
        }
        let rows = self.derive(|run| rows::of_all(run, &structure.history, &structure.evidence, evals.as_slice()))?;
        let empty = json::to_raw(&[(); 0]);
        Ok(Some(json::to_string(&EvalTimeline::<&RawValue, &RawValue> {
            node: id.into(),
            has_eval_file: evals.is_some(),
            scenarios: rows.first().map_or(&empty, |rows| &rows.scenarios),
            readings: rows.first().map_or(&empty, |rows| &rows.readings),
            retractions: evals
                .iter()
                .flat_map(|evals| &evals.sidecar.retractions)
                .map(|it| it.clone().into())
                .collect(),
            dangling: evals.map(dangling).unwrap_or_default(),
        })))
    }

    /// [`Board::eval_timeline_json`], parsed.
    pub fn eval_timeline(&self, id: &str) -> Result<Option<EvalTimeline>> {
        self.eval_timeline_json(id)?.as_deref().map(json::parse_own).transpose()
    }
}

fn dangling(evals: &Evals) -> Vec<DanglingThread> {
    let is_shown = |scenario: &str| {
        evals.scenarios.named(scenario).is_some() || evals.sidecar.newest.iter().any(|it| it.scenario == scenario)
    };
    let unshown = evals.threads.iter().filter(|(scenario, _)| !is_shown(scenario));
    let mut threads: Vec<_> = unshown
        .map(|(scenario, thread)| DanglingThread {
            scenario: scenario.clone(),
            thread_id: thread.id.clone(),
            thread: thread.clone(),
            remarks: rows::dangling_remarks(thread).collect(),
        })
        .filter(|it| !it.remarks.is_empty())
        .collect();
    threads.sort_by(|a, b| {
        text::dictionary_order(&a.thread.created, &b.thread.created).then_with(|| a.thread_id.cmp(&b.thread_id))
    });
    threads
}
