//! Asking the host something, when it may be slow, fail or never answer.

use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender, TryRecvError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::run::Cancel;
use crate::base::{Error, ErrorExt, ErrorKind, Result, Run};

pub type Responder = Arc<dyn Fn(HostRequest) + Send + Sync>;

/// A question to the host's provider or summariser. Answer it or fail it, from any thread and at any time. Dropping it
/// fails it.
#[derive(Debug)]
pub struct HostRequest {
    json: String,
    reply: SyncSender<Result<String, String>>,
    abandoned: Cancel,
    /// It comes after `reply`, so that the thread that it wakes finds the answer, or the channel closed.
    _asker: UnparkOnDrop,
}

#[derive(Debug)]
struct UnparkOnDrop(Thread);

impl Drop for UnparkOnDrop {
    fn drop(&mut self) {
        self.0.unpark();
    }
}

impl HostRequest {
    /// What is asked. For the provider it is `{agedSessions, changedSessions}`, and for the summariser `{id, path, generation}`.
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

pub fn ask(who: &str, responder: &Responder, json: String, run: &Run, limit: Option<Duration>) -> Result<String> {
    let ((reply, answers), abandoned) = (mpsc::sync_channel(1), Cancel::default());
    let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
    let request = HostRequest { json, reply, abandoned: abandoned.clone(), _asker: UnparkOnDrop(thread::current()) };
    Error::shield(|| responder(request));
    let answer = loop {
        match answers.try_recv() {
            Ok(answer) => break answer.map_err(|cause| failure(who, cause)),
            Err(TryRecvError::Disconnected) => break Err(failure(who, "it dropped the request, or panicked")),
            Err(TryRecvError::Empty) if deadline.is_some_and(|deadline| Instant::now() >= deadline) => {
                break Err(failure(who, "it did not answer in time"));
            }
            Err(TryRecvError::Empty) => {
                if let Err(cancelled) = run.sleep(deadline) {
                    break Err(cancelled);
                }
            }
        }
    };
    abandoned.cancel();
    answer
}
