//! The lane that lists the sessions.

use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::git_wait::WorkTrees;
use super::reader::{Pass, Reader};
use super::structure::Aged;
use crate::base::sync::Mutex;
use crate::base::{Result, Shared, json};
use crate::git::os_path;
use crate::git::repository::Repository;
use crate::host::{self, Responder};
use crate::inputs::Entry;
use crate::memo::{Cx, Diagnostics};
use crate::scheduler::{Depth, Job, Produced};
use crate::sessions::host::{HostInputs, Update};
use crate::sessions::session_list::{self, SessionList};

pub struct Listed {
    pub session_list: Shared<SessionList>,
    pub host: HostInputs,
    /// How many ageings the provider had been told of when it answered.
    pub ageings: u64,
    summaries_version: u64,
    pub diagnostics: Diagnostics,
}

pub struct SessionsLane {
    reader: Reader,
    provider: Option<Responder>,
    /// The provider has not answered since it last had to be asked.
    owes_question: AtomicBool,
    host: Mutex<HostInputs>,
    last: Mutex<Option<Shared<Listed>>>,
}

impl SessionsLane {
    pub fn new(reader: Reader, provider: Option<Responder>) -> Self {
        Self { reader, provider, owes_question: AtomicBool::new(true), host: Mutex::default(), last: Mutex::default() }
    }

    /// Returns whether anything changed.
    pub fn push(&self, update: Update) -> bool {
        self.host.lock().apply(update)
    }

    pub fn list(&self, job: &Job, aged: &Mutex<Aged>, summaries_version: u64) -> Result<Produced<Shared<Listed>>> {
        let mut last = self.last.lock();
        // Records are not git's, so this lane waits for no work tree.
        let work_trees = WorkTrees::default();
        let mut pass = self.reader.begin(job, &work_trees);
        let outcome = self.reader.evaluate(job, &mut pass, |cx, pass| {
            let mut ageings = last.as_ref().map_or(0, |last| last.ageings);
            let (start, repository) = self.reader.locate(cx)?;
            let store = self.store(cx, &repository)?;
            let read = |cx: &mut Cx, host: &HostInputs| session_list::of(cx, &store, &start, host);
            if let Some(provider) = &self.provider {
                // The records are then watched from before the provider reads them, so no write falls in between.
                let host = self.host.lock().clone();
                read(cx, &host)?;
                ageings = self.ask(provider, job, pass, aged, last.as_deref())?;
            }
            let host = self.host.lock().clone();
            Ok((read(cx, &host)?, host, ageings))
        })?;
        let (session_list, host, ageings) = outcome.value;
        let is_same = |last: &Shared<Listed>| {
            (&last.session_list, &last.host, last.ageings, last.summaries_version)
                == (&session_list, &host, ageings, summaries_version)
                && last.diagnostics == outcome.diagnostics
        };
        let same = last.clone().filter(is_same);
        let worked = same.is_none() || job.depth == Depth::Announced;
        pass.run.stats.splices.add(u64::from(last.is_some() && same.is_none()));
        let listed = same.unwrap_or_else(|| {
            Shared::new(Listed { session_list, host, ageings, summaries_version, diagnostics: outcome.diagnostics })
        });
        *last = Some(listed.clone());
        self.reader.end(job, &pass, listed, worked)
    }

    fn store(&self, cx: &mut Cx, repository: &Repository) -> Result<Entry> {
        let project = repository.common.parent().path().as_os_str().as_bytes();
        let key: Vec<u8> = project.iter().map(|&byte| if matches!(byte, b'/' | b'.') { b'-' } else { byte }).collect();
        let store = match &self.reader.context.options.home {
            Some(home) => repository.root.resolve(cx, home.join("projects").join(os_path(&key)).join("sessions"))?,
            None => repository.root.nothing()?,
        };
        self.reader.apply_watch_ban("store", &store);
        Ok(store)
    }

    /// Asks the provider if its answer can have changed. Gives the number of ageings that it has then been told of.
    fn ask(
        &self,
        provider: &Responder,
        job: &Job,
        pass: &Pass,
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
            self.push(update);
            self.owes_question.store(false, Relaxed);
        }
        Ok(count)
    }
}
