//! The lane that lists the sessions.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::structure::Built;
use super::summaries::{Summaries, Tracked};
use super::view::{Refresh, View};
use super::{areas, lane};
use crate::base::sync::Mutex;
use crate::base::{Diagnostic, Result, Run, Set, Shared, json};
use crate::git::repository::Repository;
use crate::host::{self, Responder};
use crate::inputs::Entry;
use crate::memo::{Cx, Diagnostics};
use crate::scheduler::{Depth, Job, Lane, Produced};
use crate::sessions::database::{self, DatabaseRows, Follower};
use crate::sessions::host::{HostInputs, Update};
use crate::sessions::session_list::{self, SessionList};
use crate::sessions::store::{self, Records, Store};
use crate::types::ProviderRequest;
use crate::version::{Rules, Version};

#[derive(PartialEq)]
pub struct Sessions {
    pub version: Version,
    pub session_list: Shared<SessionList>,
    pub host: HostInputs,
    /// What the provider has been told of outdated summaries for.
    pub tracked: Option<Tracked>,
    pub diagnostics: Diagnostics,
}

pub struct SessionsLane {
    pub view: View,
    provider: Option<Responder>,
    /// `None` if the provider's last answer still holds.
    owed_question: Mutex<Option<Question>>,
    host: Mutex<HostInputs>,
    database: Mutex<Database>,
    /// Held for a whole job.
    last: Mutex<Option<Shared<Sessions>>>,
}

/// What has happened since the provider's last answer.
#[derive(Default)]
struct Question {
    /// The paths of the sessions whose summaries have aged.
    aged: Set<Arc<str>>,
    /// The ids of those whose records or database rows have changed.
    changed: BTreeSet<String>,
    /// Anything else may have changed too.
    is_about_all: bool,
}

#[derive(Default)]
struct Database {
    follower: Follower,
    /// What was last read from it.
    rows: Option<DatabaseRows>,
    /// Why the last listing could not read it.
    failure: Option<Diagnostic>,
}

impl SessionsLane {
    pub fn new(view: View, provider: Option<Responder>) -> Self {
        Self {
            view,
            provider,
            owed_question: Mutex::new(Some(Question { is_about_all: true, ..Question::default() })),
            host: Mutex::default(),
            database: Mutex::default(),
            last: Mutex::default(),
        }
    }

    /// Returns whether anything changed.
    pub fn push(&self, update: Update) -> bool {
        self.host.lock().apply(update)
    }

    /// `built` decides the version, since only the other lane waits while git replaces the config.
    pub fn list(
        &self,
        job: &Job,
        built: Option<&Built>,
        summaries: &Arc<Summaries>,
    ) -> Result<Produced<Shared<Sessions>>> {
        let (mut last, run) = (self.last.lock(), self.view.context.run.with_cancel(job.cancel.clone()));
        let (version, tracked) = (built.map(|it| it.structure.version), built.and_then(|it| it.tracked.clone()));
        summaries.examine_for(job, &run);
        summaries.track(&run, tracked.as_ref(), |path| self.owe_question(|it| _ = it.aged.insert(path.clone())))?;
        if job.depth >= Depth::Whole {
            self.owe_question_about_all();
        }
        // Records are not git's, so this view waits for no work tree.
        let derive = |cx: &mut Cx, refresh: &Refresh| self.derive(cx, refresh, version, last.as_deref());
        // After a failure, the next job's check will not find the same changes again.
        let refreshed = self.view.refresh(&run, job.depth, derive).inspect_err(|_| self.owe_question_about_all())?;
        let diagnostics = lane::diagnostics(&self.view, &refreshed, summaries.watch_diagnostics());
        let (previous, needs_polling) = (last.clone(), refreshed.value.1 && self.view.context.options.watch);
        let refreshed =
            refreshed.map(|(sessions, _)| Shared::renew(&mut last, Sessions { tracked, diagnostics, ..sessions }));
        let is_new = *last != previous || summaries.has_news();
        run.stats.splices.add(u64::from(is_new && previous.is_some()));
        let produced =
            lane::produced(&self.view, (Lane::Sessions, job, &run), refreshed, is_new || job.depth >= Depth::Whole)?;
        Ok(Produced { blind: produced.blind || needs_polling || summaries.is_blind(), ..produced })
    }

