//! The words that the cache's calls take.

use std::str::FromStr;

use super::words;
use crate::base::{Error, Result};

words! {
    /// How current a board has to be.
    #[derive(Default)]
    pub enum Consistency {
        /// With watching on, every write that finished before the call is in the answer. With it off, everything that
        /// `invalidate` has announced is.
        #[default]
        Fresh = "fresh",
        /// The last board that was built, at once, with a flag that says whether it is current. It waits only if there
        /// is none yet.
        StaleOk = "stale-ok",
        /// Compares everything that the board was read from with the disk first, whatever was announced.
        Verified = "verified",
    }
}

words! {
    /// What a host says has changed.
    #[derive(Default)]
    pub enum Scope {
        /// Anything. All that the board was read from is compared with the disk, and what differs is computed again.
        #[default]
        Full = "full",
        /// The sessions: their records, or what the provider would say.
        Sessions = "sessions",
    }
}

words! {
    /// What to do with the index.
    #[derive(Default)]
    pub enum IndexAction {
        /// Only look at it.
        #[default]
        Status = "status",
        /// Look at it, and have SQLite check every page.
        IntegrityCheck = "integrity-check",
        /// Add all that the board and the review rows need at this HEAD.
        Update = "update",
        /// Derive everything from git again, and replace the file. This also replaces an index of a newer release.
        Rebuild = "rebuild",
    }
}

words! {
    /// A version of SpexCode. It decides which files are read, and which members a board has.
    #[non_exhaustive]
    pub enum SpexcodeVersion {
        /// 0.6, which has evals and keeps its config at the project's root.
        V0_6 = "0.6",
        /// 0.7, which has no evals, keeps its config in `.spec`, and has a database of sessions.
        V0_7 = "0.7",
    }
}

fn refusal(what: &str, word: &str, known: &[impl ToString]) -> Error {
    let known: Vec<_> = known.iter().map(ToString::to_string).collect();
    Error::invalid(match known.as_slice() {
        [first, second] => format!("the {what} {word:?} is neither {first} nor {second}"),
        [others @ .., last] => format!("the {what} {word:?} is none of {} and {last}", others.join(", ")),
        [] => format!("there is no {what}"),
    })
}

impl FromStr for Consistency {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        Self::named(word).ok_or_else(|| refusal("consistency", word, Self::ALL))
    }
}

impl FromStr for Scope {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        Self::named(word).ok_or_else(|| refusal("scope", word, Self::ALL))
    }
}

impl FromStr for IndexAction {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        Self::named(word).ok_or_else(|| refusal("index action", word, Self::ALL))
    }
}

impl FromStr for SpexcodeVersion {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        Self::named(word).ok_or_else(|| refusal("SpexCode version", word, Self::ALL))
    }
}

/// Lets a request be read from its JSON, which is how other languages give it.
macro_rules! from_json {
    ($($request:ident),*) => {$(
        impl FromStr for super::$request {
            type Err = Error;

            fn from_str(json: &str) -> Result<Self> {
                serde_json::from_str(json).map_err(|cause| Error::invalid(format!("the request cannot be used: {cause}")))
            }
        }
    )*};
}

from_json!(CheckRequest, LintRequest, OwnersRequest);
