//! Rewrites the two kinds of valid code that the parser rejects. Every position in the text stays as it is.

use std::ops::Range;

use ra_ap_parser::SyntaxKind::{self, *};
use ra_ap_parser::{Edition, LexedStr};

/// `None` if there is nothing to rewrite.
pub fn for_parser(lexed: &LexedStr, edition: Edition) -> Option<String> {
    let mut rewritten = None;
    let mut fill = |range: Range<usize>, filler: &str| {
        let text: &mut String = rewritten.get_or_insert_with(|| lexed.as_str().to_owned());
        text.replace_range(range.clone(), &filler.repeat(range.len()));
    };
    // It takes any `safe` at the start of an item for the keyword, even in `safe!()`.
    for token in (0..lexed.len()).filter(|&token| lexed.kind(token) == IDENT && lexed.text(token) == "safe") {
        let next = (token + 1..lexed.len()).map(|token| lexed.kind(token)).find(|kind| !kind.is_trivia());
        if matches!(next, Some(BANG | COLON)) {
            fill(lexed.text_range(token), "x");
        }
    }
    // In the first edition, the parameters of a trait's methods need no names.
    if edition == Edition::Edition2015 {
        for range in parameters_in_traits(lexed) {
            fill(range, " ");
        }
    }
    rewritten
}

/// The next thing that [`parameters_in_traits`] looks for.
#[derive(Clone, Copy)]
enum Awaited {
    Trait,
    /// In a trait that was met at this depth of brackets.
    Method {
        depth: isize,
    },
    /// After the method's generics, of which this many `<` are open.
    Parameters {
        depth: isize,
        angles: isize,
    },
    EndOfParameters {
        depth: isize,
        start: usize,
    },
}

/// What lies between the parentheses of each method of a trait.
fn parameters_in_traits(lexed: &LexedStr) -> Vec<Range<usize>> {
    let (mut found, mut awaited, mut open_brackets, mut previous) = (Vec::new(), Awaited::Trait, 0, EOF);
    for token in 0..lexed.len() {
        let kind: SyntaxKind = lexed.kind(token);
        open_brackets += isize::from(matches!(kind, L_PAREN | L_BRACK | L_CURLY));
        open_brackets -= isize::from(matches!(kind, R_PAREN | R_BRACK | R_CURLY));
        awaited = match (awaited, kind) {
            (Awaited::Trait, TRAIT_KW) => Awaited::Method { depth: open_brackets },
            (Awaited::Method { depth }, R_CURLY) if open_brackets <= depth => Awaited::Trait,
            (Awaited::Method { depth }, FN_KW) if open_brackets == depth + 1 => {
                Awaited::Parameters { depth, angles: 0 }
            }
            (Awaited::Parameters { depth, angles }, L_ANGLE) => Awaited::Parameters { depth, angles: angles + 1 },
            (Awaited::Parameters { depth, angles }, R_ANGLE) if previous != MINUS => {
                Awaited::Parameters { depth, angles: angles - 1 }
            }
            (Awaited::Parameters { depth, angles: 0 }, L_PAREN) => {
                Awaited::EndOfParameters { depth, start: lexed.text_range(token).end }
            }
            (Awaited::EndOfParameters { depth, start }, R_PAREN) if open_brackets == depth + 1 => {
                found.push(start..lexed.text_start(token));
                Awaited::Method { depth }
            }
            _ => awaited,
        };
        previous = kind;
    }
    found
}
