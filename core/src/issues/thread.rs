use serde::Serialize;

use crate::base::json::Opaque;
use crate::base::text;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Thread {
    pub id: String,
    pub store: String,
    pub concern: String,
    pub by: String,
    pub status: String,
    pub nodes: Vec<String>,
    pub created: String,
    pub body: String,
    pub replies: Vec<Reply>,
    pub evidence: Vec<String>,
    pub labels: Vec<Opaque>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Reply {
    pub by: String,
    pub at: String,
    pub body: String,
    #[serde(flatten)]
    pub remark: Option<Remark>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Remark {
    pub rid: String,
    pub target_code_sha: String,
    pub resolved: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolved_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolved_at: Option<String>,
}

impl Thread {
    pub fn is_open(&self) -> bool {
        self.status == "open"
    }

    /// The node and scenario, if this thread holds the remarks on one.
    pub fn eval_subject(&self) -> Option<(&str, &str)> {
        let subject = self.concern.strip_prefix("eval: ").filter(|subject| !subject.contains(text::is_line_end))?;
        split_between(subject, " · ").map(|(node, scenario)| (text::trim(node), text::trim(scenario)))
    }

    pub fn times(&self) -> impl Iterator<Item = &str> {
        let replies = self
            .replies
            .iter()
            .flat_map(|reply| [Some(&reply.at), reply.remark.as_ref().and_then(|it| it.resolved_at.as_ref())]);
        replies.flatten().chain([&self.created]).map(String::as_str)
    }
}

/// Splits at the first `separator` that has something on both sides.
pub fn split_between<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let skipped = text.chars().next()?.len_utf8();
    let at = skipped + text[skipped..].find(separator)?;
    Some((&text[..at], &text[at + separator.len()..])).filter(|(_, rest)| !rest.is_empty())
}
