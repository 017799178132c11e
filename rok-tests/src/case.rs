//! A case: a program's files, and where its expected output is kept.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::directives::{self, Marker};
use crate::section::SectionId;

pub struct Case {
    /// The path from the project's root, with a line number for an example in a page.
    pub name: String,
    /// The file that is handed to the compiler.
    pub entry: File,
    /// Modules and data that lie beside the entry.
    pub other_files: Vec<File>,
    pub origin: Origin,
}

pub struct File {
    /// Relative to the case's folder.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

pub enum Origin {
    /// A case of the suite. It must name its sections and expect something.
    Suite { stdout_path: PathBuf },
    /// A program in examples/. It must compile, and it runs if it has expected output.
    Example { stdout_path: PathBuf },
    /// An example in a page. It must compile, and it runs if the page shows its output.
    Page { stdout: Option<String> },
}

impl File {
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }
}

impl Case {
    fn files(&self) -> impl Iterator<Item = &File> {
        std::iter::once(&self.entry).chain(&self.other_files)
    }

    pub fn cites(&self) -> Vec<SectionId> {
        directives::parse(&self.entry.text()).map(|directives| directives.cites).unwrap_or_default()
    }

    /// A filter that reads as a section selects by citation, and any other by path.
    pub fn matches(&self, filter: &str) -> bool {
        match SectionId::parse(filter) {
            Some(section) => self.cites().iter().any(|cited| section.contains(cited)),
            None => self.name.contains(filter),
        }
    }

    pub fn markers(&self) -> Result<Vec<Marker>> {
        let mut markers = Vec::new();
        for file in self.files().filter(|file| file.path.extension().is_some_and(|end| end == "rok")) {
            markers.extend(directives::markers(&file.path, &file.text())?);
        }
        Ok(markers)
    }

    pub fn expected_stdout(&self) -> Result<Option<Vec<u8>>> {
        match &self.origin {
            Origin::Page { stdout } => Ok(stdout.clone().map(String::into_bytes)),
            Origin::Suite { stdout_path } | Origin::Example { stdout_path } => {
                let bytes = stdout_path.exists().then(|| fs::read(stdout_path)).transpose();
                bytes.with_context(|| format!("cannot read {}", stdout_path.display()))
            }
        }
    }

    /// Copies the case, so that nothing that it or the compiler writes lands in the project.
    pub fn copy_into(&self, folder: &Path) -> Result<()> {
        for file in self.files() {
            let path = folder.join(&file.path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, &file.bytes)?;
        }
        Ok(())
    }
}
