//! Memoised derivation, the one mechanism behind both the first build and every later one.
//!
//! A memo is a pure function of its key and of what it reads through its [`Cx`]. When an input changes it marks its
//! dependents dirty, all the way up. Asking for a dirty memo checks what it read, in the order read, and derives it
//! again only if one of those really changed. An equal result keeps the old value, so the change stops there.
//!
//! Memos own what they read, and the table holds them weakly. So what the last run did not reach is freed, down to the
//! watches on its files. Inputs may change only between evaluations, never during one.

mod by_parts;
mod cell;
mod diagnostics;
mod signal;
mod table;

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use hashbrown::HashTable;

use crate::base::sync::Mutex;
use crate::base::{Diagnostic, Result, Run, Shared};
pub use by_parts::Join;
use cell::{Cell, Edge};
pub use cell::{Dependency, Dependents, Facet, Observation};
use diagnostics::Attributed;
pub use diagnostics::Diagnostics;
pub use signal::Signals;
pub use table::{Input, Table};

const SHARDS: usize = 16;

type AnyCell = dyn Any + Send + Sync;
type Shard = HashTable<(u64, Weak<AnyCell>)>;

/// The table of memos, and the hold on those that the last run reached.
#[derive(Default)]
pub struct Graph {
    shards: [Mutex<Shard>; SHARDS],
    hasher: foldhash::fast::RandomState,
    derivations: AtomicU64,
    /// The one that [`Graph::evaluate`] uses.
    pub hold: Hold,
}

/// Keeps memos alive: those that the last good run read, and those that a failed or partial one after it read.
#[derive(Default)]
pub struct Hold(Mutex<[Vec<Edge>; 2]>);

pub struct Outcome<T> {
    pub value: T,
    pub diagnostics: Diagnostics,
    /// Whether any memo had to be derived.
    pub derived: bool,
}

impl Graph {
    /// Evaluates `root`. Runs of one graph must not overlap.
    pub fn evaluate<T>(&self, run: &Run, root: impl FnOnce(&mut Cx) -> Result<T>) -> Result<Outcome<T>> {
        self.evaluate_and_hold(&self.hold, run, root, true)
    }

    /// Evaluates a part of what the last run did, and keeps the rest of that as well.
    pub fn evaluate_part<T>(&self, run: &Run, part: impl FnOnce(&mut Cx) -> Result<T>) -> Result<T> {
        Ok(self.evaluate_and_hold(&self.hold, run, part, false)?.value)
    }

    /// Unless `is_whole`, the hold also keeps what the last whole run read.
    pub fn evaluate_and_hold<T>(
        &self,
        hold: &Hold,
        run: &Run,
        root: impl FnOnce(&mut Cx) -> Result<T>,
        is_whole: bool,
    ) -> Result<Outcome<T>> {
        let before = self.derivations.load(Relaxed);
        let mut cx = Cx::new(self, run);
        let result = root(&mut cx);
        let derivations = self.derivations.load(Relaxed) - before;
        run.stats.derivations.add(derivations);
        let mut held = hold.0.lock();
        match result {
            Ok(_) if is_whole => *held = [cx.edges, Vec::new()],
            _ => held[1] = cx.edges,
        }
        Ok(Outcome {
            value: result?,
            diagnostics: Diagnostics::gather(cx.diagnostics.into(), cx.inherited),
            derived: derivations > 0,
        })
    }

    fn cell<K: Key, V: Value, F: Derive<K, V>>(&self, key: K, derive: F) -> Arc<Cell<K, V, F>> {
        let hash = self.hasher.hash_one((TypeId::of::<F>(), &key));
        let mut table = self.shards[(hash >> 32) as usize % SHARDS].lock();
        let is_wanted = |cell: &AnyCell| cell.downcast_ref::<Cell<K, V, F>>().is_some_and(|cell| cell.key == key);
        if let Some(cell) = find(&table, hash, &is_wanted).and_then(|cell| cell.downcast().ok()) {
            return cell;
        }
        let cell = Cell::new(key, derive);
        insert(&mut table, hash, Arc::downgrade(&cell) as _);
        cell
    }
}

fn find(table: &Shard, hash: u64, is_wanted: &dyn Fn(&AnyCell) -> bool) -> Option<Arc<AnyCell>> {
    let mut alive = table.iter_hash(hash).filter(|(other, _)| *other == hash).filter_map(|(_, cell)| cell.upgrade());
    alive.find(|cell| is_wanted(&**cell))
}

fn insert(table: &mut Shard, hash: u64, cell: Weak<AnyCell>) {
    if table.len() == table.capacity() {
        table.retain(|(_, cell)| cell.strong_count() > 0);
        let room = table.len() / 2;
        table.reserve(room, |(hash, _)| *hash);
    }
    table.insert_unique(hash, (hash, cell), |(hash, _)| *hash);
}

pub trait Key: Hash + Eq + Send + Sync + 'static {}
impl<T: Hash + Eq + Send + Sync + 'static> Key for T {}

pub trait Value: Clone + PartialEq + Send + Sync + 'static {}
impl<T: Clone + PartialEq + Send + Sync + 'static> Value for T {}

/// Its last argument is the memo's previous value.
pub trait Derive<K, V>: Fn(&mut Cx, &K, Option<&V>) -> Result<V> + Send + Sync + 'static {}
impl<K, V, F: Fn(&mut Cx, &K, Option<&V>) -> Result<V> + Send + Sync + 'static> Derive<K, V> for F {}

