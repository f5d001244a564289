//! Precedence decides only the shape of a tree, and we build none, so all binary operators are alike here.

use super::statements::block;
use super::types::{signature, type_expression};
use crate::cursor::{Cursor, Mismatch, Step};
use crate::lexer::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Plain,
    /// Between `if`, `for` or `switch` and its block, where `{` after a name opens that block.
    Header,
}

/// What a `{` after an operand means.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Operand {
    /// It may be the name of a type, so the context decides.
    Name,
    /// A type such as `[]int`, so the `{` opens a value of it.
    Type,
    /// The `{` is not part of the expression.
    Value,
}

pub fn expressions(cursor: &mut Cursor, context: Context) -> Step {
    cursor.separated(",", |cursor| expression(cursor, context))
}

#[rustfmt::skip]
fn is_binary_operator(text: &str) -> bool {
    matches!(
        text,
        "||" | "&&" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "|" | "^" | "*" | "/" | "%" | "<<" | ">>" | "&"
            | "&^"
    )
}

pub fn expression(cursor: &mut Cursor, context: Context) -> Step {
    cursor.nested(|cursor| {
        loop {
            while matches!(cursor.text(), "+" | "-" | "!" | "^" | "*" | "&" | "<-") {
                cursor.pass();
            }
            let operand = operand(cursor)?;
            suffixes(cursor, operand, context)?;
            if !is_binary_operator(cursor.text()) {
                return Ok(());
            }
            cursor.pass();
        }
    })
}

fn operand(cursor: &mut Cursor) -> Step<Operand> {
    match (cursor.kind(), cursor.text()) {
        (Kind::Identifier, _) => {
            cursor.pass();
            return Ok(Operand::Name);
        }
        (Kind::Literal, _) => cursor.pass(),
        (_, "(") => {
            cursor.pass();
            expression(cursor, Context::Plain)?;
            cursor.expect(")")?;
        }
        (_, "func") => {
            cursor.pass();
            signature(cursor)?;
            if cursor.is("{") {
                block(cursor)?;
            }
        }
        (_, "[" | "map" | "struct") => return type_expression(cursor).map(|()| Operand::Type),
        (_, "chan" | "interface") => type_expression(cursor)?,
        _ => return Err(Mismatch),
    }
    Ok(Operand::Value)
}

fn suffixes(cursor: &mut Cursor, mut operand: Operand, context: Context) -> Step {
    loop {
        match cursor.text() {
            "." => {
                cursor.pass();
                if cursor.accept("(") {
                    if !cursor.accept("type") {
                        type_expression(cursor)?;
                    }
                    cursor.expect(")")?;
                    operand = Operand::Value;
                } else {
                    cursor.identifier()?;
                }
            }
            "[" => index(cursor)?,
            "(" => {
                cursor.pass();
                cursor.until(",", ")", argument)?;
                operand = Operand::Value;
            }
            "{" if operand == Operand::Type || (operand == Operand::Name && context == Context::Plain) => {
                composite(cursor)?;
                operand = Operand::Value;
            }
            _ => return Ok(()),
        }
    }
}

fn argument(cursor: &mut Cursor) -> Step {
    expression(cursor, Context::Plain)?;
    cursor.accept("...");
    Ok(())
}

/// An index, the bounds of a slice, or type arguments.
fn index(cursor: &mut Cursor) -> Step {
    cursor.pass();
    if !cursor.is(":") {
        expression(cursor, Context::Plain)?;
    }
    if cursor.accept(",") {
        return cursor.until(",", "]", type_expression);
    }
    while cursor.accept(":") {
        if !cursor.is("]") {
            expression(cursor, Context::Plain)?;
        }
    }
    cursor.expect("]")
}

fn composite(cursor: &mut Cursor) -> Step {
    let part =
        |cursor: &mut Cursor| if cursor.is("{") { composite(cursor) } else { expression(cursor, Context::Plain) };
    cursor.nested(|cursor| {
        cursor.pass();
        cursor.until(",", "}", |cursor| {
            part(cursor)?;
            if cursor.accept(":") { part(cursor) } else { Ok(()) }
        })
    })
}
