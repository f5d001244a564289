//! Keeps the objects that were used lately, end to end in two buffers.
//!
//! An allocation for each would leave the heap full of small holes, which costs more than copying an object out does.

use std::ops::Range;

use super::{Object, ObjectKind};
use crate::base::Map;
use crate::git::Oid;

/// What the table takes for one object, with its spare room.
const OVERHEAD: usize = 64;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Place {
    Packed(u32, u64),
    Loose(Box<Oid>),
}

#[derive(Default)]
struct Half {
    bytes: Vec<u8>,
    objects: Map<Place, (ObjectKind, Range<u32>)>,
}

impl Half {
    fn copy_out(&self, place: &Place) -> Option<Object> {
        let (kind, range) = self.objects.get(place)?;
        Some(Object { kind: *kind, data: self.bytes[range.start as usize..range.end as usize].to_vec() })
    }
}

/// When the young half is full, the old half goes.
#[derive(Default)]
pub struct ObjectCache {
    young: Half,
    old: Half,
    /// In bytes, and less than 4 GiB.
    pub budget: usize,
}

impl ObjectCache {
    pub fn get(&mut self, place: &Place) -> Option<Object> {
        if let Some(object) = self.young.copy_out(place) {
            return Some(object);
        }
        self.old.copy_out(place).inspect(|object| self.put(place.clone(), object))
    }

    pub fn put(&mut self, place: Place, Object { kind, data }: &Object) {
        let room = (self.budget / 2).saturating_sub(OVERHEAD);
        if data.len() > room {
            return;
        }
        if self.young.bytes.len() + self.young.objects.len() * OVERHEAD + data.len() > room {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.bytes.clear();
            self.young.objects.clear();
        }
        let Half { bytes, objects } = &mut self.young;
        // Growing by doubling would copy it again and again. Pages that are never written cost nothing.
        bytes.reserve_exact(room - bytes.len());
        let start = bytes.len() as u32;
        bytes.extend_from_slice(data);
        objects.insert(place, (*kind, start..bytes.len() as u32));
    }
}
