//! A panic in the work fails one refresh, and the next one runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::world::{Board, Product, Versions, policy, produced};
use crate::base::Result;
use crate::base::pool::Pool;
use crate::scheduler::{Consistency, Depth, Event, Job, Lane, Native, Produced, Request, Scheduler, Wakers, Work};

#[derive(Default)]
struct PanicsOnce(AtomicBool);

impl Work<Versions> for PanicsOnce {
    fn list(&self, _: &Job) -> Result<Produced<Product>> {
        Ok(produced(0, 0))
    }

    fn build(&self, _: &Job, _: &Product) -> Result<Produced<Product>> {
        Ok(produced(0, 0))
    }

    fn compose(&self, structure: &Product, rows: &Product, _: Option<&Board>) -> Result<Board> {
        Ok(Board { structure: *structure, rows: *rows })
    }

    fn broadcast(&self, _: &Board) -> Wakers {
        assert!(self.0.swap(true, SeqCst), "the first broadcast panics");
        Wakers::new()
    }

    fn report(&self, _: Event<Board>) {}
}

#[test]
fn a_panic_while_frames_are_queued_fails_only_that_read() {
    let (pool, patience) = (Pool::start().unwrap(), Duration::from_secs(60));
    let scheduler = Arc::new(Scheduler::<Versions>::new(policy(), |state| Native::new(state, pool.clone())));
    scheduler.start(Arc::new(PanicsOnce::default()));
    let succeeds = || {
        scheduler.claim(&Lane::BOTH, Depth::Announced).unwrap();
        let (sender, answers) = crossbeam_channel::bounded(1);
        let request = Request { consistency: Consistency::Fresh, forge_revision: 0, timeout: None };
        let answer = scheduler.read(&request, || Box::new(move |answer| drop(sender.send(answer))));
        answer.unwrap_or_else(|_| answers.recv_timeout(patience).expect("an answer")).is_ok()
    };
    assert_eq!([succeeds(), succeeds()], [false, true]);
    drop(scheduler.close());
    pool.close(Instant::now() + patience);
}
