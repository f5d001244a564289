//! What SpexCode reads in a commit's message.

use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::git::commit::Commit;
use crate::git::message::{self, TrailerRules};

/// What the board shows of a commit.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitSummary {
    pub subject: String,
    pub date: String,
    pub session: Option<String>,
}

impl CommitSummary {
    pub fn of(commit: &Commit) -> Self {
        let text = commit.message();
        let body = message::body(&text);
        let session = body.split_once("Session:").and_then(|(_, rest)| text::words(rest).next());
        Self { subject: message::subject(&text), date: commit.author_date(), session: session.map(String::from) }
    }
}

/// The ids of the nodes that the commit's `Spec-OK` trailers name. History keeps them as the commit's labels, and so
/// does the index: a change to this needs a new contract version for its commits.
pub fn acknowledged(commit: &Commit, rules: &TrailerRules) -> Box<[Box<str>]> {
    if rules.configured.is_empty() && !may_acknowledge(commit.raw_message) {
        return Box::default();
    }
    let values = message::trailer_values(&commit.message(), "Spec-OK", rules);
    text::distinct(values.iter().flat_map(|value| text::comma_list(value))).into_iter().map(Box::from).collect()
}

/// A cheap test that rules most messages out before they are decoded.
fn may_acknowledge(raw_message: &[u8]) -> bool {
    memchr::memchr_iter(b'-', raw_message).any(|dash| {
        dash >= 4 && raw_message.get(dash - 4..dash + 3).is_some_and(|word| word.eq_ignore_ascii_case(b"spec-ok"))
    })
}
