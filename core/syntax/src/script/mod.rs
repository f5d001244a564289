//! TypeScript, TSX and JavaScript, through oxc.

mod budget;
mod finder;
mod pieces;

use oxc_allocator::Allocator;
use oxc_parser::ParseOptions;
use oxc_span::SourceType;

use crate::{Definition, Failure, Language, Parsed, Rejection, located, stack};
pub use pieces::Pieces;

/// The steps that a whole file may take beyond what its length allows.
const SPARE_STEPS: usize = 100_000;

pub fn definitions(pieces: &mut Pieces, language: Language, text: &str) -> Result<Vec<Definition>, Rejection> {
    let dialect = match language {
        Language::TypeScript => SourceType::ts(),
        Language::Tsx => SourceType::tsx(),
        _ => SourceType::jsx(),
    };
    let definitions = stack::with_at_least(budget::STACK_BYTES, || {
        let by_pieces = pieces.definitions(dialect.with_module(true), text);
        Ok(by_pieces.map_or_else(|| located(text, parse_whole(dialect, text)), Ok))
    });
    definitions.unwrap_or(Err(Rejection::NoStack))
}

fn parse_whole(dialect: SourceType, text: &str) -> Parsed {
    // Each of these allows something that the others forbid, such as `await` at the top, `with`, or a `const` with no
    // value. Which one a file is can depend on a `package.json`, so it is valid if it is valid as any.
    let mut goals = vec![dialect.with_module(true), dialect.with_commonjs(true)];
    if dialect == SourceType::ts() {
        goals.push(SourceType::d_ts());
    }
    let (mut allocator, mut furthest) = (Allocator::default(), 0);
    for goal in goals {
        match parse_as(&mut allocator, goal, text, SPARE_STEPS) {
            Err(Failure::SyntaxAt(position)) => furthest = furthest.max(position),
            settled => return settled,
        }
    }
    Err(Failure::SyntaxAt(furthest))
}

fn parse_as(allocator: &mut Allocator, goal: SourceType, text: &str, spare_steps: usize) -> Parsed {
    allocator.reset();
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        enable_ident_hashes: false,
        ..ParseOptions::default()
    };
    let parsed = budget::parse(allocator, text, goal, options, spare_steps).ok_or(Failure::TooComplex)?;

    // The errors with a TypeScript code are those of its type checker, which a project may silence. The tree is whole.
    let is_syntax_error = |scope: Option<&str>| parsed.panicked || scope != Some("TS");
    let errors = parsed.diagnostics.iter().filter(|error| is_syntax_error(error.code.scope.as_deref()));
    let positions = errors.map(|error| error.labels.iter().map(|label| label.offset() as usize).max().unwrap_or(0));
    match positions.min() {
        Some(position) => Err(Failure::SyntaxAt(position)),
        None if parsed.panicked => Err(Failure::SyntaxAt(0)),
        None => Ok(finder::declarations(&parsed.program)),
    }
}
