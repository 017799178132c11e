//! Gives each item of a file its identity, and enters it in its scope.

use std::collections::hash_map::Entry;
use std::mem::take;
use std::path::PathBuf;
use std::sync::Arc;

use rok_diagnostics::{Code, Diagnostic, Span};
use rok_syntax::Extensions;
use rok_syntax::ast::{self, ItemKind};
use rustc_hash::FxHashMap;

use super::imports::Use;
use super::nested::BodyWalk;
use super::{Binding, FileItems, Hygiene, Namespace, Scope, Source, Syntax, Target};
use crate::attributes::Subject;
use crate::{Attributes, Db, DefId, DefKind, Name, Origin, Role, Visibility, codes};

/// Where an item stands.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub parent: DefId,
    pub block: Option<u32>,
    pub container: Container,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Container {
    Module,
    /// Holds only the implicit `main`.
    Script,
    Block,
    Trait,
    TraitImpl,
    InherentImpl,
    Extern,
}

pub(super) struct Collector<'db> {
    pub db: &'db dyn Db,
    pub origin: Origin,
    /// The root module of the package.
    pub package: DefId,
    pub items: FileItems,
    /// The folder with the files of the current module's submodules.
    pub folder: PathBuf,
    /// The paths that must hold no file, because an inline module has that name.
    pub conflicting_files: Vec<PathBuf>,
    pub scopes: FxHashMap<DefId, Vec<Scope>>,
    pub extensions: Option<Arc<Extensions>>,
    counts: FxHashMap<(DefId, DefKind, Name), u32>,
    no_attributes: Arc<Attributes>,
}

impl<'db> Collector<'db> {
    pub fn new(db: &'db dyn Db, module: DefId) -> Self {
        Collector {
            db,
            origin: module.origin(db),
            package: module.package_root(db),
            items: FileItems::default(),
            folder: PathBuf::new(),
            conflicting_files: vec![],
            scopes: FxHashMap::default(),
            extensions: None,
            counts: FxHashMap::default(),
            no_attributes: Arc::default(),
        }
    }

    pub fn finish(mut self) -> FileItems {
        self.items.scopes = self.scopes.into_iter().map(|(owner, scopes)| (owner, scopes.into())).collect();
        self.items
    }

    pub fn error(&mut self, code: Code, span: Span, message: impl Into<String>, help: Option<&str>) {
        self.items.diagnostics.push(Diagnostic::error(code, span, message).maybe_help(help.map(Into::into)));
    }

    pub fn note_syntax_errors(&mut self, diagnostics: Vec<Diagnostic>, more: &[u32]) {
        let errors = diagnostics.iter().filter(|it| it.is_error()).filter_map(|it| it.primary.as_ref());
        self.items.syntax_errors =
            errors.map(|label| label.place.start).chain(more.iter().copied()).collect();
        self.items.syntax_errors.sort_unstable();
        self.items.unconfined_errors = self.items.syntax_errors.clone();
        self.items.diagnostics = diagnostics;
    }

    /// Notes that the syntax errors within `body` harm no item, unless they leave its end in doubt.
    fn confine_errors(&mut self, body: Span) {
        use rok_syntax::codes::{UNBALANCED_BRACKET, UNTERMINATED};
        let is_within = |offset: u32| body.start < offset && offset < body.end;
        let is_open_ended = |it: &Diagnostic| {
            [UNBALANCED_BRACKET, UNTERMINATED].contains(&it.code)
                && it.primary.as_ref().is_some_and(|label| is_within(label.place.start))
        };
        if self.has_syntax_errors(body) && !self.items.diagnostics.iter().any(is_open_ended) {
            self.items.unconfined_errors.retain(|offset| !is_within(*offset));
        }
    }

    pub fn has_syntax_errors(&self, span: Span) -> bool {
        let next = self.items.syntax_errors.partition_point(|&offset| offset < span.start);
        self.items.syntax_errors.get(next).is_some_and(|&offset| offset <= span.end)
    }

