use super::Place;
use super::expressions::expression;
use crate::cursor::{Cursor, Step};

pub fn is_primitive(word: &str) -> bool {
    matches!(word, "boolean" | "byte" | "char" | "double" | "float" | "int" | "long" | "short" | "void")
}

pub fn dotted_name(cursor: &mut Cursor) -> Step {
    cursor.separated(".", Cursor::identifier)
}

pub fn annotations(cursor: &mut Cursor) -> Step {
    while cursor.is("@") && cursor.ahead(1).text != "interface" {
        cursor.pass();
        dotted_name(cursor)?;
        if cursor.accept("(") {
            cursor.until(",", ")", |cursor| {
                if cursor.ahead(1).text == "=" {
                    cursor.identifier()?;
                    cursor.pass();
                }
                annotation_value(cursor)
            })?;
        }
    }
    Ok(())
}

pub fn annotation_value(cursor: &mut Cursor) -> Step {
    cursor.nested(|cursor| match cursor.text() {
        "@" => annotations(cursor),
        "{" => braced_list(cursor, annotation_value),
        _ => expression(cursor, Place::Hidden),
    })
}

/// `{a, b,}`, or even `{,}`.
pub fn braced_list(cursor: &mut Cursor, item: impl FnMut(&mut Cursor) -> Step) -> Step {
    cursor.expect("{")?;
    if cursor.accept(",") { cursor.expect("}") } else { cursor.until(",", "}", item) }
}

pub fn type_expression(cursor: &mut Cursor) -> Step {
    element_type(cursor)?;
    dimensions(cursor);
    Ok(())
}

/// A type with no `[]` after it.
pub fn element_type(cursor: &mut Cursor) -> Step {
    loop {
        annotations(cursor)?;
        if is_primitive(cursor.text()) {
            cursor.pass();
            return Ok(());
        }
        cursor.identifier()?;
        optional_type_arguments(cursor)?;
        if !cursor.accept(".") {
            return Ok(());
        }
    }
}

/// Any number of `[]`.
pub fn dimensions(cursor: &mut Cursor) {
    let pair = |cursor: &mut Cursor| {
        annotations(cursor)?;
        cursor.expect("[")?;
        cursor.expect("]")
    };
    while matches!(cursor.text(), "[" | "@") && cursor.attempt(pair) {}
}

pub fn optional_type_arguments(cursor: &mut Cursor) -> Step {
    if !cursor.accept("<") {
        return Ok(());
    }
    let argument = |cursor: &mut Cursor| {
        annotations(cursor)?;
        let is_unbounded = cursor.accept("?") && !cursor.accept("extends") && !cursor.accept("super");
        if is_unbounded { Ok(()) } else { type_expression(cursor) }
    };
    cursor.nested(|cursor| cursor.until(",", ">", argument))
}

pub fn optional_type_parameters(cursor: &mut Cursor) -> Step {
    if !cursor.accept("<") {
        return Ok(());
    }
    cursor.separated(",", |cursor| {
        annotations(cursor)?;
        cursor.identifier()?;
        if cursor.accept("extends") { cursor.separated("&", type_expression) } else { Ok(()) }
    })?;
    cursor.expect(">")
}
