//! Precedence decides only the shape of a tree, and we build none, so all binary operators are alike here.

use super::Place;
use super::declarations::{class_body, modifiers, parameters};
use super::statements::{block, switch};
use super::types::{annotations, braced_list, dimensions, element_type, is_primitive};
use super::types::{optional_type_arguments, type_expression};
use crate::cursor::{Cursor, Mismatch, Step};
use crate::lexer::Kind;

pub fn expression(cursor: &mut Cursor, place: Place) -> Step {
    operations(cursor, place, true)
}

/// An expression in the label of a case, where `->` ends the label and starts no lambda.
pub fn label_expression(cursor: &mut Cursor, place: Place) -> Step {
    operations(cursor, place, false)
}

fn operations(cursor: &mut Cursor, place: Place, allows_lambda: bool) -> Step {
    cursor.nested(|cursor| {
        loop {
            prefixes(cursor);
            if allows_lambda && lambda_head(cursor) {
                return if cursor.is("{") { block(cursor, place) } else { expression(cursor, place) };
            }
            operand(cursor, place)?;
            suffixes(cursor, place)?;
            if cursor.accept("?") {
                expression(cursor, place)?;
                cursor.expect(":")?;
            } else if !binary_operator(cursor) {
                return Ok(());
            }
        }
    })
}

/// Passes a binary or assigning operator, if one is next.
fn binary_operator(cursor: &mut Cursor) -> bool {
    match cursor.text() {
        "=" | "||" | "&&" | "|" | "^" | "&" | "==" | "!=" | "<" | "<=" | "<<" | "+" | "-" | "*" | "/" | "%" | "+="
        | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" => cursor.pass(),
        ">" => {
            cursor.pass();
            while cursor.start() == cursor.end() && cursor.accept(">") {}
            if cursor.start() == cursor.end() {
                cursor.accept("=");
            }
        }
        _ => return false,
    }
    true
}

/// Unary operators and casts.
fn prefixes(cursor: &mut Cursor) {
    loop {
        match cursor.text() {
            "+" | "-" | "!" | "~" | "++" | "--" => cursor.pass(),
            "(" if cursor.attempt(cast) => {}
            _ => return,
        }
    }
}

/// `(a) - b` subtracts, and `(int) - b` casts.
fn cast(cursor: &mut Cursor) -> Step {
    cursor.pass();
    annotations(cursor)?;
    let is_to_primitive = is_primitive(cursor.text());
    cursor.separated("&", type_expression)?;
    cursor.expect(")")?;
    let starts_operand = match cursor.kind() {
        Kind::Symbol => matches!(cursor.text(), "(" | "!" | "~" | "@"),
        _ => !cursor.is("instanceof"),
    };
    if is_to_primitive || starts_operand { Ok(()) } else { Err(Mismatch) }
}

/// Passes the parameters of a lambda and its arrow, if they are next.
fn lambda_head(cursor: &mut Cursor) -> bool {
    let names = |cursor: &mut Cursor| {
        cursor.pass();
        cursor.separated(",", Cursor::identifier)?;
        cursor.expect(")")?;
        cursor.expect("->")
    };
    let typed = |cursor: &mut Cursor| {
        parameters(cursor)?;
        cursor.expect("->")
    };
    if cursor.is("(") {
        return cursor.attempt(names) || cursor.attempt(typed);
    }
    cursor.ahead(1).text == "->" && cursor.identifier().is_ok() && cursor.accept("->")
}

fn operand(cursor: &mut Cursor, place: Place) -> Step {
    match cursor.text() {
        "(" => {
            cursor.pass();
            expression(cursor, place)?;
            cursor.expect(")")
        }
        "new" => creation(cursor, place),
        "switch" => switch(cursor, place),
        // `@A List::new`, and `<T>this()` in a constructor.
        "@" => type_expression(cursor),
        "<" => {
            optional_type_arguments(cursor)?;
            if cursor.accept("this") { Ok(()) } else { cursor.expect("super") }
        }
        word if matches!(cursor.kind(), Kind::Identifier | Kind::Literal)
            || matches!(word, "this" | "super")
            || is_primitive(word) =>
        {
            cursor.pass();
            Ok(())
        }
        _ => Err(Mismatch),
    }
}

fn suffixes(cursor: &mut Cursor, place: Place) -> Step {
    loop {
        match cursor.text() {
            "(" => arguments(cursor, place)?,
            "." | "::" => selection(cursor, place)?,
            "++" | "--" => cursor.pass(),
            "[" | "@" if cursor.attempt(rest_of_type) => {}
            "[" => {
                cursor.pass();
                expression(cursor, place)?;
                cursor.expect("]")?;
            }
            "<" if cursor.attempt(rest_of_type) => {}
            "instanceof" => {
                cursor.pass();
                pattern(cursor)?;
            }
            _ => return Ok(()),
        }
    }
}

/// What makes a name a type, as in `List<T>::new` and `int[].class`.
fn rest_of_type(cursor: &mut Cursor) -> Step {
    let start = cursor.start();
    optional_type_arguments(cursor)?;
    if cursor.accept(".") {
        element_type(cursor)?;
    }
    dimensions(cursor);
    let is_used = cursor.is("::") || (cursor.is(".") && cursor.ahead(1).text == "class");
    if is_used && cursor.start() > start { Ok(()) } else { Err(Mismatch) }
}

/// A dot or `::`, and what it selects.
fn selection(cursor: &mut Cursor, place: Place) -> Step {
    if cursor.accept(".") && cursor.is("new") {
        return creation(cursor, place);
    }
    cursor.accept("::");
    optional_type_arguments(cursor)?;
    annotations(cursor)?;
    if cursor.kind() != Kind::Identifier && !matches!(cursor.text(), "class" | "this" | "super" | "new") {
        return Err(Mismatch);
    }
    cursor.pass();
    Ok(())
}

pub fn arguments(cursor: &mut Cursor, place: Place) -> Step {
    cursor.expect("(")?;
    if !cursor.is(")") {
        cursor.separated(",", |cursor| expression(cursor, place))?;
    }
    cursor.expect(")")
}

fn creation(cursor: &mut Cursor, place: Place) -> Step {
    cursor.pass();
    optional_type_arguments(cursor)?;
    element_type(cursor)?;
    if cursor.is("(") {
        arguments(cursor, place)?;
        return if cursor.is("{") { class_body(cursor, place) } else { Ok(()) };
    }
    loop {
        annotations(cursor)?;
        cursor.expect("[")?;
        if !cursor.is("]") {
            expression(cursor, place)?;
        }
        cursor.expect("]")?;
        if !matches!(cursor.text(), "[" | "@") {
            return if cursor.is("{") { initializer(cursor, place) } else { Ok(()) };
        }
    }
}

/// The value of a variable, which may be an array in braces.
pub fn initializer(cursor: &mut Cursor, place: Place) -> Step {
    if !cursor.is("{") {
        return expression(cursor, place);
    }
    cursor.nested(|cursor| braced_list(cursor, |cursor| initializer(cursor, place)))
}

/// A type, perhaps with a name to bind or with the patterns of a record's components. `_` reads as a type.
pub fn pattern(cursor: &mut Cursor) -> Step {
    modifiers(cursor)?;
    type_expression(cursor)?;
    if cursor.accept("(") {
        return cursor.nested(|cursor| cursor.until(",", ")", pattern));
    }
    if cursor.kind() == Kind::Identifier {
        cursor.pass();
    }
    Ok(())
}
