//! The write-ahead log, which holds the newest version of each page that recent commits have changed.
//!
//! A commit counts here once its last frame is in the file with the right checksum, as in SQLite's own recovery. So the
//! write that completes a commit is also the one that raises the last event.

use std::fs::File;
use std::io;

use super::files::read_at;
use super::{is_page_size, number_at};
use crate::base::Map;

const HEADER: usize = 32;
const FRAME_HEADER: usize = 24;
/// Its lowest bit says in which byte order the checksums read their words.
const MAGIC: u32 = 0x377f_0682;
const FORMAT: u32 = 3_007_000;

type Checksum = [u32; 2];

/// What is known of the log. Each call of [`Wal::follow`] reads only what has been added.
#[derive(Default)]
pub struct Wal {
    /// Goes up whenever the log has begun anew, come or gone.
    pub generation: u64,
    header: Option<Header>,
    /// The offset of each page's newest committed version.
    offsets: Map<u32, u64>,
    /// The number of frames up to the last commit, and the checksum there.
    pub frames: u64,
    checksum: Checksum,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Header {
    is_big_endian: bool,
    page_size: usize,
    salts: [u32; 2],
    checksum: Checksum,
}

fn pair_at(bytes: &[u8], at: usize) -> [u32; 2] {
    [number_at(bytes, at), number_at(bytes, at + 4)]
}

impl Header {
    /// `None` if there is no log, or it has no valid header.
    fn read(file: Option<&File>) -> io::Result<Option<Self>> {
        let Some(file) = file else { return Ok(None) };
        let bytes = read_at(file, 0, HEADER)?;
        if bytes.len() < HEADER {
            return Ok(None);
        }
        let ([magic, format], page_size) = (pair_at(&bytes, 0), number_at(&bytes, 8));
        let header = Self {
            is_big_endian: magic & 1 == 1,
            page_size: page_size as usize,
            salts: pair_at(&bytes, 16),
            checksum: pair_at(&bytes, 24),
        };
        let is_valid = (magic & !1, format) == (MAGIC, FORMAT)
            && is_page_size(page_size)
            && header.add([0, 0], &bytes[..24]) == header.checksum;
        Ok(is_valid.then_some(header))
    }

    fn add(&self, [mut first, mut second]: Checksum, bytes: &[u8]) -> Checksum {
        let word = |bytes| if self.is_big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) };
        for &[a, b] in bytes.as_chunks::<4>().0.as_chunks::<2>().0 {
            first = first.wrapping_add(word(a)).wrapping_add(second);
            second = second.wrapping_add(word(b)).wrapping_add(first);
        }
        [first, second]
    }

    /// Frames are counted from 0.
    fn frame_offset(&self, frame: u64) -> u64 {
        HEADER as u64 + frame * (FRAME_HEADER + self.page_size) as u64
    }
}

impl Wal {
    /// `None` if there is no log.
    pub fn page_size(&self) -> Option<usize> {
        Some(self.header?.page_size)
    }

    pub fn offset_of(&self, page: u32) -> Option<u64> {
        self.offsets.get(&page).copied()
    }

    pub fn follow(&mut self, file: Option<&File>) -> io::Result<()> {
        let header = Header::read(file)?;
        if header != self.header {
            self.start_over(header);
        }
        let Some((file, header)) = file.zip(header) else { return Ok(()) };
        if !self.has_last_commit(file, &header)? {
            self.start_over(Some(header));
        }
        self.read_commits(file, &header)?;
        // A writer that begins the log anew changes the header before any frame.
        if Header::read(Some(file))? != Some(header) {
            self.start_over(None);
        }
        Ok(())
    }

    fn start_over(&mut self, header: Option<Header>) {
        let checksum = header.map_or([0, 0], |header| header.checksum);
        *self = Self { generation: self.generation + 1, header, checksum, ..Self::default() };
    }

    /// A commit whose writer failed before it had told the others is overwritten by the next.
    fn has_last_commit(&self, file: &File, header: &Header) -> io::Result<bool> {
        let Some(last) = self.frames.checked_sub(1) else { return Ok(true) };
        let bytes = read_at(file, header.frame_offset(last), FRAME_HEADER)?;
        Ok(bytes.len() == FRAME_HEADER && pair_at(&bytes, 16) == self.checksum)
    }

    fn read_commits(&mut self, file: &File, header: &Header) -> io::Result<()> {
        let (mut uncommitted, mut checksum) = (Vec::new(), self.checksum);
        let frame_size = FRAME_HEADER + header.page_size;
        for frame in self.frames.. {
            let offset = header.frame_offset(frame);
            let bytes = read_at(file, offset, frame_size)?;
            if bytes.len() < frame_size || pair_at(&bytes, 8) != header.salts {
                break;
            }
            checksum = header.add(header.add(checksum, &bytes[..8]), &bytes[FRAME_HEADER..]);
            if checksum != pair_at(&bytes, 16) {
                break;
            }
            let [page, pages_after_commit] = pair_at(&bytes, 0);
            uncommitted.push((page, offset + FRAME_HEADER as u64));
            if pages_after_commit != 0 {
                self.offsets.extend(uncommitted.drain(..));
                (self.frames, self.checksum) = (frame + 1, checksum);
            }
        }
        Ok(())
    }

    /// Whether the `-shm` file, by which SQLite's readers go, has got as far as the last commit.
    pub fn is_announced_in(&self, index: &File) -> io::Result<bool> {
        let bytes = read_at(index, 0, 40)?;
        let Some(header) = self.header.filter(|_| self.frames > 0 && bytes.len() == 40) else { return Ok(true) };
        let frames = u32::from_ne_bytes(number_at(&bytes, 16).to_be_bytes());
        Ok(pair_at(&bytes, 32) == header.salts && u64::from(frames) >= self.frames)
    }
}
