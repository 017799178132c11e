//! Follows a manifest to every package that it may need, whatever the features are.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rok_diagnostics::{Code, Diagnostic, Span};

use crate::git::{Cache, Commit, GitSource};
use crate::lock::{self, Pin, Pins};
use crate::manifest::{Dependency, Manifest};
use crate::order::{describe_cycle, topological};
use crate::rokon::Text;
use crate::{
    LIBRARY_ROOT, Outcome, PROGRAM_ROOT, Project, Reader, Request, Source, Update, code_name, codes,
    name_from,
};

const MAX_PACKAGES: usize = 4096;

pub struct Node {
    pub name: String,
    /// It is canonical.
    pub folder: PathBuf,
    pub manifest: Manifest,
    /// The node of each of the manifest's dependencies. Only the root has those of `dev_deps`.
    pub edges: Vec<usize>,
    /// The checkout that it is in, if it was fetched.
    checkout: Option<PathBuf>,
    /// The repository, if it is itself a git dependency.
    location: Option<OsString>,
    /// The first dependency on it.
    declared_at: Option<Span>,
}

impl Node {
    /// The canonical form of a path that its manifest has. In a fetched package, it must stay within the checkout.
    pub fn locate(&self, base: &Path, written: &Text, code: Code) -> Outcome<PathBuf> {
        let wrong = |message| Diagnostic::error(code, written.span, message);
        let path = base.join(&written.value).canonicalize().map_err(|cause| {
            wrong(format!("cannot find `{}`: {cause}", written.value))
                .help("a path is relative to its manifest")
        })?;
        if self.checkout.as_ref().is_some_and(|checkout| !path.starts_with(checkout)) {
            return Err(wrong(format!("`{}` is outside the repository of `{}`", written.value, self.name)));
        }
        Ok(path)
    }
}

pub struct Graph {
    /// The root comes first.
    pub nodes: Vec<Node>,
    /// Each node after its dependencies.
    pub order: Vec<usize>,
    pub pins: Pins,
}

pub struct Loader<'a, 'r> {
    reader: &'a mut Reader<'r>,
    request: &'a Request<'a>,
    cache: Cache<'a>,
    /// As it is shown.
    lock_file: PathBuf,
    old_pins: &'a Pins,
    pins: Pins,
    nodes: Vec<Node>,
    by_name: HashMap<String, usize>,
}

impl<'a, 'r> Loader<'a, 'r> {
    pub fn new(
        reader: &'a mut Reader<'r>,
        request: &'a Request<'a>,
        lock_file: &Path,
        old_pins: &'a Pins,
    ) -> Self {
        let (cache, lock_file) = (Cache::new(request.is_offline, request.announce), reader.shown(lock_file));
        Self {
            reader,
            request,
            cache,
            lock_file,
            old_pins,
            pins: Pins::new(),
            nodes: vec![],
            by_name: HashMap::new(),
        }
    }

    /// Breadth first, so that the root's spelling of a source is the one that is pinned.
    pub fn load(mut self, project: &Project) -> Outcome<Graph> {
        let file_name = || name_from(&project.path.file_stem().unwrap_or_default().to_string_lossy());
        let name = project.manifest.name.clone().unwrap_or_else(file_name);
        if !project.is_script && project.path.join(LIBRARY_ROOT).is_file() {
            self.by_name.insert(code_name(&name), 0);
        }
        let (folder, manifest) = (project.path.clone(), project.manifest.clone());
        self.nodes.push(Node {
            name,
            folder,
            manifest,
            edges: vec![],
            checkout: None,
            location: None,
            declared_at: None,
        });
        let mut next = 0;
        while let Some(node) = self.nodes.get(next) {
            node.manifest.refuse_native()?;
            let dependencies = node.manifest.dependencies.clone();
            for dependency in dependencies.iter().filter(|it| next == 0 || !it.declared.is_dev) {
                let placed = |error: Diagnostic| {
                    if error.primary.is_some() { error } else { error.at(dependency.span) }
                };
                let target = self.follow(next, dependency).map_err(placed)?;
                self.nodes[next].edges.push(target);
            }
            next += 1;
        }
        let Self { nodes, pins, .. } = self;
        let order = topological(&nodes.iter().map(|node| node.edges.clone()).collect::<Vec<_>>()).map_err(
            |cycle| {
                let (node, edge) = cycle[cycle.len() - 1];
                let message =
                    format!("packages form a cycle: {}", describe_cycle(&cycle, |node| &nodes[node].name));
                Diagnostic::error(codes::CYCLE, nodes[node].manifest.dependencies[edge].span, message)
                    .help("move what they share into a package of its own")
            },
        )?;
        Ok(Graph { nodes, order, pins })
    }

