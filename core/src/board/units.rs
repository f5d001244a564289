//! A board is its units. Each is serialised and hashed once, and shared by every snapshot that has it.

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use serde::Serialize;
use serde_json::value::RawValue;
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use super::writer::Writer;
use crate::base::json::Value;
use crate::base::stats::Counters;
use crate::base::{Run, Set, Shared, json, stringify};
use crate::version::Version;

pub struct Unit {
    /// The node's or session's id. Empty for the other units.
    pub id: Arc<str>,
    pub json: Box<RawValue>,
    pub hash: u128,
}

impl Unit {
    pub fn new(run: &Run, id: Arc<str>, value: &(impl Serialize + ?Sized), version: Version) -> Shared<Self> {
        Self::of(
            run,
            id,
            if version.rules().has_dashboard_tag { stringify::to_raw(value) } else { json::to_raw(value) },
        )
    }

    fn of(run: &Run, id: Arc<str>, json: Box<RawValue>) -> Shared<Self> {
        run.stats.units_serialised.bump();
        Shared::new(Self { id, hash: xxh3_128(json.get().as_bytes()), json })
    }
}

fn hash_of(seed: u64, hashes: impl Iterator<Item = u128>) -> u128 {
    xxh3_128_with_seed(hashes.map(u128::to_le_bytes).collect::<Vec<_>>().as_flattened(), seed)
}

/// Some neighbouring units. Chunks are cut by position, so equal boards have equal chunks.
pub struct Chunk {
    pub units: Vec<Shared<Unit>>,
    pub hash: u128,
    /// With a comma for each.
    bytes: usize,
}

impl Chunk {
    pub fn new(units: Vec<Shared<Unit>>) -> Arc<Self> {
        let bytes = units.iter().map(|unit| unit.json.get().len() + 1).sum();
        Arc::new(Self { hash: hash_of(0, units.iter().map(|unit| unit.hash)), bytes, units })
    }
}

impl PartialEq for Chunk {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

/// The ids of a list, in order.
#[derive(Clone, PartialEq)]
pub struct Order {
    pub unit: Shared<Unit>,
    /// The ids are distinct and none is empty, as a delta needs.
    pub is_keyed: bool,
}

impl Order {
    pub fn of(run: &Run, ids: &[Arc<str>]) -> Self {
        let mut seen = Set::default();
        let is_keyed = ids.iter().all(|id| !id.is_empty() && seen.insert(id));
        Self { unit: Unit::of(run, "".into(), json::to_raw(ids)), is_keyed }
    }
}

#[derive(Clone)]
pub struct List {
    pub chunks: Vec<Arc<Chunk>>,
    pub order: Order,
}

impl List {
    /// The bytes between the list's brackets.
    fn inner_len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.bytes).sum::<usize>().saturating_sub(1)
    }
}

/// What it takes to make a patch from a board. It shares the board's units, and holds nothing else of it.
pub struct Outline {
    pub nodes: List,
    pub sessions: List,
    /// An object with the board's other members.
    pub meta: Shared<Unit>,
    /// Names the content, as the tag does unless ids repeat.
    pub hash: u128,
    /// The tag, in quotes. That is its JSON too.
    quoted_tag: String,
    pub has_dashboard_tag: bool,
}

impl Outline {
    /// With no `dashboard_tag`, the tag is the hash.
    pub fn new(nodes: List, sessions: List, meta: Shared<Unit>, dashboard_tag: Option<String>) -> Self {
        let hashes = nodes.chunks.iter().chain(&sessions.chunks).map(|chunk| chunk.hash).chain([meta.hash]);
        let hash = hash_of(nodes.chunks.len() as u64, hashes);
        let has_dashboard_tag = dashboard_tag.is_some();
        let quoted_tag = format!("\"{}\"", dashboard_tag.unwrap_or_else(|| format!("{hash:032x}")));
        Self { nodes, sessions, meta, hash, quoted_tag, has_dashboard_tag }
    }

    pub fn tag(&self) -> &str {
        self.quoted_tag.trim_matches('"')
    }

    /// Whether no other board has this tag. The dashboard's tag skips the units whose ids cannot serve as keys.
    pub fn has_unique_tag(&self) -> bool {
        !self.has_dashboard_tag || (self.nodes.order.is_keyed && self.sessions.order.is_keyed)
    }

    /// Empty if the tag cannot stand for the board.
    pub fn etag(&self) -> &str {
        if self.has_unique_tag() { &self.quoted_tag } else { "" }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (self.hash, &self.quoted_tag) == (other.hash, &other.quoted_tag)
    }
}

/// A board's outline, with its whole text once that is asked for.
pub struct Units {
    pub outline: Arc<Outline>,
    full_frame_len: OnceLock<usize>,
    joined: OnceLock<FullFrame>,
    stats: Arc<Counters>,
}

/// The JSON of a [`FullData`](crate::types::FullData). The board's JSON is lent out of it, so that the two share their bytes.
struct FullFrame {
    json: String,
    board: Range<usize>,
}

impl Deref for Units {
    type Target = Outline;

    fn deref(&self) -> &Outline {
        &self.outline
    }
}

impl Units {
    pub fn new(run: &Run, outline: Outline) -> Self {
        let (full_frame_len, joined) = Default::default();
        Self { outline: Arc::new(outline), full_frame_len, joined, stats: run.stats.clone() }
    }

    /// Costs nothing that grows with the units' text: it measures a frame whose two lists are empty.
    pub fn full_frame_len(&self) -> usize {
        let measure = || self.write(0, &[], &[]).json.len() + self.nodes.inner_len() + self.sessions.inner_len();
        *self.full_frame_len.get_or_init(measure)
    }

    pub fn full_frame(&self) -> &str {
        &self.joined().json
    }

    pub fn json(&self) -> &str {
        let frame = self.joined();
        &frame.json[frame.board.clone()]
    }

    fn joined(&self) -> &FullFrame {
        self.joined.get_or_init(|| {
            self.stats.boards_joined.bump();
            self.write(self.full_frame_len(), &self.nodes.chunks, &self.sessions.chunks)
        })
    }

    fn write(&self, capacity: usize, nodes: &[Arc<Chunk>], sessions: &[Arc<Chunk>]) -> FullFrame {
        let write_list = |out: &mut Writer, chunks: &[Arc<Chunk>]| {
            out.list(chunks.iter().flat_map(|chunk| &chunk.units).map(|unit| unit.json.get()));
        };
        let write_board = |out: &mut Writer| {
            out.object(|board| {
                board.member("nodes", |out| write_list(out, nodes));
                board.member("sessions", |out| write_list(out, sessions));
                for (key, value) in Value::of(&self.meta.json).object().unwrap_or_default().0 {
                    board.member(&key, |out| out.value(value.source()));
                }
            });
        };
        let mut out = Writer::with_capacity(capacity);
        let board = out.object(|frame| {
            frame.member("to", |out| out.value(&self.quoted_tag));
            frame.member("graph", write_board)
        });
        FullFrame { json: out.finish(), board }
    }
}
