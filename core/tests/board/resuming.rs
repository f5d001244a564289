//! Subscribers that come back with the tag of a board that they still hold.

use boardcache::FrameKind;

use crate::support::*;

fn holding(board: &Board) -> Mirror {
    let mut mirror = Mirror::default();
    mirror.apply(board.full_frame().json());
    mirror
}

#[test]
fn the_first_frame_is_a_patch_from_the_held_board_with_or_without_other_subscribers() {
    for project in [shop(), upgraded(shop())] {
        let cache = watched(&project);
        let held = cache.get_board().unwrap();
        for title in ["One", "Two"] {
            project.node("app/login", &format!("title: {title}"));
            cache.get_board().unwrap();
        }
        let mut subscriptions = Vec::new();
        for _ in 0..2 {
            subscriptions.push(cache.resume_deltas(held.tag()).unwrap());
            let (frame, mut mirror) = (next_frame(subscriptions.last().unwrap()), holding(&held));
            assert_eq!((frame.kind(), frame.from()), (FrameKind::Delta, Some(held.tag())));
            mirror.apply(frame.json());
            assert_eq!(mirror.board(), now(&cache).board);
        }
        let last = cache.get_board().unwrap();
        project.node("app/login", "title: Three");
        assert!(subscriptions.iter().all(|subscription| next_frame(subscription).from() == Some(last.tag())));
    }
}

#[test]
fn a_subscriber_that_has_missed_nothing_gets_an_empty_patch() {
    let project = upgraded(shop());
    let cache = watched(&project);
    let tag = next_frame(&cache.subscribe_deltas().unwrap()).to().to_string();
    let frame = next_frame(&cache.resume_deltas(&tag).unwrap());
    let data: Value = serde_json::from_str(frame.json()).unwrap();
    assert_eq!((data, frame.event_id()), (json!({"from": tag, "to": tag, "set": {}, "del": []}), Some(&*tag)));
}

#[test]
fn a_tag_that_is_unknown_or_too_old_gets_the_whole_board() {
    let project = shop();
    let cache = warm(&project, options(&project).watch(true).resume_depth(2));
    let tags = ["One", "Two", "Three"].map(|title| {
        project.node("app/login", &format!("title: {title}"));
        cache.get_board().unwrap().tag().to_string()
    });
    let kinds = ["", "other", &tags[0], &tags[1]].map(|tag| next_frame(&cache.resume_deltas(tag).unwrap()).kind());
    assert_eq!(kinds, [FrameKind::Full, FrameKind::Full, FrameKind::Full, FrameKind::Delta]);
}