    pub fn scope(&mut self, place: Place) -> &mut Scope {
        let scopes = self.scopes.entry(place.parent).or_insert_with(|| vec![Scope::default()]);
        &mut scopes[place.block.unwrap_or(0) as usize]
    }

    pub fn read_attributes(&mut self, written: &[ast::Attribute], subject: Subject) -> Attributes {
        Attributes::read(written, subject, self.origin, &mut self.items.diagnostics)
    }

    pub fn items_in(&mut self, items: Vec<ast::Item>, place: Place) -> Vec<(Name, DefId)> {
        let db = self.db;
        items.into_iter().filter_map(|item| self.item(item, place)).map(|def| (def.name(db), def)).collect()
    }

    pub fn item(&mut self, mut item: ast::Item, place: Place) -> Option<DefId> {
        let extent = item.attributes.iter().fold(item.span, |extent, attribute| extent.to(attribute.span));
        let has_scope = matches!(place.container, Container::Module | Container::Block | Container::Extern);
        if !self.configure(&mut item.attributes) {
            if let Some(name) = item.kind.name().filter(|_| has_scope) {
                self.scope(place).disabled.push(Name::new(&name.text));
            }
            return None;
        }
        if !self.may_stand_in(&item, place.container) {
            if has_scope {
                self.scope(place).is_incomplete = true;
            }
            return None;
        }
        if matches!(item.kind, ItemKind::MetaBlock { .. }) {
            self.meta_block(item);
            return None;
        }
        let attributes = self.read_attributes(&item.attributes, subject_of(&item, place.container));
        self.check_form(&item, &attributes, place.container);
        match item.kind {
            ItemKind::Use(ref tree) => {
                let visibility = self.visibility(&item, place);
                self.use_tree(tree, &mut Use { visibility, lints: &attributes.lints, prefix: vec![] }, place);
                None
            }
            ItemKind::ExternBlock { items, .. } => {
                self.items.libraries.extend(attributes.libraries);
                self.items_in(items, Place { container: Container::Extern, ..place });
                None
            }
            _ => self.define(item, attributes, extent, place),
        }
    }

    fn define(
        &mut self,
        item: ast::Item,
        attributes: Attributes,
        extent: Span,
        place: Place,
    ) -> Option<DefId> {
        let def = self.identify(&item, place)?;
        let visibility = self.visibility(&item, place);
        if matches!(place.container, Container::Module | Container::Block | Container::Extern) {
            self.declare(def, &item, visibility, place);
        }
        self.items.defs.push(def);
        self.items.marks.extend(attributes.marks.iter().map(|&mark| (mark, def)));
        // The extent of a script's `main` surrounds other items, whose errors are not its own.
        let has_syntax_errors = match (&item.kind, place.container) {
            (ItemKind::Function(ast::Function { body: Some(body), .. }), Container::Script) => {
                let is_broken = !self.items.unconfined_errors.is_empty();
                body.statements.iter().for_each(|statement| self.confine_errors(statement.span));
                is_broken
            }
            (ItemKind::Function(ast::Function { body: Some(body), .. }), _) => {
                self.confine_errors(body.span);
                self.has_syntax_errors(extent)
            }
            _ => self.has_syntax_errors(extent),
        };
        let is_plain = attributes == *self.no_attributes;
        let (file_text, range) = (self.items.text.clone(), extent.start..extent.end);
        let mut source = Source {
            syntax: Syntax { node: item, base: extent.start, file_text, range },
            block: place.block,
            visibility,
            attributes: if is_plain { self.no_attributes.clone() } else { Arc::new(attributes) },
            members: vec![],
            statement_lints: vec![],
            has_syntax_errors,
            returns_value: false,
            hygiene: Hygiene::default(),
            extensions: self.extensions.clone(),
        };
        self.contents(def, &mut source);
        if let Some(map) = &self.items.map {
            source.hygiene = Hygiene::of(map, &source.syntax.range);
        }
        self.items.sources.insert(def, (Arc::new(source), extent));
        Some(def)
    }

