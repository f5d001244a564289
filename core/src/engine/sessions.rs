//! The lane that lists the sessions.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::areas;
use super::git_wait::WorkTrees;
use super::reader::{Pass, Reader};
use super::structure::{Aged, StructureLane};
use crate::base::sync::Mutex;
use crate::base::{Diagnostic, Result, Shared, json};
use crate::board::compose::Parts;
use crate::git::repository::Repository;
use crate::host::{self, Responder};
use crate::inputs::{Entry, SavedRecord};
use crate::memo::{Cx, Diagnostics};
use crate::scheduler::{Depth, Job, Lane, Produced};
use crate::sessions::database::{self, DatabaseRows, Follower};
use crate::sessions::host::{HostInputs, Update};
use crate::sessions::session_list::{self, SessionList};
use crate::sessions::store::{self, Store};
use crate::version::Version;

pub struct Listed {
    pub version: Version,
    pub session_list: Shared<SessionList>,
    pub host: HostInputs,
    /// How many ageings the provider had been told of when it answered.
    pub ageings: u64,
    summaries_version: u64,
    pub diagnostics: Diagnostics,
}

pub struct SessionsLane {
    pub reader: Reader,
    provider: Option<Responder>,
    /// The provider has not answered since it last had to be asked.
    owes_question: AtomicBool,
    host: Mutex<HostInputs>,
    database: Mutex<Database>,
    last: Mutex<Option<Shared<Listed>>>,
}

#[derive(Default)]
struct Database {
    follower: Follower,
    /// What was last read from it.
    rows: Option<DatabaseRows>,
    /// Why the last listing could not read it.
    failure: Option<Diagnostic>,
    has_been_needed: bool,
}

impl SessionsLane {
    pub fn new(reader: Reader, provider: Option<Responder>) -> Self {
        Self {
            reader,
            provider,
            owes_question: AtomicBool::new(true),
            host: Mutex::default(),
            database: Mutex::default(),
            last: Mutex::default(),
        }
    }

    /// Returns whether anything changed.
    pub fn push(&self, update: Update) -> bool {
        self.host.lock().apply(update)
    }

    /// Whether the rows come from nothing but files, so that the record vouches for them.
    pub fn has_only_files(&self) -> bool {
        let HostInputs { probes, rows, summaries, forge } = &*self.host.lock();
        let has_host_inputs =
            !probes.is_empty() || rows.is_some() || !summaries.is_empty() || **forge != Default::default();
        self.provider.is_none() && !has_host_inputs && !self.database.lock().has_been_needed
    }

    /// Adds the lane's record, provided that it is exactly what `parts` was derived from.
    pub fn save_record(&self, parts: &Parts, record: &mut SavedRecord) -> bool {
        let last = self.last.lock();
        let is_in_parts = |last: &Shared<Listed>| {
            last.session_list == parts.session_list
                && last.host.forge == parts.forge
                && parts.diagnostics.contains(&last.diagnostics)
        };
        last.as_ref().is_some_and(|last| is_in_parts(last) && last.host == *self.host.lock())
            && self.reader.save_record(record)
    }

    pub fn list(
        &self,
        job: &Job,
        structure: &StructureLane,
        summaries_version: u64,
        unwatched_by_summaries: Vec<Diagnostic>,
    ) -> Result<Produced<Shared<Listed>>> {
        let mut last = self.last.lock();
        // Records are not git's, so this lane waits for no work tree.
        let work_trees = WorkTrees::default();
        let mut pass = self.reader.begin(job, &work_trees);
        let outcome = self.reader.evaluate(job, &mut pass, |cx, pass| {
            let (mut ageings, mut is_provider_behind) = (last.as_ref().map_or(0, |last| last.ageings), false);
            let (start, repository) = self.reader.locate(cx)?;
            let version = match structure.version() {
                Some(version) => version,
                None => self.reader.version(cx, &start, &repository)?,
            };
            let store = self.store(cx, &repository, start, version)?;
            let (rows, failure) = self.database_rows(cx, &store, pass)?;
            let rows = rows.as_ref().map(|rows| (rows, failure.is_some()));
            let previous = last.as_ref().map(|last| &last.session_list);
            let read = |cx: &mut Cx, host: &HostInputs| session_list::of(cx, &store, rows, host, previous);
            if let Some(provider) = &self.provider {
                // The records are then watched from before the provider reads them, so no write falls in between.
                let host = self.host.lock().clone();
                read(cx, &host)?;
                is_provider_behind =
                    rows.is_some() && failure.is_none() && self.database.lock().follower.is_ahead_of_host();
                ageings = self.ask(provider, job, pass, &structure.aged, last.as_deref())?;
            }
            let host = self.host.lock().clone();
            let session_list = read(cx, &host)?;
            let needs_database =
                host.rows.is_none() && session_list.records.values().any(|it| it.parsed.usable().is_some());
            let awaits_writer = failure.is_some() && self.database.lock().follower.awaits_writer();
            cx.report(failure.filter(|_| needs_database));
            let is_provider_behind = is_provider_behind && host.rows.is_some();
            Ok((version, session_list, host, ageings, is_provider_behind, awaits_writer))
        });
        // The next job's check will not find these changes again.
        let mut outcome = outcome.inspect_err(|_| _ = self.owes_question.fetch_or(pass.moved, Relaxed))?;
        outcome.diagnostics = self.reader.with_watch_diagnostics(outcome.diagnostics, unwatched_by_summaries);
        let (version, session_list, host, ageings, is_provider_behind, awaits_writer) = outcome.value;
        let is_same = |last: &Shared<Listed>| {
            (last.version, &last.session_list, &last.host, last.ageings, last.summaries_version)
                == (version, &session_list, &host, ageings, summaries_version)
                && last.diagnostics == outcome.diagnostics
        };
        let same = last.clone().filter(is_same);
        let worked = same.is_none() || job.depth == Depth::Announced;
        pass.run.stats.splices.add(u64::from(last.is_some() && same.is_none()));
        let listed = same.unwrap_or_else(|| {
            let diagnostics = outcome.diagnostics;
            Shared::new(Listed { version, session_list, host, ageings, summaries_version, diagnostics })
        });
        *last = Some(listed.clone());
        // No event will say when the host can read that commit, so the lane is polled, and the provider asked again.
        self.owes_question.fetch_or(is_provider_behind, Relaxed);
        self.reader.await_claim(Lane::Sessions, job, &pass);
        let produced = self.reader.end(&pass, listed, worked)?;
        let needs_polling = (is_provider_behind || awaits_writer) && self.reader.context.options.watch;
        Ok(Produced { blind: produced.blind || needs_polling, ..produced })
    }

