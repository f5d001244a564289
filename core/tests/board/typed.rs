//! The public types against the JSON that the library writes and reads.

use boardcache::types::*;
use boardcache::{Cancel, OptionKind, OptionValue};

use crate::support::{Churn, ErrorKind, Options, Project, announced, json, open, options, shop, warm};

fn json_of(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

#[test]
fn the_types_give_back_the_very_bytes_of_a_board_its_review_and_its_frame() {
    let project = shop();
    project.session("s1").node("app/wish", "title: Wish");
    project.reading("app/cart", "adds", "gone", json!({"ts": null, "by": {"odd": [1]}, "evidence": [{"hash": "h"}]}));
    let remark = "<!-- reply: ann @ 2026-02-02 :: rid=r1 sha=gone -->\nLook again.";
    project.issue("remarks", "concern: eval: cart · adds", remark);
    let board = open(&project, options(&project)).get_board().unwrap();

    let (data, review) = (board.data().unwrap(), board.review().unwrap());
    assert_eq!(json_of(&data), board.json());
    assert_eq!(json_of(&review), board.review_json().unwrap());
    let FrameData::Full(full) = board.full_frame().data().unwrap() else { panic!("not a full frame") };
    assert_eq!(json_of(&full), board.full_frame().json());

    let Some(BoardNode::Ghost(ghost)) = data.nodes.last() else { panic!("no ghost") };
    assert_eq!((ghost.id.as_str(), ghost.overlays[0].op), ("wish", OpKind::Added));
    let SessionRow::Full(session) = &data.sessions[0] else { panic!("not a full row") };
    assert_eq!(session.eval_summary.as_ref().unwrap().get().unwrap().phase, SummaryPhase::Loading);
    let cart = board.node_review("cart").unwrap().unwrap().data().unwrap();
    let newest = &cart.evals[0];
    assert_eq!((newest.stale_axes[0], newest.remarks[0].r#ref.as_str()), (StaleAxis::Anchor, "remarks#r1"));
    let by = newest.by.as_ref().unwrap();
    assert_eq!((by.get(), by.json()), (None, r#"{"odd":[1]}"#));
    assert_eq!(review.eval_nodes, [cart]);
}

#[test]
fn a_patch_is_read_by_its_units() {
    let project = shop();
    let cache = open(&project, options(&project));
    let before = cache.get_board().unwrap();
    project.node("app/cart", "title: Basket");
    project.remove(".spec/app/login/spec.md");
    announced(&cache);
    let frame = cache.get_board().unwrap().frame_since(&before).unwrap();
    let FrameData::Delta(patch) = frame.data().unwrap() else { panic!("not a patch") };
    assert_eq!((patch.from.as_str(), patch.set.nodes["cart"].title()), (before.tag(), "Basket"));
    assert_eq!(patch.set.node_order.unwrap(), ["app", "cart"]);
    assert_eq!(patch.del, ["node:login"]);
}

#[test]
fn a_provider_answers_with_typed_inputs_and_its_rows_are_read_back() {
    let project = shop();
    let provider = |request: boardcache::HostRequest| {
        assert!(request.data::<ProviderRequest>().is_ok() && request.data::<SummaryRequest>().is_err());
        let row = Verbatim::of(&json!({"id": "s1", "path": "", "mood": "calm"}));
        let forge = Forge { revision: Some(WholeNumber(3)), ..Forge::default() };
        request.answer_with(&HostInputs {
            rows: Some(Some(vec![row])),
            forge: Some(Some(forge)),
            ..Default::default()
        });
    };
    let board = open(&project, options(&project).provider(provider)).get_board().unwrap();
    let SessionRow::Host(row) = &board.data().unwrap().sessions[0] else { panic!("not the host's row") };
    assert_eq!((row.members.get::<String>("mood").unwrap().as_str(), board.forge_revision()), ("calm", 3));
}

#[test]
fn refused_host_inputs_name_the_member_at_fault() {
    let project = shop();
    let cache = open(&project, options(&project));
    for forge in [r#"{"issues": [{"number": 1.5}]}"#, r#"{"issues": 7}"#, "[]"] {
        let refusal = cache.set_host_inputs(&format!(r#"{{"probes": {{}}, "forge": {forge}}}"#)).unwrap_err();
        assert!(refusal.message().contains("forge") && !refusal.message().contains("probes"), "{refusal}");
    }
}

#[test]
fn an_option_can_be_set_by_its_name() {
    let project = shop();
    assert_eq!((Options::kind_of("issues_dir"), Options::kind_of("colour")), (Some(OptionKind::Path), None));
    project.write("elsewhere/moved.md", "---\nconcern: Moved\n---\n");
    let moved = options(&project).set("issues_dir", OptionValue::Path(project.path("elsewhere"))).unwrap();
    assert_eq!(open(&project, moved).get_board().unwrap().issues()[0].concern, "Moved");
    for name in ["threads", "colour"] {
        assert!(Options::new().set(name, OptionValue::Flag(true)).err().unwrap().message().contains(name));
    }
}

#[test]
fn a_cancelled_handle_does_no_deferred_work_and_others_still_can() {
    let project = shop();
    let cache = warm(&project, options(&project));
    let (board, cancel) = (cache.get_board().unwrap(), Cancel::default());
    let cancelled = board.with_cancel(&cancel);
    cancel.cancel();
    assert_eq!(cancelled.review_json().unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(cancelled.all_diagnostics().unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!((cache.stats().review_nodes, cancelled.json()), (0, board.json()));
    assert_eq!((board.node_reviews().unwrap().len(), cache.stats().review_nodes), (1, 1));
}

#[test]
fn frames_lead_a_parsed_board_to_each_later_one_whose_nodes_can_be_looked_up() {
    let project = Project::new();
    let (mut churn, cache) = (Churn::new(&project, 1), open(&project, options(&project)));
    let mut last = cache.get_board().unwrap();
    let first = boardcache::apply_frame(None, last.full_frame().data().unwrap()).unwrap();
    let (mut mirror, mut ghosts) = (first.clone(), 0);
    for _ in 0..150 {
        churn.step();
        announced(&cache);
        let board = cache.get_board().unwrap();
        if let Some(frame) = board.frame_since(&last) {
            if frame.from().is_some_and(|from| from != first.to) {
                assert!(boardcache::apply_frame(Some(first.clone()), frame.data().unwrap()).is_err());
                assert!(boardcache::apply_frame(None, frame.data().unwrap()).is_err());
            }
            mirror = boardcache::apply_frame(Some(mirror), frame.data().unwrap()).unwrap();
        }
        assert_eq!((mirror.to.as_str(), json_of(&mirror.graph).as_str()), (board.tag(), board.json()));
        for node in &mirror.graph.nodes {
            let first_with_id = mirror.graph.nodes.iter().find(|other| other.id() == node.id());
            assert_eq!(board.node(node.id()).unwrap().as_ref(), first_with_id);
            ghosts += usize::from(matches!(node, BoardNode::Ghost(_)));
        }
        assert_eq!(board.commit(), project.try_git("rev-parse HEAD"));
        last = board;
    }
    assert!(ghosts > 0 && last.node_json("nothing").is_none());
}
