//! The words that the cache's calls take.

use std::str::FromStr;

use crate::base::{Error, Result, parse_words, words};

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

parse_words!(Scope: "scope", IndexAction: "index action", SpexcodeVersion: "SpexCode version");

/// Lets a request be read from its JSON, which is how other languages give it.
macro_rules! from_json {
    ($($request:ident),*) => {$(
        impl FromStr for super::$request {
            type Err = Error;

            fn from_str(json: &str) -> Result<Self> {
                crate::base::json::parse_request(json)
            }
        }
    )*};
}

from_json!(CheckRequest, LintRequest, OwnersRequest);
