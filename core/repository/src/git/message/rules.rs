//! The settings that change how git reads a commit message, and what it makes of a draft.

use bstr::ByteSlice;

use crate::base::Result;
use crate::git::config;
use crate::git::repository::Folders;
use crate::memo::Cx;

const SCISSORS: &str = " ------------------------ >8 ------------------------";
/// With `core.commentChar=auto`, git takes the first of these that starts no line of the message.
const AUTOMATIC_COMMENTS: &str = "#;@!$%^&|:";

/// How the trailers of a commit are found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrailerRules {
    /// What starts a comment line.
    pub comment: String,
    pub separators: String,
    /// Each `trailer.NAME` that is configured, with its `key`.
    pub configured: Vec<(String, Option<String>)>,
}

impl Default for TrailerRules {
    fn default() -> Self {
        Self { comment: "#".into(), separators: ":".into(), configured: Vec::new() }
    }
}

impl TrailerRules {
    pub fn of(cx: &mut Cx, folders: &Folders) -> Result<Self> {
        cx.memo(folders.clone(), |cx, folders| {
            let mut rules = Self::default();
            rules.comment = comment_setting(cx, folders)?.filter(|it| !is_automatic(it)).unwrap_or(rules.comment);
            for setting in config::settings(cx, folders)?.0.iter().filter(|it| it.section.name == "trailer") {
                let value = setting.value.as_ref().map(|value| value.to_str_lossy().into_owned());
                match (&setting.section.subsection, &*setting.name) {
                    (None, "separators") => rules.separators = value.unwrap_or(rules.separators),
                    (Some(name), "key") => rules.configure(&name.to_str_lossy(), value),
                    (Some(name), "cmd" | "command" | "where" | "ifexists" | "ifmissing") => {
                        rules.configure(&name.to_str_lossy(), None)
                    }
                    _ => {}
                }
            }
            Ok(rules)
        })
    }

    fn configure(&mut self, name: &str, key: Option<String>) {
        match self.configured.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some((_, known)) => *known = key.or(known.take()),
            None => self.configured.push((name.into(), key)),
        }
    }

    /// The configured trailer that a key stands for. Git lets any start of its name or key do.
    pub(super) fn find(&self, key: &str) -> Option<&(String, Option<String>)> {
        let starts = |word: &str| word.get(..key.len()).is_some_and(|start| start.eq_ignore_ascii_case(key));
        self.configured.iter().find(|(name, own)| starts(name) || own.as_deref().is_some_and(starts))
    }

    pub(super) fn is_scissors(&self, line: &str) -> bool {
        line.strip_prefix(&self.comment) == Some(SCISSORS)
    }
}

fn comment_setting(cx: &mut Cx, folders: &Folders) -> Result<Option<String>> {
    let settings = config::settings(cx, folders)?;
    let last = settings.0.iter().rfind(|it| it.is("core.commentchar") || it.is("core.commentstring"));
    Ok(last.and_then(|it| it.value.as_ref()).filter(|it| !it.is_empty()).map(|it| it.to_str_lossy().into()))
}

fn is_automatic(comment: &str) -> bool {
    comment.eq_ignore_ascii_case("auto")
}

/// The message that `git commit` will make of the text that its `commit-msg` hook is given.
pub fn from_draft(cx: &mut Cx, folders: &Folders, draft: &str) -> Result<String> {
    // Git sets this for its hooks if it has started no editor.
    let was_edited = folders.environment.text("GIT_EDITOR") != Some(":");
    let settings = config::settings(cx, folders)?;
    let drops_comments = match settings.all("commit.cleanup").last().and_then(|it| it.value.as_deref()) {
        Some(b"strip") => true,
        Some(b"whitespace" | b"verbatim" | b"scissors") => false,
        _ => was_edited,
    };
    let comment = match comment_setting(cx, folders)? {
        Some(setting) if is_automatic(&setting) => automatic_comment(draft).filter(|_| was_edited),
        setting => Some(setting.unwrap_or("#".into())),
    };
    let Some(comment) = comment else { return Ok(draft.into()) };
    let lines = draft.lines().take_while(|line| line.strip_prefix(&comment) != Some(SCISSORS));
    Ok(lines.filter(|line| !(drops_comments && line.starts_with(&comment))).flat_map(|line| [line, "\n"]).collect())
}

/// Git's own comments end the draft, or the part of it above the diff.
fn automatic_comment(draft: &str) -> Option<String> {
    let scissors = draft.lines().find(|line| line.get(1..) == Some(SCISSORS));
    let last = scissors.or_else(|| draft.lines().rfind(|line| !line.is_empty()))?;
    last.chars().next().filter(|&first| AUTOMATIC_COMMENTS.contains(first)).map(String::from)
}
