//! What the parsers of Go and Java share: a place among the tokens, backtracking, and the limits on both.
//!
//! No crate parses either language exactly. These two only recognise the grammar, and build no tree.

use crate::lexer::{Kind, Token};
use crate::{Declaration, Failure, Name, Parsed, stack};

const DEEPEST: usize = 4_000;
const STACK_PER_LEVEL: usize = stack::scaled(1 << 10);
/// How often each token may be passed again after backtracking, on average. Valid code needs less than once.
const REPEATS: usize = 4;
const SPARE_REPEATS: usize = 100_000;

/// The tokens at the cursor do not fit the rule.
pub struct Mismatch;

pub type Step<T = ()> = Result<T, Mismatch>;

pub struct Cursor<'a> {
    pub source: &'a str,
    /// The last is of [`Kind::End`], and is never passed.
    tokens: Vec<Token<'a>>,
    at: usize,
    /// The furthest token that an abandoned attempt reached, which is where an error most likely is.
    furthest: usize,
    depth: usize,
    repeats_left: usize,
    is_too_complex: bool,
    found: Vec<Declaration>,
}

impl<'a> Cursor<'a> {
    /// Matches `file` against all the tokens.
    pub fn parse(source: &'a str, tokens: Vec<Token<'a>>, file: fn(&mut Self) -> Step) -> Parsed {
        stack::with_at_least(tokens.len().min(DEEPEST) * STACK_PER_LEVEL, || {
            let repeats_left = tokens.len() * REPEATS + SPARE_REPEATS;
            let mut cursor = Self {
                source,
                tokens,
                at: 0,
                furthest: 0,
                depth: 0,
                repeats_left,
                is_too_complex: false,
                found: Vec::new(),
            };
            match file(&mut cursor) {
                _ if cursor.is_too_complex => Err(Failure::TooComplex),
                Ok(()) if cursor.kind() == Kind::End => Ok(cursor.found),
                _ => Err(Failure::SyntaxAt(cursor.tokens[cursor.at.max(cursor.furthest)].start as usize)),
            }
        })
    }

    #[inline]
    pub fn ahead(&self, distance: usize) -> &Token<'a> {
        &self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.tokens[self.at].kind
    }

    #[inline]
    pub fn text(&self) -> &'a str {
        self.tokens[self.at].text
    }

    #[inline]
    pub fn is(&self, text: &str) -> bool {
        self.text() == text
    }

    /// Where the next token starts.
    pub fn start(&self) -> usize {
        self.tokens[self.at].start as usize
    }

    /// Where the last token that was passed ends.
    pub fn end(&self) -> usize {
        self.tokens[..self.at].last().map_or(0, |token| token.start as usize + token.text.len())
    }

    #[inline]
    pub fn pass(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    /// Passes the next token if it is this one.
    #[inline]
    pub fn accept(&mut self, text: &str) -> bool {
        let is_there = self.is(text);
        if is_there {
            self.pass();
        }
        is_there
    }

    #[inline]
    pub fn expect(&mut self, text: &str) -> Step {
        if self.accept(text) { Ok(()) } else { Err(Mismatch) }
    }

    pub fn expect_kind(&mut self, kind: Kind) -> Step<&'a str> {
        if self.kind() != kind {
            return Err(Mismatch);
        }
        let text = self.text();
        self.pass();
        Ok(text)
    }

    pub fn identifier(&mut self) -> Step<&'a str> {
        self.expect_kind(Kind::Identifier)
    }

    /// One or more of `item`, with `separator` between them.
    pub fn separated<T>(&mut self, separator: &str, mut item: impl FnMut(&mut Self) -> Step<T>) -> Step {
        item(self)?;
        while self.accept(separator) {
            item(self)?;
        }
        Ok(())
    }

    /// Any number of `item` and then `closer`. Each is followed by `separator`, which the last may leave out.
    pub fn until(&mut self, separator: &str, closer: &str, mut item: impl FnMut(&mut Self) -> Step) -> Step {
        while !self.is(closer) {
            item(self)?;
            if !self.accept(separator) {
                break;
            }
        }
        self.expect(closer)
    }

    /// Matches `rule` one level deeper. Every cycle among the rules has to go through here.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        self.is_too_complex |= self.depth == DEEPEST;
        if self.is_too_complex {
            return Err(Mismatch);
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// Matches `rule`, or else leaves the cursor where it was.
    pub fn attempt(&mut self, rule: impl FnOnce(&mut Self) -> Step) -> bool {
        let (at, found) = (self.at, self.found.len());
        let is_match = self.nested(rule).is_ok();
        if !is_match {
            self.go_back(at, found);
        }
        is_match
    }

    /// Whether `rule` would match. The cursor stays where it is.
    pub fn sees(&mut self, rule: impl FnOnce(&mut Self) -> Step) -> bool {
        let (at, found) = (self.at, self.found.len());
        let is_match = self.nested(rule).is_ok();
        self.go_back(at, found);
        is_match
    }

    fn go_back(&mut self, at: usize, found: usize) {
        self.repeats_left = self.repeats_left.saturating_sub(self.at - at);
        self.is_too_complex |= self.repeats_left == 0;
        self.furthest = self.furthest.max(self.at);
        self.at = at;
        self.found.truncate(found);
    }

    /// Notes a definition from `start` to the last token that was passed.
    pub fn declare(&mut self, name: Name, start: usize) {
        self.found.push(Declaration::new(name, start..self.end()));
    }
}
