//! Small things that every layer uses. Nothing here knows of git, specs or the cache.

pub mod diagnostic;
mod diagnostic_code;
pub mod error;
#[cfg(feature = "exploring")]
pub mod exploring;
pub mod glob;
pub mod in_progress;
pub mod json;
pub mod limits;
pub mod log;
pub mod maps;
pub mod path_key;
pub mod platform;
pub mod pool;
pub mod run;
pub mod shared;
pub mod sorted_map;
pub mod stats;
pub mod stringify;
pub mod sync;
pub mod text;
pub mod words;

pub use crate::{parse_words, words};
pub use diagnostic::{Diagnostic, DiagnosticExt};
pub use diagnostic_code::DiagnosticCode;
pub use error::{Error, ErrorExt, ErrorKind, Result};
pub use maps::{Map, Set};
pub use path_key::PathKey;
pub use run::Run;
pub use shared::Shared;
pub use sorted_map::{ByAddress, SortedMap};
