//! What SpexCode refuses to commit before there is a commit to lint.

use bstr::ByteSlice;

use super::{Findings, Found, Project, scenarios};
use crate::base::{Result, limits};
use crate::evals::scenarios::Scenarios;
use crate::git::presence::Store;
use crate::git::{file_name, os_path, refs};
use crate::memo::Cx;
use crate::types::LintRule;
use crate::worktrees::local::{self, Reach};

/// Like SpexCode, it takes the names from git's own index, and the text of each `eval.md` from the disk.
pub fn findings(cx: &mut Cx, project: &Project, store: &Store) -> Result<Findings> {
    project.settings(cx)?;
    let head = refs::find(cx, &store.repository, "HEAD")?.map(|commit| store.tree_of(cx, &commit)).transpose()?;
    let mut found = Vec::new();
    for staged in local::staged(cx, store, Reach::Everything, head)?.iter().filter(|staged| staged.after.is_some()) {
        let path = staged.path.to_str_lossy();
        if is_evidence(&path) {
            let cause = format!("{path} is evidence of a reading, which belongs in git's folder and not in a commit");
            let finding = Found::error(LintRule::StrayEvidence, cause, "unstage it with `git rm --cached`");
            found.push(finding.with_file(&path).at(&*path));
        } else if file_name(&staged.path) == b"eval.md" {
            let file = project.root().resolve(cx, os_path(&staged.path))?;
            if let Some(parsed) = file.parse_shared(cx, limits::TEXT_FILE, "", Scenarios::parse)? {
                let of_form = scenarios::of_form(cx, project, &parsed)?;
                found.extend(of_form.into_iter().map(|finding| finding.with_file(&path).at(&*path)));
            }
        }
    }
    Ok(found.into())
}

/// Evidence is named by its SHA-256, in one of two folders.
fn is_evidence(path: &str) -> bool {
    let name = file_name(path.as_bytes());
    (name.len() == 64 && name.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')))
        || path.contains("spexcode/evidence/")
        || path.contains("/yatsu-blobs/")
}
