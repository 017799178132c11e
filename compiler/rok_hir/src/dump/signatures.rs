//! Prints signatures, types and paths.

use super::{after, join, list, when};
use crate::*;

#[derive(Clone, Copy)]
pub(super) struct Printer<'db> {
    pub db: &'db dyn Db,
}

impl<'db> Printer<'db> {
    pub fn signature(self, def: DefId) -> String {
        let (db, name) = (self.db, def.path(self.db));
        let header = match def.kind(db) {
            DefKind::Module => format!("mod {name}"),
            DefKind::Function => self.function(&name, function_data(db, def)),
            DefKind::Adt => self.adt(&name, adt_data(db, def)),
            DefKind::Trait => {
                let supertraits =
                    join(&trait_data(db, def).supertraits, "", |it| format!(" : {}", self.path(it)));
                format!("trait {name}{}{supertraits}", self.params(def))
            }
            DefKind::Impl => {
                let data = impl_data(db, def);
                let of_trait =
                    after(when(data.is_negative, "!"), data.of_trait.as_ref(), |it| self.path(it) + " for ");
                format!("impl {name}{} = {of_trait}{}", self.params(def), self.ty(&data.self_type))
            }
            DefKind::Const => format!("const {name}{}", self.after_type(": ", &const_data(db, def).ty)),
            DefKind::Static => format!("static {name}{}", self.after_type(": ", &const_data(db, def).ty)),
            DefKind::Alias => {
                format!("type {name}{}{}", self.params(def), self.after_type(" = ", &alias_data(db, def).ty))
            }
        };
        let predicates = self.generics(def).into_iter().flat_map(|generics| &generics.predicates);
        header
            + &join(predicates, "", |it| {
                format!("\n    where {}: {}", self.ty(&it.subject), self.path(&it.bound))
            })
    }

