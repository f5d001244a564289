//! A board is its units. Each is serialised and hashed once, and shared by every snapshot that has it.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use serde::Serialize;
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_128;

use super::overlays::GhostOrder;
use super::sequence_hash::SequenceHash;
use crate::base::stats::Counters;
use crate::base::{PathKey, Run, Shared, SortedMap, json, stringify};
use crate::memo::Join;
use crate::version::Version;

pub struct Unit {
    /// The node's or session's id. Empty for the other units.
    pub id: Arc<str>,
    pub json: Box<RawValue>,
    pub hash: u128,
}

impl Unit {
    pub fn new(run: &Run, id: Arc<str>, value: &(impl Serialize + ?Sized), version: Version) -> Shared<Self> {
        let json = if version.rules().has_dashboard_tag { stringify::to_raw(value) } else { json::to_raw(value) };
        run.stats.units_serialised.bump();
        Shared::new(Self { id, hash: xxh3_128(json.get().as_bytes()), json })
    }
}

/// Gives a unit its place in its list.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Position {
    Node(PathKey),
    Ghost(GhostOrder),
    Session(usize),
}

/// The nodes or the sessions of a board, or some neighbours among them. It is compared by its units' hashes.
#[derive(Clone)]
pub struct List {
    pub units: SortedMap<Position, Shared<Unit>>,
    hash: SequenceHash,
    /// With a comma for each.
    bytes: usize,
}

impl List {
    /// They have to be in order.
    pub fn of(units: Vec<(Position, Shared<Unit>)>) -> Self {
        let hashes = units.iter().map(|(_, unit)| SequenceHash::of_item(unit.hash));
        Self {
            hash: hashes.fold(SequenceHash::EMPTY, SequenceHash::followed_by),
            bytes: units.iter().map(|(_, unit)| unit.json.get().len() + 1).sum(),
            units: units.into_iter().collect(),
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.units.values().map(|unit| &*unit.id)
    }

    /// The bytes between the list's brackets.
    fn inner_len(&self) -> usize {
        self.bytes.saturating_sub(1)
    }
}

impl Join for List {
    fn join(parts: Vec<Self>) -> Self {
        Self {
            hash: parts.iter().map(|part| part.hash).fold(SequenceHash::EMPTY, SequenceHash::followed_by),
            bytes: parts.iter().map(|part| part.bytes).sum(),
            units: SortedMap::union(parts.into_iter().map(|part| part.units).collect()),
        }
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Eq for List {}

impl Hash for List {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

/// What it takes to make a patch from a board. It shares the board's units, and holds nothing else of it.
pub struct Outline {
    pub nodes: List,
    pub sessions: List,
    /// In each list the ids are distinct and none is empty, as a patch needs.
    pub is_keyed: bool,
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
    pub fn new(nodes: List, sessions: List, is_keyed: bool, meta: Shared<Unit>, dashboard_tag: Option<String>) -> Self {
        let hash =
            xxh3_128(&Vec::from_iter(nodes.hash.bytes().chain(sessions.hash.bytes()).chain(meta.hash.to_le_bytes())));
        let has_dashboard_tag = dashboard_tag.is_some();
        let quoted_tag = format!("\"{}\"", dashboard_tag.unwrap_or_else(|| format!("{hash:032x}")));
        Self { nodes, sessions, is_keyed, meta, hash, quoted_tag, has_dashboard_tag }
    }

    pub fn tag(&self) -> &str {
        self.quoted_tag.trim_matches('"')
    }

    /// Whether no other board has this tag. The dashboard's tag skips the units whose ids cannot serve as keys.
    pub fn has_unique_tag(&self) -> bool {
        !self.has_dashboard_tag || self.is_keyed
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
        Self {
            outline: Arc::new(outline),
            full_frame_len: OnceLock::new(),
            joined: OnceLock::new(),
            stats: run.stats.clone(),
        }
    }

    /// Costs nothing that grows with the units' text: it measures a frame whose two lists are empty.
    pub fn full_frame_len(&self) -> usize {
        let none = List::of(Vec::new());
        let measure = || self.write(0, &none, &none).json.len() + self.nodes.inner_len() + self.sessions.inner_len();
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
            self.write(self.full_frame_len(), &self.nodes, &self.sessions)
        })
    }

    fn write(&self, capacity: usize, nodes: &List, sessions: &List) -> FullFrame {
        let mut json = String::with_capacity(capacity);
        json.extend([r#"{"to":"#, &self.quoted_tag, r#","graph":"#]);
        let start = json.len();
        for (opening, list) in [(r#"{"nodes":["#, nodes), (r#"],"sessions":["#, sessions)] {
            json.push_str(opening);
            for (place, unit) in list.units.values().enumerate() {
                json.extend([if place == 0 { "" } else { "," }, unit.json.get()]);
            }
        }
        // `meta` is an object that is never empty. Its members and its closing brace end the board.
        json.extend(["],", &self.meta.json.get()[1..], "}"]);
        FullFrame { board: start..json.len() - 1, json }
    }
}
