//! What only the host knows: whether agents are alive, its own rows, finished eval summaries and the forge.

use std::sync::Arc;

use serde::Deserialize;

use super::record::Naming;
use crate::base::diagnostic::quoted;
use crate::base::json::{Document, Object, Opaque, Value};
use crate::base::{Error, Map, Result, Shared, limits};
use crate::issues::forge::Forge;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Liveness {
    Online,
    Starting,
    Offline,
    Unknown,
}

impl Liveness {
    pub fn word(self) -> &'static str {
        match self {
            Self::Online => "online",
            Self::Starting => "starting",
            Self::Offline => "offline",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct Probe {
    pub liveness: Option<Liveness>,
    pub activity: Option<String>,
    pub window: Option<bool>,
    pub stale: Option<bool>,
    /// `None` if no server covers the session.
    pub resident: Option<Resident>,
    pub headless: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct Resident {
    pub healthy: bool,
    pub loaded: bool,
    pub error: Option<String>,
}

impl Default for Probe {
    fn default() -> Self {
        Self {
            liveness: None,
            activity: None,
            window: None,
            stale: None,
            resident: Some(Resident::default()),
            headless: None,
        }
    }
}

impl Default for Resident {
    fn default() -> Self {
        Self { healthy: true, loaded: false, error: None }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct HostRow {
    pub id: String,
    pub path: String,
    pub archived: bool,
    pub naming: Naming,
    /// Without the members that the library sets.
    pub members: Opaque,
}

/// What is held. The address of each part changes only when its content does.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct HostInputs {
    pub probes: Shared<Map<String, Probe>>,
    pub rows: Shared<Option<Vec<HostRow>>>,
    pub summaries: Shared<Map<String, Opaque>>,
    pub forge: Shared<Forge>,
}

/// One document from the host. A member that it leaves out keeps its value, and a null one goes back to the default.
#[derive(Default)]
pub struct Update {
    probes: Option<Map<String, Probe>>,
    rows: Option<Option<Vec<HostRow>>>,
    summaries: Option<Map<String, Opaque>>,
    forge: Option<Forge>,
}

impl Update {
    pub fn parse(json: &str) -> Result<Self> {
        let parse = || {
            if json.len() as u64 > limits::HOST_INPUT {
                return Err(format!("they are larger than the limit of {}", limits::describe(limits::HOST_INPUT)));
            }
            let document = Document::parse(json)?;
            let inputs = document.root().object().ok_or("they are not a JSON object")?;
            if let Some((key, _)) =
                inputs.0.iter().find(|(key, _)| !matches!(&**key, "probes" | "rows" | "evalSummaries" | "forge"))
            {
                return Err(format!("{} is none of probes, rows, evalSummaries and forge", quoted(key)));
            }
            let probe = |value: Value| serde_json::from_str(value.source()).map_err(|error| error.to_string());
            Ok(Self {
                probes: member(&inputs, "probes", |value| by_session(value, probe))?,
                rows: member(&inputs, "rows", |value| {
                    value.list().ok_or("not a list")?.into_iter().map(row).collect::<Result<_, _>>().map(Some)
                })?,
                summaries: member(&inputs, "evalSummaries", |value| {
                    by_session(value, |summary| object(summary).map(|_| summary.to_opaque()))
                })?,
                forge: member(&inputs, "forge", |value| Forge::parse(&object(value)?))?,
            })
        };
        parse().map_err(|cause| Error::invalid(format!("the host inputs are refused: {cause}")))
    }
}

fn object(value: Value<'_>) -> Result<Object<'_>, String> {
    value.object().ok_or_else(|| "not an object".into())
}

fn member<T: Default>(
    inputs: &Object,
    key: &str,
    parse: impl Fn(Value) -> Result<T, String>,
) -> Result<Option<T>, String> {
    let parsed = inputs.get(key).map(|value| if value.is_null() { Ok(T::default()) } else { parse(value) });
    parsed.transpose().map_err(|cause| format!("{key}: {cause}"))
}

fn by_session<T>(value: Value, parse: impl Fn(Value) -> Result<T, String>) -> Result<Map<String, T>, String> {
    let entries = object(value)?.0.into_iter().filter(|(_, value)| !value.is_null());
    entries
        .map(|(id, value)| Ok((id.to_string(), parse(value).map_err(|cause| format!("{}: {cause}", quoted(&id)))?)))
        .collect()
}

fn row(value: Value) -> Result<HostRow, String> {
    let mut members = object(value)?;
    let (id, path) =
        members.text("id").zip(members.text("path")).ok_or("a row needs an `id` and a `path` that are text")?;
    members.0.retain(|(key, _)| !matches!(&**key, "source" | "ops" | "evalSummary"));
    let archived = members.get("archived").and_then(Value::boolean) == Some(true);
    Ok(HostRow {
        id: id.into(),
        path: path.into(),
        archived,
        naming: Naming::of(&members),
        members: members.to_opaque(),
    })
}

impl HostInputs {
    /// Returns whether anything changed.
    pub fn apply(&mut self, update: Update) -> bool {
        fn adopt<T: PartialEq>(held: &mut Shared<T>, new: Option<T>) -> bool {
            new.filter(|new| *new != **held).map(|new| held.0 = Arc::new(new)).is_some()
        }
        adopt(&mut self.probes, update.probes)
            | adopt(&mut self.rows, update.rows)
            | adopt(&mut self.summaries, update.summaries)
            | adopt(&mut self.forge, update.forge)
    }
}
