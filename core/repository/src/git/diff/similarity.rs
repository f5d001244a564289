//! Git's measure of how much two files share.

use std::sync::Arc;

pub const FULL_SCORE: u64 = 60_000;
const KEYS: u32 = 107_927;

/// How many bytes of a file lie in pieces of each key, in order of key.
#[derive(Default)]
pub struct Fingerprint(Vec<(u32, u32)>);

impl Fingerprint {
    pub fn of(data: &[u8], is_text: bool) -> Self {
        let key = |hash: u64| ((hash >> 32) as u32).wrapping_add((hash as u32).wrapping_mul(97)) % KEYS;
        let mut pieces = Vec::with_capacity(data.len() / 32);
        let (mut hash, mut length) = (0u64, 0);
        for (at, &byte) in data.iter().enumerate() {
            if is_text && byte == b'\r' && data.get(at + 1) == Some(&b'\n') {
                continue;
            }
            hash = hash.rotate_left(7).wrapping_add(u64::from(byte) << 32);
            length += 1;
            if length == 64 || byte == b'\n' {
                pieces.push((key(hash), length));
                (hash, length) = (0, 0);
            }
            // There are only so many keys, so a file of short lines need not take eight times its size.
            if pieces.len() == 4 * KEYS as usize {
                add_up(&mut pieces);
            }
        }
        if length > 0 {
            pieces.push((key(hash), length));
        }
        add_up(&mut pieces);
        pieces.shrink_to_fit();
        Self(pieces)
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }

    pub fn shared_with(&self, other: &Self) -> u32 {
        let in_other =
            |key: u32| other.0.binary_search_by_key(&key, |piece| piece.0).map_or(0, |place| other.0[place].1);
        self.0.iter().map(|&(key, bytes)| bytes.min(in_other(key))).sum()
    }
}

/// Sorts by key, and leaves one total for each.
fn add_up(pieces: &mut Vec<(u32, u32)>) {
    pieces.sort_unstable_by_key(|piece| piece.0);
    pieces.dedup_by(|next, total| {
        let is_same = next.0 == total.0;
        if is_same {
            total.1 += next.1;
        }
        is_same
    });
}

/// The fingerprints of many files by key, so that scoring one file against all costs only what they share.
pub struct Pool {
    /// Key, file and bytes.
    postings: Vec<(u32, u32, u32)>,
    files: usize,
}

impl Pool {
    pub fn of(files: &[Arc<Fingerprint>]) -> Self {
        let mut postings = Vec::new();
        for (fingerprint, file) in files.iter().zip(0..) {
            postings.extend(fingerprint.0.iter().map(|&(key, bytes)| (key, file, bytes)));
        }
        postings.sort_unstable_by_key(|posting| posting.0);
        Self { postings, files: files.len() }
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
