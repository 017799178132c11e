//! The signatures of functions, traits, impls, constants and aliases, and their generic parameters.

use rok_syntax::ast::{self, ExprKind, ItemKind};
use rustc_hash::FxHashMap;

use super::control::{may_await, may_yield};
use super::paths::Wanted;
use super::{Lowerer, Signature};
use crate::{
    AliasData, ConstData, DefKind, Diagnostic, FunctionData, GenericArgs, GenericParam, Generics, ImplData,
    Name, Param, Path, PathRoot, Predicate, Role, Site, TraitData, TypeRef, TypeRefKind, codes,
};

impl Lowerer<'_> {
    pub fn signature(&mut self) -> Signature {
        if let Some(constant) = self.constant {
            let (site, ty) = (self.site(constant.value.node.span), constant.ty.clone());
            return Signature::Const(ConstData {
                site,
                ty,
                has_body: true,
                is_anonymous: true,
                is_mutable: false,
                symbol: None,
            });
        }
        let source = self.source;
        let site = self.site(source.name_span());
        match &source.syntax.node.kind {
            ItemKind::Function(function) => Signature::Function(self.function(function, site)),
            ItemKind::Struct(_) | ItemKind::Union(_) | ItemKind::Enum(_) => self.adt(site),
            ItemKind::Trait(it) => Signature::Trait(TraitData {
                site,
                generics: self.generics(&it.generics),
                supertraits: self.bounds(&it.supertraits),
                members: source.members.clone(),
            }),
            ItemKind::Impl(it) => Signature::Impl(ImplData {
                site,
                generics: self.generics(&it.generics),
                of_trait: it.of_trait.as_ref().map(|path| self.path(path, Wanted::Trait)),
                self_type: self.ty(&it.self_type),
                members: source.members.clone(),
                is_unsafe: it.is_unsafe,
                is_negative: it.is_negative,
            }),
            ItemKind::Const(it) | ItemKind::Static(it) => Signature::Const(ConstData {
                site,
                ty: Some(self.ty(&it.ty)),
                has_body: it.value.is_some() || self.must_have_body(),
                is_anonymous: false,
                is_mutable: it.is_mutable,
                symbol: self.symbol(),
            }),
            ItemKind::TypeAlias(it) => Signature::Alias(self.alias(it, site)),
            _ => Signature::Module,
        }
    }

    /// A missing body has been reported, and is lowered as an error.
    fn must_have_body(&self) -> bool {
        let attributes = &self.source.attributes;
        self.def.role(self.db) != Role::Foreign
            && self.def.parent(self.db).is_none_or(|parent| parent.kind(self.db) != DefKind::Trait)
            && attributes.intrinsic.is_none()
            && attributes.marks.is_empty()
    }

    fn symbol(&self) -> Option<Name> {
        let is_foreign = self.def.role(self.db) == Role::Foreign;
        self.source.attributes.symbol.or(is_foreign.then(|| self.def.name(self.db)))
    }

    fn alias(&mut self, alias: &ast::TypeAlias, site: Site) -> AliasData {
        let missing = self.must_have_body().then_some(TypeRef { kind: TypeRefKind::Error, site });
        // In a trait, `type Item where Item: Clone` is `type Item: Clone`.
        let is_in_trait = self.def.parent(self.db).is_some_and(|it| it.kind(self.db) == DefKind::Trait);
        let (mut generics, mut bounds) = (alias.generics.clone(), alias.bounds.clone());
        let own = generics.predicates.extract_if(.., |it| is_in_trait && is_member(&it.subject, &alias.name));
        bounds.extend(own.flat_map(|predicate| predicate.bounds));
        AliasData {
            site,
            generics: self.generics(&generics),
            bounds: self.bounds(&bounds),
            ty: self.optional_type(alias.value.as_ref()).or(missing),
        }
    }

    fn function(&mut self, function: &ast::Function, site: Site) -> FunctionData {
        let attributes = &self.source.attributes;
        let is_foreign = self.def.role(self.db) == Role::Foreign;
        let is_root_task = function.coroutine == Some(ast::Coroutine::Future)
            && (attributes.is_test || attributes.is_bench || crate::entry_point(self.db) == Some(self.def));
        let tail = function.body.as_ref().and_then(|body| body.tail.as_deref());
        // A body with a syntax error cannot tell what it returns.
        let unknown = self.source.has_syntax_errors.then_some(TypeRef { kind: TypeRefKind::Error, site });
        self.check_distinct(function.parameters.iter().map(|parameter| &parameter.name), "parameter");
        FunctionData {
            site,
            generics: self.generics(&function.generics),
            params: function.parameters.iter().map(|parameter| self.param(parameter)).collect(),
            has_self: self.self_type(site).is_some()
                && function.parameters.first().is_some_and(|it| it.name.text == "self"),
            result: self.optional_type(function.result.as_ref()).or(unknown.clone()),
            infers_result: function.result.is_none()
                && unknown.is_none()
                && (self.source.returns_value || tail.is_some_and(may_have_value)),
            throws: self.throws(function.throws.as_ref()),
            has_body: (function.body.is_some() && !is_foreign) || self.must_have_body(),
            is_unsafe: function.is_unsafe || is_foreign,
            is_const: function.is_const,
            is_generator: may_yield(function.coroutine),
            is_async: may_await(function.coroutine) && !is_root_task,
            is_root_task,
            is_implicit_main: self.def.role(self.db) == Role::ImplicitMain,
            is_c: is_foreign || function.abi.is_some(),
            is_c_variadic: is_foreign && function.ellipsis.is_some(),
            symbol: self.symbol(),
            intrinsic: attributes.intrinsic,
            inline: attributes.inline,
            is_cold: attributes.is_cold,
            tracks_caller: attributes.tracks_caller,
        }
    }

    /// `Self`, if the definition is a member of a trait or an impl.
    fn self_type(&self, site: Site) -> Option<TypeRef> {
        let owner = self
            .def
            .parent(self.db)
            .filter(|it| matches!(it.kind(self.db), DefKind::Trait | DefKind::Impl))?;
        Some(plain_type(PathRoot::SelfType(owner), site))
    }

    fn param(&mut self, parameter: &ast::Parameter) -> Param {
        let site = self.site(parameter.name.span);
        let receiver = (parameter.name.text == "self")
            .then(|| self.self_type(site).unwrap_or(TypeRef { kind: TypeRefKind::Error, site }));
        let ty = self.optional_type(parameter.ty.as_ref()).or(receiver);
        Param {
            name: (&parameter.name).into(),
            site,
            is_ref: parameter.by_ref,
            is_variadic: parameter.variadic,
            default: parameter.default.as_ref().map(|value| self.anonymous_const(value, ty.clone())),
            ty,
        }
    }

    pub fn generics(&mut self, written: &ast::Generics) -> Generics {
        self.check_distinct(written.parameters.iter().map(|parameter| &parameter.name), "generic parameter");
        let mut generics = Generics::default();
        for (index, parameter) in (0..).zip(&written.parameters) {
            let site = self.site(parameter.name.span);
            let const_type = match &parameter.kind {
                ast::GenericParameterKind::Type { bounds } => {
                    let subject = plain_type(PathRoot::Param { owner: self.def, index }, site);
                    self.add_predicates(&subject, bounds, &mut generics);
                    None
                }
                ast::GenericParameterKind::Const { ty } => Some(self.ty(ty)),
            };
            let default = parameter.default.as_ref().map(|default| self.type_as(default, Wanted::Argument));
            generics.params.push(GenericParam { name: (&parameter.name).into(), site, const_type, default });
        }
        for predicate in &written.predicates {
            let subject = self.ty(&predicate.subject);
            self.add_predicates(&subject, &predicate.bounds, &mut generics);
        }
        generics
    }

    fn add_predicates(&mut self, subject: &TypeRef, bounds: &[ast::Path], generics: &mut Generics) {
        let bounds = self.bounds(bounds).into_iter();
        generics.predicates.extend(bounds.map(|bound| Predicate { subject: subject.clone(), bound }));
    }

    fn check_distinct<'a>(&mut self, names: impl Iterator<Item = &'a ast::Name>, what: &str) {
        let mut seen = FxHashMap::default();
        for name in names.filter(|name| name.text != "_") {
            if let Some(first) = seen.insert(&name.text, name.span) {
                let message = format!("there is already a {what} named `{}`", name.text);
                let error = Diagnostic::error(codes::DUPLICATE_NAME, self.site(name.span), message);
                self.report(error.also(self.site(first), "first declared here").help("rename one"));
            }
        }
    }
}

