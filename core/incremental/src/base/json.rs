//! JSON as JavaScript programs write and read it.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{Error, ErrorExt, ErrorKind, limits, text};

pub fn to_string(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("our types have only text keys")
}

/// JSON that serde copies into a larger text without parsing it.
pub fn to_raw(value: &(impl Serialize + ?Sized)) -> Box<RawValue> {
    serde_json::value::to_raw_value(value).expect("our types have only text keys")
}

/// Reads back what we have written. A failure is therefore a bug.
pub fn parse_own<T: DeserializeOwned>(json: &str) -> Result<T, Error> {
    serde_json::from_str(json)
        .map_err(|cause| Error::new(ErrorKind::Internal, format!("boardcache cannot read its own JSON: {cause}")))
}

/// A request, as other languages give it.
pub fn parse_request<T: DeserializeOwned>(json: &str) -> Result<T, Error> {
    serde_json::from_str(json).map_err(|cause| Error::invalid(format!("the request cannot be used: {cause}")))
}

/// A hash of the value's JSON, which is the same in any process.
pub fn tag_of(value: &(impl Serialize + ?Sized)) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(to_string(value).as_bytes()))
}

/// Replaces the escape of each half of a surrogate pair that stands alone by that of U+FFFD. JavaScript writes such
/// halves whenever it cuts a text inside an emoji, and Rust's strings cannot hold them.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = Cow::Borrowed(json);
    let mut at = 0;
    while let Some(found) = json.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        match (unit_at(at), unit_at(at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at += 10,
            (Some(0xd800..=0xdfff), _) => mended.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    mended
}

/// The bytes of valid JSON that lie outside its strings, with their positions.
fn structure(json: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut in_string, mut escaped) = (false, false);
    json.bytes().enumerate().filter(move |&(_, byte)| {
        let was_in_string = in_string;
        in_string ^= byte == b'"' && !escaped;
        escaped = in_string && byte == b'\\' && !escaped;
        !was_in_string
    })
}

/// Whether valid JSON nests past the limit. We never recurse into it, but the host's parser may.
pub fn is_too_deep(json: &str) -> bool {
    let mut depth = 0;
    memchr::memchr2_iter(b'[', b'{', json.as_bytes()).nth(limits::JSON_DEPTH).is_some()
        && structure(json).any(|(_, byte)| {
            depth += isize::from(matches!(byte, b'[' | b'{')) - isize::from(matches!(byte, b']' | b'}'));
            depth > limits::JSON_DEPTH as isize
        })
}

/// A document that is valid JSON, ready to be looked into.
pub struct Document<'a>(Cow<'a, str>);

impl<'a> Document<'a> {
    /// The error says why `json` is refused, and quotes none of it.
    pub fn parse(json: &'a str) -> Result<Self, String> {
        serde_json::from_str::<&RawValue>(json).map_err(|error| error.to_string())?;
        if is_too_deep(json) {
            return Err(format!("nested deeper than {} levels", limits::JSON_DEPTH));
        }
        Ok(Self(mend_surrogates(json)))
    }

    pub fn root(&self) -> Value<'_> {
        Value(self.0.trim_ascii())
    }
}

