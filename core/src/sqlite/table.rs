//! Walks a table's b-tree and takes the text out of its rows. No content of a page makes it panic or loop.

use super::{Fault, Pages, columns, damaged, number_at};
use crate::base::{Set, limits};

const SIGNATURE: &[u8] = b"SQLite format 3\0";
const FILE_HEADER: usize = 100;
const INTERIOR: u8 = 5;
const LEAF: u8 = 13;
/// The kinds of page that a table `WITHOUT ROWID` has.
const KEYED_KINDS: [u8; 2] = [2, 10];
const UTF_8: u32 = 1;

/// The value of each column that was asked for. It is `None` if that is no text, or the table has no such column.
pub type Row = Vec<Option<String>>;

pub(super) fn rows(pages: &mut Pages, table: &str, wanted: &[&str]) -> Result<Vec<Row>, Fault> {
    let first = pages.read(1)?;
    if !first.starts_with(SIGNATURE) || first.len() < pages.size {
        return Err(Fault::Unusable("is not a SQLite database".into()));
    }
    if number_at(&first, 56) > UTF_8 {
        return Err(Fault::Unusable("keeps its text in UTF-16".into()));
    }
    let mut walk = Walk { usable: pages.size - usize::from(first[20]), pages, visited: Set::default() };

    let mut found = None;
    walk.each_record(1, |values| {
        if let [Value::Text(b"table"), Value::Text(name), _, Value::Integer(root), Value::Text(statement)] = values
            && name.eq_ignore_ascii_case(table.as_bytes())
        {
            found = u32::try_from(*root).ok().map(|root| (root, columns::names(&String::from_utf8_lossy(statement))));
        }
    })?;
    let (root, names) = found.ok_or_else(|| Fault::Unusable(format!("has no table {table}")))?;
    let places: Vec<_> = wanted.iter().map(|wanted| names.iter().position(|name| name == wanted)).collect();

    let mut rows = Vec::new();
    walk.each_record(root, |values| {
        // A row that is older than a column ends before it.
        let text = |place: &Option<usize>| match values.get((*place)?)? {
            Value::Text(text) => Some(String::from_utf8_lossy(text).into_owned()),
            _ => None,
        };
        rows.push(places.iter().map(text).collect());
    })?;
    Ok(rows)
}

enum Value<'a> {
    Text(&'a [u8]),
    /// Read as if it had no sign.
    Integer(u64),
    Other,
}

struct Walk<'a, 'b> {
    pages: &'a mut Pages<'b>,
    /// The bytes of a page, less those that are reserved at its end. It is at least 257.
    usable: usize,
    visited: Set<u32>,
}

impl Walk<'_, '_> {
    fn page(&mut self, number: u32) -> Result<Vec<u8>, Fault> {
        if number == 0 || !self.visited.insert(number) {
            return Err(damaged("its pages do not form a tree"));
        }
        let mut page = self.pages.read(number)?;
        if page.len() < self.pages.size {
            return Err(damaged("it is cut short"));
        }
        page.truncate(self.usable);
        Ok(page)
    }

    /// In no particular order.
    fn each_record(&mut self, root: u32, mut receive: impl FnMut(&[Value])) -> Result<(), Fault> {
        let malformed = || damaged("a page is malformed");
        let mut pending = vec![root];
        while let Some(number) = pending.pop() {
            let page = self.page(number)?;
            let header = &page[if number == 1 { FILE_HEADER } else { 0 }..];
            match header[0] {
                INTERIOR => {
                    pending.push(number_at(header, 8));
                    for cell in cells(&page, header, 12).ok_or_else(malformed)? {
                        pending.push(u32::from_be_bytes(*cell.first_chunk().ok_or_else(malformed)?));
                    }
                }
                LEAF => {
                    let mut room = page.len();
                    for cell in cells(&page, header, 8).ok_or_else(malformed)? {
                        let (size, local, overflow) = self.split_cell(cell).ok_or_else(malformed)?;
                        // Cells that overlap could make one page stand for gigabytes.
                        room = room.checked_sub(local.len()).ok_or_else(malformed)?;
                        let record = self.whole_record(size, local, overflow)?;
                        receive(&values(&record).ok_or_else(malformed)?);
                    }
                }
                kind if number == root && KEYED_KINDS.contains(&kind) => {
                    return Err(Fault::Unusable("has a table WITHOUT ROWID, which cannot be read".into()));
                }
                _ => return Err(malformed()),
            }
        }
        Ok(())
    }

    /// The size of a cell's record, the part of it that is in the cell, and the page where it goes on.
    fn split_cell<'c>(&self, mut cell: &'c [u8]) -> Option<(usize, &'c [u8], u32)> {
        let (size, _row_id) = (usize::try_from(take_varint(&mut cell)?).ok()?, take_varint(&mut cell)?);
        let (most, least) = (self.usable - 35, (self.usable - 12) * 32 / 255 - 23);
        if size <= most {
            return Some((size, cell.get(..size)?, 0));
        }
        let filling_last_page = least + (size - least) % (self.usable - 4);
        let (local, rest) = cell.split_at_checked(if filling_last_page <= most { filling_last_page } else { least })?;
        Some((size, local, u32::from_be_bytes(*rest.first_chunk()?)))
    }

    fn whole_record(&mut self, size: usize, local: &[u8], mut next: u32) -> Result<Vec<u8>, Fault> {
        if size as u64 > limits::TEXT_FILE {
            let limit = limits::describe(limits::TEXT_FILE);
            return Err(Fault::Unusable(format!("has a row that is larger than the limit of {limit}")));
        }
        let mut record = local.to_vec();
        while record.len() < size {
            let page = self.page(next)?;
            next = number_at(&page, 0);
            record.extend(&page[4..]);
        }
        record.truncate(size);
        Ok(record)
    }
}

/// Each cell, with the rest of the page behind it.
fn cells<'a>(page: &'a [u8], header: &[u8], header_size: usize) -> Option<Vec<&'a [u8]>> {
    let count = usize::from(u16::from_be_bytes([header[3], header[4]]));
    let (pointers, _) = header[header_size..].get(..2 * count)?.as_chunks();
    pointers.iter().map(|pointer| page.get(usize::from(u16::from_be_bytes(*pointer))..)).collect()
}

fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        value = value << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(value);
        }
    }
    Some(value << 8 | u64::from(*bytes.split_off_first()?))
}

/// A record is the size of its header, a type for each value, and then the values.
fn values(record: &[u8]) -> Option<Vec<Value<'_>>> {
    let header_size = usize::try_from(take_varint(&mut { record })?).ok()?;
    let (mut types, mut body) = record.split_at_checked(header_size)?;
    take_varint(&mut types)?;
    let mut values = Vec::new();
    while !types.is_empty() {
        let serial_type = usize::try_from(take_varint(&mut types)?).ok()?;
        let size = match serial_type {
            0..=4 => serial_type,
            5 => 6,
            6 | 7 => 8,
            8..=11 => 0,
            _ => (serial_type - 12) / 2,
        };
        let bytes = body.split_off(..size)?;
        values.push(match serial_type {
            1..=6 => Value::Integer(bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte))),
            13.. if serial_type % 2 == 1 => Value::Text(bytes),
            _ => Value::Other,
        });
    }
    Some(values)
}
