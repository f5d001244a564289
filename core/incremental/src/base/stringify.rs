//! JSON in the very text that JavaScript's `JSON.stringify` gives once `JSON.parse` has read it.
//!
//! Serde already escapes text as JavaScript does. What differs is the form of some numbers, and all that somebody else's
//! JSON is free in: its escapes, its numbers, repeated keys, and the place of keys that look like array indexes.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use serde_json::value::RawValue;

use super::Map;
use super::json::{Object, Value};

/// The keys of `value`'s own maps and structs have to be distinct, and none may be a number.
pub fn to_raw(value: &(impl Serialize + ?Sized)) -> Box<RawValue> {
    let mut bytes = Vec::new();
    value.serialize(&mut Serializer::with_formatter(&mut bytes, JavaScript)).expect("our types have only text keys");
    RawValue::from_string(String::from_utf8(bytes).expect("JSON is UTF-8")).expect("what was written is JSON")
}

struct JavaScript;

impl Formatter for JavaScript {
    fn write_f64<W: Write + ?Sized>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
        out.write_all(ryu_js::Buffer::new().format(number).as_bytes())
    }

    fn write_raw_fragment<W: Write + ?Sized>(&mut self, out: &mut W, json: &str) -> io::Result<()> {
        write_value(out, serde_json::from_str(json)?)
    }
}

/// It recurses, which is safe since a document that nests past the limit is refused when it is read.
fn write_value<W: Write + ?Sized>(out: &mut W, value: Value) -> io::Result<()> {
    let separator = |index: usize| if index == 0 { &b""[..] } else { b"," };
    if let Some(object) = value.object() {
        out.write_all(b"{")?;
        for (index, (key, member)) in members(&object).into_iter().enumerate() {
            out.write_all(separator(index))?;
            serde_json::to_writer(&mut *out, key)?;
            out.write_all(b":")?;
            write_value(out, member)?;
        }
        out.write_all(b"}")
    } else if let Some(items) = value.list() {
        out.write_all(b"[")?;
        for (index, item) in items.into_iter().enumerate() {
            out.write_all(separator(index))?;
            write_value(out, item)?;
        }
        out.write_all(b"]")
    } else if let Some(text) = value.text() {
        Ok(serde_json::to_writer(out, &text)?)
    } else if let Some(number) = value.number() {
        JavaScript.write_f64(out, number)
    } else if value.boolean().is_some() {
        out.write_all(value.source().as_bytes())
    } else {
        // A number that is too large for JavaScript is written as null too.
        out.write_all(b"null")
    }
}

/// The array indexes in rising order, and then the other keys. A repeated key has its first place and its last value.
fn members<'a>(object: &'a Object) -> Vec<(&'a str, Value<'a>)> {
    let mut last_values: Map<&str, Value> = object.0.iter().map(|(key, value)| (&**key, *value)).collect();
    let mut members: Vec<_> = object.0.iter().filter_map(|(key, _)| last_values.remove_entry(&**key)).collect();
    members.sort_by_cached_key(|(key, _)| array_index(key).unwrap_or(u32::MAX));
    members
}

pub fn array_index(key: &str) -> Option<u32> {
    key.parse().ok().filter(|index: &u32| *index != u32::MAX && index.to_string() == key)
}
