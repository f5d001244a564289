//! The issues and pull requests that the host hands in.

use std::sync::Arc;

use super::thread::{Reply, Thread};
use crate::base::json::{Object, Value};
use crate::base::{Map, Set, text};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Forge {
    pub revision: u64,
    /// Each with its number, and with no nodes yet.
    issues: Vec<(u64, Thread)>,
    /// What follows `node/` in a pull request's branch, and the issues that it closes.
    pull_requests: Vec<(String, Vec<u64>)>,
}

fn whole_number(value: Value) -> Option<u64> {
    value.number().filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as u64)
}

fn list<'a>(object: &Object<'a>, key: &str) -> Result<Vec<Value<'a>>, String> {
    object.unless_null(key).map_or(Ok(Vec::new()), |value| value.list().ok_or_else(|| format!("`{key}` is not a list")))
}

fn objects<'a>(object: &Object<'a>, key: &str) -> Result<Vec<Object<'a>>, String> {
    list(object, key)?
        .into_iter()
        .map(|item| item.object().ok_or_else(|| format!("`{key}` holds what is not an object")))
        .collect()
}

fn text_of(object: &Object, key: &str) -> Result<String, String> {
    object
        .unless_null(key)
        .map_or(Ok(String::new()), |value| value.text().map(String::from).ok_or_else(|| format!("`{key}` is not text")))
}

impl Forge {
    pub fn parse(slice: &Object) -> Result<Self, String> {
        let host = Some(text_of(slice, "host")?).filter(|host| !host.is_empty()).unwrap_or_else(|| "github".into());
        let issue = |issue: Object| {
            let number =
                issue.get("number").and_then(whole_number).ok_or("an issue's `number` is not a whole number")?;
            let reply = |it: Object| {
                Ok(Reply {
                    by: text_of(&it, "author")?,
                    at: text_of(&it, "createdAt")?,
                    body: text_of(&it, "body")?,
                    remark: None,
                })
            };
            let thread = Thread {
                id: format!("{host}#{number}"),
                store: host.clone(),
                concern: text_of(&issue, "title")?,
                by: text_of(&issue, "author")?,
                status: text_of(&issue, "state")?.to_lowercase(),
                nodes: Vec::new(),
                created: text_of(&issue, "createdAt")?,
                body: text_of(&issue, "body")?,
                replies: objects(&issue, "comments")?.into_iter().map(reply).collect::<Result<_, String>>()?,
                evidence: Vec::new(),
                labels: list(&issue, "labels")?.into_iter().map(Value::to_opaque).collect(),
                url: Some(text_of(&issue, "url")?),
            };
            Ok((number, thread))
        };
        let mut pull_requests = Vec::new();
        for request in objects(slice, "prs")? {
            let closes = list(&request, "closesIssues")?.into_iter().filter_map(whole_number).collect();
            pull_requests
                .extend(text_of(&request, "headRefName")?.strip_prefix("node/").map(|rest| (rest.to_string(), closes)));
        }
        Ok(Self {
            revision: slice
                .unless_null("revision")
                .map_or(Some(0), whole_number)
                .ok_or("`revision` is not a whole number")?,
            issues: objects(slice, "issues")?.into_iter().map(issue).collect::<Result<_, String>>()?,
            pull_requests,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.issues.is_empty()
    }

    /// The threads, each linked to the known ids that its markers and pull requests name.
    pub fn threads(&self, known: &Set<&str>) -> Vec<Arc<Thread>> {
        let mut by_request: Map<u64, Vec<&str>> = Map::default();
        for (branch, closes) in &self.pull_requests {
            let ends = [branch.len()].into_iter().chain(branch.rmatch_indices('-').map(|(at, _)| at));
            if let Some(node) = ends.map(|end| &branch[..end]).find(|id| known.contains(id)) {
                closes.iter().for_each(|number| by_request.entry(*number).or_default().push(node));
            }
        }
        let linked = |(number, thread): &(u64, Thread)| {
            let marked = marked_ids(&thread.body).filter(|id| known.contains(id));
            let mut nodes = text::distinct(marked.chain(by_request.remove(number).unwrap_or_default()));
            nodes.sort_by(|a, b| text::dictionary_order(a, b));
            Arc::new(Thread { nodes: nodes.into_iter().map(String::from).collect(), ..thread.clone() })
        };
        self.issues.iter().map(linked).collect()
    }
}

fn marked_ids(body: &str) -> impl Iterator<Item = &str> {
    let mut lines = body.split(text::is_line_end).map(text::trim).filter(|line| !line.is_empty());
    let lists = std::iter::from_fn(move || {
        let marker = lines.find(|line| line.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("spec:")))?;
        Some(&marker[5..]).filter(|rest| !rest.is_empty()).or_else(|| lines.next())
    });
    lists.flat_map(text::comma_list)
}
