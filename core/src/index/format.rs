//! The stored format.
//!
//! `PRAGMA application_id` marks the file as ours, and `PRAGMA user_version` is a bitmap of what is ready. `meta` holds
//! the stamps. Each row of `rows` is a batch of one feature's facts, with a checksum that also covers the feature, its
//! contract version and the scope, so a row is either right or rejected.

use xxhash_rust::xxh3::Xxh3;

use crate::history::Feature;

pub const APPLICATION_ID: u32 = u32::from_be_bytes(*b"BdCa");

/// Set by this format's writers and never cleared. A later format that older writers must leave alone adds a guard bit
/// of its own, which they will not know even while its readiness bits are clear.
pub const GUARD_BIT: u32 = 1;
pub const KNOWN_BITS: u32 = 0b1_1111;

pub const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS rows (id INTEGER PRIMARY KEY, feature TEXT NOT NULL, checksum BLOB NOT NULL, data BLOB NOT NULL);
";

/// The keys of `meta`.
pub mod key {
    pub const WRITER_VERSION: &str = "writer_version";
    pub const INDEXED_HEAD: &str = "indexed_head";
    /// The common git folder, in hex. It serves only to find indexes whose repository is gone.
    pub const REPOSITORY: &str = "repository";
    /// A digest of the grafts, shallow boundaries and replacements.
    pub const SCOPE: &str = "scope";
    /// How many writes have added rows since the last compaction.
    pub const APPENDS: &str = "appends";
    pub const LAST_REPAIR: &str = "last_repair";
    /// Followed by a feature's name.
    pub const CONTRACT: &str = "contract.";
}

/// How a kind of facts is kept in the file.
pub trait InIndex {
    fn ready_bit(self) -> u32;
    /// It goes up whenever the encoding or meaning of the feature's rows changes.
    fn contract(self) -> u32;
    fn contract_key(self) -> String;
    fn checksum(self, scope: &str, data: &[u8]) -> [u8; 16];
}

impl InIndex for Feature {
    fn ready_bit(self) -> u32 {
        2 << self as u32
    }

    fn contract(self) -> u32 {
        match self {
            Self::Commits | Self::Facts | Self::Disk => 1,
            Self::Syntax => 2,
        }
    }

    fn contract_key(self) -> String {
        [key::CONTRACT, self.name()].concat()
    }

    fn checksum(self, scope: &str, data: &[u8]) -> [u8; 16] {
        let mut hasher = Xxh3::new();
        hasher.update(format!("{} {} {scope} ", self.name(), self.contract()).as_bytes());
        hasher.update(data);
        hasher.digest128().to_le_bytes()
    }
}
