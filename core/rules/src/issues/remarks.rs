//! The threads that hold remarks on scenarios, by node.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::sync::Arc;

use super::local::{self, Threads};
use super::thread::eval_subject;
use crate::base::{ByAddress, Result, Shared, SortedMap, text};
use crate::inputs::Entry;
use crate::memo::Cx;
use crate::types::Issue;
use crate::version::Version;

/// One node's eval threads, by scenario.
pub type Remarked = BTreeMap<String, Arc<Issue>>;

/// By the node's id.
pub type Remarks = ByAddress<Arc<str>, Arc<Remarked>>;

#[derive(Default)]
struct Indexed {
    threads: Threads,
    /// By the node's id, and then by file name.
    eval_threads: SortedMap<(Arc<str>, Box<OsStr>), Arc<Issue>>,
    remarks: Remarks,
}

pub fn of(cx: &mut Cx, folder: &Option<Entry>) -> Result<Remarks> {
    // The outer memo stops a change to any other thread.
    cx.memo(folder.clone(), |cx, folder| {
        let indexed = cx.memo_with_previous(folder.clone(), |cx, folder, previous: Option<&Shared<Indexed>>| {
            let threads = local::threads(cx, folder, Version::WITH_EVALS)?;
            Ok(Shared::new(previous.cloned().unwrap_or_default().updated(threads)))
        })?;
        Ok(indexed.remarks.clone())
    })
}

impl Indexed {
    fn updated(&self, threads: Threads) -> Self {
        let mut edits = Vec::new();
        for change in self.threads.changes_to(&threads) {
            let key = |thread: &Arc<Issue>| Some((Arc::<str>::from(eval_subject(thread)?.0), change.key.clone()));
            edits.extend(change.old.and_then(key).map(|key| (key, None)));
            edits.extend(change.new.and_then(key).map(|key| (key, change.new.cloned())));
        }
        let nodes = text::distinct(edits.iter().map(|((node, _), _)| node.clone()));
        let eval_threads = self.eval_threads.edited(edits);
        let of_node = |node: &Arc<str>| by_scenario(eval_threads.group(node).map(|(_, thread)| thread));
        let remarks = self.remarks.edited(nodes.iter().map(|node| (node.clone(), of_node(node)))).by_address();
        Self { threads, eval_threads, remarks }
    }
}

/// Where several threads name one scenario, the latest created holds, and then the last one.
fn by_scenario<'a>(threads: impl Iterator<Item = &'a Arc<Issue>>) -> Option<Arc<Remarked>> {
    let mut remarked = Remarked::new();
    for thread in threads {
        let (_, scenario) = eval_subject(thread)?;
        let held = remarked.entry(scenario.into()).or_insert_with(|| thread.clone());
        if text::dictionary_order(&thread.created, &held.created).is_ge() {
            *held = thread.clone();
        }
    }
    (!remarked.is_empty()).then(|| Arc::new(remarked))
}