    /// It leaves out what only the end of the refresh tells. It also gives whether the lane waits for something that no event
    /// will announce.
    fn derive(
        &self,
        cx: &mut Cx,
        refresh: &Refresh,
        version: Option<Version>,
        last: Option<&Sessions>,
    ) -> Result<(Sessions, bool)> {
        let (start, repository) = self.view.locate(cx)?;
        let version = match version {
            Some(version) => version,
            None => self.view.version(cx, &start, &repository)?,
        };
        let store = self.store(cx, &repository, start, version)?;
        let (rows, failure) = self.database_rows(cx, &store, refresh)?;
        let (rows, previous) = (rows.as_ref().map(|rows| (rows, failure.is_some())), last.map(|it| &it.session_list));
        let mut is_provider_behind = false;
        if let Some(provider) = &self.provider {
            // The records are then watched from before the provider reads them, so no write falls in between.
            let host = self.host.lock().clone();
            let records = &session_list::of(cx, &store, rows, &host, previous)?.records;
            if refresh.has_found_change() {
                let changed = changed_records(&store, &refresh.moved, previous.map(|it| &it.records), records);
                self.owe_question(|question| question.changed.extend(changed));
            }
            is_provider_behind =
                rows.is_some() && failure.is_none() && self.database.lock().follower.is_ahead_of_host();
            self.ask(provider, cx.run, refresh, last)?;
        }
        let host = self.host.lock().clone();
        let session_list = session_list::of(cx, &store, rows, &host, previous)?;
        // No event will say when the host can read that commit of the database, so it is asked again.
        is_provider_behind &= host.rows.is_some();
        if is_provider_behind {
            self.owe_question_about_all();
        }
        let awaits_writer = failure.is_some() && self.database.lock().follower.awaits_writer();
        let needs_database =
            host.rows.is_none() && session_list.records.values().any(|it| it.parsed.usable().is_some());
        cx.report(failure.filter(|_| needs_database));
        let sessions = Sessions { version, session_list, host, tracked: None, diagnostics: Diagnostics::default() };
        Ok((sessions, is_provider_behind || awaits_writer))
    }

    fn store(&self, cx: &mut Cx, repository: &Repository, base: Entry, version: Version) -> Result<Store> {
        let context = &self.view.context;
        let folder = match &context.options.home {
            Some(home) => store::folder(cx, repository, home, version)?,
            None => repository.root.nothing()?,
        };
        if let Some(home) = context.options.home.as_ref().filter(|_| self.view.inputs.has_watcher()) {
            let home = repository.root.resolve(cx, home)?;
            self.view.inputs.set_areas(areas::of_session_list(repository, &home, &folder));
        }
        self.view.apply_watch_ban("store", &folder);
        let uploads = context.environment.temporary_folder().join("spexcode-uploads").into();
        Ok(Store { folder, base, uploads, version })
    }

    /// The rows, and why the database cannot be read. Then they are those that were last read, since a person may end an
    /// agent whose row has vanished. A change to either counts as an input that has moved.
    fn database_rows(
        &self,
        cx: &mut Cx,
        store: &Store,
        refresh: &Refresh,
    ) -> Result<(Option<DatabaseRows>, Option<Diagnostic>)> {
        let (context, database) = (&self.view.context, &mut *self.database.lock());
        let Some(home) = context.options.home.as_ref().filter(|_| Rules::of(store.version).has_session_database) else {
            return Ok((None, None));
        };
        let ids = store::ids(cx, store)?;
        if ids.is_empty() {
            return Ok((None, None));
        }
        let found = match database::locate(cx, &store.base, &context.environment, home)? {
            Ok(file) => database.follower.rows(cx, &file, &ids)?,
            Err(diagnostic) => Err(diagnostic),
        };
        let (rows, failure) = (found.clone().ok().or(database.rows.clone()), found.err());
        refresh.note_change((&rows, &failure) != (&database.rows, &database.failure));
        if self.provider.is_some() && rows != database.rows {
            let row = |rows: &Option<DatabaseRows>, id: &str| rows.as_ref().and_then(|rows| rows.get(id)).cloned();
            let changed = ids.iter().filter(|id| row(&rows, id) != row(&database.rows, id));
            self.owe_question(|question| question.changed.extend(changed.cloned()));
        }
        (database.rows, database.failure) = (rows.clone(), failure.clone());
        Ok((if failure.is_some() { rows.as_ref().map(database::marked_stale) } else { rows }, failure))
    }

    fn owe_question(&self, add: impl FnOnce(&mut Question)) {
        add(self.owed_question.lock().get_or_insert_default());
    }

    fn owe_question_about_all(&self) {
        self.owe_question(|question| question.is_about_all = true);
    }

    /// Asks the provider if its answer can have changed.
    fn ask(&self, provider: &Responder, run: &Run, refresh: &Refresh, last: Option<&Sessions>) -> Result<()> {
        let Some(Question { aged, changed, is_about_all }) = self.owed_question.lock().take() else { return Ok(()) };
        let sessions = last.iter().flat_map(|last| &last.session_list.sessions);
        let request = ProviderRequest {
            aged_sessions: sessions.filter(|it| aged.contains(&it.path)).map(|it| it.id.to_string()).collect(),
            changed_sessions: (!is_about_all).then(|| changed.into_iter().collect()),
        };
        let update = host::ask("provider", provider, json::to_string(&request), run, None)
            .and_then(|answer| Update::parse(&answer).map_err(|error| host::failure("provider", error)))
            .inspect_err(|_| {
                self.owe_question(|question| question.aged.extend(aged));
                self.owe_question_about_all();
            })?;
        refresh.note_change(self.push(update));
        Ok(())
    }
}

/// The names of the records' folders, which are the sessions' ids. A file that has moved counts even if it is parsed to the
/// same record, since the host reads more of it than we do.
fn changed_records(store: &Store, moved: &[Entry], old: Option<&Records>, new: &Records) -> Vec<String> {
    let of_files = moved.iter().filter_map(|entry| entry.path().strip_prefix(store.folder.path()).ok()?.iter().next());
    let changes = old.map(|old| old.changes_to(new)).unwrap_or_default();
    of_files.chain(changes.iter().map(|change| &**change.key)).map(|name| name.to_string_lossy().into()).collect()
}
