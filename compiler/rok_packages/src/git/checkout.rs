//! The files of one commit, in `$ROK_HOME/cache/git/checkouts`.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use fnv::FnvHasher;
use walkdir::{DirEntry, WalkDir};

use super::Commit;
use super::cache::Turn;
use super::command::{git_in, run};
use crate::{Outcome, cannot};

pub(super) struct Checkout<'a> {
    git_folder: &'a Path,
    commit: &'a Commit,
    pub folder: PathBuf,
    /// A file with the hash of the commit's tree, and a checksum of the folder as it was extracted.
    seal: PathBuf,
}

impl<'a> Checkout<'a> {
    pub fn of(git_folder: &'a Path, commit: &'a Commit) -> Self {
        let [folder, seal] = ["checkouts", "seals"].map(|kind| git_folder.join(kind).join(&commit.id));
        Self { git_folder, commit, folder, seal }
    }

    pub fn is_intact(&self) -> bool {
        let recorded = fs::read_to_string(&self.seal);
        recorded.is_ok_and(|recorded| self.seal_of(&self.folder).is_ok_and(|seal| seal == recorded))
    }

    pub fn extract(&self, repository: &Path) -> Outcome {
        let turn = Turn::take(self.git_folder, &self.commit.id)?;
        // Another build may have had its turn first, and may be reading the files by now.
        if self.is_intact() {
            return Ok(());
        }
        let tree = turn.scratch.join("tree");
        fs::create_dir(&tree).map_err(cannot("make", &tree))?;
        let mut extract = git_in(repository);
        extract.current_dir(&tree).env("GIT_INDEX_FILE", turn.scratch.join("index"));
        extract.args(["--work-tree=.", "read-tree", "--reset", "-u", &self.commit.id]);
        run(&mut extract, &format!("check out the commit {}", self.commit.id))?;
        let seal =
            remove_outward_links(&tree).and_then(|()| self.seal_of(&tree)).map_err(cannot("read", &tree))?;
        turn.publish("tree", &self.folder)?;
        let made = fs::create_dir_all(self.git_folder.join("seals"));
        made.and_then(|()| fs::write(&self.seal, seal)).map_err(cannot("write", &self.seal))
    }

    fn seal_of(&self, folder: &Path) -> io::Result<String> {
        let sources = folder.join("src");
        // A plugin is built beside its sources.
        let is_built =
            |entry: &DirEntry| entry.file_name() == "target" && !entry.path().starts_with(&sources);
        let mut hasher = FnvHasher::default();
        for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|it| !is_built(it)) {
            let entry = entry?;
            entry.path().strip_prefix(folder).ok().hash(&mut hasher);
            if entry.file_type().is_file() {
                fs::read(entry.path())?.hash(&mut hasher);
            } else if entry.path_is_symlink() {
                fs::read_link(entry.path())?.hash(&mut hasher);
            }
        }
        Ok(format!("{} {:016x}\n", self.commit.tree, hasher.finish()))
    }
}

/// No path within a checkout is to lead out of it.
fn remove_outward_links(tree: &Path) -> io::Result<()> {
    let real = tree.canonicalize()?;
    for entry in WalkDir::new(tree) {
        let entry = entry?;
        if entry.path_is_symlink() && !entry.path().canonicalize().is_ok_and(|it| it.starts_with(&real)) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
