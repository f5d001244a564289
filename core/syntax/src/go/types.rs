use super::expressions::{Context, expression};
use crate::cursor::{Cursor, Mismatch, Step};
use crate::lexer::Kind;

fn starts_type(cursor: &Cursor) -> bool {
    cursor.kind() == Kind::Identifier
        || matches!(cursor.text(), "*" | "[" | "(" | "<-" | "func" | "map" | "chan" | "struct" | "interface")
}

pub fn type_expression(cursor: &mut Cursor) -> Step {
    cursor.nested(|cursor| {
        if cursor.kind() == Kind::Identifier {
            return type_name(cursor);
        }
        if !starts_type(cursor) {
            return Err(Mismatch);
        }
        let first = cursor.text();
        cursor.pass();
        match first {
            "(" => {
                type_expression(cursor)?;
                return cursor.expect(")");
            }
            "func" => return signature(cursor),
            "struct" => return members(cursor, field),
            "interface" => return members(cursor, interface_member),
            "[" => {
                if !cursor.is("]") && !cursor.accept("...") {
                    expression(cursor, Context::Plain)?;
                }
                cursor.expect("]")?;
            }
            "map" => {
                cursor.expect("[")?;
                type_expression(cursor)?;
                cursor.expect("]")?;
            }
            "chan" => _ = cursor.accept("<-"),
            "<-" => cursor.expect("chan")?,
            _ => {}
        }
        // The element, after a prefix such as `*` or `[]`.
        type_expression(cursor)
    })
}

fn type_name(cursor: &mut Cursor) -> Step {
    cursor.identifier()?;
    if cursor.accept(".") {
        cursor.identifier()?;
    }
    if cursor.accept("[") {
        type_expression(cursor)?;
        if cursor.accept(",") {
            return cursor.until(",", "]", type_expression);
        }
        cursor.expect("]")?;
    }
    Ok(())
}

fn members(cursor: &mut Cursor, member: fn(&mut Cursor) -> Step) -> Step {
    cursor.expect("{")?;
    cursor.until(";", "}", member)
}

fn field(cursor: &mut Cursor) -> Step {
    if cursor.ahead(1).text == "," {
        cursor.separated(",", Cursor::identifier)?;
        type_expression(cursor)?;
    } else {
        type_with_optional_name(cursor)?;
    }
    // Its tag.
    if cursor.kind() == Kind::Literal {
        cursor.pass();
    }
    Ok(())
}

fn interface_member(cursor: &mut Cursor) -> Step {
    if cursor.kind() == Kind::Identifier && cursor.ahead(1).text == "(" {
        cursor.pass();
        return signature(cursor);
    }
    constraint(cursor)
}

fn constraint(cursor: &mut Cursor) -> Step {
    cursor.separated("|", |cursor| {
        cursor.accept("~");
        type_expression(cursor)
    })
}

pub fn type_parameters(cursor: &mut Cursor) -> Step {
    cursor.expect("[")?;
    cursor.until(",", "]", |cursor| {
        cursor.separated(",", Cursor::identifier)?;
        constraint(cursor)
    })
}

pub fn signature(cursor: &mut Cursor) -> Step {
    parameters(cursor)?;
    if cursor.is("(") {
        parameters(cursor)
    } else if starts_type(cursor) {
        type_expression(cursor)
    } else {
        Ok(())
    }
}

/// A name that shares the type of the next parameter reads as a type here, which comes to the same.
pub fn parameters(cursor: &mut Cursor) -> Step {
    cursor.expect("(")?;
    cursor.until(",", ")", type_with_optional_name)
}

fn type_with_optional_name(cursor: &mut Cursor) -> Step {
    if cursor.kind() == Kind::Identifier {
        let next = *cursor.ahead(1);
        let is_name = match next.text {
            "." | "," | ")" | ";" | "}" => false,
            // `a [N]int` has a name, and `List[T]` has none.
            "[" => {
                !cursor.sees(|cursor| type_name(cursor).and(if starts_type(cursor) { Err(Mismatch) } else { Ok(()) }))
            }
            _ => next.kind != Kind::Literal,
        };
        if is_name {
            cursor.pass();
        }
    }
    cursor.accept("...");
    type_expression(cursor)
}
