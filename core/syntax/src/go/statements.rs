use super::declarations::declaration;
use super::expressions::{Context, expression, expressions};
use crate::cursor::{Cursor, Step};
use crate::lexer::Kind;

pub fn block(cursor: &mut Cursor) -> Step {
    cursor.expect("{")?;
    statements(cursor)?;
    cursor.expect("}")
}

fn statements(cursor: &mut Cursor) -> Step {
    cursor.nested(|cursor| cursor.separated(";", statement))
}

/// It may be empty.
fn statement(cursor: &mut Cursor) -> Step {
    // Labels.
    while cursor.kind() == Kind::Identifier && cursor.ahead(1).text == ":" {
        cursor.pass();
        cursor.pass();
    }
    match cursor.text() {
        ";" | "}" | "case" | "default" => Ok(()),
        "{" => block(cursor),
        "const" | "type" | "var" => declaration(cursor),
        "if" => conditional(cursor),
        "for" => {
            header(cursor)?;
            block(cursor)
        }
        "switch" | "select" => {
            header(cursor)?;
            cases(cursor)
        }
        "go" | "defer" => {
            cursor.pass();
            expression(cursor, Context::Plain)
        }
        "return" => {
            cursor.pass();
            if matches!(cursor.text(), ";" | "}") { Ok(()) } else { expressions(cursor, Context::Plain) }
        }
        "break" | "continue" | "goto" | "fallthrough" => {
            cursor.pass();
            if cursor.kind() == Kind::Identifier {
                cursor.pass();
            }
            Ok(())
        }
        _ => simple_statement(cursor, Context::Plain),
    }
}

fn simple_statement(cursor: &mut Cursor, context: Context) -> Step {
    let range_or_values = |cursor: &mut Cursor| {
        if context == Context::Header {
            cursor.accept("range");
        }
        expressions(cursor, context)
    };
    range_or_values(cursor)?;
    match cursor.text() {
        "++" | "--" => cursor.pass(),
        "=" | ":=" | "<-" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" | "&^=" => {
            cursor.pass();
            range_or_values(cursor)?;
        }
        _ => {}
    }
    Ok(())
}

/// A keyword, and the clauses between it and its block.
fn header(cursor: &mut Cursor) -> Step {
    cursor.pass();
    cursor.separated(";", |cursor| {
        if matches!(cursor.text(), ";" | "{") { Ok(()) } else { simple_statement(cursor, Context::Header) }
    })
}

fn conditional(cursor: &mut Cursor) -> Step {
    while cursor.is("if") {
        header(cursor)?;
        block(cursor)?;
        if !cursor.accept("else") {
            return Ok(());
        }
    }
    block(cursor)
}

fn cases(cursor: &mut Cursor) -> Step {
    cursor.expect("{")?;
    while !cursor.accept("}") {
        if !cursor.accept("default") {
            cursor.expect("case")?;
            simple_statement(cursor, Context::Plain)?;
        }
        cursor.expect(":")?;
        statements(cursor)?;
    }
    Ok(())
}
