//! See `run`.

use std::time::Duration;

use boardcache::types::{CheckRequest, LintRequest, NoticeRequest, OwnersRequest};
use boardcache::{Cache, Cancel, Error, ErrorKind, Options, Result, Revision};

fn json(value: impl serde::Serialize) -> String {
    serde_json::to_string(&value).expect("it is JSON")
}

fn answer(state: &str, call: &str, argument: Option<&str>) -> Result<String> {
    let (cache, cancel) =
        (Cache::open(if state == "missing" { "missing" } else { "." }, Options::new())?, Cancel::default());
    let board = cache.get_board().map(|board| board.with_cancel(&cancel));
    match state {
        "closed" => cache.close(),
        "cancelled" => cancel.cancel(),
        _ => {}
    }
    // In Rust, a call without its id does not compile.
    let id = || argument.ok_or_else(|| Error::new(ErrorKind::InvalidArgument, "there is no id"));
    Ok(match call {
        "node" => json(board?.node(id()?)?),
        "why" => json(board?.why(id()?)?),
        "node_review" => board?.node_review(id()?)?.map_or(json(()), |review| review.json()),
        "eval_timeline" => json(board?.eval_timeline(id()?)?),
        "spec_versions" => json(board?.spec_versions(id()?)?),
        "spec_content" => json(board?.spec_content(id()?)),
        "review" => json(board?.review()?),
        "review_tag" => json(board?.review_tag()?),
        "diagnostics_tag" => json(board?.diagnostics_tag()),
        "all_diagnostics" => json(board?.all_diagnostics()?),
        "full_frame" => board?.full_frame().json().into(),
        "get_board" => json(cache.get_board()?.data()?),
        "invalidate" => json(cache.invalidate(id()?.parse()?)?),
        "session_evals" => cache.session_evals(id()?)?.map_or(json(()), |evals| evals.json()),
        "commit_at" => {
            let rev = argument.filter(|word| *word != "staged");
            json(cache.board_at(&Revision::from_arguments(rev, rev != argument, None)?.with_cancel(&cancel))?.commit())
        }
        "check" => {
            json(cache.check_with(&CheckRequest { base: argument.map(Into::into), ..Default::default() }, &cancel)?)
        }
        "lint" => json(cache.lint(&LintRequest::default(), &cancel)?),
        "owners" => json(cache.owners(&OwnersRequest { paths: vec![id()?.into()], ..Default::default() }, &cancel)?),
        "first_frame" => {
            let frames = argument.map_or_else(|| cache.subscribe_deltas(), |tag| cache.resume_deltas(tag))?;
            frames.next_within(Duration::MAX)?.map_or(json(()), |frame| frame.json().into())
        }
        "first_notice" => {
            let (review, lint) = (argument == Some("review"), argument == Some("lint"));
            json(
                cache
                    .subscribe_notices(NoticeRequest { review, lint, ..Default::default() })?
                    .next_within(Duration::MAX)?,
            )
        }
        _ => panic!("there is no call {call}"),
    })
}

fn main() {
    let words: Vec<_> = std::env::args().collect();
    let outcome = answer(&words[1], &words[2], words.get(3).map(String::as_str));
    println!("{}", outcome.unwrap_or_else(|error| error.kind().code().into()));
}
