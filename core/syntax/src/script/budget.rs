//! Bounds the stack and the work of oxc's parser, which has no limits of its own.
//!
//! It recurses once for each level of nesting, and it backtracks: in TypeScript, `a<(b=` thirty times over takes 2^30
//! steps and as many allocations. No scan of the text can foresee either, since only a parser knows which `/` starts a
//! regular expression. But oxc asks its configuration for the function that reads each token. Ours looks at the stack
//! and counts the call, and past a limit sees the end of the file everywhere.
//!
//! oxc has such functions only for lexers of its own configurations. So one of those, the *scanner*, goes over the same
//! text. For each token it is moved to where the parser's lexer is, reads the token, and hands its state back.

use std::cell::Cell;
use std::ptr;

use oxc_allocator::Allocator;
use oxc_parser::config::{LexerConfig, NoTokensLexerConfig, ParserConfig};
use oxc_parser::lexer::{Kind, Lexer};
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::SourceType;

use crate::stack;

/// How far a parse may go down the stack. It is enough for about 4,000 brackets.
pub const STACK_BYTES: usize = stack::scaled(6 << 20);
/// Valid code takes less than one step for each byte, backtracking included.
const STEPS_PER_BYTE: usize = 3;
/// The scanner cannot hand an error over. So it gives a token that the parser accepts nowhere after asking for it in this
/// way, and the parser reports that, unless it was only looking ahead.
const MALFORMED: Kind = Kind::JSXText;

struct Scanner<'a> {
    lexer: Lexer<'a, NoTokensLexerConfig>,
    steps_left: usize,
    /// The lowest address that the stack may reach. It grows downwards on every platform that Rust has threads on.
    stack_floor: usize,
}

// The `Scanner` of the parse that is running on this thread. oxc gives our function no way to reach its configuration.
thread_local!(static SCANNER: Cell<*mut ()> = const { Cell::new(ptr::null_mut()) });

/// `None` if the parse went over the budget, so that its result means nothing.
pub fn parse<'a>(
    allocator: &'a Allocator,
    text: &'a str,
    goal: SourceType,
    options: ParseOptions,
    spare_steps: usize,
) -> Option<ParserReturn<'a>> {
    let mut scanner = Scanner {
        lexer: Lexer::new_for_benchmarks(allocator, text, goal, NoTokensLexerConfig),
        steps_left: text.len() * STEPS_PER_BYTE + spare_steps,
        stack_floor: psm::stack_pointer().addr().saturating_sub(STACK_BYTES),
    };
    SCANNER.set(ptr::from_mut(&mut scanner).cast());
    let parsed = Parser::new(allocator, text, goal).with_options(options).with_config(Budgeted).parse();
    (scanner.steps_left > 0).then_some(parsed)
}

#[expect(unsafe_code)]
fn read_token<'a>(lexer: &mut Lexer<'a, Budgeted>) -> Kind {
    // SAFETY: `Budgeted` is private, so this runs only inside the call in `parse`, which nothing re-enters. That has
    // just stored the pointer, and leaves the scanner alone until the call returns. The scanner borrows the same
    // allocator and text as `lexer`, for at least as long.
    let scanner = unsafe { &mut *SCANNER.get().cast::<Scanner<'a>>() };
    let is_too_deep = psm::stack_pointer().addr() < scanner.stack_floor;
    scanner.steps_left = if is_too_deep { 0 } else { scanner.steps_left.saturating_sub(1) };
    // The lexer reads regular expressions, templates and JSX by itself. Taking the scanner's state would erase an error
    // that it has found there, and the text is invalid whatever follows.
    let goes_on = scanner.steps_left > 0 && lexer.errors().is_empty();
    let Some(&byte) = lexer.remaining().as_bytes().first().filter(|_| goes_on) else { return Kind::Eof };

    // A checkpoint points into the text. oxc allows one lexer at a time so that it cannot reach a lexer of another
    // text, and these two have the same.
    scanner.lexer.rewind(lexer.checkpoint());
    // SAFETY: oxc requires that the lexer is not at the end, and that the function is the one for its next byte.
    let kind = unsafe { NoTokensLexerConfig.byte_handlers()[usize::from(byte)](&mut scanner.lexer) };
    lexer.rewind(scanner.lexer.checkpoint());
    if !scanner.lexer.escaped_strings.is_empty() {
        lexer.escaped_strings.extend(scanner.lexer.escaped_strings.drain());
    }
    if !scanner.lexer.escaped_templates.is_empty() {
        lexer.escaped_templates.extend(scanner.lexer.escaped_templates.drain());
    }
    if scanner.lexer.errors().is_empty() { kind } else { MALFORMED }
}

#[derive(Clone, Copy, Default)]
struct Budgeted;

impl ParserConfig for Budgeted {
    type LexerConfig = Self;

    fn lexer_config(&self) -> Self {
        Self
    }
}

impl LexerConfig for Budgeted {
    type ByteHandlers = [unsafe fn(&mut Lexer<'_, Self>) -> Kind; 256];

    const TOKENS_METHOD_IS_STATIC: bool = true;

    #[inline(always)]
    fn tokens(&self) -> bool {
        false
    }

    #[inline(always)]
    fn byte_handlers(&self) -> &Self::ByteHandlers {
        const { &[read_token as _; 256] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::located;
    use crate::script::finder::declarations;

    /// Every kind of token, and each way in which the parser reads one again.
    const SAMPLE: &str = r#"#!/usr/bin/env node
import { 'a\n' as \u0061b } from "m\x41" // comment
/* @__PURE__ */ export const r = /[/']+/gu.test(`a\n${1_000n + 0x1f}b\u{41}${`\``}`) ? .5e3 : a / b / c
class É<T> extends B<C<D>> { #p = 1; @d m(x?: 1): x is T { return x >>= this.#p, x?.y ?? (async z => z)
++x } }
function v() { return <a b='it"s' c={<>it's &amp; {/* c */}</>}>"</a> }
type L = `x${T}`; let last = (a, b) => a < b > (c); [[[], []]]
"#;

    #[test]
    fn the_verdict_and_the_definitions_are_those_of_oxc_alone() {
        let (mut rng, sample, mut valid) = (fastrand::Rng::with_seed(1), Vec::from_iter(SAMPLE.chars()), 0);
        for round in 0..30_000 {
            let mut chars = sample.clone();
            for _ in 0..round % 4 {
                let at = rng.usize(..chars.len());
                let new = rng.choice("'\"`/\\*#<>{}()$\n\r 0_n.\0\u{fffd}\u{2028}§".chars().collect::<Vec<_>>());
                chars.splice(at..(at + rng.usize(..2)), new.filter(|_| rng.u8(..4) > 0));
            }
            let (text, allocator) = (String::from_iter(chars), Allocator::default());
            let goal = SourceType::tsx().with_module(round % 8 < 4);
            let definitions = |parsed: ParserReturn| {
                parsed.diagnostics.is_empty().then(|| located(&text, Ok(declarations(&parsed.program))))
            };
            let ours = definitions(parse(&allocator, &text, goal, ParseOptions::default(), 100_000).unwrap());
            assert_eq!(ours, definitions(Parser::new(&allocator, &text, goal).parse()), "{text}");
            valid += usize::from(ours.is_some() && round % 4 > 0);
        }
        assert!((2000..20_000).contains(&valid), "{valid}");
    }
}
