//! The tip of the main branch, as sessions depend on it.
//!
//! Most commits on the main branch change nothing for most sessions. So no session's memo depends on the tip itself. Each
//! listens for what would change its result, and moving the tip raises only that.

use xxhash_rust::xxh3::xxh3_64;

use super::local::SPEC;
use crate::base::sync::Mutex;
use crate::base::{ErrorExt, Result, Run, Shared};
use crate::git::tree::{self, Difference};
use crate::git::{Oid, RepoPath};
use crate::history::{Ancestors, CommitId, History};
use crate::memo::{Cx, Signals};

pub struct MainLine {
    pub history: Shared<History>,
    /// An error is damage, which each session reports for itself.
    tip: Mutex<Result<Option<Tip>>>,
    signals: Signals<Topic>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Tip {
    commit: CommitId,
    /// Its `.spec` folder.
    pub spec_tree: Option<Oid>,
}

/// Any move but a fast-forward raises them all.
#[derive(PartialEq, Eq, Hash)]
enum Topic {
    /// The tip has moved.
    Move,
    /// The commit has come onto the main branch.
    Arrival(CommitId),
    /// The file under `.spec` whose path has this hash has changed.
    Path(u64),
    /// Some file under `.spec` has come or gone.
    Names,
}

/// How a session's HEAD stands to the main branch.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Fork {
    head: Oid,
    /// The merge base. `None` if they share no commit.
    pub base: Option<Oid>,
    /// The commits that the main branch does not have.
    own: Ancestors,
}

pub fn spec_tree(run: &Run, history: &History, commit: CommitId) -> Result<Option<Oid>> {
    history.finder.folder(&history.objects, run, history.tree(commit), b".spec")
}

impl MainLine {
    pub fn new(history: Shared<History>) -> Self {
        Self { history, tip: Mutex::new(Ok(None)), signals: Signals::default() }
    }

    /// Call it before any memo of the run reads this.
    pub fn advance(&self, run: &Run, tip: Result<Option<Oid>>) -> Result<()> {
        let (history, old) = (&self.history, self.tip.lock().clone());
        if tip == old.clone().map(|old| old.map(|old| history.oid(old.commit))) {
            return Ok(());
        }
        let load = |id: Oid| {
            let commit = history.load(run, &id)?;
            Ok(Tip { commit, spec_tree: spec_tree(run, history, commit)? })
        };
        let new = match tip.and_then(|tip| tip.map(load).transpose()) {
            Err(error) if !error.is_damage() => return Err(error),
            new => new,
        };
        let topics = match (&old, &new) {
            (Ok(Some(old)), Ok(Some(new))) => self.topics_of_fast_forward(run, old, new)?,
            _ if old == new => Some(Vec::new()),
            _ => None,
        };
        // Nothing fails from here on, so the tip and the signals move together.
        *self.tip.lock() = new;
        match topics {
            Some(topics) => topics.iter().for_each(|topic| self.signals.raise(topic)),
            None => self.signals.raise_all(),
        }
        Ok(())
    }

    /// `None` if it is none, or the old tree has been pruned.
    fn topics_of_fast_forward(&self, run: &Run, old: &Tip, new: &Tip) -> Result<Option<Vec<Topic>>> {
        let reached = self.history.ancestors(new.commit);
        if !reached.contains(old.commit) {
            return Ok(None);
        }
        let differences = match tree::compare(&self.history.objects, run, SPEC.as_bytes(), old.spec_tree, new.spec_tree)
        {
            Ok(differences) => differences,
            Err(error) => return error.unless_damage(None),
        };
        let mut topics = vec![Topic::Move];
        topics.extend(reached.without(&self.history.ancestors(old.commit)).commits().map(Topic::Arrival));
        topics.extend(differences.iter().map(|difference| Topic::Path(xxh3_64(&difference.path))));
        topics.extend(differences.iter().any(Difference::is_addition_or_deletion).then_some(Topic::Names));
        Ok(Some(topics))
    }

    /// `None` if there is no main branch. A caller who looks into the tip's tree has to listen for what it looks at.
    pub fn fork(&self, cx: &mut Cx, head: CommitId) -> Result<Option<(Tip, Fork)>> {
        let history = &self.history;
        // No fast-forward raises this, and any other move does.
        self.signals.listen(cx, Topic::Arrival(CommitId::MAX));
        let Some(tip) = self.tip.lock().clone()? else { return Ok(None) };
        let (of_head, of_tip) = (history.ancestors(head), history.ancestors(tip.commit));
        let (own, base) = (of_head.without(&of_tip), history.merge_base(tip.commit, head));
        // A commit arrives only with all its ancestors, so the first ones stand for the rest.
        for commit in own.commits().filter(|&it| !history.parents(it).iter().any(|&parent| own.contains(parent))) {
            self.signals.listen(cx, Topic::Arrival(commit));
        }
        // Which of several merge bases git picks can depend on the tip.
        if base.is_some_and(|base| of_head.without(&own).without(&history.ancestors(base)).highest().is_some()) {
            self.signals.listen(cx, Topic::Move);
        }
        Ok(Some((tip, Fork { head: history.oid(head), base: base.map(|base| history.oid(base)), own })))
    }

    pub fn listen_for_path(&self, cx: &mut Cx, path: &RepoPath) {
        self.signals.listen(cx, Topic::Path(xxh3_64(path)));
    }

    pub fn listen_for_names(&self, cx: &mut Cx) {
        self.signals.listen(cx, Topic::Names);
    }
}
