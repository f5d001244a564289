use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use libdeflater::{DecompressionError, Decompressor};

use super::{Object, Unread};
use crate::base::limits;
use crate::git::Oid;

pub fn read(folder: &Path, id: &Oid, inflater: &mut Decompressor) -> Result<Object, Unread> {
    let hex = id.to_string();
    let path = folder.join(&hex[..2]).join(&hex[2..]);
    let unread = |error| Unread::of_io(&path, error);
    let file = std::fs::File::options().read(true).custom_flags(libc::O_NONBLOCK).open(&path).map_err(unread)?;
    let size = file.metadata().map_err(unread)?.len();
    if size > limits::OBJECT {
        return Err(Unread::TooLarge);
    }
    let mut packed = Vec::with_capacity(size as usize);
    file.take(size).read_to_end(&mut packed).map_err(unread)?;

    let mut data = inflate(&packed, inflater)?;
    let (kind, _, header) = gix_object::decode::loose_header(&data).map_err(|_| Unread::Missing)?;
    data.drain(..header);
    data.shrink_to_fit();
    // Nothing else ties a loose file's content to its name.
    let genuine = gix_object::compute_hash(id.kind(), kind, &data).is_ok_and(|actual| actual == *id);
    if genuine { Ok(Object { kind, data }) } else { Err(Unread::Missing) }
}

/// The size is inside the stream, so the room is guessed and then enlarged.
fn inflate(packed: &[u8], inflater: &mut Decompressor) -> Result<Vec<u8>, Unread> {
    let most = limits::OBJECT as usize + 32;
    let mut room = packed.len() * 5 + 256;
    loop {
        let mut data = vec![0; room.min(most)];
        match inflater.zlib_decompress(packed, &mut data) {
            Ok(length) => {
                data.truncate(length);
                return Ok(data);
            }
            Err(DecompressionError::InsufficientSpace) if room < most => room *= 4,
            Err(DecompressionError::InsufficientSpace) => return Err(Unread::TooLarge),
            Err(DecompressionError::BadData) => return Err(Unread::Missing),
        }
    }
}
