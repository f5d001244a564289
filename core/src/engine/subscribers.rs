//! Hands each subscriber the same frames, through a bounded queue of its own.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use crate::base::sync::{Condvar, Mutex};
use crate::base::{Error, ErrorExt, Result, limits};
use crate::board::internal::{self, frame_length};
use crate::board::{Board, Frame, Outline};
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
    queues: Vec<Arc<FrameQueue>>,
    /// The latest boards, newest last. They outlive the subscribers, since those who resume have all been away.
    remembered: VecDeque<Arc<Outline>>,
    closed: bool,
}

#[derive(Default)]
pub struct FrameQueue {
    state: Mutex<Queue>,
    changed: Condvar,
}

#[derive(Default)]
struct Queue {
    /// The board that the subscriber already holds, until it has had its first frame.
    resumes_from: Option<Arc<Outline>>,
    frames: VecDeque<Frame>,
    bytes: usize,
    /// It overflowed, and holds just the newest full frame until that is taken.
    collapsed: bool,
    closed: bool,
    /// Waking costs a system call even when nobody sleeps.
    is_awaited: bool,
    waker: Option<Waker>,
    waking: Waking,
}

/// A waker that is stuck takes one thread, and not one for each frame.
#[derive(Default, PartialEq)]
enum Waking {
    #[default]
    Idle,
    Due,
    Running,
}

impl Subscribers {
    /// Lets a later subscriber resume from this board, until `depth` others have come.
    pub fn remember(&self, board: &Board, depth: usize) {
        let (mut chain, outline) = (self.0.lock(), internal::outline(board));
        if chain.closed || !outline.has_unique_tag() {
            return;
        }
        chain.remembered.retain(|other| other.tag() != outline.tag());
        chain.remembered.push_back(outline.clone());
        let surplus = chain.remembered.len().saturating_sub(depth);
        let forgotten: Vec<_> = chain.remembered.drain(..surplus).collect();
        drop((chain, forgotten));
    }

    /// A joiner gets the last broadcast board at once: as a patch, if `held` is the tag of a board that is remembered.
    pub fn join(&self, held: Option<&str>) -> Result<Arc<FrameQueue>> {
        let mut chain = self.0.lock();
        if chain.closed {
            return Err(Error::closed());
        } else if chain.queues.len() >= limits::SUBSCRIBERS {
            return Err(Error::invalid(format!(
                "a cache can have at most {} subscriptions; close some",
                limits::SUBSCRIBERS
            )));
        }
        let queue = Arc::new(FrameQueue::default());
        let held = chain.remembered.iter().find(|outline| Some(outline.tag()) == held).cloned();
        match &chain.board {
            Some(board) => _ = queue.deliver(internal::first_frame(board, held.as_deref()), board),
            None => queue.state.lock().resumes_from = held,
        }
        chain.queues.push(queue.clone());
        Ok(queue)
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().queues.is_empty()
    }

    /// Returns whether it was still a subscriber.
    pub fn leave(&self, queue: &Arc<FrameQueue>) -> bool {
        let mut chain = self.0.lock();
        let was_there = chain.queues.extract_if(.., |other| Arc::ptr_eq(other, queue)).count() > 0;
        let forgotten = if chain.queues.is_empty() { chain.board.take() } else { None };
        drop((chain, forgotten));
        queue.close();
        was_there
    }

    pub fn broadcast(&self, board: &Board) -> Wakers {
        let mut chain = self.0.lock();
        if chain.queues.is_empty() {
            return Wakers::new();
        }
        let frame = match &chain.board {
            Some(last) => board.frame_since(last),
            None => Some(board.full_frame()),
        };
        chain.board = Some(board.clone());
        let (Some(frame), mut wakers) = (frame, Wakers::new()) else { return Wakers::new() };
        for queue in &chain.queues {
            let held = queue.state.lock().resumes_from.take();
            if queue
                .deliver(held.map_or_else(|| frame.clone(), |held| internal::first_frame(board, Some(&held))), board)
            {
                let queue = queue.clone();
                wakers.push(Box::new(move || queue.wake()));
            }
        }
        wakers
    }

    /// Returns how many there were.
    pub fn close(&self) -> usize {
        let chain = std::mem::replace(&mut *self.0.lock(), Chain { closed: true, ..Chain::default() });
        chain.queues.iter().for_each(|queue| queue.close());
        chain.queues.len()
    }
}

impl FrameQueue {
    /// Returns whether the caller has to have [`FrameQueue::wake`] called.
    fn deliver(&self, frame: Frame, board: &Board) -> bool {
        let (mut queue, full) = (self.state.lock(), board.full_frame());
        queue.collapsed |=
            queue.frames.len() == MOST_FRAMES || queue.bytes + frame_length(&frame) > frame_length(&full) + MOST_BYTES;
        let frame = if queue.collapsed { full } else { frame };
        if queue.collapsed {
            (queue.frames, queue.bytes) = (VecDeque::new(), 0);
        }
        queue.bytes += frame_length(&frame);
        queue.frames.push_back(frame);
        if std::mem::take(&mut queue.is_awaited) {
            self.changed.notify_all();
        }
        queue.waker.is_some() && std::mem::replace(&mut queue.waking, Waking::Due) == Waking::Idle
    }

    /// Calls the waker, and again for as long as frames come meanwhile.
    fn wake(&self) {
        let mut queue = self.state.lock();
        while let Some(waker) = queue.waker.clone().filter(|_| queue.waking == Waking::Due) {
            queue.waking = Waking::Running;
            drop(queue);
            Error::shield(move || waker());
            queue = self.state.lock();
        }
        queue.waking = Waking::Idle;
    }

    fn close(&self) {
        let queue = std::mem::replace(&mut *self.state.lock(), Queue { closed: true, ..Queue::default() });
        self.changed.notify_all();
        if let Some(waker) = queue.waker {
            Error::shield(|| waker());
        }
    }

    /// `None` if `deadline` passes first.
    pub fn take(&self, deadline: Option<Instant>) -> Result<Option<Frame>> {
        let mut queue = self.state.lock();
        loop {
            if let Some(frame) = queue.frames.pop_front() {
                (queue.bytes, queue.collapsed) = (queue.bytes - frame_length(&frame), false);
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
        let queue = self.state.lock();
        queue.closed || !queue.frames.is_empty()
    }

    pub fn set_waker(&self, waker: Waker) {
        let mut queue = self.state.lock();
        let replaced = if queue.closed { None } else { queue.waker.replace(waker.clone()) };
        drop((queue, replaced));
        if self.is_ready() {
            Error::shield(|| waker());
        }
    }
}
