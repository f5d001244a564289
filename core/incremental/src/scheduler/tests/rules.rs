//! The rules of the two lanes, one step at a time, with jobs that stay open for as long as a test likes.

use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use super::world::{BACKOFF, Board, Product, Versions, WATCHDOG, policy, produced};
use crate::base::{Error, ErrorExt, ErrorKind, Result};
use crate::scheduler::Consistency::{Fresh, StaleOk, Verified};
use crate::scheduler::Lane::{Sessions, Structure};
use crate::scheduler::machine::{GRACE, LONGEST_HOLD, Machine, PerLane, Task};
use crate::scheduler::{Consistency, Depth, Event, Job, Lane, Policy, Produced, Request, Served};

struct Rig {
    machine: Machine<Versions>,
    now: Instant,
    open: PerLane<Option<Job>>,
    started: PerLane<usize>,
    frames: Vec<Board>,
    events: Vec<Event<Board>>,
}

type Pending = Receiver<Result<Served<Board>>>;

/// The versions of the structure and the rows.
fn versions(pending: &Pending) -> Option<(u64, u64)> {
    pending
        .try_recv()
        .ok()
        .map(|served| served.unwrap().board)
        .map(|board| (board.structure.version, board.rows.version))
}

fn failure(pending: &Pending) -> ErrorKind {
    pending.try_recv().unwrap().err().unwrap().kind()
}

fn broken() -> Result<Produced<Product>> {
    Err(Error::config("broken"))
}

impl Rig {
    fn cold(policy: Policy) -> Self {
        let now = Instant::now();
        Self {
            machine: Machine::new(policy, now),
            now,
            open: PerLane([None, None]),
            started: PerLane([0, 0]),
            frames: Vec::new(),
            events: Vec::new(),
        }
    }

    /// It holds version 1 of both products.
    fn warm(policy: Policy) -> Self {
        let mut rig = Self::cold(policy);
        rig.read(Fresh);
        rig.finish(Sessions, 1);
        rig.finish(Structure, 1);
        Self { started: PerLane([0, 0]), events: Vec::new(), ..rig }
    }

    fn subscribed() -> Self {
        let mut rig = Self::warm(policy());
        rig.machine.add_subscriber();
        rig.pass(Duration::ZERO);
        Lane::BOTH.into_iter().for_each(|lane| rig.finish(lane, 1));
        Self { started: PerLane([0, 0]), frames: Vec::new(), ..rig }
    }

    /// Lets time pass, and starts whatever is then due.
    fn pass(&mut self, time: Duration) {
        self.now += time;
        self.machine.tick(self.now);
        while let Some(task) = self.machine.next_task(self.now) {
            let (lane, job) = match task {
                Task::List(job, _) => (Sessions, job),
                Task::Build(job, _) => (Structure, job),
                Task::Publish(publication) => {
                    let board = Board { structure: publication.structure, rows: publication.rows };
                    let broadcast = |board: &Board| {
                        self.frames.extend((self.frames.last() != Some(board)).then_some(*board));
                        Ok(Vec::new())
                    };
                    self.machine.finish_publication(publication, Ok(board), broadcast, self.now);
                    continue;
                }
            };
            assert!(self.open[lane].replace(job).is_none(), "two jobs in one lane");
            self.started[lane] += 1;
        }
        self.events.append(&mut self.machine.effects.events);
        self.machine.effects.wakers.drain(..).for_each(|waker| waker());
    }

    fn claim(&mut self, lane: Lane) {
        self.machine.claim(lane, Depth::Hinted);
        self.pass(Duration::ZERO);
    }

    fn request(&mut self, request: Request) -> Pending {
        let (sender, pending) = channel();
        match self.machine.admit(&request, || self.now) {
            Some(answer) => sender.send(answer).unwrap(),
            None => drop(self.machine.wait(&request, Box::new(move |answer| drop(sender.send(answer))), self.now)),
        }
        self.pass(Duration::ZERO);
        pending
    }

    fn read(&mut self, consistency: Consistency) -> Pending {
        self.request(Request { consistency, forge_revision: 0, timeout: None })
    }

    fn stale_ok(&mut self) -> Served<Board> {
        self.read(StaleOk).try_recv().unwrap().unwrap()
    }

    fn end(&mut self, lane: Lane, result: Result<Produced<Product>>) {
        self.open[lane].take().expect("a job is open");
        if lane == Structure {
            self.machine.finish_build(result, self.now)
        } else {
            self.machine.finish_list(result, self.now)
        };
        self.pass(Duration::ZERO);
    }

    fn finish(&mut self, lane: Lane, version: u64) {
        self.end(lane, Ok(produced(version, 0)));
    }
}

#[test]
fn cold_reads_of_any_kind_wait_for_one_build() {
    let mut rig = Rig::cold(policy());
    let reads: Vec<_> = [Fresh, StaleOk].repeat(5).into_iter().map(|consistency| rig.read(consistency)).collect();
    rig.finish(Sessions, 1);
    assert!(reads.iter().all(|read| versions(read).is_none()));
    rig.finish(Structure, 1);
    assert!(reads.iter().all(|read| versions(read) == Some((1, 1))));
    assert_eq!(rig.started.0, [1, 1]);
}

