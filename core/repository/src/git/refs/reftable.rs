//! One reftable, by git's `Documentation/technical/reftable.adoc`. Blocks are read in order, so its indexes are not used.
//!
//! gitoxide reads no reftables. libgit2 does so only through an open repository, and in opening one it judges the owner,
//! the extensions and the grafts by rules of its own, and reads files where no record sees it.

use std::collections::BTreeMap;

use gix_hash::Kind as Format;

use super::{LogEntry, Target};
use crate::base::limits;
use crate::git::Oid;

/// A block starts with its type and a length of three bytes.
const BLOCK_HEADER: usize = 4;
/// The footer repeats the header, and adds five positions and a checksum.
const FOOTER_TAIL: usize = 5 * 8 + 4;
/// What a record is taken to cost in memory besides its key.
const RECORD_COST: usize = 128;

/// `None` marks a deleted ref.
pub(super) type Refs = BTreeMap<Vec<u8>, Option<Target>>;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Fault {
    Damaged,
    TooLarge,
}

pub(super) struct Reftable<'a> {
    /// All but the footer.
    bytes: &'a [u8],
    header_length: usize,
    /// Zero if the logs come first, or if there are none.
    log_position: usize,
    format: Format,
}

impl<'a> Reftable<'a> {
    pub fn open(bytes: &'a [u8], format: Format) -> Result<Self, Fault> {
        let (header_length, stated_format) = match (bytes.get(..5), bytes.get(24..28)) {
            (Some(b"REFT\x01"), _) => (24, Format::Sha1),
            (Some(b"REFT\x02"), Some(b"sha1")) => (28, Format::Sha1),
            (Some(b"REFT\x02"), Some(b"s256")) => (28, Format::Sha256),
            _ => return Err(Fault::Damaged),
        };
        let footer_length = header_length + FOOTER_TAIL;
        if stated_format != format || bytes.len() < header_length + footer_length {
            return Err(Fault::Damaged);
        }
        let (bytes, footer) = bytes.split_at(bytes.len() - footer_length);
        let (checked, checksum) = footer.split_at(footer_length - 4);
        if !footer.starts_with(&bytes[..header_length]) || libdeflater::crc32(checked).to_be_bytes() != checksum {
            return Err(Fault::Damaged);
        }
        let log_position = big_endian(&footer[header_length + 3 * 8..][..8]);
        Ok(Self { bytes, header_length, log_position: log_position.try_into().map_err(|_| Fault::Damaged)?, format })
    }

    /// The type, the length and the start of the records, for the block at `start`. The first block's length and
    /// positions count the file's header too.
    fn block_at(&self, start: usize) -> Option<(u8, usize, usize)> {
        let skipped = if start == 0 { self.header_length } else { 0 };
        let header = self.bytes.get(start..)?.get(skipped..skipped + BLOCK_HEADER)?;
        Some((header[0], big_endian(&header[1..]) as usize, skipped + BLOCK_HEADER))
    }

    pub fn refs(&self) -> Result<Refs, Fault> {
        let (mut refs, mut start, mut budget) = (Refs::new(), 0, Budget::new());
        while let Some((kind, length, records_start)) = self.block_at(start) {
            match kind {
                b'r' => {}
                b'i' | b'o' | b'g' => break,
                _ => return Err(Fault::Damaged),
            }
            let body = self.bytes.get(start + records_start..start + length).ok_or(Fault::Damaged)?;
            let mut records = Records::of(body, self.format)?;
            while let Some(value_type) = records.next_key(&mut budget)? {
                let target = records.ref_value(value_type)?;
                refs.insert(records.key.clone(), target);
            }
            // Blocks may be padded with zeros, and no type is zero.
            start += length;
            start += self.bytes[start..].iter().take_while(|&&byte| byte == 0).count();
        }
        Ok(refs)
    }

