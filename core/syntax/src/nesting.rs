//! Estimates from its tokens how deeply a file is nested, for the parsers that have no limit of their own.
//!
//! Nesting needs no brackets: `!!!!x` and `a = a = a` recurse too. So every operator and keyword counts as one level,
//! until a comma or the end of the statement shows that the parser has come back up.

use crate::Failure;

const DEEPEST: usize = 10_000;

#[derive(Default)]
pub struct Nesting {
    /// For each open bracket, the token that closes it and the level around it.
    outer: Vec<(u8, Level)>,
    level: Level,
    /// All the levels that were ever counted. No parse recurses further, however it recovers from errors.
    total: usize,
}

#[derive(Clone, Copy, Default)]
struct Level {
    depth: usize,
    /// The depth at the start of a statement.
    at_statement: usize,
    /// The depth after a comma.
    at_comma: usize,
}

impl Nesting {
    pub fn total(&self) -> usize {
        self.total
    }

    pub fn operator(&mut self) -> Result<(), Failure> {
        self.level.depth += 1;
        self.total += 1;
        if self.level.depth > DEEPEST { Err(Failure::TooComplex) } else { Ok(()) }
    }

    /// An operator that stays open across commas, as in `lambda a, b: …`.
    pub fn operator_over_list(&mut self) -> Result<(), Failure> {
        self.operator()?;
        self.level.at_comma = self.level.depth;
        Ok(())
    }

    pub fn comma(&mut self) {
        self.level.depth = self.level.at_comma;
    }

    pub fn end_statement(&mut self) {
        self.level.at_comma = self.level.at_statement;
        self.comma();
    }

    pub fn open(&mut self, closer: u8) -> Result<(), Failure> {
        self.operator()?;
        self.outer.push((closer, self.level));
        let depth = self.level.depth;
        self.level = Level { depth, at_statement: depth, at_comma: depth };
        Ok(())
    }

    /// A bracket that closes nothing is an error, which is left for the parser to find.
    pub fn close(&mut self, closer: u8) {
        if let Some((_, level)) = self.outer.pop_if(|(expected, _)| *expected == closer) {
            self.level = level;
        }
    }
}