#[test]
fn a_claim_starts_nothing_until_somebody_reads() {
    let mut rig = Rig::warm(policy());
    rig.pass(Duration::from_secs(3600));
    assert_eq!(versions(&rig.read(Fresh)), Some((1, 1)));
    rig.claim(Structure);
    assert_eq!(rig.started.0, [0, 0]);
    assert!(!rig.stale_ok().fresh);
    assert_eq!(rig.started.0, [1, 0]);
}

#[test]
fn an_input_that_moved_under_a_build_is_built_once_more() {
    let mut rig = Rig::warm(policy());
    rig.claim(Structure);
    let first = rig.read(Fresh);
    rig.end(Structure, Ok(Produced { moved: true, ..produced(2, 0) }));
    assert_eq!(versions(&first), Some((2, 1)));
    let second = rig.read(Fresh);
    rig.finish(Structure, 3);
    assert_eq!(
        (versions(&second), versions(&rig.read(Fresh)), rig.started[Structure]),
        (Some((3, 1)), Some((3, 1)), 2)
    );
}

#[test]
fn a_claim_during_a_build_survives_it_and_its_reader_waits_for_the_next() {
    let mut rig = Rig::warm(policy());
    rig.claim(Structure);
    let early = rig.read(Fresh);
    (0..3).for_each(|_| rig.claim(Structure));
    let late = rig.read(Fresh);
    rig.finish(Structure, 2);
    assert_eq!((versions(&early), versions(&late)), (Some((2, 1)), None));
    rig.finish(Structure, 3);
    assert_eq!((versions(&late), rig.started[Structure]), (Some((3, 1)), 2));
}

#[test]
fn while_a_verified_read_checks_fresh_reads_wait_and_stale_ones_say_so() {
    let mut rig = Rig::warm(policy());
    let (verified, fresh) = (rig.read(Verified), rig.read(Fresh));
    assert_eq!(rig.open[Structure].as_ref().unwrap().depth, Depth::Everything);
    assert!(!rig.stale_ok().fresh && versions(&fresh).is_none());
    Lane::BOTH.into_iter().for_each(|lane| rig.finish(lane, 1));
    assert_eq!((versions(&verified), versions(&fresh), rig.started.0), (Some((1, 1)), Some((1, 1)), [1, 1]));
    assert!(!rig.events.iter().any(|event| matches!(event, Event::Published { .. })));
}

#[test]
fn a_fence_outlasts_an_older_publication_and_asks_again_at_a_pace() {
    let mut rig = Rig::warm(Policy { has_provider: true, ..policy() });
    let fenced = rig.request(Request { consistency: Fresh, forge_revision: 3, timeout: None });
    rig.finish(Structure, 1);
    rig.finish(Sessions, 2);
    assert_eq!((versions(&fenced), rig.started[Sessions]), (None, 1));
    rig.pass(Duration::from_millis(25));
    rig.finish(Sessions, 3);
    assert_eq!(versions(&fenced), Some((1, 3)));

    let failing = rig.request(Request { consistency: StaleOk, forge_revision: 9, timeout: None });
    rig.end(Sessions, broken());
    assert_eq!(failure(&failing), ErrorKind::Config);
}

#[test]
fn a_splice_overtakes_a_build_and_is_not_undone_by_it() {
    let mut rig = Rig::subscribed();
    rig.claim(Structure);
    rig.pass(GRACE);
    rig.claim(Sessions);
    rig.finish(Sessions, 2);
    rig.finish(Structure, 2);
    let frames: Vec<_> = rig.frames.iter().map(|board| (board.structure.version, board.rows.version)).collect();
    assert_eq!((frames, rig.started.0), (vec![(1, 2), (2, 2)], [1, 1]));
}

#[test]
fn a_held_splice_vouches_for_no_structure_and_lands_on_the_newer_one() {
    let mut rig = Rig::subscribed();
    rig.claim(Sessions);
    rig.pass(GRACE);
    rig.claim(Structure);
    rig.claim(Sessions);
    rig.finish(Structure, 2);
    let read = rig.read(Fresh);
    rig.finish(Sessions, 2);
    rig.finish(Sessions, 3);
    assert_eq!((versions(&read), rig.frames.len()), (Some((2, 3)), 3));
}

#[test]
fn two_lanes_that_end_close_together_make_one_frame() {
    let mut rig = Rig::subscribed();
    Lane::BOTH.into_iter().for_each(|lane| rig.claim(lane));
    Lane::BOTH.into_iter().for_each(|lane| rig.finish(lane, 2));
    assert_eq!(rig.frames.len(), 1);
}

#[test]
fn a_new_root_is_built_before_a_fresh_read_returns() {
    let mut rig = Rig::warm(policy());
    rig.claim(Sessions);
    let read = rig.read(Fresh);
    rig.end(Sessions, Ok(produced(2, 1)));
    rig.pass(GRACE);
    assert!(versions(&read).is_none() && rig.stale_ok().board.rows.version == 2);
    rig.end(Structure, Ok(produced(1, 1)));
    assert_eq!(read.try_recv().unwrap().unwrap().board.structure.roots, 1);
}

