//! Decides which page each public item is on.
//!
//! An item is in the module that declares it. If that is private, it is in the first module that re-exports it.

use std::collections::{HashMap, HashSet};

use rok_hir::{AdtKind, Db, DefId, DefKind, Name, Origin, adt_data, exports};

use crate::FRONT_PAGE;
use crate::impls::Impls;

pub struct Page {
    pub module: DefId,
    pub parent: Option<usize>,
    /// As code writes it.
    pub path: String,
    pub folder: String,
    /// Whether it is of the standard library or a bundled package.
    pub is_library: bool,
    /// With the modules within it, by name.
    pub items: Vec<(Name, DefId)>,
    /// Those that are described on another page, or under another name.
    pub reexports: Vec<(Name, DefId)>,
}

impl Page {
    /// The way from it to the top of the site.
    pub fn root(&self) -> String {
        "../".repeat(self.folder.split('/').count())
    }
}

pub struct Home {
    pub page: usize,
    /// Empty for a module.
    pub anchor: String,
}

pub struct Places<'db> {
    pub db: &'db dyn Db,
    pub pages: Vec<Page>,
    pub homes: HashMap<DefId, Home>,
    pub impls: Impls,
    has_library: bool,
}

impl<'db> Places<'db> {
    /// The local package is left out if its name is empty. No package gets one of the `taken` folders.
    pub fn new(db: &'db dyn Db, local_name: &str, taken: &[String], has_library: bool) -> Self {
        let mut places =
            Self { db, pages: vec![], homes: HashMap::new(), impls: Impls::default(), has_library };
        let mut taken: HashSet<String> = taken.iter().cloned().collect();
        for (root, origin) in exports::package_roots(db) {
            let tops = match origin {
                Origin::Stdlib => exports::of_module(db, root)
                    .into_iter()
                    .map(|(name, it)| (format!("rok::{name}"), it))
                    .collect(),
                Origin::Local if local_name.is_empty() => vec![],
                Origin::Local => vec![(local_name.replace(|it: char| !it.is_alphanumeric(), "_"), root)],
                Origin::Dependency | Origin::Bundled => vec![(root.name(db).to_string(), root)],
            };
            for (path, module) in tops {
                let mut folder = path.replace("::", "-");
                while !taken.insert(folder.clone()) {
                    folder += "-2";
                }
                places.add_page(module, None, path, folder, origin.ships_with_compiler());
            }
        }
        let exported = places.add_declared(0, vec![]);
        places.add_reexported(exported);
        places.pages.iter_mut().for_each(|page| page.items.sort_by_key(|(name, _)| name.as_str()));
        places.impls = Impls::new(&places);
        places
    }

    fn add_page(
        &mut self,
        module: DefId,
        parent: Option<usize>,
        path: String,
        folder: String,
        is_library: bool,
    ) {
        self.homes.insert(module, Home { page: self.pages.len(), anchor: String::new() });
        self.pages.push(Page { module, parent, path, folder, is_library, items: vec![], reexports: vec![] });
    }

    fn add_item(&mut self, page: usize, name: Name, def: DefId) {
        self.pages[page].items.push((name, def));
        let Page { path, folder, is_library, .. } = &self.pages[page];
        if def.kind(self.db) == DefKind::Module {
            self.add_page(
                def,
                Some(page),
                format!("{path}::{name}"),
                format!("{folder}/{name}"),
                *is_library,
            );
        } else {
            self.homes.insert(def, Home { page, anchor: format!("{}.{name}", keyword(self.db, def)) });
        }
    }

    /// Fills the pages from `first` on with what their modules declare, and adds what else they export to `others`.
    fn add_declared(
        &mut self,
        first: usize,
        mut others: Vec<(usize, Name, DefId)>,
    ) -> Vec<(usize, Name, DefId)> {
        let (db, mut page) = (self.db, first);
        while let Some(module) = self.pages.get(page).map(|page| page.module) {
            for (name, def) in exports::of_module(db, module) {
                if def.parent(db) == Some(module) && def.name(db) == name && !self.homes.contains_key(&def) {
                    self.add_item(page, name, def);
                } else {
                    others.push((page, name, def));
                }
            }
            page += 1;
        }
        others
    }

    fn add_reexported(&mut self, mut exported: Vec<(usize, Name, DefId)>) {
        let mut next = 0;
        while let Some(&(page, name, def)) = exported.get(next) {
            if self.homes.contains_key(&def) {
                self.pages[page].reexports.push((name, def));
            } else {
                let first_new = self.pages.len();
                self.add_item(page, name, def);
                exported = self.add_declared(first_new, exported);
            }
            next += 1;
        }
    }

    /// Absent if the item is private, or its page is not being written.
    pub fn href(&self, from: &Page, def: DefId) -> Option<String> {
        self.homes.get(&def).and_then(|home| self.href_of(from, home))
    }

    pub fn href_of(&self, from: &Page, Home { page, anchor }: &Home) -> Option<String> {
        let to = Some(&self.pages[*page]).filter(|to| self.has_library || !to.is_library)?;
        Some(match anchor.as_str() {
            "" => format!("{}{}/{FRONT_PAGE}", from.root(), to.folder),
            _ if to.module == from.module => format!("#{anchor}"),
            _ => format!("{}{}/{FRONT_PAGE}#{anchor}", from.root(), to.folder),
        })
    }
}

/// The word that declares it.
pub fn keyword(db: &dyn Db, def: DefId) -> &'static str {
    match def.kind(db) {
        DefKind::Module => "mod",
        DefKind::Adt => match adt_data(db, def).kind {
            AdtKind::Struct => "struct",
            AdtKind::Enum => "enum",
            AdtKind::Union => "union",
        },
        DefKind::Trait => "trait",
        DefKind::Impl => "impl",
        DefKind::Function => "fn",
        DefKind::Const => "const",
        DefKind::Static => "static",
        DefKind::Alias => "type",
    }
}
