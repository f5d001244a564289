//! Asking the host something, when it may be slow, fail or never answer.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::run::Cancel;
use crate::base::{Error, ErrorKind, Result};

/// How soon a wait for the host notices that it is cancelled.
const CANCEL_LATENCY: Duration = Duration::from_millis(10);

pub type Responder = Arc<dyn Fn(HostRequest) + Send + Sync>;

/// A question to the host's provider or summariser. Answer it or fail it, from any thread and at any time. Dropping it
/// fails it.
#[derive(Debug)]
pub struct HostRequest {
    json: String,
    reply: SyncSender<Result<String, String>>,
    abandoned: Cancel,
}

impl HostRequest {
    /// What is asked. For the provider it is `{"agedSessions": [ID]}`, and for the summariser `{"id", "path", "generation"}`.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// What is asked, as a [`ProviderRequest`](crate::types::ProviderRequest) or a
    /// [`SummaryRequest`](crate::types::SummaryRequest). It fails if `T` is the other one.
    pub fn data<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.json)
            .map_err(|cause| Error::invalid(format!("the request has another type: {cause}")))
    }

    /// Whether nobody waits for the answer any longer.
    pub fn is_cancelled(&self) -> bool {
        self.abandoned.is_cancelled()
    }

    /// Gives the answer, as JSON. One that is malformed counts as a failure.
    pub fn answer(self, json: impl Into<String>) {
        let _ = self.reply.send(Ok(json.into()));
    }

    /// Gives the answer as [`HostInputs`](crate::types::HostInputs), a [`SummaryAnswer`](crate::types::SummaryAnswer), or
    /// anything else that has their JSON.
    pub fn answer_with(self, answer: &impl Serialize) {
        match serde_json::to_string(answer) {
            Ok(json) => self.answer(json),
            Err(cause) => self.fail(format!("its answer cannot be written as JSON: {cause}")),
        }
    }

    /// Says that there is no answer, and why.
    pub fn fail(self, cause: impl Into<String>) {
        let _ = self.reply.send(Err(cause.into()));
    }
}

pub fn failure(who: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Host, format!("the host's {who} failed: {cause}"))
}

pub fn ask(who: &str, responder: &Responder, json: String, cancel: &Cancel, limit: Option<Duration>) -> Result<String> {
    let ((reply, answers), abandoned, started) = (mpsc::sync_channel(1), Cancel::default(), Instant::now());
    Error::shield(|| responder(HostRequest { json, reply, abandoned: abandoned.clone() }));
    let answer = loop {
        match answers.recv_timeout(CANCEL_LATENCY) {
            Ok(answer) => break answer.map_err(|cause| failure(who, cause)),
            Err(RecvTimeoutError::Disconnected) => break Err(failure(who, "it dropped the request, or panicked")),
            Err(_) if cancel.is_cancelled() => break Err(Error::cancelled()),
            Err(_) if limit.is_some_and(|limit| started.elapsed() > limit) => {
                break Err(failure(who, "it did not answer in time"));
            }
            Err(_) => {}
        }
    };
    abandoned.cancel();
    answer
}
