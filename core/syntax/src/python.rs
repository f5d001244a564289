//! Python, through Ruff's parser. Definitions are the functions and classes at any depth.

use std::ops::Range;

use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{PySourceType, Stmt};
use ruff_python_parser::{Mode, ParseError, ParseErrorType, lexer};
use ruff_text_size::Ranged;

use crate::nesting::Nesting;
use crate::{Declaration, Failure, Name, Parsed, stack};

/// The parser grows its own stack, but dropping and walking its tree recurse on ours.
const STACK_PER_LEVEL: usize = stack::scaled(256);
/// A file that is shorter cannot be nested too deeply, so it is not lexed twice.
const SHORT_FILE: usize = 10_000;

pub fn parse(text: &str) -> Parsed {
    let levels = if text.len() < SHORT_FILE { text.len() } else { count_levels(text)? };
    stack::with_at_least(levels * STACK_PER_LEVEL, || {
        let parsed = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
        if let Some(error) = parsed.errors().iter().find(|error| !is_python_2_statement(text, error)) {
            return Err(Failure::SyntaxAt(error.location.start().to_usize()));
        }
        let mut finder = Finder { text, scope: Name::TOP, found: Vec::new() };
        finder.visit_body(parsed.suite());
        Ok(finder.found)
    })
}

/// Old commits hold `print "x"`. The parser reads that as two statements with nothing between them, which harms no definition.
fn is_python_2_statement(text: &str, error: &ParseError) -> bool {
    let before = text.get(..error.location.start().to_usize()).unwrap_or_default().trim_end();
    let last_word = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
    error.error == ParseErrorType::SimpleStatementsOnSameLine && matches!(last_word, Some("print" | "exec"))
}

fn count_levels(text: &str) -> Result<usize, Failure> {
    let (mut lexer, mut nesting) = (lexer::lex(text, Mode::Module), Nesting::default());
    loop {
        match lexer.next_token() {
            TokenKind::EndOfFile => return Ok(nesting.total()),
            TokenKind::Lpar => nesting.open(b')')?,
            TokenKind::Lsqb => nesting.open(b']')?,
            TokenKind::Lbrace => nesting.open(b'}')?,
            TokenKind::Indent => nesting.open(b'\n')?,
            TokenKind::Rpar => nesting.close(b')'),
            TokenKind::Rsqb => nesting.close(b']'),
            TokenKind::Rbrace => nesting.close(b'}'),
            TokenKind::Dedent => {
                nesting.close(b'\n');
                nesting.end_statement();
            }
            TokenKind::Newline => nesting.end_statement(),
            TokenKind::Comma | TokenKind::Semi => nesting.comma(),
            TokenKind::Lambda | TokenKind::Yield => nesting.operator_over_list()?,
            kind if kind.is_operator() || kind.is_keyword() => nesting.operator()?,
            _ => {}
        }
    }
}

struct Finder<'a> {
    text: &'a str,
    scope: Name,
    found: Vec<Declaration>,
}

impl<'a> StatementVisitor<'a> for Finder<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let (name, body) = match statement {
            Stmt::FunctionDef(function) => (&function.name, &function.body),
            Stmt::ClassDef(class) => (&class.name, &class.body),
            _ => return walk_stmt(self, statement),
        };
        let outer = self.scope;
        self.scope = outer.member(&self.text[name.range()]);
        self.found.push(Declaration::new(self.scope, self.with_trailing_comments(statement.range().into(), body)));
        self.visit_body(body);
        self.scope = outer;
    }
}

impl Finder<'_> {
    /// Comments after the last statement belong to the definition for as long as they are indented as part of its body.
    fn with_trailing_comments(&self, mut range: Range<usize>, body: &[Stmt]) -> Range<usize> {
        let Some(first) = body.first() else { return range };
        let before_body = &self.text[..first.start().to_usize()];
        let before_margin = before_body.trim_end_matches(BLANKS);
        if !before_margin.ends_with('\n') {
            return range;
        }
        let body_indent = indent(&before_body[before_margin.len()..]);
        let mut lines = self.text[range.end..].split_inclusive('\n');
        let mut line_start = range.end + lines.next().map_or(0, str::len);
        for line in lines {
            if line.trim_start_matches(BLANKS).starts_with('#') && indent(line) >= body_indent {
                range.end = line_start;
            } else if !line.trim().is_empty() {
                break;
            }
            line_start += line.len();
        }
        range
    }
}

const BLANKS: [char; 3] = [' ', '\t', '\x0c'];

fn indent(line: &str) -> usize {
    let blanks = line.chars().take_while(|c| BLANKS.contains(c));
    blanks.fold(0, |width, blank| match blank {
        ' ' => width + 1,
        '\t' => width + 8,
        _ => 0,
    })
}
