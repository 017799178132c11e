//! Registers meta blocks, and collects a file again once they have been expanded in it (6.8).
//!
//! What a package registers is read from its files as they are written. So a template can add neither a meta block
//! nor a module with a file.

use std::sync::Arc;

use rok_diagnostics::{Diagnostic, FileId, SourceMap};
use rok_syntax::ast::{self, ItemKind};
use rok_syntax::{Environment, Extensions, LiteralForm, LiteralPattern, MetaBlock, MetaBlocks, MetaKind};

use super::cfg::attribute_holds;
use super::collector::Collector;
use super::modules::collect_parsed;
use super::{FileItems, file_modules, local_root, reachable_packages, written_items};
use crate::attributes::{self, Mark, Subject, words};
use crate::{Db, DefId, codes, lower};

/// The ids of files go up in twos. That of a file's expanded text is the one after its own.
pub(super) fn expanded_id(file: FileId) -> FileId {
    FileId(file.0 + 1)
}

impl Collector<'_> {
    pub(super) fn meta_block(&mut self, mut item: ast::Item) {
        let ItemKind::MetaBlock { introducer } = &item.kind else { return };
        let is_registration = |it: &mut ast::Attribute| registered_kind(&it.name.text).is_some();
        let registrations: Vec<_> = item.attributes.extract_if(.., is_registration).collect();
        self.read_attributes(&item.attributes, Subject::Other);
        let mut block: Option<MetaBlock> = None;
        for attribute in &registrations {
            let takes_more = attribute.name.text == "impl_derive_attribute";
            let names = words(&attribute.input).unwrap_or_default();
            let kind = registered_kind(&attribute.name.text).filter(|kind| kind.word() == introducer.text);
            let (Some(kind), [name, more @ ..]) = (kind, &names[..]) else {
                return self.misregistered(&item);
            };
            let block = block.get_or_insert_with(|| MetaBlock {
                kind,
                name: (*name).clone(),
                field_attributes: vec![],
                is_public: item.visibility.reach != ast::Reach::Private,
                span: rok_diagnostics::Span { end: item.span.end, ..introducer.span },
                file_text: self.items.text.clone(),
                package: None,
            });
            if takes_more == more.is_empty() || block.name.text != name.text {
                return self.misregistered(&item);
            }
            block.field_attributes.extend(more.iter().map(|name| name.text.clone()));
        }
        let Some(block) = block else { return self.misregistered(&item) };
        let name = block.name.text.as_str();
        let is_builtin = match block.kind {
            MetaKind::Derive => lower::is_builtin_derive(name),
            MetaKind::Attribute => attributes::is_builtin(name),
            MetaKind::Macro => rok_syntax::is_builtin_macro(name),
        };
        if is_builtin {
            let message = format!("`{}` is built in, and cannot be redefined", block.kind.spelling(name));
            return self.error(codes::META_BLOCK, block.name.span, message, Some("choose another name"));
        }
        self.items.diagnostics.extend(block.error().filter(|_| !self.has_syntax_errors(item.span)));
        self.items.meta_blocks.push(block);
    }

    fn misregistered(&mut self, item: &ast::Item) {
        let help = "write `#[impl_derive(Name)] @derive`, `#[impl_derive_attribute(Name, attribute)] @derive`, \
                    `#[impl_attribute(name)] @attribute` or `#[impl_macro(name)] @macro`";
        let ItemKind::MetaBlock { introducer } = &item.kind else { return };
        let message = format!("this `@{}` lacks an attribute that gives it its one name", introducer.text);
        self.error(codes::META_BLOCK, item.span.to(introducer.span), message, Some(help));
    }
}

/// The kind of block that an attribute of this name registers.
pub(crate) fn registered_kind(attribute: &str) -> Option<MetaKind> {
    match attribute {
        "impl_derive" | "impl_derive_attribute" => Some(MetaKind::Derive),
        "impl_attribute" => Some(MetaKind::Attribute),
        "impl_macro" => Some(MetaKind::Macro),
        _ => None,
    }
}

/// What one package registers, in source order.
#[derive(Default, PartialEq)]
struct Registered {
    blocks: Vec<MetaBlock>,
    extensions: Extensions,
}

#[salsa::tracked]
fn registered(db: &dyn Db, root: DefId) -> Registered {
    let mut all = Registered::default();
    for items in file_modules(db, root).iter().map(|&module| written_items(db, module)) {
        all.blocks.extend_from_slice(&items.meta_blocks);
        for (mark, _) in &items.marks {
            match mark {
                Mark::Extension(it) if rok_syntax::needs_registration_to_lex(it.token.as_str()) => {
                    all.extensions.operators.push(it.token.as_str().into())
                }
                Mark::Literal { pattern, .. } => {
                    let pattern = LiteralPattern::parse(pattern.as_str()).ok().map(|it| it.0);
                    all.extensions.literals.extend(pattern.filter(|it| it.form() == LiteralForm::Custom));
                }
                _ => {}
            }
        }
    }
    all
}

