//! The manifest of a script: a `rokon` block in the `//!` lines at the top of each of its files.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rok_diagnostics::{Diagnostic, FileId, Span};
use rok_syntax::ast::{self, AttributeArgument, AttributeInput, ExprKind, ItemKind, Literal};

use crate::manifest::Manifest;
use crate::{Declaration, Outcome, Reader, code_name, codes, rokon};

pub const COMMENT: &str = "//!";
pub const FENCE: &str = "```";

/// The start of a file, as far as its code.
pub struct Header {
    /// After the shebang line and the `//!` lines.
    pub end: usize,
    pub block: Option<Block>,
}

pub struct Block {
    /// With those of the fences.
    pub lines: Range<usize>,
    /// The file as far as the block's end, with spaces for all but the ROKON, which so keeps its places.
    pub code: String,
}

impl Header {
    pub fn of(file: FileId, text: &str) -> Outcome<Self> {
        let (mut header, mut code) = (Header { end: 0, block: None }, String::new());
        // The line of the fence that is open, and whether it is that of a manifest.
        let mut open: Option<(Span, bool)> = None;
        for line in text.split_inclusive('\n') {
            let (start, end) = (code.len(), code.len() + line.len());
            let comment = line.trim_start().strip_prefix(COMMENT);
            let is_shebang = start == 0 && line.starts_with("#!") && !line.starts_with("#![");
            if comment.is_some() || is_shebang {
                header.end = end;
            } else if !line.trim().is_empty() && !line.trim_start().starts_with("//") {
                break;
            }
            let fence = comment.and_then(|comment| comment.trim().strip_prefix(FENCE));
            let is_code = fence.is_none() && matches!(open, Some((_, true)));
            let kept = comment.filter(|_| is_code).unwrap_or(if line.ends_with('\n') { "\n" } else { "" });
            code.extend([&" ".repeat(line.len() - kept.len()), kept]);
            let Some(language) = fence else { continue };
            let span = Span { file, start: start as u32, end: (start + line.trim_end().len()) as u32 };
            match open.take() {
                None if language.trim() == "rokon" && header.block.is_some() => {
                    return Err(Diagnostic::error(
                        codes::MANIFEST,
                        span,
                        "a file can have only one `rokon` block",
                    ));
                }
                None => open = Some((span, language.trim() == "rokon")),
                Some((first, true)) => {
                    header.block = Some(Block { lines: first.start as usize..end, code: code.clone() })
                }
                Some(_) => {}
            }
        }
        if let Some((fence, true)) = open {
            let error = Diagnostic::error(codes::SYNTAX, fence, "this `rokon` block is never closed");
            return Err(error.help(format!(
                "start each of its lines with `{COMMENT}`, and end it with `{COMMENT} {FENCE}`"
            )));
        }
        Ok(header)
    }
}

/// A script's root file, and those of its modules.
pub struct Script {
    pub files: Vec<PathBuf>,
    /// The blocks, merged. Absent if no file has one.
    pub manifest: Option<Manifest>,
}

impl Script {
    /// A file that is missing or cannot be read is left for the compiler to report.
    pub fn read(reader: &mut Reader, root: &Path) -> Outcome<Self> {
        let folder_of = |file: &Path| file.parent().unwrap_or(file).to_owned();
        let (mut script, mut seen) = (Script { files: vec![], manifest: None }, HashSet::new());
        let mut pending = vec![(root.to_owned(), folder_of(root))];
        while let Some((path, modules_folder)) = pending.pop() {
            let is_new = seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()));
            let Some(Ok(Some(file))) = is_new.then(|| reader.file(&path)) else { continue };
            if let Some(block) = Header::of(file.id, &file.text)?.block {
                let own = Manifest::of_block(&rokon::parse(file.id, &block.code)?, &folder_of(&path))?;
                merge(script.manifest.get_or_insert_default(), own)?;
            }
            if file.text.contains("mod") {
                add_modules(
                    &rok_syntax::parse(file.id, &file.text).file.items,
                    &modules_folder,
                    &mut pending,
                );
            }
            script.files.push(path);
        }
        Ok(script)
    }
}

/// Adds the file of each module, with the folder of the modules within that.
fn add_modules(items: &[ast::Item], folder: &Path, files: &mut Vec<(PathBuf, PathBuf)>) {
    for item in items {
        let ItemKind::Module(module) = &item.kind else { continue };
        let name = module.name.text.as_str();
        if let Some(items) = &module.items {
            add_modules(items, &folder.join(name), files);
            continue;
        }
        let file = folder.join(written_path(item).map_or_else(|| format!("{name}.rok"), String::from));
        files.push((file.clone(), file.with_extension("")));
    }
}

fn written_path(module: &ast::Item) -> Option<&str> {
    let value = match &module.attributes.iter().find(|attribute| attribute.name.text == "path")?.input {
        AttributeInput::Value(value) => value,
        AttributeInput::Arguments(arguments) => match arguments.first()? {
            AttributeArgument::Value(value) => value,
            _ => return None,
        },
        _ => return None,
    };
    if let ExprKind::Literal(Literal::Str(path)) = &value.kind { Some(path) } else { None }
}

fn merge(merged: &mut Manifest, block: Manifest) -> Outcome {
    merged.native = merged.native.or(block.native);
    let earlier = merged.dependencies.len();
    for dependency in block.dependencies {
        let name = code_name(&dependency.declared.name);
        let Some(first) =
            merged.dependencies[..earlier].iter().find(|it| code_name(&it.declared.name) == name)
        else {
            merged.dependencies.push(dependency);
            continue;
        };
        let absolute = |declared: &Declaration, folder| Declaration {
            name: name.clone(),
            source: declared.source.moved(folder, Path::new("/")),
            ..declared.clone()
        };
        if absolute(&first.declared, &first.folder) != absolute(&dependency.declared, &dependency.folder) {
            let message = format!("two files of the script declare `{name}` differently");
            let error = Diagnostic::error(codes::CONFLICT, dependency.span, message);
            return Err(error
                .also(first.span, "this is the other")
                .help("make them the same, or remove one"));
        }
    }
    Ok(())
}
