//! Where a previewed command's writes land, and what they amount to.

mod compare;
mod node;

pub use node::{Change, FileKind, Node};

use crate::confine::Overlay;
use crate::error::{Context, Result};
use crate::scratch::{self, Scratch};
use std::collections::HashMap;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

/// The folder of aish's home that holds the stages.
const STAGES: &str = "previews";

/// The upper layer of an overlay on the working root. Dropping it discards the writes.
#[derive(Debug)]
pub struct Stage {
    root: PathBuf,
    folder: Scratch,
    /// The upper layer's top as it was made, whose time is that of the preview's start.
    top: Node,
}

/// What a preview did, in order of path, with the stage that holds the new files.
#[derive(Debug)]
pub struct Changes {
    pub list: Vec<Change>,
    /// A file that the user changed while the command ran.
    pub(crate) overtaken: Option<PathBuf>,
    stage: Stage,
}

impl Stage {
    pub(crate) fn create(aish_home: &Path, root: &Path) -> Result<Stage> {
        let stages = aish_home.join(STAGES);
        DirBuilder::new().recursive(true).mode(0o700).create(&stages).at(&stages)?;
        let folder = Scratch::within(&stages)?;
        let (upper, work) = (folder.path().join("upper"), folder.path().join("work"));
        fs::create_dir(&upper).and_then(|()| fs::create_dir(work)).at(folder.path())?;
        // The overlay shows this folder's mode, owner and times as the root's.
        crate::apply::dress(&upper, &Node::of(&root.metadata().at(root)?), root).at(&upper)?;
        let top = Node::of(&upper.metadata().at(&upper)?);
        Ok(Stage { root: root.to_owned(), folder, top })
    }

    /// Removes the stages that a crash left behind.
    pub fn sweep(aish_home: &Path) {
        scratch::sweep(&aish_home.join(STAGES));
    }

    pub(crate) fn overlay(&self) -> Overlay {
        Overlay {
            root: self.root.clone(),
            upper: self.upper(),
            work: self.folder.path().join("work"),
        }
    }

    fn upper(&self) -> PathBuf {
        self.folder.path().join("upper")
    }

    /// To be called once the command and all that it started have ended.
    pub fn changes(self) -> Result<Changes> {
        let list = compare::changes(&self.root, &self.upper(), &self.top)?;
        let now = nix::time::ClockId::CLOCK_REALTIME.now().during("the clock")?;
        // A time in the future is a wrong clock's, and says nothing.
        let during_run = |node: &Node| {
            self.top.changed < node.changed && node.changed <= (now.tv_sec(), now.tv_nsec())
        };
        let overtaken = list.iter().find(|change| {
            change.before.as_ref().is_some_and(|node| !node.is_folder() && during_run(node))
        });
        Ok(Changes { overtaken: overtaken.map(|change| change.path.clone()), list, stage: self })
    }
}

impl Changes {
    pub fn root(&self) -> &Path {
        &self.stage.root
    }

    /// The folder under which the new versions lie, at their paths.
    pub fn new_files(&self) -> PathBuf {
        self.stage.upper()
    }

    /// The bytes that would have to be kept for an undo.
    pub fn old_bytes(&self) -> u64 {
        self.list.iter().filter_map(|change| change.before.as_ref()).map(Node::bytes).sum()
    }

    /// Pairs each deleted file with a created one of the same content, as positions in the list.
    pub fn renames(&self) -> Vec<(usize, usize)> {
        let mut created: HashMap<_, HashMap<_, Vec<_>>> = HashMap::new();
        let shape = |node: &Node| (node.kind, node.size, (node.size == 0).then_some(node.modified));
        for (position, change) in self.list.iter().enumerate().rev() {
            if let (None, Some(node @ Node { digest: Some(digest), .. })) =
                (&change.before, &change.after)
            {
                created.entry(shape(node)).or_default().entry(*digest).or_default().push(position);
            }
        }
        let pair = |(position, change): (usize, &Change)| {
            let node = change.before.as_ref().filter(|_| change.after.is_none())?;
            let candidates = created.get_mut(&shape(node))?;
            let digest = node.digest_at(&self.root().join(&change.path)).ok()??;
            Some((position, candidates.get_mut(&digest)?.pop()?))
        };
        self.list.iter().enumerate().filter_map(pair).collect()
    }
}
