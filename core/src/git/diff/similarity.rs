//! Git's measure of how much two files share.

use crate::base::Map;

pub const FULL_SCORE: u64 = 60_000;
const KEYS: u32 = 107_927;

/// How many bytes of a file lie in pieces of each key, in order of key.
#[derive(Default)]
pub struct Fingerprint(Vec<(u32, u32)>);

impl Fingerprint {
    pub fn of(data: &[u8], is_text: bool) -> Self {
        let key = |hash: u64| ((hash >> 32) as u32).wrapping_add((hash as u32).wrapping_mul(97)) % KEYS;
        let mut totals: Map<u32, u32> = Map::default();
        let (mut hash, mut length) = (0u64, 0);
        for (at, &byte) in data.iter().enumerate() {
            if byte == b'\r' && is_text && data.get(at + 1) == Some(&b'\n') {
                continue;
            }
            hash = hash.rotate_left(7).wrapping_add(u64::from(byte) << 32);
            length += 1;
            if length == 64 || byte == b'\n' {
                *totals.entry(key(hash)).or_default() += length;
                (hash, length) = (0, 0);
            }
        }
        if length > 0 {
            *totals.entry(key(hash)).or_default() += length;
        }
        let mut totals: Vec<_> = totals.into_iter().collect();
        totals.sort_unstable();
        Self(totals)
    }
}

/// The fingerprints of many files by key, so that scoring one file against all costs only what they share.
pub struct Pool {
    /// Key, file and bytes.
    postings: Vec<(u32, u32, u32)>,
    files: usize,
}

impl Pool {
    pub fn of(files: Vec<Fingerprint>) -> Self {
        let count = files.len();
        let postings = files
            .into_iter()
            .zip(0..)
            .flat_map(|(Fingerprint(totals), file)| totals.into_iter().map(move |(key, bytes)| (key, file, bytes)));
        let mut postings: Vec<_> = postings.collect();
        postings.sort_unstable();
        Self { postings, files: count }
    }

    /// The bytes that `other` shares with each file.
    pub fn shared_with(&self, other: &Fingerprint) -> Vec<u32> {
        let mut shared = vec![0; self.files];
        let mut rest = &self.postings[..];
        for &(key, bytes) in &other.0 {
            rest = &rest[rest.partition_point(|posting| posting.0 < key)..];
            for &(_, file, theirs) in rest.iter().take_while(|posting| posting.0 == key) {
                shared[file as usize] += bytes.min(theirs);
            }
        }
        shared
    }
}

/// Whether files of these sizes can reach `least`.
pub fn sizes_allow(a: u64, b: u64, least: u64) -> bool {
    a.min(b) > 0
        && u128::from(a.max(b)) * u128::from(FULL_SCORE - least) >= u128::from(a.abs_diff(b)) * u128::from(FULL_SCORE)
}

pub fn score(shared: u32, a: u64, b: u64) -> u64 {
    FULL_SCORE * u64::from(shared) / a.max(b)
}
