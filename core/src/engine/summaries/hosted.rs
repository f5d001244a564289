//! Summaries that the host's summariser computes.
//!
//! Such an entry is addressed by the content of all that it can depend on. That address comes with the structure, so the
//! entry ages in the very publication that brings the change.

use std::sync::Arc;

use super::Summaries;
use super::queue::Slot;
use crate::base::Result;
use crate::base::json::{self, Document};
use crate::host::{self, Responder};
use crate::scheduler::Lane;
use crate::types::{SummaryAnswer, SummaryRequest};

impl Summaries {
    pub(super) fn compute_by_host(
        self: &Arc<Self>,
        summariser: &Responder,
        request: SummaryRequest,
        address: Option<u128>,
        slot: Slot,
    ) {
        let (answer, this) = (self.ask(summariser, &request), self.clone());
        // An event that is still on its way may have changed what the host was reading. If no board can be built, that
        // cannot be ruled out.
        self.context.after_catching_up(move |caught_up| {
            // An answer from across a change describes neither address, so it is dropped.
            if let Some(entry) = this.state.lock().entries.get_mut(&*request.id)
                && (entry.generation, entry.address) == (request.generation, address)
                && !this.closed.is_cancelled()
            {
                this.settle(entry, answer.and_then(|answer| caught_up.map(|()| answer)));
            }
            this.context.claim(Lane::Sessions);
            drop(slot);
        });
    }

    fn ask(&self, summariser: &Responder, request: &SummaryRequest) -> Result<SummaryAnswer> {
        let (question, limit) = (json::to_string(request), self.context.options.build_timeout);
        let answer = host::ask("summariser", summariser, question, &self.closed, limit)?;
        let document = Document::parse(&answer).map_err(|cause| host::failure("summariser", cause))?;
        let members = document.root().object().and_then(|answer| {
            Some(SummaryAnswer { revision: answer.get("revision")?.into(), value: answer.get("value")?.into() })
        });
        members.ok_or_else(|| host::failure("summariser", "its answer has no `revision` and `value`"))
    }
}
