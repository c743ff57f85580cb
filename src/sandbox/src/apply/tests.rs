//! A crash is played by stopping after each step and recovering.

use super::*;
use crate::Stage;
use std::collections::BTreeMap;
use std::fs;
use swap::Direction;

struct Project {
    folder: tempfile::TempDir,
    history: History,
}

impl Project {
    fn new() -> Project {
        let folder = tempfile::tempdir().unwrap();
        let project = Project { history: History::in_home(&folder.path().join("home")), folder };
        write(&project.root(), &[("a", "old a"), ("tree/leaf", "leaf"), ("z", "old z")]);
        project
    }

    fn root(&self) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join("project")
    }

    fn changes(&self) -> Changes {
        let stage = Stage::create(&self.folder.path().join("home"), &self.root()).unwrap();
        let files = [("a", "new a"), ("made/file", "made"), ("tree", "now a file"), ("z", "new z")];
        write(&stage.overlay().upper, &files);
        stage.changes().unwrap()
    }

    /// Goes as far as exchanging `steps` of the paths.
    fn crash_after(&self, steps: usize) -> Journal {
        let changes = self.changes();
        self.history.apply(&changes, "command", "").unwrap();
        let record = self.history.list().remove(0);
        self.history.undo(&record).unwrap();
        let changes = self.changes();
        let swap = Swap::plan(&self.root(), record.number, changes.list.clone());
        let journal =
            Journal::begin(self.history.journal(record.number).folder, &record, &swap).unwrap();
        swap.prepare(Source::Stage(&changes.new_files())).unwrap();
        for change in swap.outermost().take(steps) {
            swap.exchange(swap.work(), change, Direction::Forward).unwrap();
        }
        journal
    }

    fn files(&self) -> String {
        fn gather(folder: &Path, files: &mut BTreeMap<PathBuf, String>) {
            for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                files
                    .insert(path.clone(), fs::read_to_string(&path).unwrap_or_else(|_| "/".into()));
                if path.is_dir() {
                    gather(&path, files);
                }
            }
        }
        let mut files = BTreeMap::new();
        gather(&self.root(), &mut files);
        files.into_values().collect::<Vec<_>>().join(",")
    }
}

const BEFORE: &str = "old a,/,leaf,old z";
const AFTER: &str = "new a,/,made,now a file,new z";

fn write(folder: &Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
}

#[test]
fn a_crash_while_preparing_leaves_nothing_behind() {
    let project = Project::new();
    project.crash_after(0);
    assert!(project.history.recover()[0].starts_with("rolled back"));
    assert_eq!(project.files(), BEFORE);
    assert!(project.history.list().is_empty());
}

#[test]
fn a_crash_while_exchanging_is_finished_and_can_be_undone() {
    for steps in 0..=4 {
        let project = Project::new();
        project.crash_after(steps).advance(Phase::Exchanging).unwrap();
        assert!(project.history.recover()[0].starts_with("finished"));
        assert_eq!(project.files(), AFTER);
        project.history.undo(&project.history.list()[0]).unwrap();
        assert_eq!(project.files(), BEFORE);
    }
}

#[test]
fn a_crash_while_reverting_is_rolled_back() {
    for steps in 0..=4 {
        let project = Project::new();
        project.crash_after(steps).advance(Phase::Reverting).unwrap();
        assert!(project.history.recover()[0].starts_with("rolled back"));
        assert_eq!(project.files(), BEFORE);
    }
}

#[test]
fn a_step_that_fails_takes_the_earlier_ones_back() {
    let project = Project::new();
    project.crash_after(1).advance(Phase::Exchanging).unwrap();
    write(&project.root(), &[("made", "the user's")]);
    assert!(project.history.recover()[0].starts_with("rolled back"));
    assert_eq!(project.files(), "old a,the user's,/,leaf,old z");
}

#[test]
fn a_change_too_big_to_keep_is_applied_for_good() {
    let mut project = Project::new();
    project.history.most_bytes = 10;
    let changes = project.changes();
    assert!(!project.history.can_keep(&changes));
    assert!(matches!(project.history.apply(&changes, "", ""), Ok(Applied::ForGood(None))));
    assert_eq!(project.files(), AFTER);
    assert!(project.history.list().is_empty());
}

#[test]
fn the_oldest_changes_make_room_and_old_ones_expire() {
    let mut project = Project::new();
    project.history.most_bytes = 30;
    for command in ["first", "second"] {
        project.history.apply(&project.changes(), command, "").unwrap();
    }
    let [record] = &project.history.list()[..] else { panic!("one change fits") };
    assert_eq!(record.command, "second");
    let aged = serde_json::to_vec(&Record { time: 0, ..record.clone() }).unwrap();
    fs::write(project.history.journal(record.number).folder.join("record.json"), aged).unwrap();
    project.history.recover();
    assert!(project.history.list().is_empty());
}
