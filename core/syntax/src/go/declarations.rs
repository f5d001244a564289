use super::expressions::{Context, expression, expressions};
use super::statements::block;
use super::types::{parameters, signature, type_expression, type_parameters};
use crate::Name;
use crate::cursor::{Cursor, Mismatch, Step};
use crate::lexer::Kind;
use crate::name::shortened;

pub fn file(cursor: &mut Cursor) -> Step {
    cursor.until(";", "", |cursor| match cursor.text() {
        "package" => {
            cursor.pass();
            cursor.identifier().map(drop)
        }
        "import" => group(cursor, import),
        "func" => function(cursor),
        _ => declaration(cursor),
    })
}

/// A declaration that a function may hold too.
pub fn declaration(cursor: &mut Cursor) -> Step {
    match cursor.text() {
        "const" => group(cursor, constant),
        "type" => group(cursor, defined_type),
        "var" => group(cursor, variable),
        _ => Err(Mismatch),
    }
}

/// A keyword, and then one `item` or a list of them in parentheses.
fn group(cursor: &mut Cursor, item: fn(&mut Cursor) -> Step) -> Step {
    cursor.pass();
    if cursor.accept("(") { cursor.until(";", ")", item) } else { item(cursor) }
}

fn import(cursor: &mut Cursor) -> Step {
    if cursor.kind() == Kind::Identifier || cursor.is(".") {
        cursor.pass();
    }
    cursor.expect_kind(Kind::Literal).map(drop)
}

/// Only the first name is a definition.
fn constant(cursor: &mut Cursor) -> Step {
    let (start, name) = (cursor.start(), cursor.text());
    cursor.separated(",", Cursor::identifier)?;
    if !matches!(cursor.text(), ";" | ")") {
        type_or_values(cursor)?;
    }
    cursor.declare(Name::of(name), start);
    Ok(())
}

fn variable(cursor: &mut Cursor) -> Step {
    cursor.separated(",", Cursor::identifier)?;
    type_or_values(cursor)
}

fn type_or_values(cursor: &mut Cursor) -> Step {
    if !cursor.is("=") {
        type_expression(cursor)?;
    }
    if cursor.accept("=") { expressions(cursor, Context::Plain) } else { Ok(()) }
}

/// An alias is no definition.
fn defined_type(cursor: &mut Cursor) -> Step {
    let (start, name) = (cursor.start(), cursor.identifier()?);
    // `type A[N] int` is an array, and `type A[T any] int` is generic. What can be read as a length is one.
    let array_length = |cursor: &mut Cursor| {
        cursor.pass();
        expression(cursor, Context::Plain)?;
        cursor.expect("]")
    };
    if cursor.is("[") && cursor.ahead(1).kind == Kind::Identifier && !cursor.sees(array_length) {
        type_parameters(cursor)?;
    }
    let is_alias = cursor.accept("=");
    type_expression(cursor)?;
    if !is_alias {
        cursor.declare(Name::of(name), start);
    }
    Ok(())
}

fn function(cursor: &mut Cursor) -> Step {
    let start = cursor.start();
    cursor.pass();
    let scope = if cursor.is("(") { receiver(cursor)? } else { Name::TOP };
    let name = scope.member(cursor.identifier()?);
    if cursor.is("[") {
        type_parameters(cursor)?;
    }
    signature(cursor)?;
    if cursor.is("{") {
        block(cursor)?;
    }
    cursor.declare(name, start);
    Ok(())
}

/// The bare name of the receiver's type.
fn receiver(cursor: &mut Cursor) -> Step<Name> {
    let is_named = cursor.ahead(1).kind == Kind::Identifier && !matches!(cursor.ahead(2).text, ")" | "," | "[" | ".");
    let type_start = cursor.ahead(if is_named { 2 } else { 1 }).start as usize;
    parameters(cursor)?;
    let text = &cursor.source[type_start..cursor.end() - 1];
    let text = text.strip_prefix('(').unwrap_or(text);
    Ok(Name::prefix(&shortened(text.trim_start_matches('*'))))
}