/// One value of a valid document, still as its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value<'a>(&'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Value<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(self.0).map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Value<'a> {
    pub const NULL: Self = Self("null");

    pub fn of(json: &'a RawValue) -> Self {
        Self(json.get())
    }

    pub fn source(self) -> &'a str {
        self.0
    }

    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if inner.contains('\\') { serde_json::from_str(self.0).ok().map(Cow::Owned) } else { Some(inner.into()) }
    }

    pub fn boolean(self) -> Option<bool> {
        self.0.parse().ok()
    }

    pub fn number(self) -> Option<f64> {
        if self.0.starts_with(|c: char| c == '-' || c.is_ascii_digit()) { text::number(self.0) } else { None }
    }

    pub fn list(self) -> Option<Vec<Value<'a>>> {
        if self.is_list() { serde_json::from_str(self.0).ok() } else { None }
    }

    pub fn object(self) -> Option<Object<'a>> {
        if self.is_object() { serde_json::from_str(self.0).ok() } else { None }
    }

    /// Whether JavaScript takes it for true: anything but `null`, `false`, `0` and `""`.
    pub fn is_set(self) -> bool {
        !matches!(self.0, "null" | "false" | "\"\"") && self.number() != Some(0.0)
    }

    pub fn to_opaque(self) -> Opaque {
        // Only a list or an object can have blanks between its parts.
        if !(self.is_list() || self.is_object()) {
            return Opaque(self.0.into());
        }
        let mut compact = String::with_capacity(self.0.len());
        let mut from = 0;
        for (at, _) in structure(self.0).filter(|(_, byte)| byte.is_ascii_whitespace()) {
            compact.push_str(&self.0[from..at]);
            from = at + 1;
        }
        compact.push_str(&self.0[from..]);
        Opaque(compact.into())
    }
}

/// The members of an object, in the order written.
#[derive(Default)]
pub struct Object<'a>(pub Vec<(Cow<'a, str>, Value<'a>)>);

impl<'a> Object<'a> {
    /// A repeated key has its last value.
    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        self.0.iter().rev().find(|(name, _)| name == key).map(|(_, value)| *value)
    }

    pub fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        self.get(key)?.text()
    }

    pub fn object(&self, key: &str) -> Option<Object<'a>> {
        self.get(key)?.object()
    }

    pub fn if_set(&self, key: &str) -> Option<Value<'a>> {
        self.get(key).filter(|value| value.is_set())
    }

    pub fn unless_null(&self, key: &str) -> Option<Value<'a>> {
        self.get(key).filter(|value| !value.is_null())
    }

    /// A key that is there keeps its place, and a new one goes last.
    pub fn set(&mut self, key: &'a str, value: Value<'a>) {
        if self.get(key).is_none() {
            self.0.push((key.into(), value));
        }
        for (_, old) in self.0.iter_mut().filter(|(name, _)| name == key) {
            *old = value;
        }
    }

    pub fn to_opaque(&self) -> Opaque {
        Opaque::of(&AsObject(&self.0.iter().map(|(key, value)| (key, value.to_opaque())).collect::<Vec<_>>()))
    }
}

/// Serialises pairs as an object, in their order.
pub struct AsObject<'a, K, V>(pub &'a [(K, V)]);

impl<K: Serialize, V: Serialize> Serialize for AsObject<'_, K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Object<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members;

        impl<'de> Visitor<'de> for Members {
            type Value = Object<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut members = Vec::with_capacity(12);
                while let Some((Text(key), value)) = map.next_entry()? {
                    members.push((key, value));
                }
                Ok(Object(members))
            }
        }

        deserializer.deserialize_map(Members)
    }
}

/// Somebody else's JSON, on one line, to be passed on untouched.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Opaque(std::sync::Arc<str>);

impl Opaque {
    pub fn of(value: &impl Serialize) -> Self {
        Self(to_string(value).into())
    }

    pub fn value(&self) -> Value<'_> {
        Value(&self.0)
    }
}

impl Serialize for Opaque {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value().serialize(serializer)
    }
}

/// For `#[serde(with)]` on a list of [`Opaque`] in a format that is not JSON.
pub mod as_texts {
    use super::{Deserialize, Deserializer, Opaque, Serializer};

    pub fn serialize<S: Serializer>(values: &[Opaque], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(values.iter().map(|value| &value.0))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Opaque>, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().map(Opaque).collect())
    }
}

/// A finite number that is written as JavaScript writes it: with no fraction when it is whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline, description = ""))]
pub struct Number(pub f64);

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0 + 0.0).to_bits().hash(state);
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 && self.0.abs() < 9e15 {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}
