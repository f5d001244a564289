//! Hands each subscriber the same frames, through a bounded queue of its own.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use crate::base::sync::{Condvar, Mutex};
use crate::base::{Error, Result, limits};
use crate::board::{Board, Frame};
use crate::scheduler::Wakers;

const MOST_FRAMES: usize = 64;
/// Beyond the size of one full frame.
const MOST_BYTES: usize = 4 << 20;

pub type Waker = Arc<dyn Fn() + Send + Sync>;

#[derive(Default)]
pub struct Subscribers(Mutex<Chain>);

#[derive(Default)]
struct Chain {
    /// What the last frame led to.
    board: Option<Board>,
    mailboxes: Vec<Arc<FrameQueue>>,
    closed: bool,
}

#[derive(Default)]
pub struct FrameQueue {
    queue: Mutex<Queue>,
    changed: Condvar,
}

#[derive(Default)]
struct Queue {
    frames: VecDeque<Frame>,
    bytes: usize,
    /// It overflowed, and holds just the newest full frame until that is taken.
    collapsed: bool,
    closed: bool,
    /// Waking costs a system call even when nobody sleeps.
    is_awaited: bool,
    waker: Option<Waker>,
}

fn as_wakers(wakers: impl Iterator<Item = Waker>) -> Wakers {
    wakers.map(|waker| Box::new(move || waker()) as _).collect()
}

impl Subscribers {
    /// A joiner gets the last broadcast board at once.
    pub fn join(&self) -> Result<Arc<FrameQueue>> {
        let mut chain = self.0.lock();
        if chain.closed {
            return Err(Error::closed());
        } else if chain.mailboxes.len() >= limits::SUBSCRIBERS {
            return Err(Error::invalid(format!(
                "a cache can have at most {} subscriptions; close some",
                limits::SUBSCRIBERS
            )));
        }
        let mailbox = Arc::new(FrameQueue::default());
        chain.board.as_ref().map(|board| mailbox.deliver(board.full_frame(), board));
        chain.mailboxes.push(mailbox.clone());
        Ok(mailbox)
    }

    /// Returns whether it was still a subscriber.
    pub fn leave(&self, mailbox: &Arc<FrameQueue>) -> bool {
        let mut chain = self.0.lock();
        let was_there = chain.mailboxes.extract_if(.., |other| Arc::ptr_eq(other, mailbox)).count() > 0;
        let forgotten = if chain.mailboxes.is_empty() { chain.board.take() } else { None };
        drop((chain, forgotten));
        mailbox.close();
        was_there
    }

    pub fn broadcast(&self, board: &Board) -> Wakers {
        let mut chain = self.0.lock();
        if chain.mailboxes.is_empty() {
            return Wakers::new();
        }
        let frame = chain
            .board
            .replace(board.clone())
            .map_or_else(|| Some(board.full_frame()), |last| board.frame_since(&last));
        as_wakers(chain.mailboxes.iter().filter_map(|mailbox| mailbox.deliver(frame.clone()?, board)))
    }

    /// Returns how many there were.
    pub fn close(&self) -> usize {
        let chain = std::mem::replace(&mut *self.0.lock(), Chain { closed: true, ..Chain::default() });
        chain.mailboxes.iter().for_each(|mailbox| mailbox.close());
        chain.mailboxes.len()
    }
}

impl FrameQueue {
    fn deliver(&self, frame: Frame, board: &Board) -> Option<Waker> {
        let (mut queue, full) = (self.queue.lock(), board.full_frame());
        queue.collapsed |= queue.frames.len() == MOST_FRAMES || queue.bytes + frame.len() > full.len() + MOST_BYTES;
        let frame = if queue.collapsed { full } else { frame };
        if queue.collapsed {
            (queue.frames, queue.bytes) = Default::default();
        }
        queue.bytes += frame.len();
        queue.frames.push_back(frame);
        if std::mem::take(&mut queue.is_awaited) {
            self.changed.notify_all();
        }
        queue.waker.clone()
    }

    fn close(&self) {
        let queue = std::mem::replace(&mut *self.queue.lock(), Queue { closed: true, ..Queue::default() });
        self.changed.notify_all();
        queue.waker.inspect(|waker| Error::shield(|| waker()));
    }

    /// `None` if `deadline` passes first.
    pub fn take(&self, deadline: Option<Instant>) -> Result<Option<Frame>> {
        let mut queue = self.queue.lock();
        loop {
            if let Some(frame) = queue.frames.pop_front() {
                (queue.bytes, queue.collapsed) = (queue.bytes - frame.len(), false);
                return Ok(Some(frame));
            }
            match deadline {
                _ if queue.closed => return Err(Error::new(crate::ErrorKind::Closed, "the subscription is closed")),
                Some(deadline) if Instant::now() >= deadline => return Ok(None),
                _ => queue.is_awaited = true,
            }
            queue = self.changed.wait(queue, deadline);
        }
    }

    pub fn is_ready(&self) -> bool {
        let queue = self.queue.lock();
        queue.closed || !queue.frames.is_empty()
    }

    pub fn set_waker(&self, waker: Waker) {
        let mut queue = self.queue.lock();
        let replaced = if queue.closed { None } else { queue.waker.replace(waker.clone()) };
        drop((queue, replaced));
        if self.is_ready() {
            Error::shield(|| waker());
        }
    }
}