#[test]
fn stale_reads_are_answered_at_once_and_start_one_refresh() {
    let mut rig = Rig::warm(policy());
    rig.claim(Sessions);
    assert!(
        (0..10)
            .map(|_| rig.stale_ok())
            .all(|served| !served.fresh && served.refreshing && served.board.rows.version == 1)
    );
    assert_eq!(rig.started.0, [0, 1]);
}

#[test]
fn a_failure_keeps_the_board_backs_off_and_needs_no_second_claim() {
    let mut rig = Rig::warm(policy());
    rig.machine.claim(Structure, Depth::Whole);
    let read = rig.read(Fresh);
    rig.end(Structure, broken());
    assert_eq!((failure(&read), failure(&rig.read(Fresh))), (ErrorKind::Config, ErrorKind::Config));
    let stale = rig.stale_ok();
    assert_eq!((stale.fresh, stale.refreshing, stale.error.is_some(), rig.started[Structure]), (false, false, true, 1));
    rig.pass(BACKOFF);
    let read = rig.read(Fresh);
    assert_eq!(rig.open[Structure].as_ref().unwrap().depth, Depth::Whole);
    rig.finish(Structure, 2);
    assert_eq!((versions(&read), rig.stale_ok().fresh), (Some((2, 1)), true));
}

#[test]
fn a_claim_after_a_failure_gives_a_waiting_reader_a_new_attempt() {
    let mut rig = Rig::cold(policy());
    rig.read(Fresh);
    rig.end(Sessions, broken());
    rig.claim(Sessions);
    rig.read(Fresh);
    assert_eq!(rig.started[Sessions], 2);
}

#[test]
fn a_failure_sends_no_frame_and_is_retried_ever_more_slowly_up_to_a_bound() {
    let mut rig = Rig::subscribed();
    rig.claim(Structure);
    let pauses = [(); 8].map(|()| {
        rig.end(Structure, broken());
        (1..).find(|_| (rig.pass(BACKOFF), rig.open[Structure].is_some()).1).unwrap()
    });
    assert_eq!((pauses, rig.frames.len()), ([1, 2, 4, 8, 16, 32, 32, 32], 0));
}

#[test]
fn the_watchdog_cancels_and_fails_at_once_but_holds_the_slot() {
    let mut rig = Rig::warm(policy());
    rig.claim(Structure);
    let read = rig.read(Fresh);
    rig.pass(WATCHDOG);
    assert!(read.try_recv().unwrap().err().unwrap().message().contains("did not settle"));
    assert!(rig.open[Structure].as_ref().unwrap().cancel.is_cancelled());

    rig.claim(Structure);
    let stuck = rig.read(Fresh);
    rig.pass(WATCHDOG);
    assert_eq!((failure(&stuck), rig.started[Structure]), (ErrorKind::Watchdog, 1));
    rig.finish(Structure, 2);
    assert_eq!(rig.stale_ok().board.structure.version, 1, "a late result is not published");
    rig.finish(Structure, 3);
    assert_eq!(versions(&rig.read(Fresh)), Some((3, 1)));
}

#[test]
fn a_timeout_ends_the_wait_and_not_the_build() {
    let mut rig = Rig::cold(policy());
    let read = rig.request(Request { consistency: StaleOk, forge_revision: 0, timeout: Some(BACKOFF) });
    rig.pass(BACKOFF);
    assert_eq!(failure(&read), ErrorKind::Timeout);
    rig.finish(Sessions, 1);
    rig.finish(Structure, 1);
    assert_eq!((versions(&rig.read(Fresh)), rig.started.0), (Some((1, 1)), [1, 1]));
}

#[test]
fn a_half_written_file_holds_a_frame_back_for_a_bounded_time_and_a_reader_not_at_all() {
    let mut rig = Rig::subscribed();
    let write = |rig: &mut Rig| {
        rig.machine.hold(Structure, Some(rig.now + LONGEST_HOLD), rig.now);
        rig.claim(Structure);
    };
    write(&mut rig);
    rig.pass(LONGEST_HOLD / 2);
    write(&mut rig);
    assert_eq!(rig.started[Structure], 0);
    rig.pass(LONGEST_HOLD / 2);
    rig.finish(Structure, 2);
    write(&mut rig);
    rig.read(Fresh);
    assert_eq!(rig.started[Structure], 2);
}

#[test]
fn the_patrol_leaves_reads_fresh_reports_a_repair_and_rests_when_nobody_reads() {
    let period = Duration::from_secs(5);
    let mut rig = Rig::warm(Policy { patrol: Some(period), ..policy() });
    rig.pass(period);
    rig.finish(Sessions, 1);
    rig.finish(Structure, 2);
    assert!(matches!(rig.events.last(), Some(Event::Published { is_repair: true, .. })));
    rig.pass(period);
    assert_eq!(rig.started.0, [1, 1]);
    rig.read(Fresh);
    rig.pass(period);
    assert_eq!((rig.started.0, rig.stale_ok().fresh), ([2, 2], true));
}
