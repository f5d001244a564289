//! Tells subscribers of what no frame shows: a refresh that fails, and new review rows, diagnostics or findings.
//!
//! The tags are derived by one task at a time, outside both lanes, so no read and no frame waits for them.

use std::sync::{Arc, Weak};
use std::time::Instant;

use super::inbox::Inbox;
use super::{Context, OnDemand};
use crate::base::run::Cancel;
use crate::base::sync::{Mutex, MutexGuard};
use crate::base::{Error, ErrorExt, Result};
use crate::board::Board;
use crate::scheduler::poll_pause;
use crate::types::{LintRequest, Notice, NoticeError, NoticeRequest};

pub struct Notices {
    context: Arc<Context>,
    pub on_demand: Arc<OnDemand>,
    closing: Cancel,
    state: Mutex<State>,
    /// Held by the task.
    lint_tags: Mutex<LintTags>,
}

#[derive(Default)]
struct State {
    subscribers: Vec<Arc<Subscriber>>,
    /// The last that was published while there was a subscriber.
    board: Option<Board>,
    /// A board or a failure has come since the task last began.
    has_news: bool,
    /// When to lint again.
    lint_time: Option<Instant>,
    is_at_work: bool,
}

struct Subscriber {
    inbox: Arc<Inbox<Notice>>,
    request: NoticeRequest,
    last: Mutex<Option<Notice>>,
}

/// `None` if nobody has asked for it, or there is no board to take it from.
type Tag = Option<Result<String>>;

#[derive(Default)]
struct LintTags {
    specs: Tag,
    evals: Tag,
}

fn wants_lint(request: &NoticeRequest) -> bool {
    request.lint || request.eval_lint
}

impl Notices {
    /// It makes the views for calls too, since their events are what makes it lint again.
    pub fn new(context: Arc<Context>) -> Arc<Self> {
        Arc::new_cyclic(|this: &Weak<Self>| {
            let this = this.clone();
            let on_events = move |writing_until: Option<Instant>| {
                if let Some(this) = this.upgrade() {
                    this.lint_at(writing_until.unwrap_or_else(Instant::now));
                }
            };
            let on_demand = Arc::new(OnDemand::new(context.clone(), Arc::new(on_events)));
            Self {
                context,
                on_demand,
                closing: Cancel::default(),
                state: Mutex::default(),
                lint_tags: Mutex::default(),
            }
        })
    }

    /// The caller has to claim the lanes, which brings the first notice.
    pub fn join(&self, request: NoticeRequest) -> Result<Arc<Inbox<Notice>>> {
        let mut state = self.state.lock();
        let inbox = Inbox::beside(state.subscribers.len(), self.closing.is_cancelled())?;
        if wants_lint(&request) {
            state.lint_time = Some(Instant::now());
        }
        state.subscribers.push(Arc::new(Subscriber { inbox: inbox.clone(), request, last: Mutex::default() }));
        Ok(inbox)
    }

    /// Returns whether it was still a subscriber.
    pub fn leave(&self, inbox: &Arc<Inbox<Notice>>) -> bool {
        let mut state = self.state.lock();
        let left = state.subscribers.extract_if(.., |other| Arc::ptr_eq(&other.inbox, inbox)).next();
        let forgotten = if state.subscribers.is_empty() { state.board.take() } else { None };
        drop((state, forgotten));
        left.is_some()
    }

    /// Returns how many subscribers there were.
    pub fn close(&self) -> usize {
        self.closing.cancel();
        let state = std::mem::take(&mut *self.state.lock());
        state.subscribers.iter().for_each(|subscriber| subscriber.inbox.close());
        state.subscribers.len()
    }

    /// A refresh has ended, with this board or with a failure. It runs under the scheduler's lock.
    pub fn note_refresh(self: &Arc<Self>, board: Option<&Board>) {
        let mut state = self.state.lock();
        if !state.subscribers.is_empty() {
            state.board = board.cloned().or(state.board.take());
            state.has_news = true;
            self.plan(state);
        }
    }

    /// Something that the lint reads may have changed.
    pub fn lint_at(self: &Arc<Self>, time: Instant) {
        let mut state = self.state.lock();
        if state.subscribers.iter().any(|subscriber| wants_lint(&subscriber.request)) {
            state.lint_time = Some(state.lint_time.map_or(time, |planned| planned.min(time)));
            self.plan(state);
        }
    }

