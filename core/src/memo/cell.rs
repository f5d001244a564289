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
    this: Weak<Self>,
    dirty: AtomicBool,
    /// Whether the dependents know of `dirty`. A memo that failed stays dirty under dependents that caught its error.
    told: AtomicBool,
    dependents: Dependents,
    state: Mutex<State<V>>,
}

struct State<V> {
    value: Option<V>,
    version: u32,
    edges: Box<[Edge]>,
    /// What the last derivation read, if it failed.
    failed: Option<Box<[Edge]>>,
    diagnostics: Diagnostics,
}

impl<K: Key, V: Value, F: Derive<K, V>> Cell<K, V, F> {
    pub fn new(key: K, derive: F) -> Arc<Self> {
        let state =
            State { value: None, version: 0, edges: Box::default(), failed: None, diagnostics: Diagnostics::default() };
        Arc::new_cyclic(|this| Self {
            key,
            derive,
            this: this.clone(),
            dirty: AtomicBool::new(true),
            told: AtomicBool::new(false),
            dependents: Dependents::default(),
            state: Mutex::new(state),
        })
    }

    pub fn value(&self, graph: &Graph, run: &Run) -> Result<(V, Observation)> {
        let mut state = self.state.lock();
        let observation = self.update(&mut state, graph, run)?;
        Ok((state.value.clone().expect("an updated memo has a value"), observation))
    }

    fn update(&self, state: &mut State<V>, graph: &Graph, run: &Run) -> Result<Observation> {
        if self.dirty.load(Relaxed) {
            self.told.store(false, Relaxed);
            run.proceed()?;
            if !Self::still_holds(state, graph, run) {
                self.derive(state, graph, run)?;
            }
            self.dirty.store(false, Relaxed);
        }
        Ok(Observation { version: state.version, diagnostics: state.diagnostics.clone() })
    }

    fn still_holds(state: &mut State<V>, graph: &Graph, run: &Run) -> bool {
        if state.value.is_none() || state.failed.is_some() {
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

    fn derive(&self, state: &mut State<V>, graph: &Graph, run: &Run) -> Result<()> {
        graph.derivations.fetch_add(1, Relaxed);
        let mut cx = Cx::new(graph, run);
        let result = (self.derive)(&mut cx, &self.key, state.value.as_ref());
        for (index, edge) in cx.edges.iter().enumerate() {
            let same = |old: &Edge| Arc::ptr_eq(&old.source, &edge.source) && old.facet == edge.facet;
            if !state.edges.get(index).is_some_and(same) {
                edge.source.dependents().add(self.this.clone(), edge.facet);
            }
        }
        let value = match result {
            Ok(value) => value,
            Err(error) => {
                state.failed = Some(cx.edges.into());
                return Err(error);
            }
        };
        if state.value.as_ref() != Some(&value) {
            state.value = Some(value);
            state.version = state.version.wrapping_add(1).max(1);
        }
        state.edges = cx.edges.into();
        state.failed = None;
        state.diagnostics = Diagnostics::gather(cx.diagnostics.into(), cx.inherited);
        Ok(())
    }
}

impl<K: Key, V: Value, F: Derive<K, V>> Dependency for Cell<K, V, F> {
    fn observe(&self, _: Facet, graph: &Graph, run: &Run) -> Result<Observation> {
        let mut state = self.state.lock();
        self.update(&mut state, graph, run)
    }

    fn dependents(&self) -> &Dependents {
        &self.dependents
    }
}

impl<K: Key, V: Value, F: Derive<K, V>> Dependent for Cell<K, V, F> {
    fn mark_dirty(&self) {
        self.dirty.store(true, Relaxed);
        if !self.told.swap(true, Relaxed) {
            self.dependents.mark_dirty(0);
        }
    }
}