    fn store(&self, cx: &mut Cx, repository: &Repository, base: Entry, version: Version) -> Result<Store> {
        let context = &self.reader.context;
        let folder = match &context.options.home {
            Some(home) => store::folder(cx, repository, home, version)?,
            None => repository.root.nothing()?,
        };
        if let Some(home) = context.options.home.as_ref().filter(|_| self.reader.inputs.has_watcher()) {
            let home = repository.root.resolve(cx, home)?;
            self.reader.inputs.set_areas(areas::of_session_list(repository, &home, &folder));
        }
        self.reader.apply_watch_ban("store", &folder);
        let uploads = context.environment.temporary_folder().join("spexcode-uploads").into();
        Ok(Store { folder, base, uploads, version })
    }

    /// The rows, and why the database cannot be read. Then they are those that were last read, since a person may end an
    /// agent whose row has vanished. A change to either counts as an input that has moved.
    fn database_rows(
        &self,
        cx: &mut Cx,
        store: &Store,
        pass: &mut Pass,
    ) -> Result<(Option<DatabaseRows>, Option<Diagnostic>)> {
        let (context, database) = (&self.reader.context, &mut *self.database.lock());
        let Some(home) = context.options.home.as_ref().filter(|_| store.version.rules().has_session_database) else {
            return Ok((None, None));
        };
        let ids = store::ids(cx, store)?;
        if ids.is_empty() {
            return Ok((None, None));
        }
        database.has_been_needed = true;
        let found = match database::locate(cx, &store.base, &context.environment, home)? {
            Ok(file) => database.follower.rows(cx, &file, &ids)?,
            Err(diagnostic) => Err(diagnostic),
        };
        let (rows, failure) = (found.clone().ok().or(database.rows.clone()), found.err());
        pass.moved |= (&rows, &failure) != (&database.rows, &database.failure);
        (database.rows, database.failure) = (rows.clone(), failure.clone());
        Ok((if failure.is_some() { rows.as_ref().map(database::marked_stale) } else { rows }, failure))
    }

    /// Asks the provider if its answer can have changed. Gives the number of ageings that it has then been told of.
    fn ask(
        &self,
        provider: &Responder,
        job: &Job,
        pass: &mut Pass,
        aged: &Mutex<Aged>,
        last: Option<&Listed>,
    ) -> Result<u64> {
        let (paths, count) = {
            let mut aged = aged.lock();
            (std::mem::take(&mut aged.paths), aged.count)
        };
        let has_cause = job.depth == Depth::Announced || pass.moved || !paths.is_empty();
        if self.owes_question.fetch_or(has_cause, Relaxed) || has_cause {
            let sessions = last
                .iter()
                .flat_map(|last| &last.session_list.sessions)
                .filter(|session| paths.contains(&session.path));
            let aged_sessions = sessions.map(|session| session.id.to_string()).collect();
            let question = json::to_string(&crate::types::ProviderRequest { aged_sessions });
            let update = host::ask("provider", provider, question, &job.cancel, None)
                .and_then(|answer| Update::parse(&answer).map_err(|error| host::failure("provider", error)))
                .inspect_err(|_| aged.lock().paths.extend(paths))?;
            pass.moved |= self.push(update);
            self.owes_question.store(false, Relaxed);
        }
        Ok(count)
    }
}
