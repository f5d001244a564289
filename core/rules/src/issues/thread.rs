//! What the library asks of an issue.

use crate::base::text;
use crate::types::Issue;

impl Issue {
    /// Whether its status is `open`.
    pub fn is_open(&self) -> bool {
        self.status == "open"
    }

    pub(crate) fn times(&self) -> impl Iterator<Item = &str> {
        let replies = self
            .replies
            .iter()
            .flat_map(|reply| [Some(&reply.at), reply.remark.as_ref().and_then(|it| it.resolved_at.as_ref())]);
        replies.flatten().chain([&self.created]).map(String::as_str)
    }
}

/// The node and scenario, if this thread holds the remarks on one.
pub fn eval_subject(thread: &Issue) -> Option<(&str, &str)> {
    let subject = thread.concern.strip_prefix("eval: ").filter(|subject| !subject.contains(text::is_line_end))?;
    split_between(subject, " · ").map(|(node, scenario)| (text::trim(node), text::trim(scenario)))
}

/// Splits at the first `separator` that has something on both sides.
pub fn split_between<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let skipped = text.chars().next()?.len_utf8();
    let at = skipped + text[skipped..].find(separator)?;
    Some((&text[..at], &text[at + separator.len()..])).filter(|(_, rest)| !rest.is_empty())
}