/// Records what one derivation reads.
pub struct Cx<'a> {
    graph: &'a Graph,
    pub run: &'a Run,
    edges: Vec<Edge>,
    diagnostics: Vec<Diagnostic>,
    inherited: Vec<Diagnostics>,
}

impl<'a> Cx<'a> {
    fn new(graph: &'a Graph, run: &'a Run) -> Self {
        Self { graph, run, edges: Vec::new(), diagnostics: Vec::new(), inherited: Vec::new() }
    }

    /// The value of `derive` for `key`. The closure's type names the memo, so it can capture nothing.
    pub fn memo<K: Key, V: Value, F>(&mut self, key: K, derive: F) -> Result<V>
    where
        F: Fn(&mut Cx, &K) -> Result<V> + Send + Sync + 'static,
    {
        self.memo_with_previous(key, move |cx, key, _| derive(cx, key))
    }

    /// A memo that may start from the value that it had before. That must only save work: with none, it has to come to
    /// the same result. It has to read all that it depends on each time.
    pub fn memo_with_previous<K: Key, V: Value, F>(&mut self, key: K, derive: F) -> Result<V>
    where
        F: Fn(&mut Cx, &K, Option<&V>) -> Result<V> + Send + Sync + 'static,
    {
        const { assert!(size_of::<F>() == 0, "a memo takes all that it needs from its key") };
        let cell = self.graph.cell(key, derive);
        self.read_memo(cell.clone())?;
        Ok(cell.value())
    }

    fn read_memo(&mut self, memo: Arc<dyn Dependency>) -> Result<()> {
        let result = memo.observe(0, self.graph, self.run);
        // A failed memo is held too: its inputs stay watched, so mending them is noticed.
        self.depend(memo, 0, result.as_ref().map_or(0, |seen| seen.version));
        self.inherited.extend(result?.diagnostics.if_any());
        Ok(())
    }

    /// The one copy of this value that the graph holds, so that its address can stand for it from here on.
    pub fn intern<T: Hash + Eq + Send + Sync + ?Sized + 'static>(&mut self, value: Arc<T>) -> Result<Shared<T>> {
        self.memo(value, |_, value| Ok(Shared(value.clone())))
    }

    /// Reads without depending on what is read. The caller has to depend on another memo that reads the same, and whose value
    /// changes with all that the caller uses.
    pub fn without_depending<T>(&self, read: impl FnOnce(&mut Cx) -> Result<T>) -> Result<T> {
        read(&mut Cx::new(self.graph, self.run))
    }

    pub fn depend(&mut self, source: Arc<dyn Dependency>, facet: Facet, version: u32) {
        self.edges.push(Edge { source, facet, version });
    }

    pub fn report(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        self.diagnostics.extend(diagnostics);
    }

    /// Marks the diagnostics of the memos that `derive` reads as those of `owner`, so that they can be left out later.
    pub fn on_behalf_of<T>(&mut self, owner: &Arc<str>, derive: impl FnOnce(&mut Cx) -> Result<T>) -> Result<T> {
        let (edges, inherited) = (self.edges.len(), self.inherited.len());
        let result = derive(self);
        for edge in &mut self.edges[edges..] {
            edge.source = Arc::new(Attributed { source: edge.source.clone(), owner: owner.clone() });
        }
        for diagnostics in &mut self.inherited[inherited..] {
            *diagnostics = diagnostics.owned_by(owner);
        }
        result
    }

    /// Runs `work`, and meanwhile has spare threads derive memos that will be asked for afterwards: those of each of `parts`.
    /// Their diagnostics and errors are left for whoever asks then.
    pub fn prefetch_during<T: Sync>(
        &mut self,
        work: impl Fn() -> Result<()> + Sync,
        parts: &[T],
        prefetch: impl Fn(&mut Cx, &T) -> Result<()> + Sync,
    ) -> Result<()> {
        let (graph, run) = (self.graph, self.run);
        let results = run.map_long(&Vec::from_iter([None].into_iter().chain(parts.iter().map(Some))), |part| {
            let Some(part) = part else { return work().map(|()| Vec::new()) };
            let mut branch = Cx::new(graph, run);
            let _ = prefetch(&mut branch, part);
            Ok(branch.edges)
        });
        for edges in results {
            self.edges.extend(edges?);
        }
        Ok(())
    }

    /// Derives something for each item, on several threads if that takes long.
    pub fn map<T: Sync, U: Send>(
        &mut self,
        items: &[T],
        derive: impl Fn(&mut Cx, &T) -> Result<U> + Sync,
    ) -> Result<Vec<U>> {
        let (graph, run) = (self.graph, self.run);
        let branches = run.map(items, |item| {
            let mut branch = Cx::new(graph, run);
            (derive(&mut branch, item), branch)
        });
        let mut results = Vec::with_capacity(items.len());
        for (result, branch) in branches {
            self.absorb(branch);
            results.push(result);
        }
        results.into_iter().collect()
    }

    fn absorb(&mut self, mut branch: Cx) {
        self.edges.append(&mut branch.edges);
        self.diagnostics.append(&mut branch.diagnostics);
        self.inherited.append(&mut branch.inherited);
    }
}
