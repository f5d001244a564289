use std::time::Duration;

use boardcache::{Options, PendingRead, Read};
use boardcache_hosting::{AnySubscription, ClosableCache};
use napi::bindgen_prelude::Either3;
use napi_derive::napi;

use crate::board::Board;
use crate::failure::{Failure, Result, thrown, to_json};
use crate::host::Callbacks;
use crate::port::Port;
use crate::subscription::Subscription;

#[napi(object, object_from_js = false)]
pub struct Answer {
    pub board: Board,
    pub tag: String,
    pub etag: String,
    pub spexcode: String,
    pub forge_revision: f64,
    pub fresh: bool,
    pub refreshing: bool,
    pub error: Option<Failure>,
}

impl From<boardcache::Answer> for Answer {
    fn from(answer: boardcache::Answer) -> Self {
        Self {
            tag: answer.tag().into(),
            etag: answer.etag().into(),
            spexcode: answer.spexcode().name().into(),
            forge_revision: answer.forge_revision() as f64,
            fresh: answer.fresh,
            refreshing: answer.refreshing,
            error: answer.error.map(Failure::from),
            board: answer.board.into(),
        }
    }
}

#[napi]
pub struct WaitingRead {
    read: PendingRead,
}

#[napi]
impl WaitingRead {
    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.read.cancel();
    }
}

#[napi]
pub struct Cache {
    pub(crate) core: ClosableCache,
    pub(crate) port: Port,
}

impl Cache {
    fn core(&self) -> Result<boardcache::Cache> {
        self.core.get().map_err(thrown)
    }

    fn begin_close(&self) {
        if let Ok(core) = self.core.get() {
            core.close_in_background();
        }
    }
}

#[napi]
impl Cache {
    #[napi(factory, catch_unwind)]
    pub fn open(port: &Port, root: String, options: String, callbacks: Callbacks) -> Result<Self> {
        let options = callbacks.add_to(Options::from_json(&options).map_err(thrown)?, port);
        Ok(Self { core: boardcache::Cache::open(root, options).map_err(thrown)?.into(), port: port.clone() })
    }

    /// Gives nothing if `held` is the fresh board, so that a quiet read makes no object.
    #[napi(catch_unwind)]
    pub fn read(
        &self,
        id: f64,
        held: Option<&Board>,
        consistency: Option<String>,
        forge_revision: Option<f64>,
        timeout_ms: Option<f64>,
    ) -> Result<Either3<(), Answer, WaitingRead>> {
        let consistency = consistency.map(|name| name.parse()).transpose().map_err(thrown)?.unwrap_or_default();
        let mut read = Read::new(consistency).forge_revision(forge_revision.unwrap_or_default().ceil() as u64);
        if let Some(limit) = timeout_ms {
            read = read.timeout(Duration::try_from_secs_f64(limit / 1000.0).unwrap_or(Duration::MAX));
        }
        let port = self.port.clone();
        let answer = match self.core()?.begin_read(read, move |result| port.send(id, result.map(Answer::from))) {
            Ok(result) => result.map_err(thrown)?,
            Err(read) => return Ok(Either3::C(WaitingRead { read })),
        };
        let is_held = answer.fresh && held.is_some_and(|held| held.snapshot.is_same_snapshot(&answer));
        Ok(if is_held { Either3::A(()) } else { Either3::B(answer.into()) })
    }

    #[napi(catch_unwind)]
    pub fn invalidate(&self, scope: String) -> Result<()> {
        self.core()?.invalidate(scope.parse().map_err(thrown)?).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn set_host_inputs(&self, json: String) -> Result<()> {
        self.core()?.set_host_inputs(&json).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn subscribe(&self, id: f64, from: Option<String>) -> Result<Subscription> {
        let core = self.core()?;
        let frames = from.map_or_else(|| core.subscribe_deltas(), |tag| core.resume_deltas(&tag)).map_err(thrown)?;
        Subscription::open(AnySubscription::Frames(frames), self.port.clone(), id).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn subscribe_notices(&self, id: f64, request: String) -> Result<Subscription> {
        let notices = self.core()?.subscribe_notices(request.parse().map_err(thrown)?).map_err(thrown)?;
        Subscription::open(AnySubscription::Notices(notices), self.port.clone(), id).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn stats_json(&self) -> Result<String> {
        to_json(&self.core.stats()).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn index_json(&self, id: f64, action: String) {
        let core = self.core.clone();
        self.port.spawn(id, move || to_json(&core.get()?.index(action.parse()?)?));
    }

    /// Refuses further calls at once, and answers when the index is flushed, the threads have ended and the memory is free.
    #[napi(catch_unwind)]
    pub fn close(&self, id: f64) {
        self.begin_close();
        let core = self.core.clone();
        self.port.spawn(id, move || {
            core.close();
            Ok(())
        });
    }

    /// Blocks. It is for the end of the process, when there is no later.
    #[napi(catch_unwind)]
    pub fn close_now(&self) {
        self.core.close();
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.begin_close();
    }
}
