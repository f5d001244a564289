//! Hands each subscriber the same frames, through a bounded queue of its own.

use std::collections::VecDeque;
use std::sync::Arc;

use super::inbox::Inbox;
use crate::base::Result;
use crate::base::sync::Mutex;
use crate::board::internal::{self, frame_length};
use crate::board::{Board, Frame, Outline};
use crate::scheduler::Wakers;

const MOST_FRAMES: usize = 64;
/// Beyond the size of one full frame.
const MOST_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Subscribers(Mutex<Chain>);

#[derive(Default)]
struct Chain {
    /// What the last frame led to.
    board: Option<Board>,
    subscribers: Vec<Subscriber>,
    /// The latest boards, newest last. They outlive the subscribers, since those who resume have all been away.
    remembered: VecDeque<Arc<Outline>>,
    closed: bool,
}

struct Subscriber {
    inbox: Arc<Inbox<Frame>>,
    /// The board that it already holds, until it has had its first frame.
    resumes_from: Option<Arc<Outline>>,
    /// Its inbox holds just the newest full frame, until that is taken.
    has_overflowed: bool,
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
    pub fn join(&self, held: Option<&str>) -> Result<Arc<Inbox<Frame>>> {
        let mut chain = self.0.lock();
        let inbox = Inbox::beside(chain.subscribers.len(), chain.closed)?;
        let mut subscriber = Subscriber { inbox: inbox.clone(), resumes_from: None, has_overflowed: false };
        let held = chain.remembered.iter().find(|outline| Some(outline.tag()) == held).cloned();
        match &chain.board {
            Some(board) => _ = subscriber.deliver(internal::first_frame(board, held.as_deref()), board),
            None => subscriber.resumes_from = held,
        }
        chain.subscribers.push(subscriber);
        Ok(inbox)
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().subscribers.is_empty()
    }

    /// Returns whether it was still a subscriber.
    pub fn leave(&self, inbox: &Arc<Inbox<Frame>>) -> bool {
        let mut chain = self.0.lock();
        let left = chain.subscribers.extract_if(.., |other| Arc::ptr_eq(&other.inbox, inbox)).next();
        let forgotten = if chain.subscribers.is_empty() { chain.board.take() } else { None };
        drop((chain, forgotten));
        left.is_some()
    }

    pub fn broadcast(&self, board: &Board) -> Wakers {
        let mut chain = self.0.lock();
        if chain.subscribers.is_empty() {
            return Wakers::new();
        }
        let frame = match &chain.board {
            Some(last) => board.frame_since(last),
            None => Some(board.full_frame()),
        };
        chain.board = Some(board.clone());
        let (Some(frame), mut wakers) = (frame, Wakers::new()) else { return Wakers::new() };
        for subscriber in &mut chain.subscribers {
            let first = subscriber.resumes_from.take().map(|held| internal::first_frame(board, Some(&held)));
            if subscriber.deliver(first.unwrap_or_else(|| frame.clone()), board) {
                let inbox = subscriber.inbox.clone();
                wakers.push(Box::new(move || inbox.wake()));
            }
        }
        wakers
    }

    /// Returns how many there were.
    pub fn close(&self) -> usize {
        let chain = std::mem::replace(&mut *self.0.lock(), Chain { closed: true, ..Chain::default() });
        chain.subscribers.iter().for_each(|subscriber| subscriber.inbox.close());
        chain.subscribers.len()
    }
}

impl Subscriber {
    /// Returns whether the caller has to have [`Inbox::wake`] called.
    fn deliver(&mut self, frame: Frame, board: &Board) -> bool {
        let full = board.full_frame();
        self.inbox.put(|frames| {
            let bytes: usize = frames.iter().chain([&frame]).map(frame_length).sum();
            self.has_overflowed &= !frames.is_empty();
            self.has_overflowed |= frames.len() == MOST_FRAMES || bytes > frame_length(&full) + MOST_BYTES;
            if self.has_overflowed { *frames = [full].into() } else { frames.push_back(frame) }
        })
    }
}
