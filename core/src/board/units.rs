//! A board is its units. Each is serialised and hashed once, and shared by every snapshot that has it.

use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use crate::base::stats::Counters;
use crate::base::{Run, Set, Shared, json};

pub struct Unit {
    /// The node's or session's id. Empty for the other units.
    pub id: Arc<str>,
    pub json: Box<str>,
    pub hash: u128,
}

impl Unit {
    pub fn new(run: &Run, id: Arc<str>, json: String) -> Shared<Self> {
        run.stats.units_serialised.bump();
        Shared::new(Self { id, hash: xxh3_128(json.as_bytes()), json: json.into() })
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
        let bytes = units.iter().map(|unit| unit.json.len() + 1).sum();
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
        Self { unit: Unit::new(run, "".into(), json::to_string(ids)), is_keyed }
    }
}

pub struct List {
    pub chunks: Vec<Arc<Chunk>>,
    pub order: Order,
}

impl List {
    fn json_len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.bytes).sum::<usize>().saturating_sub(1)
    }

    fn write(&self, out: &mut String) {
        for (index, unit) in self.chunks.iter().flat_map(|chunk| &chunk.units).enumerate() {
            out.push_str(if index == 0 { "" } else { "," });
            out.push_str(&unit.json);
        }
    }
}

const NODES: &str = r#"{"nodes":["#;
const SESSIONS: &str = r#"],"sessions":["#;

pub struct Units {
    pub nodes: List,
    pub sessions: List,
    /// An object with the board's other members.
    pub meta: Shared<Unit>,
    /// The tag, in quotes.
    pub etag: String,
    /// The data of the full frame, which holds the board's JSON.
    joined: OnceLock<String>,
    stats: Arc<Counters>,
}

impl Units {
    pub fn new(run: &Run, nodes: List, sessions: List, meta: Shared<Unit>) -> Self {
        let hashes = nodes.chunks.iter().chain(&sessions.chunks).map(|chunk| chunk.hash).chain([meta.hash]);
        let etag = format!("\"{:032x}\"", hash_of(nodes.chunks.len() as u64, hashes));
        Self { nodes, sessions, meta, etag, joined: OnceLock::new(), stats: run.stats.clone() }
    }

    pub fn tag(&self) -> &str {
        self.etag.trim_matches('"')
    }

    fn json_len(&self) -> usize {
        NODES.len() + self.nodes.json_len() + SESSIONS.len() + self.sessions.json_len() + 1 + self.meta.json.len()
    }

    pub fn full_frame_len(&self) -> usize {
        r#"{"to":,"graph":}"#.len() + self.etag.len() + self.json_len()
    }

    pub fn full_frame(&self) -> &str {
        self.joined.get_or_init(|| {
            self.stats.boards_joined.bump();
            let mut out = String::with_capacity(self.full_frame_len());
            out.extend([r#"{"to":"#, &self.etag, r#","graph":"#, NODES]);
            self.nodes.write(&mut out);
            out.push_str(SESSIONS);
            self.sessions.write(&mut out);
            out.extend(["],", &self.meta.json[1..], "}"]);
            out
        })
    }

    pub fn json(&self) -> &str {
        let frame = self.full_frame();
        &frame[r#"{"to":,"graph":"#.len() + self.etag.len()..frame.len() - 1]
    }
}
