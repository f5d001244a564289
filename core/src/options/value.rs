//! The kinds of value that options have.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Deserializer};

use crate::base::words;
use crate::types::SpexcodeVersion;

words! {
    /// The kind of an [`OptionValue`].
    pub enum OptionKind {
        /// On or off.
        Flag = "flag",
        /// A whole number that is not negative.
        Count = "count",
        /// A file or folder.
        Path = "path",
        /// A length of time.
        Duration = "duration",
        /// A version of SpexCode.
        Version = "version",
    }
}

/// A value for [`Options::set`](super::Options::set).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OptionValue {
    /// On or off.
    Flag(bool),
    /// A whole number.
    Count(usize),
    /// A file or folder.
    Path(PathBuf),
    /// A length of time.
    Duration(Duration),
    /// A version of SpexCode.
    Version(SpexcodeVersion),
}

/// Never negative.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline, extend("minimum" = 0)))]
pub struct Milliseconds(pub f64);

impl From<Duration> for Milliseconds {
    fn from(duration: Duration) -> Self {
        Self(duration.as_secs_f64() * 1000.0)
    }
}

impl<'de> Deserialize<'de> for Milliseconds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        if number < 0.0 { Err(serde::de::Error::custom("a duration is negative")) } else { Ok(Self(number)) }
    }
}

/// A type in which an option is kept.
pub trait Stored: Sized {
    const KIND: OptionKind;

    /// `None` for a value of another kind.
    fn of(value: OptionValue) -> Option<Self>;
}

macro_rules! stored {
    ($($stored:ty: $kind:ident),*) => {$(
        impl Stored for $stored {
            const KIND: OptionKind = OptionKind::$kind;

            fn of(value: OptionValue) -> Option<Self> {
                if let OptionValue::$kind(value) = value { Some(value.into()) } else { None }
            }
        }
    )*};
}

stored!(bool: Flag, usize: Count, PathBuf: Path, Milliseconds: Duration, SpexcodeVersion: Version);
