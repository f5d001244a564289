//! Bringing the index up to date.

use std::fs::{self, DirBuilder, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};

use rusqlite::{Connection, params};

use super::format::{APPLICATION_ID, GUARD_BIT, InIndex, SCHEMA, key};
use super::read::{Condition, Survey, condition_of};
use super::{Feature, IndexFile};
use crate::base::{Error, ErrorExt, ErrorKind, Result};

/// After this many writes that only add rows, all rows are written anew, which drops repeats and unused facts.
const MOST_APPENDS: u32 = 64;
/// Rows past this size are left out of a feature, and what they hold is derived from git.
const LARGEST_FEATURE: usize = 256 << 20;

pub struct ToWrite<'a> {
    pub scope: &'a str,
    pub head: Option<String>,
    /// Which features to write anew rather than add to.
    pub rewrite: [bool; Feature::COUNT],
    /// Start from an empty file, even over a newer index.
    pub rebuild: bool,
    /// The damage that this write mends.
    pub repair: Option<String>,
    /// Gives all rows of a feature, or only those that are new.
    pub rows: &'a dyn Fn(Feature, bool) -> Vec<Vec<u8>>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Saving {
    Written,
    /// Another process has the lock, or has been reading for long.
    Busy,
}

impl IndexFile {
    fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(ErrorKind::Index, format!("cannot write the index {}: {cause}", self.path.display()))
    }

    fn failure(&self, cause: impl std::error::Error + Send + Sync + 'static) -> Error {
        self.refusal(&cause).caused_by(&self.path, cause)
    }

    pub fn save(&self, mut contents: ToWrite) -> Result<Saving> {
        let foreign = || self.refusal("the file is not a boardcache index; move it away, or choose another");
        let newer = || self.refusal("a newer boardcache wrote it; upgrade, or run `boardcache index --rebuild`");
        if let Some(ban) = self.write_ban {
            return Err(self.refusal(ban));
        }
        // Not even a lock file goes beside what is not ours to write.
        match self.survey_unlocked(None).condition {
            Condition::Foreign => return Err(foreign()),
            Condition::Newer if !contents.rebuild => return Err(newer()),
            _ => {}
        }
        let folder =
            self.path.parent().map_or(Ok(()), |folder| DirBuilder::new().recursive(true).mode(0o700).create(folder));
        let _lock = match folder.and_then(|()| self.lock(true, true)) {
            Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => return Ok(Saving::Busy),
            lock => lock.map_err(|error| self.failure(error))?,
        };

        let mut survey = self.survey_unlocked(None);
        if survey.condition == Condition::Interrupted {
            // Connecting for writing rolls the journal back.
            let _ = self.connect(true);
            survey = self.survey_unlocked(None);
        }
        match &survey.condition {
            Condition::Foreign => return Err(foreign()),
            Condition::Newer if !contents.rebuild => return Err(newer()),
            Condition::Busy => return Ok(Saving::Busy),
            Condition::Unreadable(cause) => return Err(self.refusal(cause)),
            Condition::Damaged(cause) => contents.repair = Some(cause.clone()),
            Condition::Usable if !contents.rebuild && contents.repair.is_none() => {
                match self.write(&survey, &contents).map_err(|error| condition_of(&error)) {
                    Ok(()) => return Ok(Saving::Written),
                    Err(Condition::Damaged(cause)) => contents.repair = Some(cause),
                    Err(Condition::Unreadable(cause)) => return Err(self.refusal(cause)),
                    Err(Condition::Busy) => return Ok(Saving::Busy),
                    Err(_) => return Err(self.refusal("it is read-only")),
                }
            }
            _ => {}
        }
        self.replace(&contents).map(|()| Saving::Written)
    }

    /// A new file is made under another name: cut short before it has its header, it would not be known for ours.
    fn replace(&self, contents: &ToWrite) -> Result<()> {
        let draft = Self { path: self.with_suffix(".boardcache-draft"), ..self.clone() };
        draft.remove();
        File::options()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(&draft.path)
            .map_err(|error| self.failure(error))?;
        let written = draft.write(&Survey::default(), contents).map_err(|error| self.failure(error)).and_then(|()| {
            let _ = fs::remove_file(self.with_suffix("-journal"));
            fs::rename(&draft.path, &self.path).map_err(|error| self.failure(error))
        });
        written.inspect_err(|_| draft.remove())
    }

    fn write(&self, survey: &Survey, contents: &ToWrite) -> rusqlite::Result<()> {
        let mut connection = self.connect(true)?;
        let appends = survey.stamp(key::APPENDS).and_then(|count| count.parse().ok()).unwrap_or(MOST_APPENDS);
        let plans = Feature::ALL.map(|feature| {
            let is_whole = contents.rewrite[feature as usize]
                || appends >= MOST_APPENDS
                || !survey.serves(feature, contents.scope);
            (feature, is_whole, (contents.rows)(feature, is_whole))
        });
        let changing: u32 = plans
            .iter()
            .filter(|(_, is_whole, rows)| *is_whole || !rows.is_empty())
            .map(|(feature, ..)| feature.ready_bit())
            .sum();
        let set_bits =
            |connection: &Connection, bits: u32| connection.pragma_update(None, "user_version", bits | GUARD_BIT);

        connection.execute_batch(if survey.bits == 0 {
            "PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL"
        } else {
            ""
        })?;
        let clearing = connection.transaction()?;
        clearing.pragma_update(None, "application_id", APPLICATION_ID)?;
        clearing.execute_batch(SCHEMA)?;
        set_bits(&clearing, survey.bits & !changing)?;
        clearing.commit()?;

        let filling = connection.transaction()?;
        let stamp =
            |key: &str, value: &str| filling.execute("INSERT OR REPLACE INTO meta VALUES (?1, ?2)", [key, value]);
        for (feature, is_whole, rows) in &plans {
            if *is_whole {
                filling.execute("DELETE FROM rows WHERE feature = ?1", [feature.name()])?;
            }
            let mut bytes = 0;
            for row in rows {
                bytes += row.len();
                if bytes <= LARGEST_FEATURE {
                    let values = params![feature.name(), feature.checksum(contents.scope, row), row];
                    filling.execute("INSERT INTO rows (feature, checksum, data) VALUES (?1, ?2, ?3)", values)?;
                }
            }
            stamp(&feature.contract_key(), &feature.contract().to_string())?;
        }
        stamp(key::APPENDS, &(if appends >= MOST_APPENDS { 0 } else { appends + 1 }).to_string())?;
        stamp(key::WRITER_VERSION, env!("CARGO_PKG_VERSION"))?;
        stamp(key::INDEXED_HEAD, contents.head.as_deref().unwrap_or_default())?;
        stamp(key::REPOSITORY, &faster_hex::hex_string(self.repository.as_os_str().as_bytes()))?;
        stamp(key::SCOPE, contents.scope)?;
        if let Some(damage) = &contents.repair {
            stamp(key::LAST_REPAIR, damage)?;
        }
        set_bits(&filling, survey.bits | changing)?;
        filling.commit()
    }
}
