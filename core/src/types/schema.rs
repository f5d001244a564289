//! The JSON Schema of all the types.
//!
//! It has three keywords of its own, which validators ignore and the generator of the bindings' types reads.
//! `x-usually-first` marks an `anyOf` whose first case is what a typed program should expect. On an option,
//! `x-keyword` is its name in Rust and Python, and `x-kind` is the kind of its value.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::*;
use crate::options::Plain;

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
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    generator.subschema_for::<FullData>();
    generator.subschema_for::<DeltaData>();
    generator.subschema_for::<Review>();
    generator.subschema_for::<CheckReport>();
    generator.subschema_for::<LintReport>();
    generator.subschema_for::<OwnersReport>();
    generator.subschema_for::<Why>();
    generator.subschema_for::<Diagnostic>();
    generator.subschema_for::<ErrorKind>();
    generator.subschema_for::<IndexStatus>();
    generator.subschema_for::<LogRecord>();
    generator.subschema_for::<ProviderRequest>();
    generator.subschema_for::<SessionEvalsData>();
    generator.subschema_for::<EvalTimeline>();
    generator.subschema_for::<ProjectLayout>();
    generator.subschema_for::<Spec>();
    generator.subschema_for::<SpecContent>();
    generator.subschema_for::<SpecText>();
    generator.subschema_for::<SpecVersion>();
    generator.subschema_for::<Stats>();
    generator.subschema_for::<SummaryRequest>();
    let mut definitions = generator.take_definitions(true);
    for definition in definitions.values_mut() {
        forbid_null_in_optional_members(definition);
    }
    definitions
}

fn taken() -> Map<String, Value> {
    let mut generator = SchemaSettings::draft2020_12().for_deserialize().into_generator();
    generator.subschema_for::<CheckRequest>();
    generator.subschema_for::<LintRequest>();
    generator.subschema_for::<OwnersRequest>();
    generator.subschema_for::<Consistency>();
    generator.subschema_for::<HostInputs>();
    generator.subschema_for::<IndexAction>();
    generator.subschema_for::<Plain>();
    generator.subschema_for::<Scope>();
    generator.subschema_for::<SummaryAnswer>();
    let mut definitions = generator.take_definitions(true);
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

impl<T: JsonSchema> JsonSchema for Verbatim<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Verbatim_{}", T::schema_name()).into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [generator.subschema_for::<T>(), true], "x-usually-first": true})
    }
}

impl JsonSchema for ChangedUnits {
    fn schema_name() -> Cow<'static, str> {
        "ChangedUnits".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let order = |what: &str| {
            let description = format!("The ids of all the {what}, if that list has changed.");
            json!({"description": description, "type": "array", "items": {"type": "string"}})
        };
        let mut meta = generator.subschema_for::<BoardMeta>();
        meta.insert("description".into(), "The board's other members, if any of them has changed.".into());
        json_schema!({
            "description": "The parts of a board that a patch replaces. A node or session is under a prefix and its id.",
            "type": "object",
            "properties": {
                (Self::NODE_ORDER): order("nodes"),
                (Self::SESSION_ORDER): order("sessions"),
                (Self::META): meta,
            },
            "patternProperties": {
                (format!("^{}", Self::NODE_PREFIX)): generator.subschema_for::<BoardNode>(),
                (format!("^{}", Self::SESSION_PREFIX)): generator.subschema_for::<SessionRow>(),
            },
        })
    }
}
