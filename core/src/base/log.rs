use std::sync::Arc;

use super::Error;
pub use crate::types::{LogKind, LogRecord};

type Sink = Arc<dyn Fn(&LogRecord) + Send + Sync>;

#[derive(Clone, Default)]
pub struct Log(pub Option<Sink>);

impl Log {
    /// The sink may call back into the cache, so no lock may be held.
    pub fn write(&self, kind: LogKind, message: impl Into<String>) {
        if let Some(sink) = &self.0 {
            Error::shield(|| sink(&LogRecord { kind, message: message.into() }));
        }
    }
}
