//! A session's record. It may hold tokens, so nothing of it is quoted, and only the fields that rows show are kept.

use super::database::DatabaseRow;
use crate::base::diagnostic::Flaws;
use crate::base::json::{Document, Number, Object, Opaque, Value};
use crate::base::{DiagnosticCode, text};
use crate::types::{Lifecycle, Proposal};
use crate::version::{Rules, Version};

const TEXT_KEYS: [&str; 9] = ["session_id", "branch", "node", "title", "name", "parent", "note", "harness", "launcher"];

#[derive(Debug, PartialEq, Eq)]
pub enum Parsed {
    /// It is not on the board, whatever the host says of it.
    Unlisted,
    /// With the reason.
    Corrupt(String),
    Usable(Box<Record>),
}

impl Parsed {
    pub fn usable(&self) -> Option<&Record> {
        if let Self::Usable(record) = self { Some(record) } else { None }
    }
}

/// A text that is unset is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Record {
    pub id: String,
    pub path: String,
    pub node: Option<String>,
    pub branch: Option<String>,
    pub title: Option<String>,
    pub name: Option<String>,
    pub parent: Option<String>,
    pub note: Option<String>,
    pub launcher: Option<String>,
    pub harness: String,
    pub lifecycle: Lifecycle,
    /// Exactly as written.
    pub status: Option<Opaque>,
    pub proposal: Option<Proposal>,
    pub merges: Number,
    pub created: Number,
    pub sort_key: Option<Number>,
    pub children: Vec<String>,
    pub issues: Vec<String>,
    pub naming: Naming,
    pub resuming: bool,
    pub archived: bool,
    pub stopped: bool,
    pub cold_proof: Option<String>,
    pub adapter_recovery: Option<String>,
    pub harness_session_id: Option<String>,
}

impl Record {
    /// The record with what the session database says of it. A pending resume keeps the state that it has frozen.
    pub fn with(&self, row: &DatabaseRow) -> Self {
        let record = Self { parent: row.parent.clone(), ..self.clone() };
        if self.resuming {
            return record;
        }
        Self {
            lifecycle: Lifecycle::named(&row.status).unwrap_or_default(),
            proposal: row.proposal.as_deref().and_then(Proposal::named),
            note: row.note.clone(),
            ..record
        }
    }
}

/// What overlays take from a record or a row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Naming {
    /// `None` if absent or null, which is not the same as empty.
    pub node: Option<String>,
    /// Exactly as written.
    pub branch: Option<Opaque>,
}

impl Naming {
    pub fn of(object: &Object) -> Self {
        let node = object.unless_null("node").map(|node| node.text().unwrap_or_default().into_owned());
        Self { node, branch: object.get("branch").map(Value::to_opaque) }
    }
}

fn lifecycle(value: Value, rules: &Rules) -> Option<Lifecycle> {
    Lifecycle::named(&value.text()?).filter(|lifecycle| !rules.unknown_lifecycles.contains(lifecycle))
}

fn proposal(value: Value) -> Option<Proposal> {
    Proposal::named(&value.text()?)
}

pub fn parse(text: &str, version: Version, flaws: &mut Flaws) -> Parsed {
    let rules = version.rules();
    let document = match Document::parse(text) {
        Ok(document) => document,
        Err(cause) => return Parsed::Corrupt(format!("not valid JSON ({cause})")),
    };
    let Some((id, mut fields)) =
        document.root().object().and_then(|fields| Some((fields.if_set("session_id")?, fields)))
    else {
        return Parsed::Corrupt("parsed, but carries no session_id — not a session record".into());
    };
    let pending = fields.unless_null("launch_readiness_pending").filter(|pending| pending.source() != "\"\"");
    if let Some(pending) = pending {
        let Some(original) = original_fields(pending, rules) else {
            return Parsed::Corrupt(format!("session '{}' has an invalid launch_readiness_pending fence", shown(id)));
        };
        for (key, value) in original {
            fields.set(key, value);
        }
    }
    if fields.if_set("governed").is_none() {
        return Parsed::Unlisted;
    }
    if rules.has_session_extras
        && let Some(closed_at) = fields.if_set("closed_at")
    {
        return closed_at.text().map_or_else(|| Parsed::Corrupt("invalid closed_at".into()), |_| Parsed::Unlisted);
    }
    if !rules.has_session_database {
        report_unknown_words(text, &fields, rules, flaws);
    }
    match usable(&fields, rules) {
        Ok(record) => Parsed::Usable(Box::new(Record { resuming: pending.is_some(), ..record })),
        Err(key) => Parsed::Corrupt(format!("invalid {key}")),
    }
}

fn is_launch_queued(fields: &Object) -> bool {
    fields.text("status").is_some_and(|status| status == "launch-queued")
}