fn plain_type(root: PathRoot, site: Site) -> TypeRef {
    TypeRef {
        kind: TypeRefKind::Path(Path { root, args: GenericArgs::default(), members: vec![], site }),
        site,
    }
}

/// Whether a function's last expression could be anything but `()`.
fn may_have_value(tail: &ast::Expr) -> bool {
    let block_has_value = |block: &ast::Block| block.tail.as_deref().is_some_and(may_have_value);
    match &tail.kind {
        ExprKind::Assign { .. } | ExprKind::Return(_) | ExprKind::Yield(_) => false,
        ExprKind::Loop(it) => it.kind == ast::LoopKind::Forever,
        ExprKind::If(it) => {
            it.otherwise.as_ref().is_some_and(|other| block_has_value(&it.then) || may_have_value(other))
        }
        ExprKind::Block { label: None, block }
        | ExprKind::Unsafe(block)
        | ExprKind::Using { body: block, .. } => block_has_value(block),
        ExprKind::Match { arms, .. } => arms.iter().any(|arm| may_have_value(&arm.body)),
        ExprKind::Tuple(elements) => !elements.is_empty(),
        _ => true,
    }
}

/// Whether the type is written `name` or `Self::name`.
fn is_member(ty: &ast::Type, name: &ast::Name) -> bool {
    let ast::TypeKind::Path(ast::Path { qualifier: None, segments, .. }) = &ty.kind else { return false };
    let last = match &segments[..] {
        [last] => last,
        [first, last] if first.name.text == "Self" => last,
        _ => return false,
    };
    last.name.text == name.text && last.arguments.is_empty()
}
