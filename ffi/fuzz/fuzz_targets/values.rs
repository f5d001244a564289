//! Arbitrary arguments, leaning towards ones that get past the first check.

use std::ffi::{CString, c_char};
use std::marker::PhantomData;

use libfuzzer_sys::arbitrary::{Result, Unstructured};

const SAMPLES: [&str; 8] = [
    "cart",
    r#"{"debug":true,"threads":2,"patrolMs":1,"retryBackoffMs":0,"budgetMs":0}"#,
    r#"{"maxWatches":1,"trackSummaries":true,"timeoutMs":1e300,"buildTimeoutMs":1}"#,
    r#"{"rows":[{"id":"s1","path":"/nowhere","label":"one","archived":false}]}"#,
    r#"{"probes":{"s1":{"liveness":"online","activity":"x","resident":null}},"rows":null}"#,
    r#"{"evalSummaries":{"s1":{"epoch":"e","generation":3,"phase":"ready"}}}"#,
    r#"{"forge":{"revision":1,"issues":[{"number":1,"body":"Spec: cart","labels":[{}],"comments":[{}]}],
        "prs":[{"number":2,"headRefName":"node/login-1","closesIssues":[1]}]}}"#,
    r#"{"revision":"r1","value":{"total":1}}"#,
];

/// Mostly one of the first `valid` numbers.
pub fn number(input: &mut Unstructured, valid: u8) -> Result<i64> {
    match input.arbitrary::<u8>()? {
        240.. => input.arbitrary(),
        byte => Ok((byte % valid).into()),
    }
}

/// `None` stands for NULL.
pub fn bytes(input: &mut Unstructured) -> Result<Option<Vec<u8>>> {
    let form = input.int_in_range(0..=3)?;
    let mut text = input.choose(&SAMPLES)?.as_bytes().to_vec();
    match form {
        0 => return Ok(None),
        1 => {}
        2 => {
            let start = input.choose_index(text.len())?;
            let (end, len) = (text.len().min(start + input.int_in_range(0..=8)?), input.int_in_range(0..=24)?);
            text.splice(start..end, input.bytes(len)?.iter().copied());
        }
        _ => text = input.arbitrary::<&[u8]>()?.to_vec(),
    }
    Ok(Some(text))
}

pub fn string(input: &mut Unstructured) -> Result<Option<CString>> {
    Ok(bytes(input)?.map(|text| CString::new(text.split(|byte| *byte == 0).next().unwrap_or_default()).unwrap()))
}

pub fn pointer(text: &Option<CString>) -> *const c_char {
    text.as_ref().map_or(std::ptr::null(), |text| text.as_ptr())
}

/// An option struct as an older, a newer or a careless program would pass it: in just as many bytes as it claims.
pub struct Claimed<T>(Vec<u8>, PhantomData<T>);

impl<T> Claimed<T> {
    pub fn new(input: &mut Unstructured, options: T) -> Self {
        let mut bytes = unsafe { std::slice::from_raw_parts((&raw const options).cast(), size_of::<T>()) }.to_vec();
        let (form, size, filler): (u8, u8, u8) = input.arbitrary().unwrap_or_default();
        let size = if form < 240 { size_of::<T>() } else { size.into() };
        bytes.resize(size.max(4), filler & 1);
        bytes[..4].copy_from_slice(&(size as u32).to_ne_bytes());
        Self(bytes, PhantomData)
    }

    pub fn is_readable(&self) -> bool {
        self.0.len().is_multiple_of(align_of::<T>())
            && self.0.get(size_of::<T>()..).is_some_and(|rest| rest.iter().all(|byte| *byte == 0))
    }

    pub fn get(&self) -> *const T {
        self.0.as_ptr().cast()
    }
}