    /// The log of one ref, by the number of the update. `None` marks a deleted entry.
    pub fn log(&self, name: &[u8]) -> Result<Vec<(u64, Option<LogEntry>)>, Fault> {
        let (mut entries, mut start, mut budget) = (Vec::new(), self.log_position, Budget::new());
        let mut inflate = gix_zlib::Inflate::default();
        while let Some((b'g', length, records_start)) = self.block_at(start) {
            // The length is that of the inflated block, so only the end of the stream tells where the next one starts.
            budget.spend(length)?;
            let mut body = vec![0; length.checked_sub(records_start).ok_or(Fault::Damaged)?];
            inflate.reset();
            match inflate.once(&self.bytes[start + records_start..], &mut body) {
                Ok((gix_zlib::Status::StreamEnd, read, written)) if written == body.len() => {
                    start += records_start + read
                }
                _ => return Err(Fault::Damaged),
            }
            let mut records = Records::of(&body, self.format)?;
            while let Some(value_type) = records.next_key(&mut budget)? {
                let entry = records.log_value(value_type)?;
                // The key is the name, a NUL, and the update's number with its bits inverted.
                if let Some([0, number @ ..]) = records.key.strip_prefix(name)
                    && number.len() == 8
                {
                    entries.push((!big_endian(number), entry));
                }
            }
        }
        Ok(entries)
    }
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// Keys share their prefixes and logs are deflated, so a small table can stand for a great deal.
struct Budget(usize);

impl Budget {
    fn new() -> Self {
        Self(limits::GIT_TABLE as usize)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        self.0 = self.0.checked_sub(bytes).ok_or(Fault::TooLarge)?;
        Ok(())
    }
}

/// A cursor over the records of one block.
struct Records<'a> {
    rest: &'a [u8],
    key: Vec<u8>,
    format: Format,
}

impl<'a> Records<'a> {
    /// After the records come three bytes for each restart point, and then the count of those.
    fn of(body: &'a [u8], format: Format) -> Result<Self, Fault> {
        let (rest, count) = body.split_last_chunk().ok_or(Fault::Damaged)?;
        let end = rest.len().checked_sub(3 * usize::from(u16::from_be_bytes(*count))).ok_or(Fault::Damaged)?;
        Ok(Self { rest: &rest[..end], key: Vec::new(), format })
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], Fault> {
        self.rest.split_off(..length).ok_or(Fault::Damaged)
    }

    /// As the offsets in a pack: each further byte also adds one to what came before.
    fn number(&mut self) -> Result<u64, Fault> {
        let mut number: u64 = 0;
        loop {
            let byte = self.take(1)?[0];
            number |= u64::from(byte & 0x7f);
            if byte & 0x80 == 0 {
                return Ok(number);
            }
            number = number.checked_add(1).and_then(|number| number.checked_mul(0x80)).ok_or(Fault::Damaged)?;
        }
    }

    fn length(&mut self) -> Result<usize, Fault> {
        self.number()?.try_into().map_err(|_| Fault::Damaged)
    }

    fn text(&mut self) -> Result<&'a [u8], Fault> {
        let length = self.length()?;
        self.take(length)
    }

    fn id(&mut self) -> Result<Oid, Fault> {
        Ok(Oid::from_bytes_or_panic(self.take(self.format.len_in_bytes())?))
    }

    /// Moves `key` to the next record, and gives the type of its value.
    fn next_key(&mut self, budget: &mut Budget) -> Result<Option<usize>, Fault> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let (kept, added_and_type) = (self.length()?, self.length()?);
        if kept > self.key.len() {
            return Err(Fault::Damaged);
        }
        let added = self.take(added_and_type >> 3)?;
        self.key.truncate(kept);
        self.key.extend_from_slice(added);
        budget.spend(self.key.len() + RECORD_COST)?;
        Ok(Some(added_and_type & 7))
    }

    fn ref_value(&mut self, value_type: usize) -> Result<Option<Target>, Fault> {
        let _update = self.number()?;
        match value_type {
            0 => Ok(None),
            1 => Ok(Some(Target::Object(self.id()?))),
            2 => {
                let (id, _peeled) = (self.id()?, self.id()?);
                Ok(Some(Target::Object(id)))
            }
            3 => Ok(Some(Target::Symbolic(self.text()?.into()))),
            _ => Err(Fault::Damaged),
        }
    }

    fn log_value(&mut self, value_type: usize) -> Result<Option<LogEntry>, Fault> {
        match value_type {
            0 => Ok(None),
            1 => {
                let (old, new, _name, _email) = (self.id()?, self.id()?, self.text()?, self.text()?);
                let (time, _zone) = (self.number()?.try_into().map_err(|_| Fault::Damaged)?, self.take(2)?);
                Ok(Some(LogEntry { old, new, time, message: self.text()?.into() }))
            }
            _ => Err(Fault::Damaged),
        }
    }
}
