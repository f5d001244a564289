use std::sync::Arc;

use super::{Dependency, Dependents, Facet, Graph, Observation};
use crate::base::{Diagnostic, Result, Run, Set};

/// The diagnostics of a memo and of all that it read. They are shared, not copied, and play no part in whether a value
/// has changed.
#[derive(Clone, Default)]
pub struct Diagnostics(Option<Arc<Tree>>);

struct Tree {
    own: Box<[Diagnostic]>,
    inherited: Box<[Diagnostics]>,
    owner: Option<Arc<str>>,
}

impl Diagnostics {
    pub fn gather(own: Box<[Diagnostic]>, mut inherited: Vec<Diagnostics>) -> Self {
        inherited.dedup_by_key(|other| other.0.as_ref().map(Arc::as_ptr));
        if own.is_empty() && inherited.len() <= 1 {
            return inherited.pop().map_or_else(Self::default, Self::as_inherited);
        }
        Self(Some(Arc::new(Tree { own, inherited: inherited.into(), owner: None })))
    }

    /// The same diagnostics, none of them as the holder's own.
    fn as_inherited(other: Self) -> Self {
        match &other.0 {
            Some(tree) if !tree.own.is_empty() => {
                Self(Some(Arc::new(Tree { own: [].into(), inherited: [other].into(), owner: None })))
            }
            _ => other,
        }
    }

    pub(super) fn owned_by(&self, owner: &Arc<str>) -> Self {
        let tree = || Arc::new(Tree { own: [].into(), inherited: [self.clone()].into(), owner: Some(owner.clone()) });
        Self(self.0.is_some().then(tree))
    }

    pub(super) fn own(&self) -> Box<[Diagnostic]> {
        self.0.as_ref().map(|tree| tree.own.clone()).unwrap_or_default()
    }

    pub(super) fn if_any(self) -> Option<Self> {
        self.0.is_some().then_some(self)
    }

    /// Each once, in order of path.
    pub fn list(&self) -> Vec<Diagnostic> {
        self.list_unless(|_| false)
    }

    /// The same, without those that are there only on behalf of an owner who has left.
    pub fn list_unless(&self, has_left: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
        let (mut seen, mut found) = (Set::default(), Vec::new());
        let mut pending = vec![self];
        while let Some(other) = pending.pop() {
            if let Some(tree) = &other.0
                && !tree.owner.as_deref().is_some_and(&has_left)
                && seen.insert(Arc::as_ptr(tree))
            {
                found.extend_from_slice(&tree.own);
                pending.extend(&tree.inherited);
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

impl PartialEq for Diagnostics {
    /// It costs little where the two share most of their trees.
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Some(a), Some(b)) => {
                Arc::ptr_eq(a, b) || (&a.own, &a.owner, &a.inherited) == (&b.own, &b.owner, &b.inherited)
            }
            (a, b) => a.is_none() && b.is_none(),
        }
    }
}

/// A source whose diagnostics belong to an owner.
pub(super) struct Attributed {
    pub source: Arc<dyn Dependency>,
    pub owner: Arc<str>,
}

impl Dependency for Attributed {
    fn observe(&self, facet: Facet, graph: &Graph, run: &Run) -> Result<Observation> {
        let seen = self.source.observe(facet, graph, run)?;
        Ok(Observation { diagnostics: seen.diagnostics.owned_by(&self.owner), ..seen })
    }

    fn dependents(&self) -> &Dependents {
        self.source.dependents()
    }
}
