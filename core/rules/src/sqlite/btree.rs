//! The b-trees of tables and indexes, and their records. No content of a page makes this panic or loop.

use std::cmp::Ordering;
use std::rc::Rc;

use super::pages::Pages;
use super::{Fault, damaged, number_at};
use crate::base::{Set, limits};

const FILE_HEADER: usize = 100;
const INDEX_INTERIOR: u8 = 2;
const TABLE_INTERIOR: u8 = 5;
const INDEX_LEAF: u8 = 10;
const TABLE_LEAF: u8 = 13;
/// SQLite's own limit.
const DEEPEST: usize = 20;
/// All the records of one reading. Cells that overlap could make a small file stand for terabytes.
const MOST_BYTES: u64 = 256 << 20;

pub enum Value<'a> {
    Null,
    Integer(i64),
    Real,
    Text(&'a [u8]),
    Blob,
}

pub struct Trees<'a, 'b> {
    pages: &'a mut Pages<'b>,
    /// The bytes of a page, less those that are reserved at its end. It is at least 257.
    usable: usize,
    bytes_read: u64,
}

/// One page of a b-tree.
struct Node {
    bytes: Rc<[u8]>,
    usable: usize,
    header: usize,
    kind: u8,
    cell_count: usize,
}

fn malformed() -> Fault {
    damaged("a page is malformed")
}

fn not_a_tree() -> Fault {
    damaged("its pages do not form a tree")
}

impl Node {
    fn is_leaf(&self) -> bool {
        matches!(self.kind, INDEX_LEAF | TABLE_LEAF)
    }

    /// With the rest of the page behind it.
    fn cell(&self, place: usize) -> Result<&[u8], Fault> {
        let page = &self.bytes[..self.usable];
        let pointer = page.get(self.header + if self.is_leaf() { 8 } else { 12 } + 2 * place..);
        let offset = pointer.and_then(|pointer| pointer.first_chunk()).map(|offset| u16::from_be_bytes(*offset));
        offset.and_then(|offset| page.get(usize::from(offset)..)).ok_or_else(malformed)
    }

    /// A cell without the number of the page to its left.
    fn cell_body(&self, place: usize) -> Result<&[u8], Fault> {
        self.cell(place)?.get(if self.is_leaf() { 0 } else { 4 }..).ok_or_else(malformed)
    }

    /// The page to the left of this cell. The place after the last cell has the rightmost one.
    fn child(&self, place: usize) -> Result<u32, Fault> {
        if place == self.cell_count {
            return Ok(number_at(&self.bytes, self.header + 8));
        }
        Ok(u32::from_be_bytes(*self.cell(place)?.first_chunk().ok_or_else(malformed)?))
    }

    fn row_id(&self, place: usize) -> Result<i64, Fault> {
        let mut cell = self.cell_body(place)?;
        if self.is_leaf() {
            take_varint(&mut cell).ok_or_else(malformed)?;
        }
        Ok(take_varint(&mut cell).ok_or_else(malformed)?.cast_signed())
    }

    /// The first cell that is not below what is sought, and whether it is equal to that.
    fn search(&self, mut order: impl FnMut(usize) -> Result<Ordering, Fault>) -> Result<(usize, bool), Fault> {
        let (mut low, mut high) = (0, self.cell_count);
        while low < high {
            let middle = low.midpoint(high);
            match order(middle)? {
                Ordering::Equal => return Ok((middle, true)),
                Ordering::Less => low = middle + 1,
                Ordering::Greater => high = middle,
            }
        }
        Ok((low, false))
    }
}

impl<'a, 'b> Trees<'a, 'b> {
    pub fn new(pages: &'a mut Pages<'b>, reserved_bytes: u8) -> Self {
        Self { usable: pages.size - usize::from(reserved_bytes), pages, bytes_read: 0 }
    }

    fn page(&mut self, number: u32) -> Result<Rc<[u8]>, Fault> {
        if number == 0 {
            return Err(not_a_tree());
        }
        let page = self.pages.read(number)?;
        if page.len() < self.pages.size { Err(damaged("it is cut short")) } else { Ok(page) }
    }

    fn node(&mut self, number: u32, kinds: &[u8]) -> Result<Node, Fault> {
        let (bytes, header) = (self.page(number)?, if number == 1 { FILE_HEADER } else { 0 });
        let (kind, cell_count) = (bytes[header], u16::from_be_bytes([bytes[header + 3], bytes[header + 4]]).into());
        kinds
            .contains(&kind)
            .then_some(Node { bytes, usable: self.usable, header, kind, cell_count })
            .ok_or_else(malformed)
    }

    /// A table `WITHOUT ROWID` is stored as an index is.
    pub fn is_index(&mut self, root: u32) -> Result<bool, Fault> {
        Ok(matches!(self.page(root)?[0], INDEX_INTERIOR | INDEX_LEAF))
    }

