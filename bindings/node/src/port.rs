//! The one way from our threads into a JavaScript environment. Messages arrive in the order in which they were sent.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use boardcache::{Error, ErrorKind};
use napi::bindgen_prelude::{FnArgs, Function, ToNapiValue, Unknown};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi::{Env, Status, sys};
use napi_derive::napi;

use crate::failure::Failure;
use boardcache_hosting::ErrorExt;

/// What a host's main thread would have, since the core's blocking calls work on the calling thread.
const STACK_BYTES: usize = 8 << 20;

/// Any value, converted once it has reached the JavaScript thread.
pub struct Payload(Box<dyn FnOnce(sys::napi_env) -> napi::Result<sys::napi_value> + Send>);

impl Payload {
    fn of(value: impl ToNapiValue + Send + 'static) -> Self {
        // SAFETY: only `to_napi_value` below calls this, with the environment that its own caller vouches for.
        Self(Box::new(|env| unsafe { ToNapiValue::to_napi_value(env, value) }))
    }
}

impl ToNapiValue for Payload {
    /// # Safety
    ///
    /// `env` is the live environment of the calling thread.
    unsafe fn to_napi_value(env: sys::napi_env, payload: Self) -> napi::Result<sys::napi_value> {
        (payload.0)(env)
    }
}

type Message = FnArgs<(f64, Option<Failure>, Payload)>;
/// Weak: the JavaScript side decides what keeps the process alive.
type Receiver = ThreadsafeFunction<Message, Unknown<'static>, Message, Status, false, true>;

#[napi]
#[derive(Clone)]
pub struct Port {
    receiver: Arc<Mutex<Option<Receiver>>>,
}

#[napi]
impl Port {
    #[napi(constructor, catch_unwind)]
    pub fn new(env: Env, receive: Function<Message, Unknown<'static>>) -> napi::Result<Self> {
        let receiver = receive.build_threadsafe_function().weak::<true>().build()?;
        let port = Self { receiver: Arc::new(Mutex::new(Some(receiver))) };
        // Hooks run last to first, so this lets go of the function before Node frees it under a sending thread.
        env.add_env_cleanup_hook(port.receiver.clone(), |receiver| {
            drop(receiver.lock().unwrap_or_else(PoisonError::into_inner).take());
        })?;
        Ok(port)
    }
}

impl Port {
    /// The message is dropped if the environment has ended.
    pub fn send(&self, id: f64, result: boardcache::Result<impl ToNapiValue + Send + 'static>) {
        let message = match result {
            Ok(value) => (id, None, Payload::of(value)),
            Err(error) => (id, Some(error.into()), Payload::of(())),
        };
        if let Some(receiver) = &*self.receiver.lock().unwrap_or_else(PoisonError::into_inner) {
            receiver.call(message.into(), ThreadsafeFunctionCallMode::NonBlocking);
        }
    }

    /// Does blocking work on a thread of its own, so that libuv's pool stays free, and sends the result.
    pub fn spawn<T: ToNapiValue + Send + 'static>(
        &self,
        id: f64,
        work: impl FnOnce() -> boardcache::Result<T> + Send + 'static,
    ) {
        let port = self.clone();
        let builder = thread::Builder::new().name("boardcache-call".into()).stack_size(STACK_BYTES);
        if let Err(cause) = builder.spawn(move || port.send(id, Error::catch(work))) {
            self.send(id, Err::<(), _>(Error::new(ErrorKind::Io, format!("cannot start a thread: {cause}"))));
        }
    }
}