fn report_unknown_words(text: &str, fields: &Object, rules: &Rules, flaws: &mut Flaws) {
    let mut report = |key: &str, words: Vec<&str>, outcome: &str| {
        let line = text::lines(text).position(|line| line.contains(&format!("\"{key}\""))).unwrap_or_default();
        let cause = format!("the {key} is none of {}, and {outcome}", words.join(", "));
        flaws.add(DiagnosticCode::ValueUnknown, line, cause, "use one of those");
    };
    if fields.if_set("status").is_some_and(|word| lifecycle(word, rules).is_none()) && !is_launch_queued(fields) {
        let known = Lifecycle::ALL.iter().filter(|lifecycle| !rules.unknown_lifecycles.contains(lifecycle));
        report("status", known.map(|it| it.name()).collect(), "is read as active");
    }
    if fields.if_set("proposal").is_some_and(|word| proposal(word).is_none()) {
        report("proposal", Proposal::ALL.iter().map(|it| it.name()).collect(), "is not read");
    }
}

fn shown(value: Value) -> String {
    value.text().map_or_else(|| value.source().into(), String::from)
}

/// The fields that a pending resume puts in place of the record's own. `None` if it is damaged.
fn original_fields<'a>(pending: Value<'a>, rules: &Rules) -> Option<Vec<(&'static str, Value<'a>)>> {
    let pending = pending.object().filter(|it| it.get("version").and_then(Value::number) == Some(1.0))?;
    pending.get("startedAt")?.number()?;
    let original = pending.object("original")?;
    let is_valid = |key: &str, value: Value| match key {
        "status" => lifecycle(value, rules).is_some(),
        "proposal" => value.is_null() || value.source() == "\"\"" || proposal(value).is_some(),
        "stopped" | "archived" => value.boolean().is_some(),
        _ => value.is_null() || value.text().is_some(),
    };
    let keys = ["status", "proposal", "stopped", "archived", "note", "cold_proof", "adapter_recovery"];
    let mut fields = Vec::from(keys.map(|key| (key, original.get(key))));
    if rules.has_session_extras {
        fields.push(("closed_at", original.get("closed_at").or(Some(Value::NULL))));
    }
    fields.into_iter().map(|(key, value)| Some((key, value.filter(|value| is_valid(key, *value))?))).collect()
}

/// The error is the first key that is unusable.
fn usable(fields: &Object, rules: &Rules) -> Result<Record, &'static str> {
    let text_of = |key: &str| fields.if_set(key).map(shown);
    let path = fields.if_set("worktree_path").and_then(Value::text).ok_or("worktree_path")?;
    let mut text_keys = TEXT_KEYS.into_iter().filter(|key| rules.has_session_node || *key != "node");
    if let Some(key) = text_keys.find(|key| fields.if_set(key).is_some_and(|value| value.text().is_none())) {
        return Err(key);
    }
    if is_launch_queued(fields) && fields.text("launch_owner").is_none_or(|owner| text::is_blank(&owner)) {
        return Err("launch_owner");
    }
    let children = fields.unless_null("zcode_child_session_ids").map_or(Some(Vec::new()), |children| {
        let children = ids(children)?;
        if text::distinct(&children).len() == children.len() { Some(children) } else { None }
    });
    let number = |key: &str| {
        let spelled =
            |value: Value| value.number().or_else(|| text::number(&value.text()?)).or(value.boolean().map(f64::from));
        Number(fields.get(key).and_then(spelled).unwrap_or(0.0))
    };
    Ok(Record {
        id: text_of("session_id").unwrap_or_default(),
        path: path.into(),
        node: text_of("node").filter(|_| rules.has_session_node),
        branch: text_of("branch"),
        title: text_of("title"),
        name: text_of("name"),
        parent: text_of("parent"),
        note: text_of("note"),
        launcher: text_of("launcher"),
        harness: text_of("harness").unwrap_or_else(|| "claude".into()),
        lifecycle: if is_launch_queued(fields) {
            Lifecycle::Queued
        } else {
            fields.get("status").and_then(|status| lifecycle(status, rules)).unwrap_or_default()
        },
        status: fields.get("status").map(Value::to_opaque),
        proposal: fields.get("proposal").and_then(proposal),
        merges: number("merges"),
        created: number("createdAt"),
        sort_key: fields.get("sortkey").and_then(Value::number).map(Number),
        children: children.ok_or("zcode_child_session_ids")?,
        issues: if rules.has_session_extras { issues(fields).ok_or("issues")? } else { Vec::new() },
        naming: Naming::of(fields),
        resuming: false,
        archived: fields.if_set("archived").is_some(),
        stopped: fields.if_set("stopped").is_some(),
        cold_proof: text_of("cold_proof"),
        adapter_recovery: text_of("adapter_recovery"),
        harness_session_id: text_of("harness_session_id"),
    })
}

/// `None` unless it is a list of texts that are neither empty nor padded.
fn ids(list: Value) -> Option<Vec<String>> {
    let tidy = |item: Value| item.text().filter(|id| !id.is_empty() && text::trim(id) == id).map(String::from);
    list.list()?.into_iter().map(tidy).collect()
}

/// The list `issues`, and then the single `issue` that older records have.
fn issues(fields: &Object) -> Option<Vec<String>> {
    let listed = fields.unless_null("issues").map_or(Some(Vec::new()), ids)?;
    let single = fields.text("issue").map(|id| text::trim(&id).to_string()).filter(|id| !id.is_empty());
    Some(text::distinct(listed.into_iter().chain(single)))
}
