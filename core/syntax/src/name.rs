//! The names of definitions, and the rules on text that several languages share.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The hash of a dotted name, such as `Cart.add`. Names are only ever compared, so their hashes will do.
///
/// It is built one part at a time, so a member costs its own name and not that of its class again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(pub u64);

impl Name {
    /// The scope at the top of a file, which adds nothing to the names in it.
    pub(crate) const TOP: Self = Self(0);

    /// The name that a selector spells.
    pub fn of(dotted: &str) -> Self {
        Self::TOP.member(dotted)
    }

    /// This name, a dot, and `dotted`.
    pub(crate) fn member(self, dotted: &str) -> Self {
        dotted.split('.').fold(self, |scope, part| Self(xxh3_64_with_seed(part.as_bytes(), scope.0)))
    }

    /// The scope with this prefix, which may be empty.
    pub(crate) fn prefix(text: &str) -> Self {
        if text.is_empty() { Self::TOP } else { Self::of(text) }
    }
}

/// A type's bare name: `List[T]` gives `List`, and `shop::Till` gives `shopTill`.
pub(crate) fn shortened(type_text: &str) -> String {
    let is_end = |c: char| matches!(c, '.' | '[' | ']' | '<' | '>') || c.is_whitespace();
    let head = type_text.split(is_end).next().unwrap_or_default();
    head.chars().filter(|c| c.is_alphanumeric() || matches!(c, '_' | '$')).collect()
}

pub(crate) fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The text after each occurrence of `word` that is not part of a longer word.
pub(crate) fn after_word<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    let starts = text.match_indices(word).filter(|(at, _)| !text[..*at].ends_with(is_word));
    starts.map(|(at, _)| &text[at + word.len()..]).filter(|rest| !rest.starts_with(is_word))
}
