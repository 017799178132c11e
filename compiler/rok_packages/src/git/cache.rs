//! The bare repositories in `$ROK_HOME/cache/git/db`, one for each URL, which all packages share.
//!
//! Whatever changes an entry of the cache holds its lock, builds it in a scratch folder, and renames it into place.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::hash::Hasher;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use fnv::FnvHasher;
use rok_diagnostics::Diagnostic;
use walkdir::WalkDir;

use super::checkout::Checkout;
use super::command::{attempt, git, git_in, run};
use super::{Commit, Reference};
use crate::{Outcome, cannot, codes, error, name_from};

/// Where the commit of the remote `HEAD` is kept.
const DEFAULT_BRANCH: &str = "refs/rok/HEAD";
const MAX_NAME_LENGTH: usize = 40;

pub fn cache_folder() -> Outcome<PathBuf> {
    let given = std::env::var_os("ROK_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let home = given.or_else(|| Some(std::env::home_dir()?.join(".rok")));
    let home = home
        .ok_or_else(|| error(codes::FILE, "there is no home folder for the cache").help("set `ROK_HOME`"))?;
    Ok(std::path::absolute(&home).map_err(cannot("find", &home))?.join("cache"))
}

/// A plain file name that stands for a URL or a path.
pub fn entry_name(location: &OsStr) -> String {
    let mut hasher = FnvHasher::default();
    hasher.write(location.as_encoded_bytes());
    let stem = name_from(&Path::new(location).file_stem().unwrap_or_default().to_string_lossy());
    format!("{stem:.MAX_NAME_LENGTH$}-{:016x}", hasher.finish())
}

pub struct Cache<'a> {
    is_offline: bool,
    announce: &'a dyn Fn(&str, &str),
    /// The refspecs that this run has fetched, by repository.
    fetched: HashSet<(PathBuf, String)>,
}

/// The right to change one entry of the cache, which others wait for.
pub(super) struct Turn {
    /// Empty at first, whatever an interrupted turn left in it.
    pub scratch: PathBuf,
    _lock: File,
}

impl Turn {
    pub fn take(git_folder: &Path, entry: &str) -> Outcome<Self> {
        let (locks, scratch) = (git_folder.join("locks"), git_folder.join("scratch").join(entry));
        let lock = fs::create_dir_all(&locks).and_then(|()| File::create(locks.join(entry)));
        let lock = lock.and_then(|file| file.lock().map(|()| file)).map_err(cannot("write in", &locks))?;
        remove_folder(&scratch)?;
        fs::create_dir_all(&scratch).map_err(cannot("make", &scratch))?;
        Ok(Self { scratch, _lock: lock })
    }

    /// Moves a folder of the scratch folder into the cache, in place of any that is there.
    pub fn publish(&self, name: &str, to: &Path) -> Outcome {
        if to.symlink_metadata().is_ok() {
            fs::rename(to, self.scratch.join("replaced")).map_err(cannot("replace", to))?;
        }
        let made = to.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::rename(self.scratch.join(name), to)).map_err(cannot("write", to))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        _ = remove_folder(&self.scratch);
    }
}

fn remove_folder(folder: &Path) -> Outcome {
    match fs::remove_dir_all(folder) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.map_err(cannot("remove", folder)),
    }
}

struct Repository<'a> {
    url: &'a OsStr,
    git_folder: PathBuf,
    name: String,
    path: PathBuf,
}

impl<'a> Repository<'a> {
    fn of(url: &'a OsStr) -> Outcome<Self> {
        let (git_folder, name) = (cache_folder()?.join("git"), entry_name(url));
        Ok(Self { url, path: git_folder.join("db").join(&name), git_folder, name })
    }

    fn commit(&self, revision: &str) -> Outcome<Option<Commit>> {
        let parse = |revision: String| {
            let arguments = ["rev-parse", "--verify", "--quiet", "--end-of-options", &revision];
            attempt(git_in(&self.path).args(arguments)).map(Result::ok)
        };
        let Some(id) = parse(format!("{revision}^{{commit}}"))? else { return Ok(None) };
        Ok(parse(format!("{id}^{{tree}}"))?.map(|tree| Commit { id, tree }))
    }

