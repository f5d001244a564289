//! The issues and pull requests that the host hands in.

use std::sync::Arc;

use crate::base::{Map, Set, text};
use crate::types::{Forge, ForgeComment, ForgeIssue, Issue, Reply, Verbatim, WholeNumber};
use crate::version::Version;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct ForgeIssues {
    pub revision: u64,
    /// Each with its number, and with no nodes yet.
    issues: Vec<(u64, Issue)>,
    /// What follows `node/` in a pull request's branch, and the issues that it closes.
    pull_requests: Vec<(String, Vec<u64>)>,
}

fn thread(host: &str, issue: ForgeIssue) -> Issue {
    let reply = |comment: ForgeComment| Reply {
        by: comment.author.unwrap_or_default(),
        at: comment.created_at.unwrap_or_default(),
        body: comment.body.unwrap_or_default(),
        remark: None,
    };
    Issue {
        id: format!("{host}#{}", issue.number.0),
        store: host.into(),
        concern: issue.title.unwrap_or_default(),
        by: issue.author.unwrap_or_default(),
        status: issue.state.unwrap_or_default().to_lowercase(),
        nodes: Vec::new(),
        created: issue.created_at.unwrap_or_default(),
        body: issue.body.unwrap_or_default(),
        replies: issue.comments.unwrap_or_default().into_iter().map(reply).collect(),
        evidence: Vec::new(),
        labels: issue.labels.unwrap_or_default(),
        url: Some(issue.url.unwrap_or_default()),
        closed_at: Some(issue.closed_at.and_then(|time| time.get())),
        hierarchy: None,
    }
}

impl From<Forge> for ForgeIssues {
    fn from(forge: Forge) -> Self {
        let host = forge.host.as_deref().filter(|host| !host.is_empty()).unwrap_or("github");
        let issues = forge.issues.unwrap_or_default().into_iter().map(|issue| (issue.number.0, thread(host, issue)));
        let mut pull_requests = Vec::new();
        for request in forge.prs.unwrap_or_default() {
            if let Some(rest) = request.head_ref_name.unwrap_or_default().strip_prefix("node/") {
                let closes = request.closes_issues.iter().flatten().filter_map(Verbatim::get);
                pull_requests.push((rest.to_string(), closes.map(|WholeNumber(number)| number).collect()));
            }
        }
        Self { revision: forge.revision.unwrap_or_default().0, issues: issues.collect(), pull_requests }
    }
}

impl ForgeIssues {
    pub fn is_empty(&self) -> bool {
        self.issues.is_empty()
    }

    /// Every id that [`ForgeIssues::threads`] could link a thread to.
    pub fn mentioned_ids(&self) -> Vec<&str> {
        let of_branches = self.pull_requests.iter().flat_map(|(branch, _)| ids_in_branch(branch));
        text::distinct(self.issues.iter().flat_map(|(_, thread)| marked_ids(&thread.body)).chain(of_branches))
    }

    /// The threads, each linked to the known ids that its markers and pull requests name.
    pub fn threads(&self, known: &Set<&str>, version: Version) -> Vec<Arc<Issue>> {
        let mut by_request: Map<u64, Vec<&str>> = Map::default();
        for (branch, closes) in &self.pull_requests {
            if let Some(node) = ids_in_branch(branch).find(|id| known.contains(id)) {
                for number in closes {
                    by_request.entry(*number).or_default().push(node);
                }
            }
        }
        let linked = |(number, thread): &(u64, Issue)| {
            let marked = marked_ids(&thread.body).filter(|id| known.contains(id));
            let mut nodes = text::distinct(marked.chain(by_request.remove(number).unwrap_or_default()));
            nodes.sort_by(|a, b| text::dictionary_order(a, b));
            let closed_at = thread.closed_at.clone().filter(|_| version.rules().has_issue_hierarchy);
            Arc::new(Issue { nodes: nodes.into_iter().map(String::from).collect(), closed_at, ..thread.clone() })
        };
        self.issues.iter().map(linked).collect()
    }
}

/// What the branch's node could be called, the longest first.
fn ids_in_branch(branch: &str) -> impl Iterator<Item = &str> {
    [branch.len()].into_iter().chain(branch.rmatch_indices('-').map(|(at, _)| at)).map(|end| &branch[..end])
}

fn marked_ids(body: &str) -> impl Iterator<Item = &str> {
    let mut lines = body.split(text::is_line_end).map(text::trim).filter(|line| !line.is_empty());
    let lists = std::iter::from_fn(move || {
        let marker = lines.find(|line| line.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("spec:")))?;
        Some(&marker[5..]).filter(|rest| !rest.is_empty()).or_else(|| lines.next())
    });
    lists.flat_map(text::comma_list)
}
