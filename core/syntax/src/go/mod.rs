//! Go, by the grammar in its specification. Definitions are functions, methods, constants and defined types, at any depth.

mod declarations;
mod expressions;
mod statements;
mod types;

use crate::Parsed;
use crate::cursor::Cursor;
use crate::lexer::{self, Kind, Rules, Token};

const RULES: Rules = Rules {
    is_keyword,
    long_symbols: &[
        ":=", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "<-", "...", "+=", "-=", "*=", "/=", "%=", "&=", "|=",
        "^=", "<<=", ">>=", "&^=", "<<", ">>", "&^",
    ],
    long_string: ("`", false),
    // A CR is only white space.
    line_ends: *b"\n\n",
};

#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "break" | "case" | "chan" | "const" | "continue" | "default" | "defer" | "else" | "fallthrough" | "for" | "func"
            | "go" | "goto" | "if" | "import" | "interface" | "map" | "package" | "range" | "return" | "select"
            | "struct" | "switch" | "type" | "var"
    )
}

pub fn parse(text: &str) -> Parsed {
    Cursor::parse(text, with_semicolons(&lexer::tokens(text, &RULES)?), declarations::file)
}

/// A line ends a statement if its last token can end one.
fn with_semicolons<'a>(written: &[Token<'a>]) -> Vec<Token<'a>> {
    let can_end = |token: &Token| {
        matches!(token.kind, Kind::Identifier | Kind::Literal)
            || matches!(token.text, ")" | "]" | "}" | "++" | "--" | "break" | "continue" | "fallthrough" | "return")
    };
    let mut tokens: Vec<Token> = Vec::with_capacity(written.len() + written.len() / 4);
    for token in written {
        if let Some(last) = tokens.last().filter(|last| token.starts_line && can_end(last)) {
            let start = last.start + last.text.len() as u32;
            tokens.push(Token { kind: Kind::Symbol, text: ";", start, starts_line: false });
        }
        tokens.push(*token);
    }
    tokens
}
