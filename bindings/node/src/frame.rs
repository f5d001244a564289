use napi::Env;
use napi::bindgen_prelude::{Buffer, ObjectFinalize};
use napi_derive::napi;

/// A handle on a frame. None of its text is copied until that is asked for.
#[napi(custom_finalize)]
pub struct Frame {
    /// `None` once it is released.
    frame: Option<boardcache::Frame>,
    /// What V8 has been told that it weighs.
    weight: i64,
}

impl From<boardcache::Frame> for Frame {
    fn from(frame: boardcache::Frame) -> Self {
        Self { frame: Some(frame), weight: 0 }
    }
}

impl ObjectFinalize for Frame {
    fn finalize(self, env: Env) -> napi::Result<()> {
        // It can fail only while the environment ends, when nobody counts.
        let _ = env.adjust_external_memory(-self.weight);
        Ok(())
    }
}

impl Frame {
    fn get(&self) -> napi::Result<&boardcache::Frame> {
        self.frame.as_ref().ok_or_else(|| napi::Error::from_reason("the frame has been released"))
    }
}

#[napi]
impl Frame {
    #[napi(catch_unwind)]
    pub fn earlier_tag(&self) -> napi::Result<Option<&str>> {
        Ok(self.get()?.from())
    }

    #[napi(catch_unwind)]
    pub fn tag(&self) -> napi::Result<&str> {
        Ok(self.get()?.to())
    }

    #[napi(catch_unwind)]
    pub fn has_unique_tag(&self) -> napi::Result<bool> {
        Ok(self.get()?.has_unique_tag())
    }

    #[napi(catch_unwind)]
    pub fn json(&self) -> napi::Result<&str> {
        Ok(self.get()?.json())
    }

    /// The whole server-sent event.
    #[napi(catch_unwind)]
    pub fn event_bytes(&self) -> napi::Result<Buffer> {
        let frame = self.get()?;
        let id = frame.event_id().map(|id| format!("id: {id}\n")).unwrap_or_default();
        Ok(["event: ", frame.event(), "\ndata: ", frame.json(), "\n", &id, "\n"].concat().into_bytes().into())
    }

    /// Tells V8 that this handle is kept. It sees only the small handle, and would otherwise let thousands pile up.
    #[napi(catch_unwind)]
    pub fn weigh(&mut self, env: Env) -> napi::Result<()> {
        let weight = self.get()?.json().len() as i64;
        env.adjust_external_memory(weight - self.weight)?;
        self.weight = weight;
        Ok(())
    }

    /// Lets go of the frame now, and not when the handle is collected.
    #[napi(catch_unwind)]
    pub fn release(&mut self) {
        self.frame = None;
    }
}
