use std::sync::mpsc;
use std::time::Duration;

use boardcache::FrameKind;

use crate::support::*;

fn subscribed(project: &Project) -> (Cache, Subscription) {
    let cache = open(project, options(project));
    let subscription = cache.subscribe_deltas().unwrap();
    assert_eq!(next_frame(&subscription).event(), "graph-full");
    (cache, subscription)
}

fn patch(cache: &Cache, subscription: &Subscription) -> Value {
    announced(cache);
    serde_json::from_str(next_frame(subscription).json()).unwrap()
}

#[test]
fn a_patch_holds_exactly_the_units_that_changed() {
    let project = shop();
    let (cache, subscription) = subscribed(&project);
    project.remove(".spec/app/login");
    project.issue("new", "by: bo", "");
    let frame = patch(&cache, &subscription);
    assert_eq!(Vec::from_iter(frame["set"].as_object().unwrap().keys()), ["meta", "nodes#order"]);
    assert_eq!((&frame["del"], &frame["set"]["nodes#order"]), (&json!(["node:login"]), &json!(["app", "cart"])));
}

#[test]
fn a_board_whose_ids_repeat_is_sent_whole_and_so_is_the_next() {
    let project = shop();
    let (cache, subscription) = subscribed(&project);
    ["app/web/auth", "app/cli/auth", "app/web_auth"].iter().for_each(|folder| project.node(folder, ""));
    assert!(patch(&cache, &subscription).get("graph").is_some());
    project.remove(".spec/app/web_auth");
    assert!(patch(&cache, &subscription).get("graph").is_some());
    project.remove(".spec/app/web");
    assert!(patch(&cache, &subscription).get("set").is_some());
}

#[test]
fn tags_follow_content_and_a_patch_is_never_the_longer_frame() {
    let project = shop();
    let (cache, subscription) = subscribed(&project);
    let first = cache.get_board().unwrap();
    assert_eq!(
        (first_board(&project, &project).unwrap().tag(), first.etag()),
        (first.tag(), &*format!("\"{}\"", first.tag()))
    );
    project.append(".spec/app/spec.md", "The body never reaches the board.\n");
    announced(&cache);
    assert!(!subscription.is_ready());
    project.remove(".spec");
    (0..3).for_each(|index| project.node(&index.to_string(), ""));
    assert!(patch(&cache, &subscription).get("graph").is_some());
}

#[test]
fn all_share_the_same_bytes_and_a_chain_is_forgotten_with_its_last_subscriber() {
    let project = shop();
    let (cache, first) = subscribed(&project);
    project.node("app", "title: Unannounced");
    let joiner = cache.subscribe_deltas().unwrap();
    assert!(joiner.next_within(Duration::ZERO).unwrap().unwrap().json().contains("\"App\""));
    let frames = [&first, &joiner].map(next_frame);
    assert!(frames[0].json().contains("Unannounced") && std::ptr::eq(frames[0].json(), frames[1].json()));

    drop((first, joiner));
    project.node("app", "title: Later");
    let frame = next_frame(&cache.subscribe_deltas().unwrap());
    assert!(frame.kind() == FrameKind::Full && frame.json().contains("Later"));
}

#[test]
fn a_stalled_subscriber_collapses_to_one_full_frame_and_delays_nobody() {
    let project = shop();
    let (cache, stalled) = subscribed(&project);
    let (prompt, mut mirror) = (cache.subscribe_deltas().unwrap(), Mirror::default());
    mirror.apply(next_frame(&prompt).json());
    for round in 0..300 {
        project.node("app", &format!("title: {round}"));
        cache.invalidate(Scope::Full).unwrap();
        follow(&prompt, &mut mirror, |board| board["nodes"][0]["title"] == *round.to_string());
    }
    assert_eq!(cache.stats().boards_joined, 1, "no full frame is made for one who does not read");
    let frame = next_frame(&stalled);
    assert_eq!((frame.kind(), Some(frame.to()), stalled.is_ready()), (FrameKind::Full, mirror.tag.as_deref(), false));
    project.node("app", "title: Onward");
    assert_eq!(patch(&cache, &stalled)["from"], frame.to());
}

#[test]
fn a_waker_hears_of_frames_and_of_the_end() {
    let project = shop();
    let cache = open(&project, options(&project));
    let (subscription, (wake, woken)) = (cache.subscribe_deltas().unwrap(), mpsc::channel());
    subscription.set_waker(move || wake.send(()).unwrap()).unwrap();
    woken.recv_timeout(PATIENCE).unwrap();
    assert!(subscription.next_within(Duration::ZERO).unwrap().is_some());
    cache.close();
    woken.recv_timeout(PATIENCE).unwrap();
    assert_eq!(
        (subscription.next_within(PATIENCE).unwrap_err().kind(), cache.stats().subscribers),
        (ErrorKind::Closed, 0)
    );
}
