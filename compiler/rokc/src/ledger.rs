//! The list of what builds have put in a target folder, which may also hold the user's own files.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files;
use crate::fingerprint::hash;
use crate::reporter::{Outcome, Stop};

const FILE_NAME: &str = ".rokc-outputs";

/// Paths are relative to the target folder, which is itself the empty path.
#[derive(Default, Serialize, Deserialize)]
struct Entries {
    /// With the hash of what was written.
    files: BTreeMap<OsString, u64>,
    folders: BTreeSet<OsString>,
}

pub struct Ledger {
    target: PathBuf,
    entries: Entries,
    /// Builds of several lone files may share a target folder.
    _lock: Option<File>,
}

impl Ledger {
    /// The ledger of a folder that has been built in.
    pub fn find(target: &Path) -> Option<Self> {
        Some(Self::open(target)).filter(|ledger| ledger.path().is_file())
    }

    /// Makes the target folder if there is none.
    pub fn create(target: &Path) -> Outcome<Self> {
        let is_new = !target.exists();
        files::make_folder(target).map_err(Stop::cannot("write in", target))?;
        let mut ledger = Self::open(target);
        ledger.entries.folders.extend(is_new.then(OsString::new));
        Ok(ledger)
    }

    /// A damaged ledger lists nothing, which errs on the side of keeping files.
    fn open(target: &Path) -> Self {
        let lock = files::lock(target);
        let entries = postcard::from_bytes(&fs::read(target.join(FILE_NAME)).unwrap_or_default());
        Self { target: target.into(), entries: entries.unwrap_or_default(), _lock: lock }
    }

    fn path(&self) -> PathBuf {
        self.target.join(FILE_NAME)
    }

    pub fn lists(&self, file: &Path) -> bool {
        self.entries.files.contains_key(file.as_os_str())
    }

    /// Lists the file first, so that an interrupted build leaves none that is not listed.
    pub fn write(&mut self, file: &Path, contents: &[u8], mode: u32) -> Outcome {
        self.enter(file, contents);
        let path = self.target.join(file);
        self.save().and_then(|()| files::replace(&path, contents, mode)).map_err(Stop::cannot("write", &path))
    }

    /// Writes the files, and removes the others that were written in their folder before.
    pub fn replace_folder(&mut self, folder: &Path, new: &[(PathBuf, String)]) -> Outcome {
        let kept: BTreeSet<&Path> = new.iter().map(|(file, _)| file.as_path()).collect();
        self.remove(|name| name.starts_with(folder) && !kept.contains(name))?;
        new.iter().for_each(|(file, text)| self.enter(file, text.as_bytes()));
        self.save().map_err(Stop::cannot("write", &self.path()))?;
        new.iter().map(|(file, text)| (self.target.join(file), text)).try_for_each(|(path, text)| {
            files::replace(&path, text.as_bytes(), files::PLAIN).map_err(Stop::cannot("write", &path))
        })
    }

    fn enter(&mut self, file: &Path, contents: &[u8]) {
        let new_folders = file.ancestors().skip(1).filter(|folder| !self.target.join(folder).exists());
        self.entries.folders.extend(new_folders.map(OsString::from));
        self.entries.files.insert(file.into(), hash(&contents));
    }

    fn save(&self) -> io::Result<()> {
        files::replace(&self.path(), &postcard::to_stdvec(&self.entries).unwrap_or_default(), files::PLAIN)
    }

    pub fn remove_all(mut self) -> Outcome {
        self.remove(|name| name != Path::new(""))?;
        fs::remove_file(self.path()).map_err(Stop::cannot("remove", &self.path()))?;
        self.remove(|_| true)
    }

    /// Removes the listed files that still hold what was written, then the listed folders that are empty.
    fn remove(&mut self, is_chosen: impl Fn(&Path) -> bool) -> Outcome {
        // The ledger is a file like any other, so it may have come from anywhere.
        let within = |name: &OsString| {
            let is_within = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
            (is_within && is_chosen(name.as_ref())).then(|| self.target.join(name))
        };
        for (name, written) in &self.entries.files {
            let Some(file) = within(name).filter(|file| files::is_regular(file)) else { continue };
            if hash(&files::read(&file)?) == *written {
                fs::remove_file(&file).map_err(Stop::cannot("remove", &file))?;
            }
        }
        self.entries.folders.iter().rev().filter_map(within).for_each(|folder| _ = fs::remove_dir(folder));
        self.entries.files.retain(|name, _| !is_chosen(name.as_ref()));
        Ok(())
    }
}
