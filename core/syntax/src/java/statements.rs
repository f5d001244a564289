use super::Place;
use super::declarations::{modifiers, starts_type_declaration, type_declaration, variable};
use super::expressions::{expression, label_expression, pattern};
use super::types::type_expression;
use crate::cursor::{Cursor, Mismatch, Step};
use crate::lexer::Kind;

pub fn block(cursor: &mut Cursor, place: Place) -> Step {
    cursor.expect("{")?;
    while !cursor.accept("}") {
        statement(cursor, place)?;
    }
    Ok(())
}

fn statement(cursor: &mut Cursor, place: Place) -> Step {
    cursor.nested(|cursor| match cursor.text() {
        "{" => block(cursor, place),
        "if" => conditional(cursor, place),
        "for" => for_loop(cursor, place),
        "try" => try_block(cursor, place),
        "switch" => switch(cursor, place),
        "while" | "synchronized" => {
            keyword_and_value(cursor, place)?;
            statement(cursor, place)
        }
        _ if cursor.kind() == Kind::Identifier && cursor.ahead(1).text == ":" => {
            cursor.pass();
            cursor.pass();
            statement(cursor, place)
        }
        _ => {
            let start = cursor.start();
            modifiers(cursor)?;
            if starts_type_declaration(cursor) {
                return type_declaration(cursor, place, start);
            }
            simple_statement(cursor, place)?;
            cursor.expect(";")
        }
    })
}

/// A statement that ends in a semicolon, without it.
fn simple_statement(cursor: &mut Cursor, place: Place) -> Step {
    match cursor.text() {
        ";" => Ok(()),
        "do" => {
            cursor.pass();
            statement(cursor, place)?;
            if cursor.is("while") { keyword_and_value(cursor, place) } else { Err(Mismatch) }
        }
        "return" | "break" | "continue" if cursor.ahead(1).text == ";" => {
            cursor.pass();
            Ok(())
        }
        "return" | "break" | "continue" | "throw" | "assert" => {
            cursor.pass();
            cursor.separated(":", |cursor| expression(cursor, place))
        }
        // Before Java 14, `yield` was a name like any other.
        "yield" if cursor.attempt(|cursor| yielded(cursor, place)) => Ok(()),
        _ => variables_or_expressions(cursor, place),
    }
}

fn yielded(cursor: &mut Cursor, place: Place) -> Step {
    cursor.pass();
    expression(cursor, place)
}

fn variables_or_expressions(cursor: &mut Cursor, place: Place) -> Step {
    let type_before_name = |cursor: &mut Cursor| {
        type_expression(cursor)?;
        if cursor.kind() == Kind::Identifier { Ok(()) } else { Err(Mismatch) }
    };
    modifiers(cursor)?;
    if cursor.attempt(type_before_name) {
        cursor.separated(",", |cursor| variable(cursor, place))
    } else {
        cursor.separated(",", |cursor| expression(cursor, place))
    }
}

/// A keyword, and an expression in parentheses.
fn keyword_and_value(cursor: &mut Cursor, place: Place) -> Step {
    cursor.pass();
    cursor.expect("(")?;
    expression(cursor, place)?;
    cursor.expect(")")
}

fn conditional(cursor: &mut Cursor, place: Place) -> Step {
    while cursor.is("if") {
        keyword_and_value(cursor, place)?;
        statement(cursor, place)?;
        if !cursor.accept("else") {
            return Ok(());
        }
    }
    statement(cursor, place)
}

fn for_loop(cursor: &mut Cursor, place: Place) -> Step {
    let clause = |cursor: &mut Cursor| {
        if matches!(cursor.text(), ";" | ")") { Ok(()) } else { variables_or_expressions(cursor, place) }
    };
    cursor.pass();
    cursor.expect("(")?;
    clause(cursor)?;
    if cursor.accept(":") {
        expression(cursor, place)?;
    } else {
        for _ in 0..2 {
            cursor.expect(";")?;
            clause(cursor)?;
        }
    }
    cursor.expect(")")?;
    statement(cursor, place)
}

fn try_block(cursor: &mut Cursor, place: Place) -> Step {
    cursor.pass();
    if cursor.accept("(") {
        cursor.until(";", ")", |cursor| variables_or_expressions(cursor, place))?;
    }
    block(cursor, place)?;
    while cursor.accept("catch") {
        cursor.expect("(")?;
        modifiers(cursor)?;
        cursor.separated("|", type_expression)?;
        cursor.identifier()?;
        cursor.expect(")")?;
        block(cursor, place)?;
    }
    if cursor.accept("finally") { block(cursor, place) } else { Ok(()) }
}

/// A `switch`, as a statement or as an expression.
pub fn switch(cursor: &mut Cursor, place: Place) -> Step {
    keyword_and_value(cursor, place)?;
    cursor.expect("{")?;
    while !cursor.accept("}") {
        if !cursor.accept("default") {
            cursor.expect("case")?;
            cursor.separated(",", |cursor| case_label(cursor, place))?;
            if cursor.accept("when") {
                label_expression(cursor, place)?;
            }
        }
        if cursor.accept("->") {
            case_result(cursor, place)?;
            continue;
        }
        cursor.expect(":")?;
        while !matches!(cursor.text(), "case" | "default" | "}") {
            statement(cursor, place)?;
        }
    }
    Ok(())
}

fn case_label(cursor: &mut Cursor, place: Place) -> Step {
    let whole_pattern = |cursor: &mut Cursor| {
        pattern(cursor)?;
        if matches!(cursor.text(), "," | ":" | "->" | "when") { Ok(()) } else { Err(Mismatch) }
    };
    if cursor.accept("default") || cursor.attempt(whole_pattern) { Ok(()) } else { label_expression(cursor, place) }
}

/// What follows the arrow of a case.
fn case_result(cursor: &mut Cursor, place: Place) -> Step {
    if matches!(cursor.text(), "{" | "throw") {
        return statement(cursor, place);
    }
    expression(cursor, place)?;
    cursor.expect(";")
}
