use std::sync::Arc;

use crate::base::{Diagnostic, Set};

/// The diagnostics of a memo and of all that it read. They are shared, not copied, and play no part in whether a value
/// has changed.
#[derive(Clone, Default)]
pub struct Diagnostics(Option<Arc<Tree>>);

struct Tree {
    own: Box<[Diagnostic]>,
    inherited: Box<[Diagnostics]>,
}

impl Diagnostics {
    pub fn gather(own: Box<[Diagnostic]>, mut inherited: Vec<Diagnostics>) -> Self {
        inherited.dedup_by_key(|other| other.0.as_ref().map(Arc::as_ptr));
        if own.is_empty() && inherited.len() <= 1 {
            return inherited.pop().map_or_else(Self::default, Self::as_inherited);
        }
        Self(Some(Arc::new(Tree { own, inherited: inherited.into() })))
    }

    /// The same diagnostics, none of them as the holder's own.
    fn as_inherited(other: Self) -> Self {
        match &other.0 {
            Some(tree) if !tree.own.is_empty() => {
                Self(Some(Arc::new(Tree { own: [].into(), inherited: [other].into() })))
            }
            _ => other,
        }
    }

    pub(super) fn own(&self) -> Box<[Diagnostic]> {
        self.0.as_ref().map(|tree| tree.own.clone()).unwrap_or_default()
    }

    pub(super) fn if_any(self) -> Option<Self> {
        self.0.is_some().then_some(self)
    }

    /// Every diagnostic, in no particular order and perhaps repeated.
    pub fn collect_into(&self, found: &mut Vec<Diagnostic>) {
        let mut seen = Set::default();
        let mut pending = vec![self];
        while let Some(other) = pending.pop() {
            if let Some(tree) = other.0.as_ref().filter(|tree| seen.insert(Arc::as_ptr(tree))) {
                found.extend_from_slice(&tree.own);
                pending.extend(&tree.inherited);
            }
        }
    }
}

impl PartialEq for Diagnostics {
    /// It costs little where the two share most of their trees.
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Some(a), Some(b)) => Arc::ptr_eq(a, b) || (a.own == b.own && a.inherited == b.inherited),
            (a, b) => a.is_none() && b.is_none(),
        }
    }
}
