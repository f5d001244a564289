//! Reading the index, and finding out what state it is in.

use std::collections::BTreeMap;

use rusqlite::{Connection, ErrorCode};

use super::format::{InIndex, KNOWN_BITS, key};
use super::{Feature, IndexFile};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Condition {
    #[default]
    Usable,
    Absent,
    /// It is not an index of ours, and is never written.
    Foreign,
    /// It has bits or stamps that we do not know. It is neither read nor written.
    Newer,
    /// Another process is writing it.
    Busy,
    /// A write was cut short, and the next writer will roll it back.
    Interrupted,
    Damaged(String),
    Unreadable(String),
}

#[derive(Debug, Default)]
pub struct Survey {
    pub condition: Condition,
    pub bits: u32,
    stamps: BTreeMap<String, String>,
    /// For each feature, how many rows failed their checksum or could not be decoded.
    pub bad_rows: [usize; Feature::COUNT],
}

/// The rows to read: those of `features` that a history of this scope can use.
pub struct ToRead<'a> {
    pub scope: &'a str,
    pub features: &'a [Feature],
    /// Takes one good row, and gives `None` if it cannot decode it.
    pub receive: &'a mut dyn FnMut(Feature, &[u8]) -> Option<()>,
}

impl Survey {
    pub fn stamp(&self, key: &str) -> Option<&str> {
        self.stamps.get(key).map(String::as_str)
    }

    pub fn indexed_head(&self) -> Option<&str> {
        self.stamp(key::INDEXED_HEAD).filter(|head| !head.is_empty())
    }

    pub fn contract(&self, feature: Feature) -> Option<u32> {
        self.stamp(&feature.contract_key())?.parse().ok()
    }

    pub fn is_ready(&self, feature: Feature) -> bool {
        self.bits & feature.ready_bit() != 0
    }

    /// Whether the feature's rows are of use to a history of this scope.
    pub fn serves(&self, feature: Feature, scope: &str) -> bool {
        let is_current = self.contract(feature) == Some(feature.contract()) && self.stamp(key::SCOPE) == Some(scope);
        self.condition == Condition::Usable && self.is_ready(feature) && is_current
    }

    fn has_unknown_stamps(&self) -> bool {
        self.stamps.keys().filter(|name| name.starts_with(key::CONTRACT)).any(|name| {
            let feature = Feature::ALL.into_iter().find(|feature| feature.contract_key() == *name);
            feature.is_none_or(|feature| self.contract(feature) > Some(feature.contract()))
        })
    }

    fn read(&mut self, connection: &Connection, rows: Option<ToRead>) -> rusqlite::Result<()> {
        let snapshot = connection.unchecked_transaction()?;
        self.bits = snapshot.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0))? as u32;
        let stamps = snapshot
            .prepare("SELECT key, value FROM meta")
            .and_then(|mut all| all.query_map([], |row| row.try_into())?.collect());
        let stamps = stamps.map(|stamps| self.stamps = stamps);
        if self.bits & !KNOWN_BITS != 0 || self.has_unknown_stamps() {
            self.condition = Condition::Newer;
            return Ok(());
        }
        stamps?;
        let Some(ToRead { scope, features, receive }) = rows else { return Ok(()) };
        // SQLite reads a column only if the row is selected, so the pages of the other features are left alone.
        let others = Feature::ALL.into_iter().filter(|it| !features.contains(it) || !self.serves(*it, scope));
        let others = Vec::from_iter(others.map(|feature| format!("'{}'", feature.name()))).join(", ");
        let mut query =
            snapshot.prepare(&format!("SELECT feature, checksum, data FROM rows WHERE feature NOT IN ({others})"))?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let [name, checksum, data] = [0, 1, 2]
                .map(|column| row.get_ref(column).ok().and_then(|value| value.as_bytes().ok()).unwrap_or_default());
            match Feature::ALL.into_iter().find(|feature| feature.name().as_bytes() == name) {
                Some(feature) if feature.checksum(scope, data) == checksum && receive(feature, data).is_some() => {}
                Some(feature) => self.bad_rows[feature as usize] += 1,
                None => self.condition = Condition::Damaged("a row belongs to no feature".into()),
            }
        }
        Ok(())
    }
}

pub(super) fn condition_of(error: &rusqlite::Error) -> Condition {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Condition::Busy,
        Some(ErrorCode::ReadOnly) => Condition::Interrupted,
        Some(
            ErrorCode::CannotOpen
            | ErrorCode::SystemIoFailure
            | ErrorCode::OutOfMemory
            | ErrorCode::PermissionDenied
            | ErrorCode::DiskFull,
        ) => Condition::Unreadable(error.to_string()),
        _ => Condition::Damaged(error.to_string()),
    }
}

impl IndexFile {
    /// It writes nothing and makes no file.
    pub fn load(&self, rows: ToRead) -> Survey {
        match self.lock(false, true) {
            Ok(_lock) => self.survey_unlocked(Some(rows)),
            Err(_) => Survey { condition: Condition::Busy, ..Survey::default() },
        }
    }

    pub(super) fn survey_unlocked(&self, rows: Option<ToRead>) -> Survey {
        let mut survey = Survey::default();
        let read = self.recognise().and_then(|()| {
            self.connect(false).and_then(|it| survey.read(&it, rows)).map_err(|error| condition_of(&error))
        });
        if let Err(condition) = read {
            survey.condition = condition;
        }
        survey
    }

    /// SQLite's own check of every page.
    pub(super) fn check_pages(&self) -> Result<(), Condition> {
        let _lock = self.lock(false, true).map_err(|_| Condition::Busy)?;
        let verdict = self
            .connect(false)
            .and_then(|it| it.pragma_query_value(None, "integrity_check", |row| row.get::<_, String>(0)));
        let verdict = verdict.map_err(|error| condition_of(&error))?;
        if verdict == "ok" { Ok(()) } else { Err(Condition::Damaged(verdict.replace('\n', " "))) }
    }
}
