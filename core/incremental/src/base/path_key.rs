use std::cmp::Ordering;
use std::ops::Deref;
use std::sync::Arc;

/// A path that sorts name by name, so that a folder is followed at once by all that is inside it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PathKey(pub Arc<[u8]>);

/// Byte order, except that `/` is the lowest byte. Paths that start alike are still neighbours.
pub fn path_order(a: &[u8], b: &[u8]) -> Ordering {
    // Neighbours share long starts, so those are passed over eight bytes at a time.
    let (words, other_words) = (a.as_chunks::<8>().0, b.as_chunks::<8>().0);
    let shared = 8 * words.iter().zip(other_words).take_while(|(a, b)| a == b).count();
    match a[shared..].iter().zip(&b[shared..]).find(|(a, b)| a != b) {
        Some((&a, &b)) => (a != b'/', a).cmp(&(b != b'/', b)),
        None => a.len().cmp(&b.len()),
    }
}

impl PathKey {
    pub fn is_inside(&self, folder: &[u8]) -> bool {
        self.0.strip_prefix(folder).is_some_and(|rest| rest.starts_with(b"/"))
    }
}

impl From<&[u8]> for PathKey {
    fn from(path: &[u8]) -> Self {
        Self(path.into())
    }
}

impl Deref for PathKey {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl Ord for PathKey {
    fn cmp(&self, other: &Self) -> Ordering {
        path_order(self, other)
    }
}

impl PartialOrd for PathKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