    /// The node of a dependency of the node `from`.
    fn follow(&mut self, from: usize, dependency: &Dependency) -> Outcome<usize> {
        let known = self.by_name.get(&code_name(&dependency.declared.name)).copied();
        match &dependency.declared.source {
            Source::Version(_) => Err(Diagnostic::unsupported(dependency.span, "packages from a registry")
                .help("name its repository with `Dep::git(\"URL\")`, or its folder with `Dep::path(\"FOLDER\")`")),
            Source::Path(path) => {
                let written = Text { value: path.clone(), span: dependency.span };
                let folder = self.nodes[from].locate(&dependency.folder, &written, codes::NO_LIBRARY)?;
                match known {
                    _ if folder == self.nodes[0].folder => Ok(0),
                    Some(known) if self.nodes[known].folder == folder => Ok(known),
                    Some(known) => Err(self.conflict(known, dependency)),
                    None => self.add(dependency, folder, self.nodes[from].checkout.clone(), None),
                }
            }
            Source::Git(source) if source.is_relative() && self.nodes[from].checkout.is_some() => {
                let message = format!("`{}` is relative, which means nothing in a fetched package", source.url);
                Err(Diagnostic::error(codes::NO_LIBRARY, dependency.span, message).help("write the whole URL"))
            }
            Source::Git(source) => {
                let location = source.location(&dependency.folder);
                match known {
                    Some(known) if self.is_same_commit(known, source, &location)? => Ok(known),
                    Some(known) => Err(self.conflict(known, dependency)),
                    None => {
                        let folder = self.fetch(&dependency.declared.name, source, &location)?;
                        self.add(dependency, folder.clone(), Some(folder), Some(location))
                    }
                }
            }
        }
    }

    fn is_same_commit(&mut self, known: usize, source: &GitSource, location: &OsString) -> Outcome<bool> {
        let node = &self.nodes[known];
        let pin = self.pins.get(&node.name).filter(|_| node.location.as_ref() == Some(location));
        let Some(pin) = pin else { return Ok(false) };
        Ok(pin.source.reference == source.reference
            || self.cache.last_seen(location, &source.reference)?.as_ref() == Some(&pin.commit)
            || self.cache.newest(location, &source.reference)? == pin.commit)
    }

    fn conflict(&self, known: usize, dependency: &Dependency) -> Diagnostic {
        let message = format!("two different packages are named `{}`", dependency.declared.name);
        let error = Diagnostic::error(codes::CONFLICT, dependency.span, message);
        match self.nodes[known].declared_at {
            Some(first) => {
                error.also(first, "this is the other").help("give both the same source, or rename one")
            }
            None => error.note("the other is the package being built").help("rename one"),
        }
    }

    /// Pins a git dependency, and gives the folder of its files.
    fn fetch(&mut self, name: &str, source: &GitSource, location: &OsString) -> Outcome<PathBuf> {
        let old = self.old_pins.get(name).filter(|pin| pin.source == *source).map(|pin| &pin.commit);
        let is_to_move = match &self.request.update {
            Update::Nothing => false,
            Update::All => true,
            Update::Named(names) => names.iter().any(|named| code_name(named) == code_name(name)),
        };
        let commit = match old {
            None if self.request.is_locked => return Err(locked(&self.lock_file, &format!("pin `{name}`"))),
            Some(old) if !is_to_move => old.clone(),
            _ => self.cache.newest(location, &source.reference)?,
        };
        let folder = self.cache.checkout(location, &source.reference, &commit)?.ok_or_else(|| {
            let message =
                format!("the commit {} of `{name}` does not have the tree that is pinned", commit.id);
            lock::damaged(crate::error(codes::LOCK, message), &self.lock_file)
        })?;
        self.announce_pin(name, old, &commit);
        self.pins.insert(name.into(), Pin { source: source.clone(), commit });
        Ok(folder)
    }

    fn announce_pin(&self, name: &str, old: Option<&Commit>, new: &Commit) {
        match old {
            _ if self.request.is_locked || old == Some(new) => {}
            Some(old) => {
                (self.request.announce)("Updating", &format!("{name} from {:.8} to {:.8}", old.id, new.id))
            }
            None => (self.request.announce)("Locking", &format!("{name} at {:.8}", new.id)),
        }
    }

    fn add(
        &mut self,
        dependency: &Dependency,
        folder: PathBuf,
        checkout: Option<PathBuf>,
        location: Option<OsString>,
    ) -> Outcome<usize> {
        let name = dependency.declared.name.clone();
        if !folder.join(LIBRARY_ROOT).is_file() {
            let kind = if folder.join(PROGRAM_ROOT).is_file() {
                "a program, not a library"
            } else {
                "not a library"
            };
            return Err(crate::error(
                codes::NO_LIBRARY,
                format!("`{name}` is {kind}: it has no `{LIBRARY_ROOT}`"),
            ));
        }
        if self.nodes.len() > MAX_PACKAGES {
            return Err(crate::error(
                Code::LIMIT,
                format!("a build cannot have more than {MAX_PACKAGES} dependencies"),
            ));
        }
        let manifest = Manifest::in_folder(self.reader, &folder)?.unwrap_or_default();
        self.by_name.insert(code_name(&name), self.nodes.len());
        let declared_at = Some(dependency.span);
        self.nodes.push(Node { name, folder, manifest, edges: vec![], checkout, location, declared_at });
        Ok(self.nodes.len() - 1)
    }
}

/// `change` completes "would have to ..".
pub fn locked(lock_file: &Path, change: &str) -> Diagnostic {
    let message = format!("`{}` would have to {change}, which `--locked` forbids", lock_file.display());
    crate::error(codes::LOCKED, message).help("run `rok deps` without `--locked`, and commit the lock file")
}
