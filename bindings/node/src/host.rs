//! The callbacks of the host's, as messages.

use boardcache::{HostRequest, Options};
use napi_derive::napi;

use crate::port::Port;

/// The id under which each callback receives, if there is one.
#[napi(object)]
pub struct Callbacks {
    pub log: Option<f64>,
    pub provider: Option<f64>,
    pub summariser: Option<f64>,
}

#[napi(object)]
pub struct LogRecord {
    pub kind: String,
    pub message: String,
}

impl Callbacks {
    pub fn add_to(self, mut options: Options, port: &Port) -> Options {
        let asker = |id| {
            let port = port.clone();
            move |request| port.send(id, Ok(Request { open: Some(request) }))
        };
        if let Some(id) = self.provider {
            options = options.provider(asker(id));
        }
        if let Some(id) = self.summariser {
            options = options.summariser(asker(id));
        }
        if let Some(id) = self.log {
            let port = port.clone();
            options = options.log(move |record| {
                port.send(id, Ok(LogRecord { kind: record.kind.name().into(), message: record.message.clone() }));
            });
        }
        options
    }
}

#[napi]
pub struct Request {
    open: Option<HostRequest>,
}

#[napi]
impl Request {
    #[napi(catch_unwind)]
    pub fn json(&self) -> &str {
        self.open.as_ref().map_or("{}", HostRequest::json)
    }

    #[napi(catch_unwind)]
    pub fn is_cancelled(&self) -> bool {
        self.open.as_ref().is_none_or(HostRequest::is_cancelled)
    }

    #[napi(catch_unwind)]
    pub fn answer(&mut self, json: String) {
        if let Some(request) = self.open.take() {
            request.answer(json);
        }
    }

    #[napi(catch_unwind)]
    pub fn fail(&mut self, cause: String) {
        if let Some(request) = self.open.take() {
            request.fail(cause);
        }
    }
}
