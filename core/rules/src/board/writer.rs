//! Joins values that are serialised already, without parsing them again.

use std::ops::Range;

use crate::base::json;

/// Writes compact JSON into one string. Unlike serde, it says where each member's value lies in the text.
pub struct Writer(String);

/// The inside of an object that is being written.
pub struct ObjectWriter<'a> {
    writer: &'a mut Writer,
    is_empty: bool,
}

impl Writer {
    pub fn with_capacity(bytes: usize) -> Self {
        Self(String::with_capacity(bytes))
    }

    /// `json` has to be one whole value.
    pub fn value(&mut self, json: &str) {
        self.0.push_str(json);
    }

    /// Each item has to be one whole value.
    pub fn list<'a>(&mut self, items: impl Iterator<Item = &'a str>) {
        self.0.push('[');
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.0.push(',');
            }
            self.value(item);
        }
        self.0.push(']');
    }

    pub fn object<T>(&mut self, write_members: impl FnOnce(&mut ObjectWriter) -> T) -> T {
        self.0.push('{');
        let result = write_members(&mut ObjectWriter { writer: self, is_empty: true });
        self.0.push('}');
        result
    }

    pub fn finish(self) -> String {
        self.0
    }
}

impl ObjectWriter<'_> {
    /// Gives the place of the value in the whole text.
    pub fn member(&mut self, key: &str, write_value: impl FnOnce(&mut Writer)) -> Range<usize> {
        if !self.is_empty {
            self.writer.0.push(',');
        }
        self.is_empty = false;
        self.writer.value(&json::to_string(key));
        self.writer.0.push(':');
        let start = self.writer.0.len();
        write_value(self.writer);
        start..self.writer.0.len()
    }
}