    fn identify(&mut self, item: &ast::Item, place: Place) -> Option<DefId> {
        let kind = kind_of(item)?;
        let role = match (&item.kind, place.container) {
            (ItemKind::Module(ast::Module { items: None, .. }), _) => Role::FileModule,
            (_, Container::Extern) => Role::Foreign,
            (_, Container::Script) => Role::ImplicitMain,
            _ => Role::Ordinary,
        };
        let name = Name::new(item.kind.name().map_or("", |name| &name.text));
        let count = self.counts.entry((place.parent, kind, name)).or_default();
        *count += 1;
        Some(place.parent.child(self.db, kind, role, name, *count - 1))
    }

    fn visibility(&self, item: &ast::Item, place: Place) -> Visibility {
        let reach = match (place.container, &item.kind, item.visibility.reach) {
            (Container::Trait | Container::TraitImpl, ..) => ast::Reach::Public,
            // A private module is visible to the submodules of its parent too.
            (_, ItemKind::Module(_), ast::Reach::Private) => ast::Reach::Subtree,
            (.., written) => written,
        };
        Visibility::written(self.db, reach, place.parent)
    }

    fn declare(&mut self, def: DefId, item: &ast::Item, visibility: Visibility, place: Place) {
        let db = self.db;
        let name = def.name(db);
        let mut earlier = None;
        for &namespace in namespaces_of(item) {
            match self.scope(place).names.entry((name, namespace)) {
                Entry::Occupied(entry) => earlier = Some(entry.get().target),
                Entry::Vacant(entry) => _ = entry.insert(Binding { target: Target::Def(def), visibility }),
            }
        }
        // A C function may be declared again, as long as the signatures agree.
        let is_foreign = |def: DefId| def.role(db) == Role::Foreign && def.kind(db) == DefKind::Function;
        if let Some(Target::Def(earlier)) = earlier
            && !(is_foreign(earlier) && is_foreign(def))
        {
            self.duplicate(name, name_span(item), self.items.sources[&earlier].0.name_span());
        }
    }

    fn duplicate(&mut self, name: Name, span: Span, first: Span) {
        let error = Diagnostic::error(codes::DUPLICATE_NAME, span, format!("`{name}` is already defined"));
        self.items.diagnostics.push(error.also(first, "first defined here").help("rename or remove one"));
    }

    /// Collects what is inside an item, and takes it out of the item's tree.
    fn contents(&mut self, def: DefId, source: &mut Source) {
        let base = source.syntax.base;
        let item = &mut source.syntax.node;
        let (members, container) = match &mut item.kind {
            ItemKind::Trait(it) => (take(&mut it.items), Container::Trait),
            ItemKind::Impl(it) if it.of_trait.is_some() => (take(&mut it.items), Container::TraitImpl),
            ItemKind::Impl(it) => (take(&mut it.items), Container::InherentImpl),
            ItemKind::Struct(it) | ItemKind::Union(it) => return self.fields(&mut it.fields),
            ItemKind::Enum(it) => return self.variants(def, &mut it.variants),
            ItemKind::Module(ast::Module { items: Some(items), name }) => {
                return self.inline_module(def, take(items), name.span);
            }
            ItemKind::Module(_) => return self.file_module(def, &source.attributes, item.span),
            kind => {
                (source.returns_value, source.statement_lints) = BodyWalk::run(self, def, base, kind);
                return;
            }
        };
        source.syntax.range.end = members.first().map_or(item.span.end, |first| first.span.start);
        source.members = self.members(members, Place { parent: def, block: None, container });
    }

    fn members(&mut self, items: Vec<ast::Item>, place: Place) -> Vec<(Name, DefId)> {
        let mut members = self.items_in(items, place);
        let mut seen = FxHashMap::default();
        members.retain(|&(name, def)| {
            let first = *seen.entry((name, def.kind(self.db) == DefKind::Alias)).or_insert(def);
            if first != def {
                let span_of = |def| self.items.sources[&def].0.name_span();
                self.duplicate(name, span_of(def), span_of(first));
            }
            first == def
        });
        members
    }

