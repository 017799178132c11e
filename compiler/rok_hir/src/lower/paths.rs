//! Follows a path through modules to an item, and checks that the item suits the path's place.

use rok_syntax::ast;

use super::Lowerer;
use super::names::Meaning;
use crate::collect::{Namespace, Target};
use crate::resolve::{NameError, OrLookup, Resolver, describe, has_members};
use crate::{DefId, DefKind, GenericArgs, Member, Name, Path, PathRoot, Primitive, codes};

/// What a path stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Type,
    Trait,
    Value,
    /// A generic argument or a hole: a type, or else a constant.
    Argument,
    /// An array's length, or an operand in a type.
    Constant,
    /// In a pattern, after `is`, or before `{`: a type, a variant or a constant.
    Shape,
}

impl Wanted {
    fn namespace(self) -> Namespace {
        match self {
            Wanted::Value | Wanted::Constant => Namespace::Values,
            Wanted::Type | Wanted::Trait | Wanted::Argument | Wanted::Shape => Namespace::Types,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Wanted::Type | Wanted::Argument => "type",
            Wanted::Trait => "trait",
            Wanted::Value => "value",
            Wanted::Constant => "constant",
            Wanted::Shape => "type or variant",
        }
    }
}

impl Lowerer<'_> {
    pub fn path(&mut self, path: &ast::Path, wanted: Wanted) -> Path {
        let site = self.site(path.span);
        let (root, length) = match &path.qualifier {
            Some(qualifier) => (self.qualifier(qualifier), 0),
            None => self.root(&path.segments, wanted).unwrap_or((PathRoot::Error, path.segments.len())),
        };
        let (head, members) = path.segments.split_at(length);
        let mut with_arguments = head.iter().filter(|segment| !segment.arguments.is_empty());
        let args = with_arguments.next_back().map(|it| self.generic_args(&it.arguments)).unwrap_or_default();
        if let Some(extra) = with_arguments.next() {
            let message = format!("generic arguments cannot go on `{}` here", extra.name.text);
            self.error(
                codes::WRONG_KIND_OF_NAME,
                extra.span,
                message,
                "write them once, on the item that has parameters",
            );
        }
        Path { root, args, members: members.iter().map(|segment| self.member(segment)).collect(), site }
    }

    /// The item that the whole path names. Its errors are left for when the path is lowered.
    pub fn peek_item(&mut self, path: &ast::Path) -> Option<DefId> {
        let is_plain = path.qualifier.is_none() && path.segments.iter().all(|it| it.arguments.is_empty());
        let reported = self.findings.diagnostics.len();
        let root = is_plain.then(|| self.root(&path.segments, Wanted::Constant))?;
        let is_sound = self.findings.diagnostics.drain(reported..).count() == 0;
        match root? {
            (PathRoot::Def(def), length) if is_sound && length == path.segments.len() => Some(def),
            _ => None,
        }
    }

    fn qualifier(&mut self, qualifier: &ast::Qualifier) -> PathRoot {
        PathRoot::Qualified {
            self_type: Box::new(self.ty(&qualifier.self_type)),
            as_trait: qualifier.as_trait.as_ref().map(|path| Box::new(self.path(path, Wanted::Trait))),
        }
    }

    fn member(&mut self, segment: &ast::PathSegment) -> Member {
        let args = self.generic_args(&segment.arguments);
        Member { name: (&segment.name).into(), args, site: self.site(segment.name.span) }
    }

    pub fn generic_args(&mut self, arguments: &[ast::GenericArgument]) -> GenericArgs {
        let mut args = GenericArgs::default();
        for argument in arguments {
            match argument {
                ast::GenericArgument::Positional(ty) => {
                    args.positional.push(self.type_as(ty, Wanted::Argument))
                }
                ast::GenericArgument::Binding { name, value } => {
                    args.bindings.push((name.into(), self.ty(value)))
                }
            }
        }
        args
    }

    /// The root, and how many segments it took. Gives `None` after an error.
    fn root(&mut self, segments: &[ast::PathSegment], wanted: Wanted) -> Option<(PathRoot, usize)> {
        let first = self.first_segment(segments, wanted);
        let noun = if segments.len() == 1 { wanted.noun() } else { "module or type" };
        let mut meaning =
            first.map_err(|error| self.report_name(error, &segments[0].name, None, noun)).ok()?;
        let mut length = 1;
        while let (Meaning::Item(Target::Def(container)), Some(next)) = (meaning, segments.get(length)) {
            let namespace = if length + 1 == segments.len() { wanted.namespace() } else { Namespace::Types };
            meaning = match self.step(container, (&next.name).into(), namespace) {
                Ok(next) => next,
                Err(_) if container.kind(self.db) != DefKind::Module => break,
                Err(error) => {
                    self.report_name(error, &next.name, Some(container), "");
                    return None;
                }
            };
            length += 1;
        }
        let wanted = (length == segments.len()).then_some(wanted);
        let root = self.suitable_root(meaning, &segments[length - 1].name, wanted)?;
        Some((root, if matches!(meaning, Meaning::AssociatedType(_)) { 0 } else { length }))
    }

    /// An associated type hides a type of the program's only where it stands alone as a type: `Item { .. }` and
    /// `Item::new()` mean the struct.
    fn first_segment(&mut self, segments: &[ast::PathSegment], wanted: Wanted) -> Result<Meaning, NameError> {
        let name = Name::from(&segments[0].name);
        let next = segments.get(1).map(|segment| Name::from(&segment.name));
        let meaning = match next {
            Some(_) => Resolver::new(self.db)
                .anchor(name, self.item.module(self.db))
                .map(Meaning::from)
                .or_look(|| self.lookup_written(name, Namespace::Types, false))
                .or_look(|| self.lookup(name, Namespace::Types, true)),
            None => self.lone_name(name, wanted),
        };
        match (meaning, Primitive::named(name.as_str())) {
            (Ok(meaning), Some(primitive)) => Ok(self.module_or_primitive(meaning, primitive, next)),
            (Err(NameError::Missing), _)
                if next.is_some() || !matches!(wanted, Wanted::Value | Wanted::Trait) =>
            {
                self.inherited_type(name).ok_or(NameError::Missing)
            }
            _ => meaning,
        }
    }

    fn lone_name(&mut self, name: Name, wanted: Wanted) -> Result<Meaning, NameError> {
        let (namespace, takes_associated) = (wanted.namespace(), wanted != Wanted::Trait);
        // Where both a type and a value would do, the program's own names come before the prelude's.
        let own = match wanted {
            Wanted::Shape => self
                .lookup_written(name, namespace, false)
                .or_look(|| self.lookup_written(name, namespace.other(), false)),
            Wanted::Constant | Wanted::Argument if self.locals.get(name).is_some() => {
                return self.lookup(name, Namespace::Types, true);
            }
            _ => Err(NameError::Missing),
        };
        let found = own.or_look(|| self.lookup(name, namespace, takes_associated));
        // A match in the other namespace gives a better error, unless it is only a module of the prelude.
        found.or_look(|| match self.lookup(name, namespace.other(), false) {
            Ok(Meaning::Item(Target::Def(def)))
                if def.kind(self.db) == DefKind::Module && def.is_in_stdlib(self.db) =>
            {
                Err(NameError::Missing)
            }
            other => other,
        })
    }

    /// `str`, `char` and the like name both a type and a module. The module is meant if it has the next name.
    fn module_or_primitive(&self, meaning: Meaning, primitive: Primitive, next: Option<Name>) -> Meaning {
        let in_prelude =
            || Resolver::new(self.db).prelude(Name::new(primitive.name()), Namespace::Types, self.item);
        let candidate = match meaning {
            Meaning::Primitive(_) if next.is_some() => in_prelude().map_or(meaning, Meaning::from),
            _ => meaning,
        };
        match candidate {
            Meaning::Item(Target::Def(module)) if module.kind(self.db) == DefKind::Module => {
                let has_next = next.is_some_and(|next| self.step(module, next, Namespace::Values).is_ok());
                if has_next { candidate } else { Meaning::Primitive(primitive) }
            }
            _ => meaning,
        }
    }

    fn step(&self, container: DefId, name: Name, namespace: Namespace) -> Result<Meaning, NameError> {
        let resolver = Resolver::new(self.db);
        let member = |namespace| resolver.member(container, name, namespace, self.item);
        match name.as_str() {
            _ if !has_members(self.db, container) => Err(NameError::Missing),
            "sup" if container.kind(self.db) == DefKind::Module => {
                resolver.anchor(name, container).map(Meaning::from)
            }
            _ => member(namespace).or_look(|| member(namespace.other())).map(Meaning::from),
        }
    }

    /// `wanted` is absent where members follow, as they may after any type or trait.
    fn suitable_root(
        &mut self,
        meaning: Meaning,
        name: &ast::Name,
        wanted: Option<Wanted>,
    ) -> Option<PathRoot> {
        let (root, found, suits) = match meaning {
            Meaning::Item(target) => {
                if let Target::Def(def) = target
                    && def.kind(self.db) == DefKind::Function
                {
                    self.findings.functions.push(def);
                }
                let is_suitable = self.item_suits(target, wanted);
                (target.into(), if is_suitable { "" } else { describe(self.db, target) }, is_suitable)
            }
            Meaning::Param { owner, index, is_const: true } => (
                PathRoot::Param { owner, index },
                "a constant",
                !matches!(wanted, Some(Wanted::Type | Wanted::Trait)),
            ),
            Meaning::Param { owner, index, .. } => {
                (PathRoot::Param { owner, index }, "a type parameter", takes_type(wanted))
            }
            Meaning::SelfType(owner) => (PathRoot::SelfType(owner), "a type", wanted != Some(Wanted::Trait)),
            Meaning::AssociatedType(owner) => (PathRoot::ImpliedSelf(owner), "a type", takes_type(wanted)),
            Meaning::Primitive(primitive) => (PathRoot::Primitive(primitive), "a type", takes_type(wanted)),
            Meaning::Outer => {
                let message =
                    format!("`{}` belongs to the item around this one, and cannot be used here", name.text);
                self.error(
                    codes::OUTER_NAME,
                    name.span,
                    message,
                    "give this item a generic parameter of its own",
                );
                return None;
            }
        };
        if !suits {
            self.report_wrong_kind(name, found, wanted);
        }
        suits.then_some(root)
    }

    fn item_suits(&self, target: Target, wanted: Option<Wanted>) -> bool {
        let Target::Def(def) = target else {
            return matches!(
                wanted,
                Some(Wanted::Value | Wanted::Shape | Wanted::Argument | Wanted::Constant)
            );
        };
        match (def.kind(self.db), wanted) {
            (DefKind::Trait, _) => matches!(wanted, None | Some(Wanted::Trait)),
            (DefKind::Module | DefKind::Impl, _) | (_, Some(Wanted::Trait)) => false,
            (DefKind::Adt | DefKind::Alias, _) => true,
            (DefKind::Const, Some(Wanted::Shape)) => true,
            // A constant of the type `Shape` has members.
            (DefKind::Const, None) => true,
            (_, wanted) => matches!(wanted, Some(Wanted::Value | Wanted::Argument | Wanted::Constant)),
        }
    }

    fn report_wrong_kind(&mut self, name: &ast::Name, found: &str, wanted: Option<Wanted>) {
        let text = &name.text;
        let message = format!("`{text}` is {found}, not a {}", wanted.map_or("module or type", Wanted::noun));
        let help = match (found, wanted) {
            ("a trait", Some(Wanted::Type | Wanted::Argument | Wanted::Shape)) => Some(format!(
                "write `any {text}` for a value of any type that has it, or a parameter `<T: {text}>`"
            )),
            ("a variant", Some(Wanted::Type)) => {
                Some("the type of a variant's values is its enum".to_owned())
            }
            ("a module", _) => Some(format!("name one of its items: `{text}::..`")),
            ("a type", Some(Wanted::Value)) => Some(format!("to convert a value, write `x as {text}`")),
            _ => None,
        };
        self.report(
            crate::Diagnostic::error(codes::WRONG_KIND_OF_NAME, self.site(name.span), message)
                .maybe_help(help),
        );
    }
}

fn takes_type(wanted: Option<Wanted>) -> bool {
    matches!(wanted, None | Some(Wanted::Type | Wanted::Argument | Wanted::Shape))
}
