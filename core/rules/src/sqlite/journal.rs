//! The rollback journal of a database that has no write-ahead log. While a transaction is open, or after its writer has
//! died, it holds the committed version of each page that the transaction may have overwritten.

use std::fs::File;
use std::io;
use std::path::Path;

use super::files::{self, read_at};
use super::{is_page_size, number_at};
use crate::base::Map;

const MAGIC: [u8; 8] = [0xd9, 0xd5, 0x05, 0xf9, 0x20, 0xa1, 0x63, 0xd7];
const HEADER: usize = 28;

pub struct Journal {
    pub file: File,
    /// A random number, which tells one transaction's journal from the next.
    nonce: u32,
    pub page_size: usize,
    offsets: Map<u32, u64>,
}

fn header_at(file: &File, offset: u64) -> io::Result<Option<Vec<u8>>> {
    let header = read_at(file, offset, HEADER)?;
    Ok((header.len() == HEADER && header.starts_with(&MAGIC)).then_some(header))
}

impl Journal {
    /// `None` unless a writer may have begun to change the database's file.
    pub fn read(path: &Path) -> io::Result<Option<Self>> {
        let Some(file) = files::open(path)? else { return Ok(None) };
        let Some(header) = header_at(&file, 0)? else { return Ok(None) };
        let (sector_size, page_size) = (number_at(&header, 20), number_at(&header, 24));
        if !is_page_size(page_size) || !sector_size.is_power_of_two() || sector_size < 32 {
            return Ok(None);
        }
        let mut journal =
            Self { file, nonce: number_at(&header, 12), page_size: page_size as usize, offsets: Map::default() };
        journal.read_records(u64::from(sector_size))?;
        Ok(Some(journal))
    }

    pub fn offset_of(&self, page: u32) -> Option<u64> {
        self.offsets.get(&page).copied()
    }

    /// A journal that is emptied in place of being deleted may have ended while it was read, and so have seemed shorter.
    pub fn is_of_same_transaction(&self) -> io::Result<bool> {
        Ok(header_at(&self.file, 0)?.is_some_and(|header| number_at(&header, 12) == self.nonce))
    }

    /// The journal is a row of segments, each a header in a sector of its own and then records: a page's number, its
    /// bytes and a checksum. It ends at the first record that is not whole.
    fn read_records(&mut self, sector_size: u64) -> io::Result<()> {
        let (mut offset, record_size) = (0, self.page_size + 8);
        while let Some(header) = header_at(&self.file, offset)? {
            let (count, nonce) = (number_at(&header, 8), number_at(&header, 12));
            offset += sector_size;
            for _ in 0..count {
                let record = read_at(&self.file, offset, record_size)?;
                if record.len() < record_size {
                    return Ok(());
                }
                let sampled = record[4..][..self.page_size].iter().rev().skip(199).step_by(200);
                let checksum = sampled.fold(nonce, |sum, &byte| sum.wrapping_add(u32::from(byte)));
                if checksum != number_at(&record, record_size - 4) {
                    return Ok(());
                }
                self.offsets.entry(number_at(&record, 0)).or_insert(offset + 4);
                offset += record_size as u64;
            }
            offset = offset.next_multiple_of(sector_size);
        }
        Ok(())
    }
}
