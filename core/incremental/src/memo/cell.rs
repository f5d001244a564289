//! One memo, and the edges between memos and what they read.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use super::{Cx, Derive, Diagnostics, Graph, Key, Value};
use crate::base::sync::Mutex;
use crate::base::{Result, Run};

/// One aspect of a source that can change by itself, such as a file's existence or its bytes.
pub type Facet = u8;

pub struct Observation {
    pub version: u32,
    pub diagnostics: Diagnostics,
}

/// Something that a memo can read: an input, or another memo.
pub trait Dependency: Send + Sync {
    /// Brings the source up to date.
    fn observe(&self, facet: Facet, graph: &Graph, run: &Run) -> Result<Observation>;
    fn dependents(&self) -> &Dependents;
}

pub(super) struct Edge {
    pub source: Arc<dyn Dependency>,
    pub facet: Facet,
    pub version: u32,
}

trait Dependent: Send + Sync {
    fn mark_dirty(&self);
}

/// The memos that have read a source. One that no longer does may linger, at the cost of a needless check.
#[derive(Default)]
pub struct Dependents(Mutex<Vec<(Weak<dyn Dependent>, Facet)>>);

impl Dependents {
    fn add(&self, dependent: Weak<dyn Dependent>, facet: Facet) {
        let mut list = self.0.lock();
        // A memo that resolves many paths reads their common folders again and again.
        if list.last().is_some_and(|(last, read)| last.ptr_eq(&dependent) && *read == facet) {
            return;
        }
        if list.len() == list.capacity() {
            let identity = |(memo, facet): &(Weak<dyn Dependent>, Facet)| (memo.as_ptr().addr(), *facet);
            list.retain(|(memo, _)| memo.strong_count() > 0);
            list.sort_unstable_by_key(identity);
            list.dedup_by_key(|entry| identity(entry));
            let room = list.len() / 2 + 1;
            list.reserve_exact(room);
        }
        list.push((dependent, facet));
    }

    pub fn mark_dirty(&self, facet: Facet) {
        for (memo, _) in self.0.lock().iter().filter(|(_, read)| *read == facet) {
            if let Some(memo) = memo.upgrade() {
                memo.mark_dirty();
            }
        }
    }
}

pub(super) struct Cell<K, V, F> {
    pub key: K,
    derive: F,
    /// It is written only under the lock of the upkeep's state.
    value: Mutex<Option<V>>,
    upkeep: Upkeep,
}

/// All of a memo that does not depend on its types. There are hundreds of those, so this is compiled once for all.
struct Upkeep {
    this: Weak<dyn Dependent>,
    dirty: AtomicBool,
    /// Whether the dependents know of `dirty`. A memo that failed stays dirty under dependents that caught its error.
    told: AtomicBool,
    dependents: Dependents,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// It is 0 until there is a value.
    version: u32,
    edges: Box<[Edge]>,
    /// What the last derivation read, if it failed.
    failed: Option<Box<[Edge]>>,
    diagnostics: Diagnostics,
}

/// Derives the value and keeps it. It gives whether that differs from the one before.
type Renew<'a> = &'a dyn Fn(&mut Cx) -> Result<bool>;

impl<K: Key, V: Value, F: Derive<K, V>> Cell<K, V, F> {
    pub fn new(key: K, derive: F) -> Arc<Self> {
        Arc::new_cyclic(|this: &Weak<Self>| Self {
            key,
            derive,
            value: Mutex::new(None),
            upkeep: Upkeep::new(this.clone()),
        })
    }

    /// It has to have been observed without an error.
    pub fn value(&self) -> V {
        self.value.lock().clone().expect("an updated memo has a value")
    }

    fn renew(&self, cx: &mut Cx) -> Result<bool> {
        let mut value = self.value.lock();
        let new = Some((self.derive)(cx, &self.key, value.as_ref())?);
        let differs = *value != new;
        if differs {
            *value = new;
        }
        Ok(differs)
    }
}

impl Upkeep {
    fn new(this: Weak<dyn Dependent>) -> Self {
        let (dirty, told) = (AtomicBool::new(true), AtomicBool::new(false));
        Self { this, dirty, told, dependents: Dependents::default(), state: Mutex::default() }
    }

    fn update(&self, graph: &Graph, run: &Run, renew: Renew) -> Result<Observation> {
        let state = &mut *self.state.lock();
        if self.dirty.load(Relaxed) {
            self.told.store(false, Relaxed);
            run.proceed()?;
            if !Self::still_holds(state, graph, run) {
                self.derive(state, graph, run, renew)?;
            }
            self.dirty.store(false, Relaxed);
        }
        Ok(Observation { version: state.version, diagnostics: state.diagnostics.clone() })
    }

    fn still_holds(state: &mut State, graph: &Graph, run: &Run) -> bool {
        if state.version == 0 || state.failed.is_some() {
            return false;
        }
        let mut inherited = Vec::new();
        for edge in &state.edges {
            match edge.source.observe(edge.facet, graph, run) {
                Ok(seen) if seen.version == edge.version => inherited.extend(seen.diagnostics.if_any()),
                // An error is for the derivation to meet, since it may turn it into a diagnostic.
                _ => return false,
            }
        }
        state.diagnostics = Diagnostics::gather(state.diagnostics.own(), inherited);
        true
    }

    fn derive(&self, state: &mut State, graph: &Graph, run: &Run, renew: Renew) -> Result<()> {
        graph.derivations.fetch_add(1, Relaxed);
        let mut cx = Cx::new(graph, run);
        let result = renew(&mut cx);
        for (index, edge) in cx.edges.iter().enumerate() {
            let same = |old: &Edge| Arc::ptr_eq(&old.source, &edge.source) && old.facet == edge.facet;
            if !state.edges.get(index).is_some_and(same) {
                edge.source.dependents().add(self.this.clone(), edge.facet);
            }
        }
        match result {
            Ok(true) => state.version = state.version.wrapping_add(1).max(1),
            Ok(false) => {}
            Err(error) => {
                state.failed = Some(cx.edges.into());
                return Err(error);
            }
        }
        state.edges = cx.edges.into();
        state.failed = None;
        state.diagnostics = Diagnostics::gather(cx.diagnostics.into(), cx.inherited);
        Ok(())
    }

    fn mark_dirty(&self) {
        self.dirty.store(true, Relaxed);
        if !self.told.swap(true, Relaxed) {
            self.dependents.mark_dirty(0);
        }
    }
}

impl<K: Key, V: Value, F: Derive<K, V>> Dependency for Cell<K, V, F> {
    fn observe(&self, _: Facet, graph: &Graph, run: &Run) -> Result<Observation> {
        self.upkeep.update(graph, run, &|cx| self.renew(cx))
    }

    fn dependents(&self) -> &Dependents {
        &self.upkeep.dependents
    }
}

impl<K: Key, V: Value, F: Derive<K, V>> Dependent for Cell<K, V, F> {
    fn mark_dirty(&self) {
        self.upkeep.mark_dirty();
    }
}
