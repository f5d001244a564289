//! Line diffs, merge authorship and rename pairing, each giving git's own answer.

pub mod authorship;
mod histogram;
pub mod lines;
pub mod renames;
mod similarity;
mod slide;
#[cfg(test)]
pub mod tests;

/// Git's test, for a file that no attribute speaks of.
pub fn looks_binary(data: &[u8]) -> bool {
    memchr::memchr(0, &data[..data.len().min(8000)]).is_some()
}
