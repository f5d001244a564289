//! The board of any revision, the explanation of a node, and the calls of the lint.

use boardcache::{Cancel, Revision};
use napi::bindgen_prelude::ToNapiValue;
use napi_derive::napi;

use crate::board::{Board, Work};
use crate::cache::{Answer, Cache};
use crate::failure::to_json;
use crate::port::Port;

#[napi(object, object_to_js = false)]
pub struct RevisionArguments {
    pub rev: Option<String>,
    pub staged: bool,
    pub message: Option<String>,
}

impl Cache {
    fn on_demand<T: ToNapiValue + Send + 'static>(
        &self,
        id: f64,
        work: impl FnOnce(&boardcache::Cache, &Cancel) -> boardcache::Result<T> + Send + 'static,
    ) -> Work {
        let (core, cancel) = (self.core.clone(), Cancel::default());
        let own_cancel = cancel.clone();
        self.port.spawn(id, move || work(&core.get()?, &own_cancel));
        Work { cancel }
    }
}

#[napi]
impl Cache {
    #[napi(catch_unwind)]
    pub fn board_at(&self, id: f64, revision: RevisionArguments) -> Work {
        self.on_demand(id, move |core, cancel| {
            let revision =
                Revision::from_arguments(revision.rev.as_deref(), revision.staged, revision.message.as_deref())?;
            Ok(Answer::from(boardcache::Answer::from(core.board_at(&revision.with_cancel(cancel))?)))
        })
    }

    #[napi(catch_unwind)]
    pub fn check_json(&self, id: f64, request: String) -> Work {
        self.on_demand(id, move |core, cancel| to_json(&core.check_with(&request.parse()?, cancel)?))
    }

    #[napi(catch_unwind)]
    pub fn lint_json(&self, id: f64, request: String) -> Work {
        self.on_demand(id, move |core, cancel| to_json(&core.lint(&request.parse()?, cancel)?))
    }

    #[napi(catch_unwind)]
    pub fn owners_json(&self, id: f64, request: String) -> Work {
        self.on_demand(id, move |core, cancel| to_json(&core.owners(&request.parse()?, cancel)?))
    }
}

#[napi]
impl Board {
    #[napi(catch_unwind)]
    pub fn why_json(&self, port: &Port, id: f64, node: String) -> Work {
        self.defer(port, id, move |board| to_json(&board.why(&node)?))
    }
}
