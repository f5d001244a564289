//! A panic in the work fails one refresh, and the next one runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::world::{Board, Product, Versions, policy, produced};
use crate::base::Result;
use crate::base::pool::Pool;
use crate::scheduler::{Event, Job, Produced, Scheduler, Wakers, Work};

#[derive(Default)]
struct PanicsOnce {
    broadcasts: AtomicU32,
}

impl Work<Versions> for PanicsOnce {
    fn list(&self, _: &Job, _: Option<&Product>) -> Result<Produced<Product>> {
        Ok(produced(0, 0))
    }

    fn build(&self, _: &Job, _: &Product) -> Result<Produced<Product>> {
        Ok(produced(0, 0))
    }

    fn compose(&self, structure: &Product, rows: &Product, _: Option<&Board>) -> Result<Board> {
        Ok(Board { structure: *structure, rows: *rows })
    }

    fn broadcast(&self, _: &Board) -> Wakers {
        assert!(self.broadcasts.fetch_add(1, SeqCst) > 0, "the first broadcast panics");
        Wakers::new()
    }

    fn report(&self, _: Event<Board>) {}
}

#[test]
fn a_panic_while_frames_are_queued_is_followed_by_another_attempt() {
    let (pool, work) = (Pool::start().unwrap(), Arc::new(PanicsOnce::default()));
    let scheduler = Arc::new(Scheduler::<Versions>::new(policy(), pool.clone()));
    scheduler.start(work.clone());
    scheduler.add_subscriber();
    boardcache_testkit::eventually("the second broadcast", || work.broadcasts.load(SeqCst) > 1);
    drop(scheduler.close());
    pool.close(Instant::now() + Duration::from_secs(60));
}
