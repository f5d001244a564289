use crate::support::*;

#[test]
fn a_thread_is_read_with_its_replies_and_counted_for_its_nodes() {
    let project = shop();
    let text = "Body.\n\n<!-- reply: s2 @ 2026-02-02 -->\nSame.\n<!-- reply: s3 @ 2026-02-03 :: rid=r1 sha=abc resolved=s1@2026-02-04 -->\nFixed.";
    project.issue(
        "done",
        "concern: Done\nstatus: landed\nnodes: login, app, login\nevidence: e1\ncreated: 2026-02-02",
        text,
    );
    project.issue("odd", "status: rejected\nnodes: login", "");
    let seen = see(&project);
    assert_eq!(column(&seen.review["issues"], "id"), json!(["done", "slow", "odd"]));
    let remark = json!({"by": "s3", "at": "2026-02-03", "body": "Fixed.", "rid": "r1", "targetCodeSha": "abc", "resolved": true, "resolvedBy": "s1", "resolvedAt": "2026-02-04"});
    assert_eq!(
        pick(&seen.review["issues"][0], "body nodes replies"),
        json!(["Body.", ["login", "app"], [{"by": "s2", "at": "2026-02-02", "body": "Same."}, remark]])
    );
    assert_eq!(
        seen.node("login")["reviewSummary"],
        json!({"issues": {"open": 2, "closed": 1, "openIds": ["slow", "odd"]}})
    );
    assert_eq!(seen.board["issuesStamp"], "2:3:2:2026-02-04");
    seen.assert_reports(&["odd.md:2", "\"rejected\""]);
}

#[test]
fn the_former_folder_is_read_in_place_but_not_beside_the_new_one() {
    let project = shop();
    let expected = see(&project).review;
    project.git("mv .spec/.issues .spec/.forum");
    assert_eq!(see(&project).review, expected);
    project.issue("new", "by: bo", "");
    assert!(first_board(&project, &project).unwrap_err().message().contains(".spec/.issues and .spec/.forum"));
    let chosen = open(&project, options(&project).issues_dir(".spec/.forum"));
    assert_eq!(now(&chosen).review, expected);
}

#[test]
fn forge_issues_are_linked_by_markers_and_pull_requests_to_nodes_and_ghosts() {
    let project = shop();
    project.session("s1").node("app/cart-api", "");
    let cache = open(&project, options(&project));
    let issue = json!({"number": 12, "title": "T", "body": "x\n SPEC:\n\nlogin, unknown", "state": "OPEN", "createdAt": "2026-03", "comments": [{"author": "bo"}]});
    let forge =
        json!({"revision": 4, "issues": [issue], "prs": [{"headRefName": "node/cart-api-3f2b", "closesIssues": [12]}]});
    cache.set_host_inputs(&json!({"forge": forge}).to_string()).unwrap();
    let seen = now(&cache);
    assert_eq!(
        pick(&seen.review["issues"][0], "id store status nodes url"),
        json!(["github#12", "github", "open", ["cart-api", "login"], ""])
    );
    assert_eq!(
        (&seen.review["forgeRevision"], &seen.node("cart-api")["reviewSummary"]["issues"]["open"]),
        (&json!(4), &json!(1))
    );

    project.remove(project.record_path("s1"));
    cache.invalidate(Scope::Sessions).unwrap();
    assert_eq!(now(&cache).review["issues"][0]["nodes"], json!(["cart", "login"]));
}
