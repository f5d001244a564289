//! The `lint` object of `spexcode.json`.

use std::path::Path;
use std::sync::Arc;

use super::Project;
use crate::base::glob::Glob;
use crate::base::json::Object;
use crate::base::{Error, ErrorExt, Result};
use crate::history::pathspec;
use crate::memo::Cx;
use crate::spec::settings;

const TEST_GLOBS: &[&str] =
    &["*.test.*", "*.spec.*", "test_*.*", "*_test.*", "**/test/**", "**/tests/**", "**/__tests__/**"];
const SCENARIO_TAGS: &[&str] = &["frontend-e2e", "backend-api", "cli", "desktop", "mobile"];
const MAX_OWNERS: usize = 3;

#[derive(PartialEq, Eq)]
pub struct LintSettings {
    /// The config file, from the project's top folder. It need not exist.
    pub path: String,
    /// Pathspecs of git.
    pub governed_roots: Vec<String>,
    /// `None` includes every file.
    included: Option<Vec<Glob>>,
    /// The tests too.
    excluded: Vec<Glob>,
    pub max_owners: usize,
    /// A file that is listed with selectors gets a warning for drift too.
    pub warns_of_scoped_drift: bool,
    /// With none, any tag is allowed.
    pub scenario_tags: Vec<String>,
}

impl LintSettings {
    /// Whether a tracked text file at this path is a source file.
    pub fn is_source_path(&self, path: &str) -> bool {
        let top = path.split('/').next().unwrap_or_default();
        self.governed_roots.iter().any(|root| pathspec::matches(root, path.as_bytes()))
            && !matches!(top, ".spec" | ".plugins")
            && ![settings::SHARED, settings::LOCAL].contains(&path)
            && self.included.as_ref().is_none_or(|globs| globs.iter().any(|glob| glob.matches(path)))
            && !self.excluded.iter().any(|glob| glob.matches(path))
    }
}

pub fn of(cx: &mut Cx, project: &Project) -> Result<Arc<LintSettings>> {
    cx.memo(project.clone(), |cx, project| {
        let from_top = settings::shared_path(cx, project.root(), project.version)?;
        let path = project.root().path().join(&from_top);
        let lint = settings::shared_member(cx, project.root(), project.version, "lint")?;
        let members = lint.as_ref().map_or(Some(Object::default()), |lint| lint.value().object());
        let not_object =
            || Error::config(format!("lint in {} is not an object; write its settings in braces", path.display()));
        let keys = Keys { members: members.ok_or_else(not_object)?, path: &path };
        let (rules, owned) =
            (project.version.rules(), |texts: &[&str]| texts.iter().map(|it| it.to_string()).collect());

        let of_extensions = keys.texts("sourceExtensions")?.map(|extensions| {
            Vec::from_iter(extensions.iter().map(|extension| format!("**/*.{}", extension.trim_start_matches('.'))))
        });
        let included = [keys.texts("sourceIncludeGlobs")?, of_extensions];
        let tests = keys.texts("testGlobs")?.unwrap_or_else(|| owned(TEST_GLOBS));
        let roots: Vec<String> = keys.texts("governedRoots")?.unwrap_or_else(|| owned(rules.default_governed_roots));
        let tags = if rules.has_evals { keys.texts("scenarioTags")? } else { None };
        Ok(Arc::new(LintSettings {
            path: from_top,
            governed_roots: roots.iter().filter(|root| !root.is_empty()).map(|root| tidy_root(root)).collect(),
            included: included.iter().any(Option::is_some).then(|| globs(included.iter().flatten().flatten())),
            excluded: globs(keys.texts("sourceExcludeGlobs")?.iter().flatten().chain(&tests)),
            max_owners: keys.max_owners()?,
            warns_of_scoped_drift: keys.warns_of_scoped_drift()?,
            scenario_tags: tags.unwrap_or_else(|| owned(SCENARIO_TAGS)),
        }))
    })
}

/// A pattern with no slash applies at any depth.
fn globs<'a>(patterns: impl Iterator<Item = &'a String>) -> Vec<Glob> {
    patterns.map(|it| if it.contains('/') { Glob::new(it) } else { Glob::new(&format!("**/{it}")) }).collect()
}

fn tidy_root(root: &str) -> String {
    let names: Vec<_> = root.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    if names.is_empty() { ".".into() } else { names.join("/") }
}

struct Keys<'a> {
    members: Object<'a>,
    path: &'a Path,
}

impl Keys<'_> {
    fn refusal(&self, key: &str, wanted: &str) -> Error {
        Error::config(format!("lint.{key} in {} is not {wanted}; correct it or remove it", self.path.display()))
    }

    fn texts(&self, key: &str) -> Result<Option<Vec<String>>> {
        let Some(value) = self.members.unless_null(key) else { return Ok(None) };
        let texts = value.list().and_then(|items| items.iter().map(|item| item.text().map(String::from)).collect());
        texts.map(Some).ok_or_else(|| self.refusal(key, r#"a list of texts, such as ["a", "b"]"#))
    }

    fn max_owners(&self) -> Result<usize> {
        let Some(value) = self.members.unless_null("maxOwners") else { return Ok(MAX_OWNERS) };
        let number = value.number().filter(|number| *number >= 0.0);
        number.map(|number| number as usize).ok_or_else(|| self.refusal("maxOwners", "a number from 0 up"))
    }

    fn warns_of_scoped_drift(&self) -> Result<bool> {
        let Some(value) = self.members.get("scopedCodeMiss") else { return Ok(true) };
        match value.text().as_deref() {
            Some("warn") => Ok(true),
            Some("ignore") => Ok(false),
            _ => Err(self.refusal("scopedCodeMiss", r#""warn" or "ignore""#)),
        }
    }
}
