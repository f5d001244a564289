//! The tag that SpexCode's dashboard computes for the board that it holds.
//!
//! It is the SHA-1 of each unit's key and text, each followed by a NUL, in the order of the keys' UTF-16 code units. That
//! order puts the sessions last, so a change to them alone hashes no node again.

use sha1::{Digest, Sha1};

use super::units::{List, Unit};
use crate::base::{Result, Set, Shared, json, text};
use crate::memo::Cx;
use crate::types::ChangedUnits;

pub fn of(cx: &mut Cx, nodes: &List, sessions: &List, meta: &Shared<Unit>) -> Result<String> {
    let up_to_sessions = cx.memo((meta.clone(), nodes.clone()), |_, (meta, nodes)| {
        let (mut hasher, (units, order)) = (Sha1::new(), keyed(nodes));
        add(&mut hasher, ChangedUnits::META, "", meta.json.get());
        units.iter().for_each(|unit| add(&mut hasher, ChangedUnits::NODE_PREFIX, &unit.id, unit.json.get()));
        add(&mut hasher, ChangedUnits::NODE_ORDER, "", &order);
        Ok(Shared::new(hasher))
    })?;
    cx.memo((up_to_sessions, sessions.clone()), |_, (up_to_sessions, sessions)| {
        let (mut hasher, (units, order)) = (Sha1::clone(up_to_sessions), keyed(sessions));
        add(&mut hasher, ChangedUnits::SESSION_ORDER, "", &order);
        units.iter().for_each(|unit| add(&mut hasher, ChangedUnits::SESSION_PREFIX, &unit.id, unit.json.get()));
        Ok(faster_hex::hex_string(&hasher.finalize()))
    })
}

/// The units in the order of their keys, and the JSON of their ids in the board's order. Like the dashboard, it skips a
/// unit whose id is empty or repeats an earlier one.
fn keyed(list: &List) -> (Vec<&Unit>, String) {
    let mut seen = Set::default();
    let all = list.units.values().map(|unit| &**unit);
    let mut units: Vec<_> = all.filter(|unit| !unit.id.is_empty() && seen.insert(&unit.id)).collect();
    let order = json::to_string(&units.iter().map(|unit| &unit.id).collect::<Vec<_>>());
    units.sort_unstable_by(|a, b| text::utf16_order(&a.id, &b.id));
    (units, order)
}

fn add(hasher: &mut Sha1, prefix: &str, id: &str, json: &str) {
    for part in [prefix, id, "\0", json, "\0"] {
        hasher.update(part);
    }
}