/// The package's own, and those of every package that it depends on, directly or not. Its own come last.
#[salsa::tracked]
fn meta_blocks(db: &dyn Db, root: DefId) -> MetaBlocks {
    let mut all = MetaBlocks::default();
    for &owner in reachable_packages(db, root).iter().rev() {
        for block in &registered(db, owner).blocks {
            let package = (owner != root).then(|| owner.name(db).as_str().into());
            let named = all.0.entry((block.kind, block.name.text.clone())).or_default();
            // `#[path]` can bring one file in twice.
            if named.iter().all(|other| other.span != block.span) {
                named.push(MetaBlock { package, ..block.clone() });
            }
        }
    }
    all
}

/// Operators come from dependencies too. Literals hold only in their own package.
#[salsa::tracked]
fn extensions(db: &dyn Db, root: DefId) -> Option<Arc<Extensions>> {
    let owners = reachable_packages(db, root).iter();
    let operators = owners.flat_map(|&owner| &registered(db, owner).extensions.operators).cloned().collect();
    let all = Extensions { operators, literals: registered(db, root).extensions.literals.clone() };
    (all != *Extensions::NONE).then(|| Arc::new(all))
}

/// Absent if the file means what it does as it is written.
pub(super) fn expanded_items(db: &dyn Db, module: DefId) -> Option<FileItems> {
    let (written, root) = (written_items(db, module), module.package_root(db));
    let (blocks, registered) = (meta_blocks(db, root), extensions(db, root));
    let extensions = registered.as_deref().unwrap_or(Extensions::NONE);
    if written.text.is_empty() || written.is_disabled {
        return None;
    }
    let holds = |attribute: &ast::Attribute| attribute_holds(db, root, attribute);
    let expand = || {
        rok_syntax::expand(written.file, &written.text, &Environment { blocks, extensions, holds: &holds })
    };
    let expanded = (written.has_macro_calls || !blocks.0.is_empty()).then(expand).flatten();
    if expanded.is_none() && registered.is_none() {
        return None;
    }
    let mut collector = Collector::new(db, module);
    collector.extensions = registered.clone();
    (collector.items.file, collector.items.text) = (written.file, written.text.clone());
    let (mut errors, mut failures) = (vec![], vec![]);
    if let Some(expanded) = expanded {
        (collector.items.text, collector.items.map) = (expanded.text.into(), Some(Arc::new(expanded.map)));
        (errors, failures) = (expanded.diagnostics, expanded.failures);
    }
    let mut items = collect_parsed(collector, module, &failures);
    // The attributes of a use that failed are still there.
    items.diagnostics.retain(|it| failures.is_empty() || it.code != codes::UNKNOWN_ATTRIBUTE);
    for made in items.locations.keys().filter(|def| !written.locations.contains_key(def)) {
        let message = "a template cannot declare a module with a file";
        let error = Diagnostic::error(codes::MODULE_FILE, items.sources[made].0.name_span(), message);
        errors.push(error.help("declare it outside the template, or write it inline: `mod name { .. }`"));
    }
    items.diagnostics.extend(errors);
    Some(items)
}

/// The errors for the names that two blocks have, where some file could use both.
pub(crate) fn duplicate_blocks(db: &dyn Db) -> Vec<Diagnostic> {
    let mut errors = vec![];
    for named in meta_blocks(db, local_root(db)).0.values() {
        for (index, block) in named.iter().enumerate() {
            let clashes = |other: &&MetaBlock| {
                let public = [block, other].iter().filter(|it| it.is_public).count();
                other.span.file == block.span.file
                    || public == 2
                    || (public == 1 && other.package == block.package)
            };
            errors.extend(named[..index].iter().find(clashes).map(|first| {
                let message = format!("`{}` is already defined", block.kind.spelling(&block.name.text));
                let error = Diagnostic::error(codes::META_BLOCK, block.name.span, message);
                error.also(first.name.span, "first defined here").help("rename or remove one")
            }));
        }
    }
    errors
}

/// The expansions in each file of the package that has any.
pub fn local_expansions(db: &dyn Db) -> impl Iterator<Item = &SourceMap> {
    let modules = file_modules(db, local_root(db)).iter();
    modules.filter_map(move |&module| super::file_items(db, module).map.as_deref())
}
