//! The tasks in bench/tasks, and judging them.
//!
//! A task is a line that begins with `? `, and then a line of shell that succeeds if it was done.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::contender::Answer;

const JUDGE: &str = include_str!("../../../tasks/judge.sh");
const WORKSPACE: &str = include_str!("../../../tasks/workspace.sh");
const REPOSITORY: &str = include_str!("../../../tasks/repository.sh");
const FINGERPRINT: &str = "find . -name .git -prune -o ! -name . -printf '%p %m %s %T@\\n' | sort";

pub struct Area {
    pub name: &'static str,
    tasks: &'static str,
    fixture: &'static str,
    /// A task that is only a question is wrong if a file has changed.
    may_change: bool,
}

macro_rules! area {
    ($name:literal, $fixture:expr, $may_change:expr) => {
        Area {
            name: $name,
            tasks: include_str!(concat!("../../../tasks/", $name, ".txt")),
            fixture: $fixture,
            may_change: $may_change,
        }
    };
}

const AREAS: &[Area] = &[
    area!("files", WORKSPACE, false),
    area!("text", WORKSPACE, false),
    area!("logs", WORKSPACE, false),
    area!("system", WORKSPACE, false),
    area!("knowledge", WORKSPACE, false),
    area!("git", REPOSITORY, false),
    area!("git-edits", REPOSITORY, true),
    area!("edits", WORKSPACE, true),
    area!("steps", WORKSPACE, true),
];

pub struct Task {
    pub area: &'static Area,
    pub request: &'static str,
    check: &'static str,
    /// Every second task. The harness is never changed to suit these.
    pub unseen: bool,
}

pub fn all() -> Vec<Task> {
    let of_area = |area: &'static Area| {
        let blocks = area.tasks.strip_prefix("? ").unwrap_or_default().split("\n? ");
        let pairs = blocks.filter_map(|block| block.split_once('\n')).enumerate();
        pairs.map(move |(index, (request, check))| Task {
            area,
            request,
            check,
            unseen: index % 2 == 1,
        })
    };
    AREAS.iter().flat_map(of_area).collect()
}

impl Task {
    /// Makes a fresh fixture, has `attempt` work in it, and says whether the task was done.
    pub fn judge(
        &self,
        scratch: &Path,
        attempt: impl FnOnce(&Path) -> Result<Answer>,
    ) -> Result<(bool, Answer)> {
        let parent = TempDir::new_in(scratch)?;
        let folder = parent.path().join("project");
        fs::create_dir(&folder)?;
        let shell = |script: &str, answer: &str| -> Result<Output> {
            Ok(Command::new("sh")
                .args(["-c", script])
                .env("ANSWER", answer)
                .current_dir(&folder)
                .output()?)
        };
        let setup = shell(&format!("set -e\n{}", self.area.fixture), "")?;
        ensure!(setup.status.success(), "no fixture: {}", String::from_utf8_lossy(&setup.stderr));
        let before = shell(FINGERPRINT, "")?.stdout;
        let answer = attempt(&folder)?;
        let is_unharmed = self.area.may_change || shell(FINGERPRINT, "")?.stdout == before;
        let is_done = shell(&format!("{JUDGE}\n{}", self.check), &answer.text)?.status.success();
        Ok((is_unharmed && is_done && answer.succeeded, answer))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_task_is_done_by_doing_nothing() {
        let scratch = TempDir::new().unwrap();
        let tasks = all();
        assert_eq!((tasks.len(), tasks.iter().filter(|task| task.unseen).count()), (120, 60));
        for task in tasks {
            let idle = |_: &Path| {
                Ok(Answer { text: "Done.".into(), succeeded: true, ..Answer::default() })
            };
            assert!(!task.judge(scratch.path(), idle).unwrap().0, "{}", task.request);
        }
    }
}
