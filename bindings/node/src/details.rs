//! What is given on demand about specs, the project and sessions. Long answers cross as bytes, which are not copied.

use boardcache::Cancel;
use boardcache_rules::board::internal::{self, Piece};
use napi::bindgen_prelude::{Buffer, Either};
use napi_derive::napi;

use crate::board::{Board, Work};
use crate::cache::Cache;
use crate::failure::to_json;
use crate::port::Port;

fn bytes_of(json: String) -> Buffer {
    json.into_bytes().into()
}

fn places_or_bytes(pieces: Vec<Piece>) -> Vec<Either<u32, Buffer>> {
    let translated = |piece| match piece {
        Piece::Earlier(place) => Either::A(place),
        Piece::Json(json) => Either::B(bytes_of(json)),
    };
    pieces.into_iter().map(translated).collect()
}

#[napi]
impl Board {
    #[napi(catch_unwind)]
    pub fn eval_timeline_bytes(&self, port: &Port, id: f64, node: String) -> Work {
        self.defer(port, id, move |board| Ok(bytes_of(board.eval_timeline_json(&node)?.unwrap_or("null".into()))))
    }

    #[napi(catch_unwind)]
    pub fn spec_versions_bytes(&self, port: &Port, id: f64, node: String) -> Work {
        self.defer(port, id, move |board| to_json(&board.spec_versions(&node)?).map(bytes_of))
    }

    #[napi(catch_unwind)]
    pub fn spec_content_bytes(&self, port: &Port, id: f64, node: String) -> Work {
        self.defer(port, id, move |board| to_json(&board.spec_content(&node)).map(bytes_of))
    }

    #[napi(catch_unwind)]
    pub fn specs_bytes(&self, port: &Port, id: f64) -> Work {
        self.defer(port, id, move |board| to_json(&board.specs()).map(bytes_of))
    }

    #[napi(catch_unwind)]
    pub fn spec_texts_bytes(&self, port: &Port, id: f64) -> Work {
        self.defer(port, id, move |board| to_json(&board.spec_texts()).map(bytes_of))
    }

    #[napi(catch_unwind)]
    pub fn spec_text_pieces(&self, port: &Port, id: f64, earlier: Option<&Board>) -> Work {
        let earlier = earlier.map(|earlier| earlier.snapshot.clone());
        self.defer(port, id, move |board| Ok(places_or_bytes(internal::spec_text_pieces(board, earlier.as_ref()))))
    }

    #[napi(catch_unwind)]
    pub fn issue_pieces(&self, port: &Port, id: f64, earlier: Option<&Board>) -> Work {
        let earlier = earlier.map(|earlier| earlier.snapshot.clone());
        self.defer(port, id, move |board| Ok(places_or_bytes(internal::issue_pieces(board, earlier.as_ref()))))
    }

    #[napi(catch_unwind)]
    pub fn layout_bytes(&self, port: &Port, id: f64) -> Work {
        self.defer(port, id, move |board| to_json(&board.layout()).map(bytes_of))
    }
}

#[napi]
impl Cache {
    /// The caller has made a fresh read.
    #[napi(catch_unwind)]
    pub fn session_evals_json(&self, id: f64, session: String) -> Work {
        let (core, cancel) = (self.core.clone(), Cancel::default());
        let work = Work { cancel: cancel.clone() };
        self.port.spawn(id, move || Ok(core.get()?.session_evals_after_read(&session, &cancel)?.map(|it| it.json())));
        work
    }
}
