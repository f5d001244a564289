//! The schemas that cannot be derived.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::json;

use super::{BoardMeta, BoardNode, ChangedUnits, SessionRow, Verbatim};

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
