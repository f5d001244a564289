//! A session's liveness and status, and what stands in the way of calling an archived one cold.

use super::record::Record;
use crate::types::{Lifecycle, Liveness, Probe, Proposal, SessionStatus};
use crate::version::Rules;

pub struct State {
    pub liveness: Liveness,
    pub status: SessionStatus,
    pub hazard: Option<String>,
}

/// `None` for a record that has no row.
pub fn of(record: &Record, probe: &Probe, path_exists: bool, rules: &Rules) -> Option<State> {
    if record.resuming {
        let offline = State { liveness: Liveness::Offline, status: SessionStatus::Offline, hazard: None };
        return if record.archived { None } else { Some(offline) };
    }
    let asks_resident = record.harness == "codex-headless" && rules.asks_resident_for_liveness;
    let by_default = match record.harness.as_str() {
        _ if asks_resident => resident_liveness(record, probe),
        "codex-headless" => Liveness::Online,
        _ => Liveness::Offline,
    };
    let agent =
        if record.stopped && !record.archived { Liveness::Offline } else { probe.liveness.unwrap_or(by_default) };
    let (liveness, hazard) = match record.archived {
        true => archived(record, probe, agent)
            .map(|(liveness, hazard)| (liveness, Some(format!("archived runtime hazard: {hazard}"))))?,
        false => (agent, None),
    };
    let is_retired = !path_exists && record.lifecycle != Lifecycle::Archived;
    let status =
        if is_retired { SessionStatus::Retired } else { status(record, if asks_resident { liveness } else { agent }) };
    let recovery = record.adapter_recovery.as_ref().map(|what| format!("archive adapter recovery required: {what}"));
    Some(State { liveness, status, hazard: recovery.or(hazard) })
}

fn resident_liveness(record: &Record, probe: &Probe) -> Liveness {
    match probe.resident.as_ref().filter(|resident| resident.healthy) {
        _ if record.harness_session_id.is_none() => Liveness::Offline,
        None => Liveness::Unknown,
        Some(resident) if resident.loaded => Liveness::Online,
        Some(_) => Liveness::Offline,
    }
}

/// What the record declares comes first. The agent's liveness matters only while it should be running.
fn status(record: &Record, agent: Liveness) -> SessionStatus {
    match (record.lifecycle, agent) {
        (Lifecycle::Awaiting, _) => match record.proposal {
            Some(Proposal::Merge) => SessionStatus::Review,
            Some(Proposal::Close) => SessionStatus::ClosePending,
            Some(Proposal::Nothing) | None => SessionStatus::Done,
        },
        (Lifecycle::Parked, _) => SessionStatus::Parked,
        (Lifecycle::Error, _) => SessionStatus::Error,
        (Lifecycle::Asking, _) => SessionStatus::Asking,
        (Lifecycle::Queued, _) => SessionStatus::Queued,
        (Lifecycle::Created, _) => SessionStatus::Created,
        (Lifecycle::Archived, _) => SessionStatus::Offline,
        (_, Liveness::Starting) => SessionStatus::Starting,
        (_, Liveness::Offline) => SessionStatus::Offline,
        (_, Liveness::Unknown) => SessionStatus::Unknown,
        (Lifecycle::Idle, Liveness::Online) => SessionStatus::Idle,
        (Lifecycle::Active, Liveness::Online) => SessionStatus::Working,
    }
}

/// The physical liveness and the hazard, or `None` if the record is cold.
fn archived(record: &Record, probe: &Probe, agent: Liveness) -> Option<(Liveness, String)> {
    let thread = record.harness_session_id.as_ref();
    let witness = thread.map_or("no-resident-ref".into(), |thread| format!("thread:{thread}"));
    let has_proof = record.cold_proof == Some(format!("cold-v1|{}|{}|{witness}", record.harness, record.id));
    let is_headless = record.harness == "codex-headless";
    let resident = probe.resident.as_ref().filter(|_| thread.is_some() && (is_headless || record.harness == "codex"));
    let needs_resident = is_headless && thread.is_some();
    let (unhealthy, is_loaded) = (resident.filter(|it| !it.healthy), resident.is_some_and(|it| it.loaded));
    let liveness = match is_headless {
        false => agent,
        true if unhealthy.is_some() => Liveness::Unknown,
        true if is_loaded || probe.window == Some(true) => Liveness::Online,
        true => Liveness::Offline,
    };
    let hazard = if probe.stale == Some(true) {
        "record changed while adapter residency was being reconciled; retry exact archive".into()
    } else if !has_proof {
        "record has no durable cold witness; exact adapter unload is unproven".into()
    } else if needs_resident && resident.is_none() {
        "adapter resident-reference census missing; exact unload is unproven".into()
    } else if liveness == Liveness::Offline {
        return None;
    } else if let Some(resident) = unhealthy {
        let error = resident.error.as_deref().filter(|error| !error.is_empty()).unwrap_or("probe failed");
        format!("adapter resident-reference census is unknown ({error})")
    } else if is_loaded {
        "target adapter thread is still loaded".into()
    } else {
        format!("record says archived but physical liveness is {liveness}")
    };
    Some((liveness, hazard))
}
