//! JSON that a project or a host wrote, and that boardcache passes on.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::base::json::{AsObject, Opaque, Value};

/// A value that is passed on as its author wrote it. It is normally a `T`, but nothing has checked that.
pub struct Verbatim<T>(Opaque, PhantomData<fn() -> T>);

impl<T> Verbatim<T> {
    /// The JSON of `value`.
    ///
    /// # Panics
    ///
    /// If `value` cannot be written as JSON.
    pub fn of(value: &impl Serialize) -> Self {
        Opaque::of(value).into()
    }

    /// The value, or `None` if it is not a `T`.
    pub fn get(&self) -> Option<T>
    where
        T: DeserializeOwned,
    {
        serde_json::from_str(self.json()).ok()
    }

    /// The value as JSON, on one line.
    pub fn json(&self) -> &str {
        self.value().source()
    }

    pub(crate) fn into_opaque(self) -> Opaque {
        self.0
    }

    pub(crate) fn value(&self) -> Value<'_> {
        self.0.value()
    }
}

impl<T> From<Opaque> for Verbatim<T> {
    fn from(json: Opaque) -> Self {
        Self(json, PhantomData)
    }
}

impl<T> From<Value<'_>> for Verbatim<T> {
    fn from(value: Value) -> Self {
        value.to_opaque().into()
    }
}

// By hand, since deriving these would demand them of `T`.
impl<T> Clone for Verbatim<T> {
    fn clone(&self) -> Self {
        self.0.clone().into()
    }
}

impl<T> PartialEq for Verbatim<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Verbatim<T> {}

impl<T> Hash for Verbatim<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Verbatim<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.json())
    }
}

impl<T> Serialize for Verbatim<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for Verbatim<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Value::of(&Box::<RawValue>::deserialize(deserializer)?).into())
    }
}

/// The members of an object that has no fixed shape. Reading one from JSON puts them in the order of their keys.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Members(pub Vec<(String, Verbatim<serde_json::Value>)>);

impl Members {
    /// The member with this key, or `None` if there is none or it is not a `T`.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let (_, value) = self.0.iter().rfind(|(other, _)| other == key)?;
        serde_json::from_str(value.json()).ok()
    }
}

impl Serialize for Members {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        AsObject(&self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Members {
    // Serde buffers the members of a flattened field, which loses their text. So they go through `serde_json::Value`.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let members = serde_json::Map::deserialize(deserializer)?;
        Ok(Self(members.into_iter().map(|(key, value)| (key, Verbatim::of(&value))).collect()))
    }
}

/// For an optional member whose `null` is a value, and not the same as leaving it out.
pub fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}