    fn fields(&mut self, fields: &mut ast::Fields) {
        let (ast::Fields::Tuple(fields) | ast::Fields::Named(fields)) = fields else { return };
        let mut seen = FxHashMap::default();
        fields.retain_mut(|field| {
            self.configure(&mut field.attributes) && {
                self.read_attributes(&field.attributes, Subject::Other);
                field.name.as_ref().is_none_or(|name| self.is_new(name, &mut seen))
            }
        });
    }

    fn variants(&mut self, adt: DefId, variants: &mut Vec<ast::Variant>) {
        let mut seen = FxHashMap::default();
        variants.retain_mut(|it| self.configure(&mut it.attributes) && self.is_new(&it.name, &mut seen));
        let mut scope = Scope::default();
        for (index, variant) in (0..).zip(variants) {
            self.read_attributes(&variant.attributes, Subject::Variant);
            self.fields(&mut variant.fields);
            let binding = Binding { target: Target::Variant { adt, index }, visibility: Visibility::Public };
            scope.names.insert((Name::new(&variant.name.text), Namespace::Values), binding);
        }
        self.scopes.insert(adt, vec![scope]);
    }

    fn is_new(&mut self, name: &ast::Name, seen: &mut FxHashMap<ast::SmolStr, Span>) -> bool {
        let first = *seen.entry(name.text.clone()).or_insert(name.span);
        if first != name.span {
            self.duplicate(Name::new(&name.text), name.span, first);
        }
        first == name.span
    }
}

impl Visibility {
    /// The visibility that `pub`, `pub(pkg)` and the like give when written in `def`.
    pub(crate) fn written(db: &dyn Db, reach: ast::Reach, def: DefId) -> Visibility {
        match reach {
            ast::Reach::Private => Visibility::Private(def.module(db)),
            ast::Reach::Subtree => Visibility::Within(def.module(db)),
            ast::Reach::Package => Visibility::Within(def.package_root(db)),
            ast::Reach::Public => Visibility::Public,
        }
    }
}

/// The span of an item's name, or of an impl's header.
pub(super) fn name_span(item: &ast::Item) -> Span {
    match (&item.kind, item.kind.name()) {
        (_, Some(name)) => name.span,
        (ItemKind::Impl(it), _) => {
            it.of_trait.iter().fold(it.self_type.span, |span, path| span.to(path.span))
        }
        _ => item.span,
    }
}

fn kind_of(item: &ast::Item) -> Option<DefKind> {
    match item.kind {
        ItemKind::Function(_) => Some(DefKind::Function),
        ItemKind::Struct(_) | ItemKind::Union(_) | ItemKind::Enum(_) => Some(DefKind::Adt),
        ItemKind::Trait(_) => Some(DefKind::Trait),
        ItemKind::Impl(_) => Some(DefKind::Impl),
        ItemKind::TypeAlias(_) => Some(DefKind::Alias),
        ItemKind::Const(_) => Some(DefKind::Const),
        ItemKind::Static(_) => Some(DefKind::Static),
        ItemKind::Module(_) => Some(DefKind::Module),
        _ => None,
    }
}

fn namespaces_of(item: &ast::Item) -> &'static [Namespace] {
    match &item.kind {
        ItemKind::Impl(_) => &[],
        ItemKind::Function(_) | ItemKind::Const(_) | ItemKind::Static(_) => &[Namespace::Values],
        ItemKind::Struct(it) if !matches!(it.fields, ast::Fields::Named(_)) => &Namespace::BOTH,
        _ => &[Namespace::Types],
    }
}

fn subject_of(item: &ast::Item, container: Container) -> Subject {
    match item.kind {
        _ if container == Container::Extern => Subject::Foreign,
        ItemKind::Function(_) => Subject::Function,
        ItemKind::Struct(_) => Subject::Struct,
        ItemKind::Enum(_) => Subject::Enum,
        ItemKind::Union(_) => Subject::Union,
        ItemKind::Trait(_) => Subject::Trait,
        ItemKind::Module(_) => Subject::Module,
        ItemKind::ExternBlock { .. } => Subject::ExternBlock,
        _ => Subject::Other,
    }
}
