//! SpexCode's patterns for paths. They have no brackets, braces or escapes, and `**` needs no slash beside it, so the
//! crates for globs read them differently.

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Literal(Box<str>),
    /// `?`
    OneInName,
    /// `*`
    AnyInName,
    /// `**`
    AnyText,
    /// `**/`: nothing, or any text that ends in a slash.
    AnyFolders,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glob(Vec<Piece>);

impl Glob {
    pub fn new(pattern: &str) -> Self {
        let wildcards =
            [("**/", Piece::AnyFolders), ("**", Piece::AnyText), ("*", Piece::AnyInName), ("?", Piece::OneInName)];
        Self::parse(pattern, &wildcards)
    }

    pub fn with_stars_as_any_text(pattern: &str) -> Self {
        Self::parse(pattern, &[("*", Piece::AnyText)])
    }

    fn parse(mut rest: &str, wildcards: &[(&str, Piece)]) -> Self {
        let mut pieces = Vec::new();
        while !rest.is_empty() {
            let (length, piece) = match wildcards.iter().find(|(sign, _)| rest.starts_with(sign)) {
                Some((sign, piece)) => (sign.len(), piece.clone()),
                None => {
                    let length =
                        rest.find(|c| wildcards.iter().any(|(sign, _)| sign.starts_with(c))).unwrap_or(rest.len());
                    (length, Piece::Literal(rest[..length].into()))
                }
            };
            pieces.push(piece);
            rest = &rest[length..];
        }
        Self(pieces)
    }

    /// It never goes back, so it costs at most the product of the two lengths.
    pub fn matches(&self, path: &str) -> bool {
        let lacks = |piece: &Piece| matches!(piece, Piece::Literal(text) if !path.contains(&**text));
        if self.0.iter().any(lacks) {
            return false;
        }
        // For each position in the path, whether the pieces so far can end there.
        let mut ends = vec![false; path.len() + 1];
        ends[0] = true;
        for piece in &self.0 {
            ends = piece.ends_after(path, &ends);
        }
        ends[path.len()]
    }
}

impl Piece {
    fn ends_after(&self, path: &str, starts: &[bool]) -> Vec<bool> {
        let (mut ends, mut has_started) = (vec![false; starts.len()], false);
        for at in (0..starts.len()).filter(|&at| path.is_char_boundary(at)) {
            let (follows_slash, rest) = (path[..at].ends_with('/'), &path[at..]);
            has_started = starts[at] || (has_started && !(follows_slash && *self == Self::AnyInName));
            match self {
                Self::Literal(text) if starts[at] && rest.starts_with(&**text) => ends[at + text.len()] = true,
                Self::OneInName if starts[at] => {
                    if let Some(next) = rest.chars().next().filter(|&next| next != '/') {
                        ends[at + next.len_utf8()] = true;
                    }
                }
                Self::AnyInName | Self::AnyText => ends[at] = has_started,
                Self::AnyFolders => ends[at] = starts[at] || (has_started && follows_slash),
                _ => {}
            }
        }
        ends
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_two_stars_cross_a_slash() {
        for (pattern, matching, other) in [
            ("**/*.ts", &["a.ts", "x/y/a.ts", ".ts"][..], &["a.tsx", "a.ts/b"][..]),
            ("src/*", &["src/a", "src/"], &["src/a/b", "x/src/a"]),
            ("a**z", &["az", "a/b/z"], &["a/b"]),
            ("**/test/**", &["test/a", "x/test/a/b"], &["xtest/a", "test"]),
            ("?.[c]", &["é.[c]"], &["/.[c]", "a.c", "ab.[c]"]),
        ] {
            let glob = Glob::new(pattern);
            assert!(matching.iter().all(|path| glob.matches(path)), "{pattern}");
            assert!(!other.iter().any(|path| glob.matches(path)), "{pattern}");
        }
        assert!(Glob::with_stars_as_any_text("src/*.?s").matches("src/a/b.?s"));
        assert!(!Glob::with_stars_as_any_text("src/*.?s").matches("src/b.ts"));
        assert!(!Glob::new(&("*a".repeat(50) + "b")).matches(&format!("b{}", "a".repeat(200))));
    }
}
