//! Where a snapshot's main checkout and worktrees are.

use super::Board;
use crate::base::json::Value;
use crate::sessions::record::Record;
use crate::types::{Convention, Liveness, ProjectLayout, Verbatim, Worktree};

fn without_session(path: String) -> Worktree {
    let (branch, status) = (Some(Value::NULL.into()), Some(Value::NULL.into()));
    Worktree { path, branch, node: Some(None), session: None, status, is_main: false, liveness: None, ops: Vec::new() }
}

impl Board {
    /// Where the main checkout and the sessions' worktrees are, and what each session has changed.
    pub fn layout(&self) -> ProjectLayout {
        let (structure, records) = (&self.snapshot.parts.structure, &self.snapshot.parts.session_list.records);
        let recorded = || records.iter().filter(|(_, record)| record.is_in_layout);
        let checkout = structure.main_checkout.to_string_lossy().into_owned();
        let main_branch = structure.main_branch.clone();
        let mut worktrees = vec![Worktree {
            branch: Some(Verbatim::of(&main_branch)),
            is_main: true,
            ..without_session(checkout.clone())
        }];
        worktrees.extend(recorded().filter_map(|(_, it)| it.parsed.usable()).map(|record| self.worktree_of(record)));
        worktrees.extend(recorded().filter(|(_, it)| it.parsed.usable().is_none()).map(|(name, _)| Worktree {
            session: Some(name.to_string_lossy().into()),
            status: Some(Verbatim::of(&"corrupt")),
            liveness: Some(Liveness::Unknown),
            ..without_session(String::new())
        }));
        if !structure.version.rules().has_session_node {
            worktrees.iter_mut().for_each(|worktree| worktree.node = None);
        }
        let (main, branch_prefix) = (structure.settings.main.clone(), structure.settings.branch_prefix.clone());
        ProjectLayout {
            main: if main.is_empty() { checkout } else { main.clone() },
            convention: Convention { main, main_branch, branch_prefix },
            worktrees,
        }
    }

    fn worktree_of(&self, record: &Record) -> Worktree {
        let prefix = self.snapshot.parts.structure.settings.branch_prefix.as_deref();
        let of_branch = || Some(record.branch.as_deref()?.strip_prefix(prefix?)?.to_string());
        let ops = self.snapshot.overlays.ops.get(record.path.as_str()).filter(|_| !record.archived);
        Worktree {
            path: record.path.clone(),
            branch: record.naming.branch.clone().map(Into::into),
            node: Some(record.naming.node.clone().or_else(of_branch)),
            session: Some(record.id.clone()),
            status: record.status.clone().map(Into::into),
            is_main: false,
            liveness: record.resuming.then_some(Liveness::Offline),
            ops: ops.map(|ops| ops.to_vec()).unwrap_or_default(),
        }
    }
}
