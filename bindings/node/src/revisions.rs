//! The board of any revision, the explanation of a node, and the check of a change.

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
    fn about_revision<T: ToNapiValue + Send + 'static>(
        &self,
        id: f64,
        RevisionArguments { rev, staged, message }: RevisionArguments,
        work: impl FnOnce(&boardcache::Cache, &Revision) -> boardcache::Result<T> + Send + 'static,
    ) -> Work {
        let (core, cancel) = (self.core.clone(), Cancel::default());
        let revision = Revision::from_arguments(rev.as_deref(), staged, message.as_deref());
        let revision = revision.map(|revision| revision.with_cancel(&cancel));
        self.port.spawn(id, move || work(&core.get()?, &revision?));
        Work { cancel }
    }
}

#[napi]
impl Cache {
    #[napi(catch_unwind)]
    pub fn board_at(&self, id: f64, revision: RevisionArguments) -> Work {
        self.about_revision(id, revision, |core, revision| {
            Ok(Answer::from(boardcache::Answer::from(core.board_at(revision)?)))
        })
    }

    #[napi(catch_unwind)]
    pub fn check_json(&self, id: f64, revision: RevisionArguments, base: Option<String>) -> Work {
        self.about_revision(id, revision, move |core, revision| to_json(&core.check(base.as_deref(), revision)?))
    }
}

#[napi]
impl Board {
    #[napi(catch_unwind)]
    pub fn why_json(&self, port: &Port, id: f64, node: String) -> Work {
        self.defer(port, id, move |board| to_json(&board.why(&node)?))
    }
}
