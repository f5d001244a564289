//! The core's errors in the forms that cross to JavaScript.

use boardcache::{Error, ErrorKind};
use napi_derive::napi;

/// Is thrown with the error's stable name as its `code`.
pub type Result<T> = napi::Result<T, &'static str>;

pub fn thrown(error: Error) -> napi::Error<&'static str> {
    napi::Error::new(error.kind().code(), error.message())
}

/// An error as a value.
#[napi(object)]
pub struct Failure {
    pub code: String,
    pub message: String,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { code: error.kind().code().into(), message: error.message().into() }
    }
}

pub fn to_json(value: &(impl serde::Serialize + ?Sized)) -> boardcache::Result<String> {
    serde_json::to_string(value).map_err(|cause| Error::new(ErrorKind::Internal, cause.to_string()))
}
