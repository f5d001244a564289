//! Rust, through rust-analyzer's parser. Definitions are functions, constants, structs, enums and traits at any depth.

mod finder;
mod rewrite;

use std::borrow::Cow;

use ra_ap_parser::SyntaxKind::*;
use ra_ap_parser::{Edition, LexedStr, TopEntryPoint};

use crate::nesting::Nesting;
use crate::{Failure, Parsed, stack};

const STACK_PER_LEVEL: usize = stack::scaled(1 << 10);
/// A file does not say its edition, and each of these allows something that the others forbid, such as `gen` or `async`
/// as a name.
const EDITIONS: [Edition; 3] = [Edition::Edition2021, Edition::Edition2024, Edition::Edition2015];

/// The compiler does this before it reads a file, and the lexer counts on it.
pub fn without_crlf(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { Cow::Owned(text.replace("\r\n", "\n")) } else { Cow::Borrowed(text) }
}

pub fn parse(text: &str) -> Parsed {
    let mut furthest = 0;
    for edition in EDITIONS {
        match parse_as(edition, text) {
            Err(Failure::SyntaxAt(position)) => furthest = furthest.max(position),
            settled => return settled,
        }
    }
    Err(Failure::SyntaxAt(furthest))
}

fn parse_as(edition: Edition, text: &str) -> Parsed {
    let mut lexed = LexedStr::new(edition, text);
    let rewritten = rewrite::for_parser(&lexed, edition);
    if let Some(rewritten) = &rewritten {
        lexed = LexedStr::new(edition, rewritten);
    }
    if let Some((token, _)) = lexed.errors().next() {
        return Err(Failure::SyntaxAt(lexed.text_start(token)));
    }
    stack::with_at_least(count_levels(&lexed)? * STACK_PER_LEVEL, || {
        let output = TopEntryPoint::SourceFile.parse(&lexed.to_input(edition));
        finder::declarations(text, &lexed, &output)
    })
}

fn count_levels(lexed: &LexedStr) -> Result<usize, Failure> {
    let (mut nesting, mut previous) = (Nesting::default(), EOF);
    for kind in (0..lexed.len()).map(|token| lexed.kind(token)).filter(|kind| !kind.is_trivia()) {
        let goes_on_after_block = matches!(kind, ELSE_KW | AS_KW | IN_KW) || (kind.is_punct() && kind != POUND);
        let ends_statement = kind == SEMICOLON || (previous == R_CURLY && !goes_on_after_block);
        // The `=>` of an arm of a `match` shows that the arm before it is over.
        if ends_statement || (previous, kind) == (EQ, R_ANGLE) {
            nesting.end_statement();
        }
        match kind {
            L_PAREN => nesting.open(b')')?,
            L_BRACK => nesting.open(b']')?,
            L_CURLY => nesting.open(b'}')?,
            R_PAREN => nesting.close(b')'),
            R_BRACK => nesting.close(b']'),
            R_CURLY => nesting.close(b'}'),
            COMMA => nesting.comma(),
            // A `<` or `|` may open a list, as in `A<B, C>` and `|a, b|`.
            L_ANGLE if previous != L_ANGLE && !previous.is_literal() => nesting.operator_over_list()?,
            PIPE if !previous.is_literal() => nesting.operator_over_list()?,
            IDENT | LIFETIME_IDENT => {}
            _ if kind.is_literal() => {}
            _ => nesting.operator()?,
        }
        previous = kind;
    }
    Ok(nesting.total())
}
