//! The tasks in bench/tasks, and judging them.
//!
//! A file is a script that makes a fixture, and then tasks, each after a blank line:
//!
//! ```text
//! ? a question, which is wrong if any file changes; or with `!`, a request that may change them
//! = a solution, in shell
//! a line of shell that succeeds if it was done; or "as solved", for the files that the solution leaves
//! ```

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::contender::Answer;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tasks");
const JUDGE: &str = include_str!("../../../tasks/judge.sh");
const FINGERPRINT: &str = "find . -name .git -prune -o ! -name . -printf '%p %m %s %T@\\n' | sort";
const CONTENTS: &str =
    "find . -name .git -prune -o -printf '%p %m\\n' -type f -exec cksum {} \\; | sort";
const AS_SOLVED: &str = "as solved";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Right,
    /// It said that it could not, and changed nothing.
    GaveUp,
    Wrong,
}

pub struct Task {
    pub request: String,
    may_change: bool,
    fixture: Rc<str>,
    /// It shows that the check can be passed.
    solution: String,
    check: String,
}

/// The tasks of one folder. The harness is tuned on `tuning`, and `unseen` is for its score.
pub fn of_set(set: &str) -> Result<Vec<Task>> {
    let files = fs::read_dir(Path::new(FOLDER).join(set))?.map(|entry| Ok(entry?.path()));
    let mut files = files.collect::<Result<Vec<_>>>()?;
    files.sort();
    let mut tasks = Vec::new();
    for file in files {
        let text = fs::read_to_string(&file)?;
        let is_task = |block: &&str| block.starts_with("? ") || block.starts_with("! ");
        let fixture = text.split("\n\n").take_while(|block| !is_task(block));
        let fixture: Rc<str> = fixture.collect::<Vec<_>>().join("\n\n").into();
        for block in text.split("\n\n").filter(is_task) {
            let parts = block
                .split_once("\n= ")
                .and_then(|(request, rest)| Some((request, rest.split_once('\n')?)));
            let (request, (solution, check)) =
                parts.with_context(|| format!("{}: not a task: {block}", file.display()))?;
            tasks.push(Task {
                request: request[2..].into(),
                may_change: request.starts_with('!'),
                fixture: fixture.clone(),
                solution: solution.into(),
                check: check.into(),
            });
        }
    }
    Ok(tasks)
}

impl Task {
    /// Makes a fresh fixture, has `attempt` work in it, and says how that went.
    pub fn judge(
        &self,
        scratch: &Path,
        attempt: impl FnOnce(&Path) -> Result<Answer>,
    ) -> Result<(Verdict, Answer)> {
        let (_parent, folder) = self.lay_out(scratch)?;
        let before = shell(&folder, FINGERPRINT, "")?.stdout;
        let answer = attempt(&folder)?;
        let is_unchanged = shell(&folder, FINGERPRINT, "")?.stdout == before;
        let is_done = if self.check.trim() == AS_SOLVED {
            let (_parent, solved) = self.lay_out(scratch)?;
            shell(&solved, &self.solution, "")?;
            shell(&solved, CONTENTS, "")?.stdout == shell(&folder, CONTENTS, "")?.stdout
        } else {
            shell(&folder, &format!("{JUDGE}\n{}", self.check), &answer.text)?.status.success()
        };
        let verdict = match answer.succeeded {
            true if is_done && (self.may_change || is_unchanged) => Verdict::Right,
            false if is_unchanged => Verdict::GaveUp,
            _ => Verdict::Wrong,
        };
        Ok((verdict, answer))
    }

    fn lay_out(&self, scratch: &Path) -> Result<(TempDir, PathBuf)> {
        let parent = TempDir::new_in(scratch)?;
        let folder = parent.path().join("project");
        fs::create_dir(&folder)?;
        let setup = shell(&folder, &format!("set -e\n{}", self.fixture), "")?;
        ensure!(setup.status.success(), "no fixture: {}", String::from_utf8_lossy(&setup.stderr));
        Ok((parent, folder))
    }
}

fn shell(folder: &Path, script: &str, answer: &str) -> Result<Output> {
    Ok(Command::new("sh")
        .args(["-c", script])
        .env("ANSWER", answer)
        .current_dir(folder)
        .output()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_is_done_by_its_solution_and_not_by_doing_nothing() {
        let scratch = TempDir::new().unwrap();
        let unseen = of_set("unseen").unwrap();
        let (tuning, conditions) = (of_set("tuning").unwrap(), of_set("conditions").unwrap());
        assert_eq!((unseen.len(), conditions.len()), (120, 60));
        // Making every fixture twice would take minutes.
        for task in unseen.iter().chain(&tuning).step_by(7).chain(&conditions) {
            let is_done_by = |script: &str| {
                let attempt = |folder: &Path| {
                    let text = String::from_utf8_lossy(&shell(folder, script, "")?.stdout).into();
                    Ok(Answer { text, succeeded: true, ..Answer::default() })
                };
                task.judge(scratch.path(), attempt).unwrap().0 == Verdict::Right
            };
            assert!(is_done_by(&task.solution) && !is_done_by("echo Done."), "{}", task.request);
        }
    }
}