    /// Starts the task if it is due, or else sets an alarm for it. A task that is at work does that as it ends.
    fn plan(self: &Arc<Self>, mut state: MutexGuard<State>) {
        let (pool, this) = (&self.context.process.pool, Arc::downgrade(self));
        if state.is_at_work || state.subscribers.is_empty() {
            return;
        }
        if state.has_news || state.lint_time.is_some_and(|time| time <= Instant::now()) {
            state.is_at_work = true;
            pool.spawn(Box::new(move || this.upgrade().into_iter().for_each(|this| this.work())));
        } else if let Some(time) = state.lint_time {
            let ring = move || this.upgrade().into_iter().for_each(|this| this.plan(this.state.lock()));
            pool.set_alarm(Arc::as_ptr(self).addr(), time, Box::new(ring));
        }
    }

    fn work(self: &Arc<Self>) {
        let (mut state, started) = (self.state.lock(), Instant::now());
        // Whoever joins later has a refresh and a lint still to come, so all that these have asked for is derived below.
        let (subscribers, board) = (state.subscribers.clone(), state.board.clone());
        let must_lint = state.lint_time.take_if(|time| *time <= started).is_some();
        state.has_news = false;
        drop(state);

        Error::shield(|| {
            let is_wanted = |wants: fn(&NoticeRequest) -> bool| subscribers.iter().any(|it| wants(&it.request));
            let mut lint = self.lint_tags.lock();
            if must_lint {
                lint.specs = is_wanted(|it| it.lint).then(|| self.lint_tag(false));
                lint.evals = is_wanted(|it| it.eval_lint).then(|| self.lint_tag(true));
                self.plan_lint_for_missing_events(started);
            }
            let of_review = board.as_ref().filter(|_| is_wanted(|it| it.review));
            let review = of_review.map(|board| board.with_cancel(&self.closing).review_tag());
            let of_diagnostics = board.as_ref().filter(|_| is_wanted(|it| it.diagnostics));
            let diagnostics = of_diagnostics.map(|board| Ok(board.diagnostics_tag()));
            let failure = self.context.failure();
            if board.is_some() || failure.is_some() {
                subscribers
                    .iter()
                    .for_each(|it| self.tell(it, &failure, [&review, &diagnostics, &lint.specs, &lint.evals]));
            }
        });
        let mut state = self.state.lock();
        state.is_at_work = false;
        self.plan(state);
    }

    fn lint_tag(&self, evals: bool) -> Result<String> {
        Ok(self.on_demand.lint(&LintRequest { evals, ..LintRequest::default() }, None, &self.closing)?.tag)
    }

    /// The lint's view is polled and patrolled as the lanes are.
    fn plan_lint_for_missing_events(self: &Arc<Self>, started: Instant) {
        let poll = self.on_demand.is_blind().then(|| poll_pause(started.elapsed()));
        if let Some(pause) = poll.into_iter().chain(self.context.options.patrol).min() {
            self.lint_at(Instant::now() + pause);
        }
    }

    /// Sends a notice unless it would equal the last. It takes the place of one that has not been taken.
    fn tell(
        &self,
        subscriber: &Subscriber,
        failure: &Option<Error>,
        [review, diagnostics, lint, eval_lint]: [&Tag; 4],
    ) {
        let (request, mut error) = (&subscriber.request, failure.clone());
        let mut tag = |is_asked_for: bool, tag: &Tag| {
            tag.clone().filter(|_| is_asked_for)?.map_err(|cause| _ = error.get_or_insert(cause)).ok()
        };
        let notice = Notice {
            review: tag(request.review, review),
            diagnostics: tag(request.diagnostics, diagnostics),
            lint: tag(request.lint, lint),
            eval_lint: tag(request.eval_lint, eval_lint),
            error: error.map(|error| NoticeError { code: error.kind(), message: error.message().into() }),
        };
        let is_new = subscriber.last.lock().replace(notice.clone()).is_none_or(|last| last != notice);
        if is_new && !self.closing.is_cancelled() && subscriber.inbox.put(|notices| *notices = [notice].into()) {
            let inbox = subscriber.inbox.clone();
            self.context.process.pool.spawn_call(Box::new(move || inbox.wake()));
        }
    }
}
