use super::Place;
use super::expressions::{arguments, initializer};
use super::statements::block;
use super::types::{annotation_value, annotations, dimensions, dotted_name, optional_type_parameters, type_expression};
use crate::Name;
use crate::cursor::{Cursor, Mismatch, Step};
use crate::lexer::Kind;
use crate::name::after_word;

pub fn file(cursor: &mut Cursor) -> Step {
    while cursor.kind() != Kind::End {
        if cursor.accept("import") {
            import(cursor)?;
        } else if !cursor.attempt(package) && !cursor.attempt(module) {
            // A compact source file has methods and fields at its top.
            member(cursor, Place::Outside)?;
        }
    }
    Ok(())
}

fn import(cursor: &mut Cursor) -> Step {
    if cursor.is("static") || (cursor.is("module") && cursor.ahead(1).kind == Kind::Identifier) {
        cursor.pass();
    }
    cursor.separated(".", |cursor| if cursor.accept("*") { Ok(()) } else { cursor.identifier().map(drop) })?;
    cursor.expect(";")
}

fn package(cursor: &mut Cursor) -> Step {
    annotations(cursor)?;
    cursor.expect("package")?;
    dotted_name(cursor)?;
    cursor.expect(";")
}

fn module(cursor: &mut Cursor) -> Step {
    annotations(cursor)?;
    cursor.accept("open");
    cursor.expect("module")?;
    dotted_name(cursor)?;
    cursor.expect("{")?;
    while !cursor.accept("}") {
        if !matches!(cursor.identifier()?, "requires" | "exports" | "opens" | "uses" | "provides") {
            return Err(Mismatch);
        }
        while matches!(cursor.text(), "static" | "transitive") && !matches!(cursor.ahead(1).text, ";" | ".") {
            cursor.pass();
        }
        dotted_name(cursor)?;
        if cursor.accept("to") || cursor.accept("with") {
            cursor.separated(",", dotted_name)?;
        }
        cursor.expect(";")?;
    }
    Ok(())
}

/// Modifiers and annotations, in any order.
pub fn modifiers(cursor: &mut Cursor) -> Step {
    loop {
        annotations(cursor)?;
        let next = cursor.ahead(1);
        let tokens = match cursor.text() {
            "public" | "protected" | "private" | "static" | "final" | "abstract" | "default" | "native"
            | "strictfp" => 1,
            "synchronized" | "transient" | "volatile" => 1,
            "sealed" if next.kind == Kind::Keyword || next.text == "@" => 1,
            "non" if next.text == "-" && cursor.ahead(2).text == "sealed" => 3,
            _ => return Ok(()),
        };
        (0..tokens).for_each(|_| cursor.pass());
    }
}

/// Whether the declaration of a type follows its modifiers.
pub fn starts_type_declaration(cursor: &Cursor) -> bool {
    match cursor.text() {
        "class" | "interface" | "enum" | "@" => true,
        "record" => cursor.ahead(1).kind == Kind::Identifier && matches!(cursor.ahead(2).text, "(" | "<"),
        _ => false,
    }
}

/// `start` is where its modifiers started. Records and annotation types are not definitions.
pub fn type_declaration(cursor: &mut Cursor, place: Place, start: usize) -> Step {
    let is_annotation_type = cursor.accept("@");
    let keyword = cursor.text();
    cursor.pass();
    let own_name = cursor.identifier()?;
    let definition = match place {
        _ if is_annotation_type || keyword == "record" => None,
        Place::Outside => Some(Name::of(own_name)),
        Place::InClass(scope) | Place::InInterface(scope) => Some(scope.member(own_name)),
        Place::Hidden => None,
    };
    optional_type_parameters(cursor)?;
    if keyword == "record" {
        parameters(cursor)?;
    }
    while cursor.accept("extends") || cursor.accept("implements") || cursor.accept("permits") {
        cursor.separated(",", type_expression)?;
    }
    match (keyword, definition) {
        ("enum", _) => enum_body(cursor)?,
        ("class", Some(name)) => class_body(cursor, Place::InClass(name))?,
        (_, Some(name)) => class_body(cursor, Place::InInterface(name))?,
        (_, None) => class_body(cursor, place.inner())?,
    }
    if let Some(name) = definition {
        cursor.declare(name, start);
    }
    Ok(())
}