    /// Each row of a table, in no particular order.
    pub fn each_row(&mut self, root: u32, mut receive: impl FnMut(&[Value]) -> Result<(), Fault>) -> Result<(), Fault> {
        let (mut pending, mut visited) = (vec![root], Set::default());
        while let Some(number) = pending.pop() {
            if !visited.insert(number) {
                return Err(not_a_tree());
            }
            let node = self.node(number, &[TABLE_INTERIOR, TABLE_LEAF])?;
            for place in 0..node.cell_count + usize::from(!node.is_leaf()) {
                if node.is_leaf() {
                    receive(&values(&self.record(&node, place)?)?)?;
                } else {
                    pending.push(node.child(place)?);
                }
            }
        }
        Ok(())
    }

    /// The record of a row that an index has named.
    pub fn row(&mut self, mut page: u32, row_id: i64) -> Result<Vec<u8>, Fault> {
        for _ in 0..DEEPEST {
            let node = self.node(page, &[TABLE_INTERIOR, TABLE_LEAF])?;
            match node.search(|place| Ok(node.row_id(place)?.cmp(&row_id)))? {
                (place, _) if !node.is_leaf() => page = node.child(place)?,
                (place, true) => return self.record(&node, place),
                (_, false) => return Err(damaged("an index names a row that its table lacks")),
            }
        }
        Err(not_a_tree())
    }

    /// Looks a text up in a unique index of one column.
    pub fn row_id_of(&mut self, mut page: u32, key: &[u8]) -> Result<Option<i64>, Fault> {
        for _ in 0..DEEPEST {
            let (node, mut row_id) = (self.node(page, &[INDEX_INTERIOR, INDEX_LEAF])?, None);
            let found = node.search(|place| {
                let record = self.record(&node, place)?;
                let [indexed, last] = &values(&record)?[..] else { return Err(malformed()) };
                row_id = if let Value::Integer(id) = last { Some(*id) } else { None };
                Ok(match indexed {
                    Value::Null | Value::Integer(_) | Value::Real => Ordering::Less,
                    Value::Text(text) => (*text).cmp(key),
                    Value::Blob => Ordering::Greater,
                })
            })?;
            match found {
                (_, true) => return row_id.map(Some).ok_or_else(malformed),
                _ if node.is_leaf() => return Ok(None),
                (place, false) => page = node.child(place)?,
            }
        }
        Err(not_a_tree())
    }

    /// The record of a cell, with the part of it that is in overflow pages.
    fn record(&mut self, node: &Node, place: usize) -> Result<Vec<u8>, Fault> {
        let (size, local, mut next) = self.split_cell(node.kind, node.cell_body(place)?).ok_or_else(malformed)?;
        let too_large =
            |what, limit| Fault::Unusable(format!("has {what} than the limit of {}", limits::describe(limit)));
        if size as u64 > limits::TEXT_FILE {
            return Err(too_large("a row that is larger", limits::TEXT_FILE));
        }
        self.bytes_read += size as u64;
        if self.bytes_read > MOST_BYTES {
            return Err(too_large("rows that are larger in all", MOST_BYTES));
        }
        let (mut record, mut visited) = (local.to_vec(), Set::default());
        while record.len() < size {
            if !visited.insert(next) {
                return Err(not_a_tree());
            }
            let page = self.page(next)?;
            next = number_at(&page, 0);
            record.extend(&page[4..self.usable]);
        }
        record.truncate(size);
        Ok(record)
    }

    /// The size of a cell's record, the part of it that is in the cell, and the page where it goes on.
    fn split_cell<'c>(&self, kind: u8, mut cell: &'c [u8]) -> Option<(usize, &'c [u8], u32)> {
        let size = usize::try_from(take_varint(&mut cell)?).ok()?;
        let (mut most, least) = ((self.usable - 12) * 64 / 255 - 23, (self.usable - 12) * 32 / 255 - 23);
        if kind == TABLE_LEAF {
            let _row_id = take_varint(&mut cell)?;
            most = self.usable - 35;
        }
        if size <= most {
            return Some((size, cell.get(..size)?, 0));
        }
        let filling_last_page = least + (size - least) % (self.usable - 4);
        let (local, rest) = cell.split_at_checked(if filling_last_page <= most { filling_last_page } else { least })?;
        Some((size, local, u32::from_be_bytes(*rest.first_chunk()?)))
    }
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

pub fn values(record: &[u8]) -> Result<Vec<Value<'_>>, Fault> {
    split_record(record).ok_or_else(malformed)
}

/// A record is the size of its header, a type for each value, and then the values.
fn split_record(record: &[u8]) -> Option<Vec<Value<'_>>> {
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
            0 | 10 | 11 => Value::Null,
            1..=6 => {
                let sign = -i64::from(bytes[0] >> 7);
                Value::Integer(bytes.iter().fold(sign, |value, &byte| value << 8 | i64::from(byte)))
            }
            7 => Value::Real,
            8 | 9 => Value::Integer((serial_type == 9).into()),
            _ if serial_type % 2 == 1 => Value::Text(bytes),
            _ => Value::Blob,
        });
    }
    Some(values)
}
