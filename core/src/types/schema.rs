//! The JSON Schema of all the types.
//!
//! It has three keywords of its own, which validators ignore and the generator of the bindings' types reads.
//! `x-usually-first` marks an `anyOf` whose first case is what a typed program should expect. On an option,
//! `x-keyword` is its name in Rust and Python, and `x-kind` is the kind of its value.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::*;
use crate::options::Plain;

/// Those of these types, and of all that they hold.
macro_rules! definitions {
    ($direction:ident: $($root:ty,)*) => {{
        let mut generator = SchemaSettings::draft2020_12().$direction().into_generator();
        $(generator.subschema_for::<$root>();)*
        generator.take_definitions(true)
    }};
}

/// A JSON Schema (draft 2020-12) of a board, whose `$defs` describe everything else that boardcache gives and takes.
pub fn schema() -> Value {
    let mut definitions = taken();
    // A type that goes both ways is described as it is given.
    definitions.extend(given());
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "boardcache",
        "$ref": "#/$defs/BoardData",
        "$defs": definitions,
    })
}

fn given() -> Map<String, Value> {
    let mut definitions = definitions!(for_serialize:
        FullData, DeltaData, Review, CheckReport, LintReport, OwnersReport, Why, Diagnostic,
        ErrorKind, IndexStatus, LogRecord, Notice, ProviderRequest, SessionEvalsData, EvalTimeline, ProjectLayout, Spec,
        SpecContent, SpecText, SpecVersion, Stats, SummaryRequest,
    );
    for definition in definitions.values_mut() {
        forbid_null_in_optional_members(definition);
    }
    definitions
}

fn taken() -> Map<String, Value> {
    let mut definitions = definitions!(for_deserialize:
        CheckRequest, LintRequest, NoticeRequest, OwnersRequest, Consistency, HostInputs, IndexAction, Plain, Scope,
        SummaryAnswer,
    );
    for definition in definitions.values_mut() {
        definition["writeOnly"] = true.into();
    }
    definitions
}

/// Schemars lets every `Option` be null, but one that is left out when it is `None` never is, unless it is marked.
fn forbid_null_in_optional_members(definition: &mut Value) {
    let required = definition["required"].as_array().cloned().unwrap_or_default();
    let Some(members) = definition.get_mut("properties").and_then(Value::as_object_mut) else { return };
    for (_, member) in members.iter_mut().filter(|(key, _)| !required.contains(&json!(key))) {
        if member.as_object_mut().and_then(|member| member.remove("x-may-be-null")).is_some() {
            continue;
        }
        if let Some(Value::Array(types)) = member.get_mut("type") {
            types.retain(|name| name != "null");
        }
        if let Some(Value::Array(cases)) = member.get_mut("anyOf") {
            cases.retain(|case| *case != json!({"type": "null"}));
        }
    }
}
