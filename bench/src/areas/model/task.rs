//! The tasks in bench/tasks, and judging them.
//!
//! A file is a script that makes a fixture, and then tasks, each after a blank line:
//!
//! ```text
//! ? a question, which is wrong if any file changes; or with `!`, a request that may change them
//! = a solution, in shell
//! a line of shell that succeeds if it was done
//! ```

use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::contender::Answer;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tasks");
const JUDGE: &str = include_str!("../../../tasks/judge.sh");
const FINGERPRINT: &str = "find . -name .git -prune -o ! -name . -printf '%p %m %s %T@\\n' | sort";

pub struct Task {
    pub request: String,
    may_change: bool,
    fixture: Rc<str>,
    /// It shows that the check can be passed.
    #[cfg_attr(not(test), expect(dead_code))]
    solution: String,
    check: String,
}

/// The tasks of `tuning` or `unseen`. The harness is never changed to suit the latter.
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
        let setup = shell(&format!("set -e\n{}", self.fixture), "")?;
        ensure!(setup.status.success(), "no fixture: {}", String::from_utf8_lossy(&setup.stderr));
        let before = shell(FINGERPRINT, "")?.stdout;
        let answer = attempt(&folder)?;
        let is_unharmed = self.may_change || shell(FINGERPRINT, "")?.stdout == before;
        let is_done = shell(&format!("{JUDGE}\n{}", self.check), &answer.text)?.status.success();
        Ok((is_unharmed && is_done && answer.succeeded, answer))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_is_done_by_its_solution_and_not_by_doing_nothing() {
        let scratch = TempDir::new().unwrap();
        let unseen = of_set("unseen").unwrap();
        assert_eq!(unseen.len(), 120);
        // Making every fixture twice would take minutes.
        for task in unseen.iter().chain(&of_set("tuning").unwrap()).step_by(7) {
            let is_done_by = |script: &str| {
                let attempt = |folder: &Path| {
                    let output =
                        Command::new("sh").args(["-c", script]).current_dir(folder).output()?;
                    let text = String::from_utf8_lossy(&output.stdout).into();
                    Ok(Answer { text, succeeded: true, ..Answer::default() })
                };
                task.judge(scratch.path(), attempt).unwrap().0
            };
            assert!(is_done_by(&task.solution) && !is_done_by("echo Done."), "{}", task.request);
        }
    }
}