    fn generics(self, def: DefId) -> Option<&'db Generics> {
        match def.kind(self.db) {
            DefKind::Function => Some(&function_data(self.db, def).generics),
            DefKind::Adt => Some(&adt_data(self.db, def).generics),
            DefKind::Trait => Some(&trait_data(self.db, def).generics),
            DefKind::Impl => Some(&impl_data(self.db, def).generics),
            DefKind::Alias => Some(&alias_data(self.db, def).generics),
            DefKind::Module | DefKind::Const | DefKind::Static => None,
        }
    }

    fn params(self, def: DefId) -> String {
        let param = |it: &GenericParam| {
            format!(
                "{}{}{}",
                it.name,
                self.after_type(": ", &it.const_type),
                self.after_type(" = ", &it.default)
            )
        };
        let params = self.generics(def).map(|generics| &generics.params).filter(|params| !params.is_empty());
        after("<", params, |params| list(params, param) + ">")
    }

    fn function(self, name: &str, data: &FunctionData) -> String {
        let modifiers = [
            (data.is_const, "const "),
            (data.is_unsafe, "unsafe "),
            (data.is_async || data.is_root_task, "async "),
            (data.is_generator, "yield "),
            (data.is_c, "extern "),
        ];
        let param = |it: &Param| {
            let ty = self.after_type(if it.is_variadic { ": ..." } else { ": " }, &it.ty);
            format!("{}{}{ty}{}", when(it.is_ref, "ref "), it.name, self.after_def(it.default))
        };
        format!(
            "{}fn {name}{}({}{}){}{}",
            join(modifiers, "", |(is_set, word)| when(is_set, word).to_owned()),
            self.params(data.site.def),
            list(&data.params, param),
            when(data.is_c_variadic, if data.params.is_empty() { "..." } else { ", ..." }),
            self.throws(&data.throws),
            self.after_type(" -> ", &data.result)
        )
    }

    fn adt(self, name: &str, data: &AdtData) -> String {
        let keyword = match data.kind {
            AdtKind::Struct => "struct",
            AdtKind::Enum => "enum",
            AdtKind::Union => "union",
        };
        let field = |it: &Field| format!("{}: {}{}", it.name, self.ty(&it.ty), self.after_def(it.default));
        let variant = |it: &Variant| {
            format!("\n    {}({}){}", it.name, list(&it.fields, field), self.after_def(it.discriminant))
        };
        let derives = join(&data.derives, "", |it| format!("\n    derives {}", it.0.path(self.db)));
        let mlir_type = after("\n    lowers to ", data.mlir_type.as_ref(), |it| self.template(&it.0));
        format!(
            "{keyword} {name}{}{}{derives}{mlir_type}",
            self.params(data.site.def),
            join(&data.variants, "", variant)
        )
    }

    fn after_def(self, value: Option<DefId>) -> String {
        after(" = ", value, |def| def.path(self.db))
    }

    pub fn after_type(self, prefix: &str, ty: &Option<TypeRef>) -> String {
        after(prefix, ty.as_ref(), |ty| self.ty(ty))
    }

    pub fn throws(self, throws: &Throws) -> String {
        match throws {
            Throws::Nothing => String::new(),
            Throws::AnyError => " throws".into(),
            Throws::Typed(ty) => format!(" throws ({})", self.ty(ty)),
            Throws::Rethrows => " rethrows".into(),
        }
    }

    pub fn ty(self, ty: &TypeRef) -> String {
        match &ty.kind {
            TypeRefKind::Path(path) => self.path(path),
            TypeRefKind::Tuple(elements) => {
                format!("({}{})", list(elements, |it| self.ty(it)), when(elements.len() == 1, ","))
            }
            TypeRefKind::Array { element, length } => format!("[{}; {}]", self.ty(element), self.ty(length)),
            TypeRefKind::Sum(members) => format!("({})", join(members, " | ", |it| self.ty(it))),
            TypeRefKind::Optional(inner) => self.ty(inner) + "?",
            TypeRefKind::Function(it) => {
                let params = list(&it.params, |it| self.ty(it));
                format!("fn({params}){}{}", self.throws(&it.throws), self.after_type(" -> ", &it.result))
            }
            TypeRefKind::Any(bounds) => format!("any({})", join(bounds, " + ", |it| self.path(it))),
            TypeRefKind::None => "none".into(),
            TypeRefKind::Never => "!".into(),
            TypeRefKind::Infer => "_".into(),
            TypeRefKind::Integer(value) => value.to_string(),
            TypeRefKind::Bool(value) => value.to_string(),
            TypeRefKind::Char(value) => format!("{value:?}"),
            TypeRefKind::Arithmetic(op, left, right) => {
                format!("({} {} {})", self.ty(left), op.symbol(), self.ty(right))
            }
            TypeRefKind::Apply(def, args) => {
                let args: Vec<_> = args.iter().map(|arg| self.ty(arg)).collect();
                format!("{}({})", def.path(self.db), args.join(", "))
            }
            TypeRefKind::Spread(shape) => format!("..{}", self.ty(shape)),
            TypeRefKind::Computed(def) => def.path(self.db),
            TypeRefKind::Template(parts) => self.template(parts),
            TypeRefKind::Error => "{error}".into(),
        }
    }

    fn template(self, parts: &[TemplatePart]) -> String {
        let part = |part: &TemplatePart| match part {
            TemplatePart::Text(text) => format!("{text:?}"),
            TemplatePart::Hole(hole) => self.ty(hole),
        };
        format!("text({})", list(parts, part))
    }

    pub fn path(self, path: &Path) -> String {
        let db = self.db;
        let root = match &path.root {
            PathRoot::Def(def) => def.path(db),
            PathRoot::Variant { adt, index } => {
                format!("{}::{}", adt.path(db), adt_data(db, *adt).variants[*index as usize].name)
            }
            PathRoot::Param { owner, index } => {
                after("", self.generics(*owner), |it| it.params[*index as usize].name.to_string())
            }
            PathRoot::SelfType(_) | PathRoot::ImpliedSelf(_) => "Self".into(),
            PathRoot::Primitive(primitive) => primitive.name().into(),
            PathRoot::Qualified { self_type, as_trait } => {
                format!("<{}{}>", self.ty(self_type), after(" as ", as_trait.as_ref(), |it| self.path(it)))
            }
            PathRoot::Error => "{error}".into(),
        };
        root + &self.args(&path.args)
            + &join(&path.members, "", |it| format!(".{{{}}}{}", it.name, self.args(&it.args)))
    }

    pub fn args(self, args: &GenericArgs) -> String {
        let bindings = args.bindings.iter().map(|(name, ty)| format!("{name} = {}", self.ty(ty)));
        let all = list(args.positional.iter().map(|it| self.ty(it)).chain(bindings), |it| it);
        if all.is_empty() { all } else { format!("<{all}>") }
    }
}