    fn fetch(&self, refspecs: &str) -> Outcome {
        let turn = Turn::take(&self.git_folder, &self.name)?;
        if !self.path.join("HEAD").is_file() {
            let init = ["init", "--quiet", "--bare", "--template=", "--object-format=sha1", "db"];
            run(git().current_dir(&turn.scratch).args(init), "make a repository in the cache")?;
            turn.publish("db", &self.path)?;
        }
        // A git that was killed leaves these, and they would stop every later one.
        let files = WalkDir::new(&self.path).into_iter().flatten();
        files.filter(|file| file.path().extension() == Some("lock".as_ref())).for_each(|stale| {
            _ = fs::remove_file(stale.path());
        });
        let mut fetch = git_in(&self.path);
        fetch.args(["fetch", "--quiet", "--force", "--prune", "--no-tags", "--update-shallow", "--"]);
        run(fetch.arg(self.url).args(refspecs.split(' ')), &format!("fetch `{}`", self.url.display()))
            .map(drop)
    }
}

impl<'a> Cache<'a> {
    pub fn new(is_offline: bool, announce: &'a dyn Fn(&str, &str)) -> Self {
        Self { is_offline, announce, fetched: HashSet::new() }
    }

    fn fetch(&mut self, repository: &Repository, refspecs: &str) -> Outcome {
        if self.is_offline || self.fetched.contains(&(repository.path.clone(), refspecs.into())) {
            return Ok(());
        }
        (self.announce)("Fetching", &repository.url.to_string_lossy());
        repository.fetch(refspecs)?;
        self.fetched.insert((repository.path.clone(), refspecs.into()));
        Ok(())
    }

    /// The commit that a reference means now, or meant at the last fetch if the network is not to be used.
    pub fn newest(&mut self, url: &OsStr, reference: &Reference) -> Outcome<Commit> {
        let (repository, revision) = (Repository::of(url)?, revision(reference));
        let refspecs = match revision.as_str() {
            DEFAULT_BRANCH => format!("+HEAD:{DEFAULT_BRANCH}"),
            _ => "+refs/heads/*:refs/heads/* +refs/tags/*:refs/tags/*".into(),
        };
        self.fetch(&repository, &refspecs)?;
        let mut found = repository.commit(&revision)?;
        // A server may also give a commit that is on no branch.
        if let (None, Reference::Revision(name)) = (&found, reference) {
            let kept_as = format!("refs/rok/revisions/{name}");
            _ = self.fetch(&repository, &format!("+{name}:{kept_as}"));
            found = repository.commit(&kept_as)?;
        }
        let (kind, name) = reference.field().unwrap_or(("branch", "HEAD"));
        found.ok_or_else(|| self.missing(url, &format!("{kind} `{name}`")))
    }

    /// What a reference meant at the last fetch.
    pub fn last_seen(&self, url: &OsStr, reference: &Reference) -> Outcome<Option<Commit>> {
        Repository::of(url)?.commit(&revision(reference))
    }

    /// The canonical path of a folder with the commit's files. Absent if the commit has another tree.
    pub fn checkout(
        &mut self,
        url: &OsStr,
        reference: &Reference,
        commit: &Commit,
    ) -> Outcome<Option<PathBuf>> {
        let repository = Repository::of(url)?;
        let checkout = Checkout::of(&repository.git_folder, commit);
        if !checkout.is_intact() {
            let mut found = repository.commit(&commit.id)?;
            if found.is_none() {
                // The tag or the branch may be gone, while the commit is not.
                _ = self.newest(url, reference);
                found = repository.commit(&commit.id)?;
            }
            let found =
                found.map_or_else(|| self.newest(url, &Reference::Revision(commit.id.clone())), Ok)?;
            if found != *commit {
                return Ok(None);
            }
            checkout.extract(&repository.path)?;
        }
        checkout.folder.canonicalize().map(Some).map_err(cannot("read", &checkout.folder))
    }

    fn missing(&self, url: &OsStr, what: &str) -> Diagnostic {
        let url = url.display();
        if !self.is_offline {
            return error(codes::FETCH, format!("`{url}` has no {what}"));
        }
        error(codes::FETCH, format!("the {what} of `{url}` is not in the cache"))
            .help("run `rok deps` without `--offline` to fetch it")
    }
}

fn revision(reference: &Reference) -> String {
    match reference {
        Reference::Revision(name) if name != "HEAD" => name.clone(),
        Reference::Default | Reference::Revision(_) => DEFAULT_BRANCH.into(),
        Reference::Tag(name) => format!("refs/tags/{name}"),
        Reference::Branch(name) => format!("refs/heads/{name}"),
    }
}
