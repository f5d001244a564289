//! What only the host knows: whether agents are alive, its own rows, finished eval summaries and the forge.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::record::Naming;
use crate::base::diagnostic::quoted;
use crate::base::json::{Document, Number, Object, Opaque, Value};
use crate::base::{Error, ErrorExt, Map, Result, Shared, limits, text};
use crate::issues::forge::ForgeIssues;
use crate::types::{self, Members, Probe};

/// A row of the host's, with the members that the library reads.
#[derive(Debug, PartialEq, Eq)]
pub struct CheckedRow {
    pub id: String,
    pub path: String,
    pub archived: bool,
    pub naming: Naming,
    /// Its `sortKey`, or else its `created`.
    sort_key: Option<Number>,
    /// Without the members that the library sets.
    pub members: Members,
}

/// What is held. The address of each part changes only when its content does.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct HostInputs {
    pub probes: Shared<Map<String, Probe>>,
    pub rows: Shared<Option<Vec<Arc<CheckedRow>>>>,
    pub summaries: Shared<Map<String, Opaque>>,
    pub forge: Shared<ForgeIssues>,
}

/// One document from the host. A member that it leaves out keeps its value, and a null one goes back to the default.
#[derive(Default)]
pub struct Update {
    probes: Option<Map<String, Probe>>,
    rows: Option<Option<Vec<Arc<CheckedRow>>>>,
    changed_rows: Vec<(String, Option<Arc<CheckedRow>>)>,
    summaries: Option<Map<String, Opaque>>,
    forge: Option<ForgeIssues>,
}

impl Update {
    pub fn parse(json: &str) -> Result<Self> {
        read(json).and_then(Self::of).map_err(|cause| Error::invalid(format!("the host inputs are not valid: {cause}")))
    }

    fn of(inputs: types::HostInputs) -> Result<Self, String> {
        let mut update = Self::default();
        if let Some(probes) = inputs.probes {
            update.probes = Some(without_nulls(probes).collect());
        }
        if let Some(rows) = inputs.rows {
            let checked = rows.map(|rows| rows.iter().map(|row| check_row(row.value())).collect());
            update.rows = Some(checked.transpose().map_err(|cause| format!("rows: {cause}"))?);
        }
        for (id, row) in inputs.changed_rows.unwrap_or_default() {
            let refusal = |cause| format!("changedRows: {}: {cause}", quoted(&id));
            let row = row.map(|row| check_row(row.value())).transpose().map_err(refusal)?;
            if row.as_ref().is_some_and(|row| row.id != id) {
                return Err(refusal("the row has another id"));
            }
            update.changed_rows.push((id, row));
        }
        if let Some(given) = inputs.eval_summaries {
            let summaries = update.summaries.insert(Map::default());
            for (id, summary) in without_nulls(given) {
                if !summary.value().is_object() {
                    return Err(format!("evalSummaries: {}: not an object", quoted(&id)));
                }
                summaries.insert(id, summary.into_opaque());
            }
        }
        if let Some(forge) = inputs.forge {
            update.forge = Some(forge.unwrap_or_default().into());
        }
        Ok(update)
    }
}

fn read(json: &str) -> Result<types::HostInputs, String> {
    if json.len() as u64 > limits::HOST_INPUT {
        return Err(format!("they are larger than the limit of {}", limits::describe(limits::HOST_INPUT)));
    }
    let document = Document::parse(json)?;
    let inputs = document.root().object().ok_or("they are not a JSON object")?;
    if inputs.unless_null("rows").is_some_and(|rows| !rows.is_list()) {
        return Err("rows: not a list".into());
    }
    // Serde would take a list for a struct.
    if inputs.unless_null("forge").is_some_and(|forge| !forge.is_object()) {
        return Err("forge: not an object".into());
    }
    let typed = |value: Value| serde_json::from_str::<types::HostInputs>(value.source());
    typed(document.root()).map_err(|cause| {
        // Serde says what is wrong and at which column, but not in which member.
        let is_faulty = |member: &&(_, _)| typed(Object(vec![Clone::clone(*member)]).to_opaque().value()).is_err();
        match inputs.0.iter().find(is_faulty) {
            Some((key, _)) => format!("{}: {cause}", quoted(key)),
            None => cause.to_string(),
        }
    })
}

fn without_nulls<T>(by_session: Option<BTreeMap<String, Option<T>>>) -> impl Iterator<Item = (String, T)> {
    by_session.unwrap_or_default().into_iter().filter_map(|(id, value)| Some((id, value?)))
}

fn check_row(value: Value) -> Result<Arc<CheckedRow>, &'static str> {
    let row = value.object().ok_or("not an object")?;
    let (id, path) = row.text("id").zip(row.text("path")).ok_or("a row needs an `id` and a `path` that are text")?;
    let own = row.0.iter().filter(|(key, _)| !matches!(&**key, "source" | "ops" | "evalSummary"));
    Ok(Arc::new(CheckedRow {
        id: id.into(),
        path: path.into(),
        archived: row.get("archived").and_then(Value::boolean) == Some(true),
        naming: Naming::of(&row),
        sort_key: row.unless_null("sortKey").or(row.get("created")).and_then(Value::number).map(Number),
        members: Members(own.map(|(key, value)| (key.to_string(), (*value).into())).collect()),
    }))
}

/// Only rows whose place can have changed are moved, so the others keep whatever order the host gave them.
fn with_changes(
    mut rows: Vec<Arc<CheckedRow>>,
    changes: Vec<(String, Option<Arc<CheckedRow>>)>,
) -> Vec<Arc<CheckedRow>> {
    let (mut changes, mut to_place) = (Map::from_iter(changes), Vec::new());
    rows.retain_mut(|row| match changes.remove(&row.id) {
        None => true,
        Some(Some(new)) if new.sort_key == row.sort_key => {
            *row = new;
            true
        }
        Some(moved_or_gone) => {
            to_place.extend(moved_or_gone);
            false
        }
    });
    to_place.extend(changes.into_values().flatten());
    let key = |row: &CheckedRow| row.sort_key.map_or(f64::INFINITY, |key| key.0 + 0.0);
    let order =
        |a: &CheckedRow, b: &CheckedRow| key(a).total_cmp(&key(b)).then_with(|| text::dictionary_order(&a.id, &b.id));
    to_place.sort_by(|a, b| order(a, b));
    let (mut merged, mut to_place) = (Vec::new(), to_place.into_iter().peekable());
    for row in rows {
        merged
            .extend(std::iter::from_fn(|| to_place.next_if(|new| new.sort_key.is_some() && order(new, &row).is_lt())));
        merged.push(row);
    }
    merged.extend(to_place);
    merged
}

impl HostInputs {
    /// Returns whether anything changed.
    pub fn apply(&mut self, mut update: Update) -> bool {
        fn adopt<T: PartialEq>(held: &mut Shared<T>, new: Option<T>) -> bool {
            let Some(new) = new.filter(|new| *new != **held) else { return false };
            held.0 = Arc::new(new);
            true
        }
        if !update.changed_rows.is_empty() {
            let rows = update.rows.unwrap_or_else(|| (*self.rows).clone());
            update.rows = Some(Some(with_changes(rows.unwrap_or_default(), update.changed_rows)));
        }
        adopt(&mut self.probes, update.probes)
            | adopt(&mut self.rows, update.rows)
            | adopt(&mut self.summaries, update.summaries)
            | adopt(&mut self.forge, update.forge)
    }
}
