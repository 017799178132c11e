//! The C header for a package's exported functions.

use indexmap::IndexSet;
use rok_diagnostics::Diagnostic;
use rok_hir::{AdtKind, DefId, DefKind, LangItem, Primitive, adt_data, function_data, lang_item_of};
use rok_types::{Db, Instance, Ty, TyKind, Tys, field_types, instance_signature};

const INCLUDES: &str = "#pragma once\n\n#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n";

pub fn of_package(db: &dyn Db, package: &str) -> Result<String, Box<Diagnostic>> {
    let mut header = Header { db, named: IndexSet::new(), definitions: String::new() };
    let mut prototypes = String::new();
    for function in rok_hir::local_defs(db).iter().copied().filter(|def| def.kind(db) == DefKind::Function) {
        let data = function_data(db, function);
        if let Some(symbol) = data.symbol.filter(|_| data.has_body) {
            let unsupported = || Diagnostic::unsupported(data.site.span(db), "this signature in a C header");
            prototypes += &(header.prototype(function, symbol.as_str()).ok_or_else(unsupported)? + ";\n");
        }
    }
    let Header { definitions, .. } = header;
    Ok(format!(
        "// The functions of the rok package {package:?}, written by rokc.\n{INCLUDES}\n{definitions}\
        #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{prototypes}\n#ifdef __cplusplus\n}}\n#endif\n"
    ))
}

struct Header<'db> {
    db: &'db dyn Db,
    /// The structs and unions that are defined, or are being defined.
    named: IndexSet<Ty>,
    definitions: String,
}

impl Header<'_> {
    /// Parameters are named in comments, since a rok name may be a keyword or a macro of C.
    fn prototype(&mut self, def: DefId, symbol: &str) -> Option<String> {
        let signature = instance_signature(self.db, Instance { def, args: Tys::EMPTY });
        let names = function_data(self.db, def).params.iter().map(|param| param.name.as_str());
        let declare = |(param, name): (&rok_types::ParamType, &str)| {
            let declared = self.declare(param.ty, if param.is_ref { "*" } else { "" })?;
            Some(format!("{declared} /* {name} */"))
        };
        let params = signature.params.iter().zip(names).map(declare).collect::<Option<_>>()?;
        self.declare(signature.result, &format!("{symbol}({})", parameter_list(params)))
    }

    /// C writes a type around the declarator, which holds the name if there is one.
    fn declare(&mut self, ty: Ty, declarator: &str) -> Option<String> {
        let base = match ty.kind() {
            TyKind::Primitive(primitive) => primitive_name(primitive)?.into(),
            _ if ty.is_never() || ty == Ty::unit() => "void".into(),
            TyKind::Array { element, length } => {
                let TyKind::Integer(length) = length.kind() else { return None };
                let is_pointer = declarator.starts_with('*');
                let inner = if is_pointer { format!("({declarator})") } else { declarator.into() };
                return self.declare(element, &format!("{inner}[{length}]"));
            }
            TyKind::Function(function) if function.is_c => {
                let params =
                    function.params.iter().map(|param| self.declare(param, "")).collect::<Option<_>>()?;
                return self
                    .declare(function.result, &format!("(*{declarator})({})", parameter_list(params)));
            }
            TyKind::Adt(def, arguments) if rok_types::is_raw_pointer(self.db, ty) => {
                return Some(self.pointer(def, arguments.iter().next()?, declarator));
            }
            TyKind::Adt(def, _) if adt_data(self.db, def).repr.is_transparent => {
                return self.declare(field_types(self.db, ty, 0).iter().next()?, declarator);
            }
            TyKind::Adt(def, _) => self.named_type(def, ty)?,
            _ => return None,
        };
        Some(format!("{base} {declarator}").trim_end().into())
    }

    /// A pointer to what C cannot describe is a pointer to `void`.
    fn pointer(&mut self, kind: DefId, target: Ty, declarator: &str) -> String {
        let is_constant = lang_item_of(self.db, kind) == Some(LangItem::ConstPtr);
        let declarator = format!("{}*{declarator}", if is_constant { "const " } else { "" });
        let is_described = matches!(target.kind(), TyKind::Primitive(_) | TyKind::Adt(..));
        let declared = is_described.then(|| self.declare(target, &declarator)).flatten();
        declared.unwrap_or_else(|| format!("void {declarator}"))
    }

    fn named_type(&mut self, def: DefId, ty: Ty) -> Option<String> {
        let data = adt_data(self.db, def);
        let keyword = match data.kind {
            AdtKind::Enum if data.variants.iter().all(|variant| variant.fields.is_empty()) => {
                return primitive_name(data.repr.tag.or(data.repr.is_c.then_some(Primitive::I32))?)
                    .map(String::from);
            }
            AdtKind::Struct if data.repr.is_c => "struct",
            AdtKind::Union if data.repr.is_c => "union",
            _ => return None,
        };
        let (number, is_new) = self.named.insert_full(ty);
        let is_alike =
            |other: &Ty| matches!(other.kind(), TyKind::Adt(it, _) if it.name(self.db) == def.name(self.db));
        let suffix =
            if self.named[..number].iter().any(is_alike) { format!("_{number}") } else { String::new() };
        let name = format!("{keyword} {}{suffix}", def.name(self.db).as_str());
        if is_new {
            self.define(def, ty, &name)?;
        }
        Some(name)
    }

    fn define(&mut self, def: DefId, ty: Ty, name: &str) -> Option<()> {
        let data = adt_data(self.db, def);
        let fields = data.variants.first()?.fields.iter().zip(field_types(self.db, ty, 0).iter());
        let declare = |(field, ty): (&rok_hir::Field, Ty)| {
            Some(format!("    {};\n", self.declare(ty, field.name.as_str())?))
        };
        let fields: String = fields.map(declare).collect::<Option<_>>()?;
        let packed = if data.repr.is_packed { " __attribute__((packed))" } else { "" };
        let aligned =
            data.repr.align.map_or(String::new(), |align| format!(" __attribute__((aligned({align})))"));
        self.definitions += &format!("{name} {{\n{fields}}}{packed}{aligned};\n\n");
        Some(())
    }
}

fn parameter_list(params: Vec<String>) -> String {
    if params.is_empty() { "void".into() } else { params.join(", ") }
}

fn primitive_name(primitive: Primitive) -> Option<&'static str> {
    Some(match primitive {
        Primitive::I8 => "int8_t",
        Primitive::I16 => "int16_t",
        Primitive::I32 => "int32_t",
        Primitive::I64 => "int64_t",
        Primitive::Isize => "ptrdiff_t",
        Primitive::U8 => "uint8_t",
        Primitive::U16 => "uint16_t",
        Primitive::U32 | Primitive::Char => "uint32_t",
        Primitive::U64 => "uint64_t",
        Primitive::Usize => "size_t",
        Primitive::F32 => "float",
        Primitive::F64 => "double",
        Primitive::Bool => "bool",
        Primitive::Str => return None,
    })
}
