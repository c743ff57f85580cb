//! Trying a command, and telling what it would change without changing it.

use super::{GatedCall, Halt, Rung, Task, TaskResult};
use crate::decision::Decision;
use crate::need::Need;
use crate::review::Review;
use aish_protocol::{Outcome, ToolResult, trial};
use aish_sandbox::{Bundle, Change, Changes, Node};
use std::hash::{DefaultHasher, Hash, Hasher};

const MOST_NAMED: usize = 200;

impl GatedCall<'_, '_> {
    /// Runs the task only where nothing that it does can last.
    pub(super) fn try_out(&mut self, rung: Rung, task: &Task) -> Result<TaskResult, Halt> {
        let is_contained = self.needs.iter().all(|need| matches!(need, Need::Read(_)))
            && (rung == Rung::Look
                || rung == Rung::Preview
                    && self.turn.is_draft_blank()
                    && self.turn.sandbox.check_draft().is_ok());
        match is_contained.then(|| self.attempt(rung, task, None)) {
            None | Some(Err(Halt::NoPreview(_))) => {}
            Some(Ok(done)) if done.was_stopped && done.outcome == Outcome::Failed => {}
            Some(result) => return result,
        }
        self.decide(Decision::NotTried);
        Err(ToolResult::failed(trial::IMPOSSIBLE).into())
    }

    pub(super) fn tell_trial(&mut self, changes: &Changes, review: &Review, done: &mut TaskResult) {
        if !changes.matter() {
            return;
        }
        let summary = review.summary();
        self.note(format!("only tried; it would have {summary}"));
        self.decide(Decision::Tried);
        let state = |node: &Node| (node.is_folder(), node.mode, node.owner, node.digest);
        let differs = |change: &&Change| {
            let [before, after] =
                [&change.before, &change.after].map(|node| node.as_ref().map(state));
            let is_cache = matches!(changes.bundle_of(&change.path), Some((_, Bundle::Cache)));
            before != after && !is_cache && !review.is_rewritten_alike(change)
        };
        let differing = changes.list.iter().filter(differs);
        let mut hasher = DefaultHasher::new();
        for change in differing.clone() {
            (&change.path, change.after.as_ref().map(state)).hash(&mut hasher);
        }
        let first_paths = |is_wanted: fn(&Change) -> bool| {
            let wanted = differing.clone().filter(|change| is_wanted(change)).take(MOST_NAMED);
            wanted.map(|change| changes.name(&change.path).to_string_lossy().into_owned()).collect()
        };
        let touched = first_paths(|change| change.before.is_some());
        let removed = first_paths(|change| change.after.is_none());
        let created = first_paths(|change| change.before.is_none());
        let disturbed = self.watched.iter().filter(|word| review.disturbs(word)).cloned().collect();
        let changes = trial::Changes {
            summary,
            digest: hasher.finish(),
            touched,
            removed,
            created,
            disturbed,
        };
        done.remarks.push(changes.to_remark());
    }
}