pub fn class_body(cursor: &mut Cursor, place: Place) -> Step {
    cursor.expect("{")?;
    members(cursor, place)
}

/// The members up to and with the closing brace.
fn members(cursor: &mut Cursor, place: Place) -> Step {
    while !cursor.accept("}") {
        cursor.nested(|cursor| member(cursor, place))?;
    }
    Ok(())
}

fn enum_body(cursor: &mut Cursor) -> Step {
    cursor.expect("{")?;
    cursor.accept(",");
    while !matches!(cursor.text(), ";" | "}") {
        annotations(cursor)?;
        cursor.identifier()?;
        if cursor.is("(") {
            arguments(cursor, Place::Hidden)?;
        }
        if cursor.is("{") {
            class_body(cursor, Place::Hidden)?;
        }
        if !cursor.accept(",") {
            break;
        }
    }
    if cursor.accept(";") { members(cursor, Place::Hidden) } else { cursor.expect("}") }
}

fn member(cursor: &mut Cursor, place: Place) -> Step {
    if cursor.accept(";") {
        return Ok(());
    }
    let start = cursor.start();
    modifiers(cursor)?;
    if cursor.is("{") {
        return block(cursor, place.inner());
    }
    if starts_type_declaration(cursor) {
        return type_declaration(cursor, place, start);
    }
    optional_type_parameters(cursor)?;
    let is_constructor = matches!(cursor.ahead(1).text, "(" | "{") && cursor.kind() == Kind::Identifier;
    if !is_constructor {
        type_expression(cursor)?;
        if cursor.ahead(1).text != "(" {
            return fields(cursor, place, start);
        }
    }
    let name = cursor.identifier()?;
    method_rest(cursor, place.inner())?;
    if let Place::InClass(scope) | Place::InInterface(scope) = place {
        cursor.declare(scope.member(if is_constructor { "constructor" } else { name }), start);
    }
    Ok(())
}

/// What follows the name. The compact constructor of a record has no parameters.
fn method_rest(cursor: &mut Cursor, place: Place) -> Step {
    if cursor.is("(") {
        parameters(cursor)?;
    }
    dimensions(cursor);
    if cursor.accept("throws") {
        cursor.separated(",", type_expression)?;
    }
    if cursor.accept("default") {
        annotation_value(cursor)?;
    }
    if cursor.accept(";") { Ok(()) } else { block(cursor, place) }
}

/// Fields are definitions if the word `final` stands anywhere in their declaration, even in a string.
fn fields(cursor: &mut Cursor, place: Place, start: usize) -> Step {
    let mut names = Vec::new();
    cursor.separated(",", |cursor| variable(cursor, place.inner()).map(|name| names.push(name)))?;
    cursor.expect(";")?;
    if let Place::InClass(scope) = place
        && after_word(&cursor.source[start..cursor.end()], "final").next().is_some()
    {
        for name in names {
            cursor.declare(scope.member(name), start);
        }
    }
    Ok(())
}

/// A name, perhaps with a value. Gives the name.
pub fn variable<'a>(cursor: &mut Cursor<'a>, place: Place) -> Step<&'a str> {
    let name = cursor.identifier()?;
    dimensions(cursor);
    if cursor.accept("=") {
        initializer(cursor, place)?;
    }
    Ok(name)
}

pub fn parameters(cursor: &mut Cursor) -> Step {
    cursor.expect("(")?;
    if !cursor.is(")") {
        cursor.separated(",", parameter)?;
    }
    cursor.expect(")")
}

fn parameter(cursor: &mut Cursor) -> Step {
    modifiers(cursor)?;
    type_expression(cursor)?;
    annotations(cursor)?;
    cursor.accept("...");
    // The receiver is named `this` or `Outer.this`.
    cursor.separated(".", |cursor| if cursor.accept("this") { Ok(()) } else { cursor.identifier().map(drop) })?;
    dimensions(cursor);
    Ok(())
}
