//! API documentation as HTML, and the examples in doc comments.
//!
//! A [`Site`] has one page for each public module, and needs no server: its links are relative, and its search is a script.

mod code;
mod comments;
mod examples;
mod html;
mod impls;
mod macros;
mod markdown;
mod page;
mod places;

use std::path::PathBuf;

pub use examples::{Example, Expectation, Splices, examples};
use rok_hir::Db;

use crate::html::escape;
use crate::page::SearchEntry;
use crate::places::Places;

const ASSETS: [(&str, &str); 2] =
    [("style.css", include_str!("../assets/style.css")), ("search.js", include_str!("../assets/search.js"))];

pub const FRONT_PAGE: &str = "index.html";

#[derive(Default)]
pub struct Site {
    /// Whether the pages of the standard library will be there to link to.
    has_library: bool,
    /// The folders of the user's packages, which a bundled package of the same name must avoid.
    user_folders: Vec<String>,
    /// The rows of the front page.
    packages: [String; 2],
    files: Vec<(PathBuf, String)>,
    search: Vec<SearchEntry>,
}

impl Site {
    pub fn new(has_library: bool) -> Self {
        Self { has_library, ..Self::default() }
    }

    /// Adds the package being compiled, under this name, and its dependencies.
    pub fn add_package(&mut self, db: &dyn Db, name: &str) {
        self.add(&Places::new(db, name, &[], self.has_library), false);
    }

    /// Adds the standard library, and the bundled packages that the database has read. Call it last.
    pub fn add_library(&mut self, db: &dyn Db) {
        self.add(&Places::new(db, "", &self.user_folders, true), true);
    }

    fn add(&mut self, places: &Places, is_library: bool) {
        for page in places.pages.iter().filter(|page| page.is_library == is_library) {
            let file = format!("{}/{FRONT_PAGE}", page.folder);
            if page.parent.is_none() {
                let summary = markdown::summary(&comments::of_def(places.db, page.module));
                self.packages[usize::from(is_library)] += &html::row(&file, &page.path, &escape(&summary));
                self.user_folders.extend((!is_library).then(|| page.folder.clone()));
            }
            self.files.push((file.into(), page::render(places, page, &mut self.search)));
        }
    }

    /// Each file, by its path within the site.
    pub fn finish(mut self) -> Vec<(PathBuf, String)> {
        let lists =
            ["Packages", "The standard library and the bundled packages"].into_iter().zip(&self.packages);
        let lists = lists.filter(|(_, rows)| !rows.is_empty());
        let main: String = lists.map(|(title, rows)| format!("<h2>{title}</h2><dl>{rows}</dl>")).collect();
        let main = format!("<h1>Documentation</h1>{main}");
        self.files.push((FRONT_PAGE.into(), html::document("Documentation", "", "", &main)));
        let index = format!("const SEARCH_INDEX = {};\n", serde_json::json!(self.search));
        self.files.push(("search-index.js".into(), index));
        self.files.extend(ASSETS.map(|(name, text)| (name.into(), text.into())));
        self.files
    }
}
