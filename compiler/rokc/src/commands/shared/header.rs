//! The C header for a package's exported functions.

use indexmap::IndexSet;
use rok_diagnostics::Diagnostic;
use rok_hir::{AdtKind, DefId, DefKind, LangItem, Primitive, adt_data, function_data, lang_item_of};
use rok_types::c_types::{self, Role, Scalar};
use rok_types::{Db, Instance, Ty, TyKind, Tys, field_types, instance_signature};

const INCLUDES: &str = "#pragma once\n\n#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n";

/// The keywords of C, and the macros that any program is likely to have.
const RESERVED_IN_C: &str = "NULL alignas alignof asm auto bool break case char const constexpr continue default \
    do double else enum errno extern false float for goto if inline int linux long nullptr register restrict \
    return short signed sizeof static static_assert struct switch thread_local true typedef typeof union unix \
    unsigned void volatile while";
const RESERVED_IN_CPP: &str = "and and_eq bitand bitor catch class co_await co_return co_yield compl concept \
    const_cast consteval constinit decltype delete dynamic_cast explicit export friend mutable namespace new \
    noexcept not not_eq operator or or_eq private protected public reinterpret_cast requires static_cast \
    template this throw try typeid typename using virtual wchar_t xor xor_eq";

/// A generic struct can point to ever larger instances of itself. Those beyond this are `void`.
const LARGEST_POINTEE: u32 = 16;
/// It can also hold functions that take them, and then its header would never end.
const LARGEST_TYPE: u32 = 256;
const MAX_TYPES_OF_ONE_FUNCTION: usize = 20_000;

pub fn of_package(db: &dyn Db, package: &str) -> Result<String, Box<Diagnostic>> {
    let (for_c, for_cpp) = (contents(db, false)?, contents(db, true)?);
    let contents =
        if for_c == for_cpp { for_c } else { format!("#ifdef __cplusplus\n{for_cpp}#else\n{for_c}#endif\n") };
    Ok(format!(
        "// The functions of the rok package {package:?}, written by rokc.\n{INCLUDES}\n\
        #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{contents}\n#ifdef __cplusplus\n}}\n#endif\n"
    ))
}

fn contents(db: &dyn Db, is_cpp: bool) -> Result<String, Box<Diagnostic>> {
    let (named, defined, open, declarations, definitions) = Default::default();
    let mut header = Header { db, is_cpp, named, defined, open, types_left: 0, declarations, definitions };
    let mut prototypes = String::new();
    for function in rok_hir::local_defs(db).iter().copied().filter(|def| def.kind(db) == DefKind::Function) {
        let data = function_data(db, function);
        let Some(symbol) = data.symbol.filter(|_| data.has_body) else { continue };
        let unsupported = |feature| Diagnostic::unsupported(data.site.span(db), feature);
        if symbol.as_str().contains(['.', '"']) {
            return Err(unsupported("a `.` or a `\"` in a name that a library exports").into());
        }
        let prototype = header.prototype(function, symbol.as_str());
        prototypes += &(prototype.ok_or_else(|| unsupported("this signature in a C header"))? + ";\n");
    }
    let parts = [header.declarations, header.definitions, prototypes];
    Ok(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n"))
}

struct Header<'db> {
    db: &'db dyn Db,
    is_cpp: bool,
    /// The structs and unions that are declared.
    named: IndexSet<Ty>,
    defined: IndexSet<Ty>,
    /// The types that are being spelled, outermost first.
    open: Vec<Ty>,
    types_left: usize,
    declarations: String,
    definitions: String,
}

impl Header<'_> {
    /// Parameters are named in comments, since a rok name may be a keyword or a macro of C.
    fn prototype(&mut self, def: DefId, symbol: &str) -> Option<String> {
        let signature = instance_signature(self.db, Instance { def, args: Tys::EMPTY });
        let first_new = self.named.len();
        self.types_left = MAX_TYPES_OF_ONE_FUNCTION;
        let names = function_data(self.db, def).params.iter().map(|param| param.name.as_str());
        let declare = |(param, name): (&rok_types::ParamType, &str)| {
            Some(format!("{} /* {name} */", self.declare(param.ty, "")?))
        };
        let params = signature.params.iter().zip(names).map(declare).collect::<Option<_>>()?;
        let name = self.identifier(symbol);
        let prototype = self.declare(signature.result, &format!("{name}({})", parameter_list(params)))?;
        // Defining one type may name more.
        for index in first_new.. {
            let Some(ty) = self.named.get_index(index) else { break };
            self.define(*ty)?;
        }
        let escaped = |byte: u8| match byte {
            b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
            _ => format!("\\{byte:03o}"),
        };
        let label = format!(" __asm__(\"{}\")", symbol.bytes().map(escaped).collect::<String>());
        Some(if name == symbol { prototype } else { prototype + &label })
    }

    /// C writes a type around the declarator, which holds the name if there is one.
    fn declare(&mut self, ty: Ty, declarator: &str) -> Option<String> {
        self.types_left = self.types_left.checked_sub(1).filter(|_| ty.size() <= LARGEST_TYPE)?;
        // A transparent struct has no name in C, and only one that is a pointer can lead back to itself.
        if self.open.contains(&ty) {
            return Some(format!("void *{declarator}"));
        }
        self.open.push(ty);
        let declared = self.spell(self.unwrapped(ty), declarator);
        self.open.pop();
        declared
    }

    fn spell(&mut self, ty: Ty, declarator: &str) -> Option<String> {
        let base = match ty.kind() {
            _ if rok_types::mlir_type_of(self.db, ty).is_some() => self.mlir_name(ty)?,
            TyKind::Primitive(Primitive::Str) => return Some(format!("const char *{declarator}")),
            TyKind::Primitive(primitive) => primitive_name(primitive)?.into(),
            _ if c_types::is_void(ty) => "void".into(),
            TyKind::Array { element, length } => {
                let TyKind::Integer(length) = length.kind() else { return None };
                return self.declare(element, &format!("{declarator}[{length}]"));
            }
            TyKind::Function(function) if function.is_c => {
                let params =
                    function.params.iter().map(|param| self.declare(param, "")).collect::<Option<_>>()?;
                return self
                    .declare(function.result, &format!("(*{declarator})({})", parameter_list(params)));
            }
            TyKind::Adt(def, arguments) if rok_types::is_raw_pointer(self.db, ty) => {
                return self.pointer(def, arguments.iter().next()?, declarator);
            }
            TyKind::Adt(def, _) if adt_data(self.db, def).kind == AdtKind::Enum => {
                self.enum_name(def)?.into()
            }
            TyKind::Adt(def, _) => self.record_name(def, ty),
            _ => return None,
        };
        Some(format!("{base} {declarator}").trim_end().into())
    }

    /// C sees through a transparent struct and an optional pointer. A wrapper of an array stays a struct,
    /// since C would pass the array itself as a pointer.
    fn unwrapped(&self, ty: Ty) -> Ty {
        let inner = match ty.kind() {
            TyKind::Sum(_) => rok_types::sum::without_none(ty),
            TyKind::Adt(def, _) if adt_data(self.db, def).repr.is_transparent => {
                field_types(self.db, ty, 0).first().copied()
            }
            _ => None,
        };
        inner.filter(|it| !matches!(it.kind(), TyKind::Array { .. })).map_or(ty, |it| self.unwrapped(it))
    }

    /// A pointer to what C cannot describe, or is not meant to look into, is a pointer to `void`.
    fn pointer(&mut self, kind: DefId, target: Ty, declarator: &str) -> Option<String> {
        let is_constant = lang_item_of(self.db, kind) == Some(LangItem::ConstPtr);
        let declarator = format!("{}*{declarator}", if is_constant { "const " } else { "" });
        let is_described = target.size() <= LARGEST_POINTEE
            && c_types::fault(self.db, target, Role::Stored).is_none()
            && match self.unwrapped(target).kind() {
                TyKind::Adt(def, _) => {
                    let data = adt_data(self.db, def);
                    let is_scalar = data.mlir_type.is_some() || data.kind == AdtKind::Enum;
                    data.repr.is_c || is_scalar || rok_types::is_raw_pointer(self.db, self.unwrapped(target))
                }
                kind => matches!(kind, TyKind::Primitive(_) | TyKind::Mlir(_)),
            };
        if is_described { self.declare(target, &declarator) } else { Some(format!("void {declarator}")) }
    }

    fn mlir_name(&mut self, ty: Ty) -> Option<String> {
        let mlir = rok_types::mlir_type_of(self.db, ty)?.ok()?;
        let scalar = Scalar::of(&mlir)?;
        let is_unsigned = scalar.name.starts_with("int") && rok_types::has_unsigned_elements(self.db, ty);
        let lane = format!("{}{}", if is_unsigned { "u" } else { "" }, scalar.name);
        if !scalar.is_vector {
            return Some(lane);
        }
        let size = mlir.storage?.size;
        let name = format!("rok_vector{size}_{lane}");
        let typedef = format!("typedef {lane} {name} __attribute__((vector_size({size})));\n");
        if !self.declarations.contains(&typedef) {
            self.declarations += &typedef;
        }
        Some(name)
    }

    /// Without an integer in its `repr`, an enum is an `int` if its discriminants fit.
    fn enum_name(&self, def: DefId) -> Option<&'static str> {
        let values = rok_types::discriminants(self.db, def);
        let holds_all = |integer: &Primitive| {
            integer.integer_range().is_some_and(|range| values.iter().all(|value| range.contains(value)))
        };
        let fitting =
            [Primitive::I32, Primitive::U32, Primitive::I64, Primitive::U64].into_iter().find(holds_all);
        primitive_name(adt_data(self.db, def).repr.tag.or(fitting)?)
    }

    fn record_name(&mut self, def: DefId, ty: Ty) -> String {
        let keyword = if adt_data(self.db, def).kind == AdtKind::Union { "union" } else { "struct" };
        let (number, is_new) = self.named.insert_full(ty);
        let is_alike =
            |other: &Ty| matches!(other.kind(), TyKind::Adt(it, _) if it.name(self.db) == def.name(self.db));
        let suffix =
            if self.named[..number].iter().any(is_alike) { format!("_{number}") } else { String::new() };
        let name = format!("{keyword} {}{suffix}", self.identifier(def.name(self.db).as_str()));
        if is_new {
            self.declarations += &format!("{name};\n");
        }
        name
    }

    /// Defines a struct or a union, after those that it holds by value. Any other type needs nothing.
    fn define(&mut self, ty: Ty) -> Option<()> {
        let ty = self.unwrapped(ty);
        let def = match ty.kind() {
            TyKind::Array { element, .. } => return self.define(element),
            TyKind::Adt(def, _) if self.named.contains(&ty) && self.defined.insert(ty) => def,
            _ => return Some(()),
        };
        let (data, mut fields) = (adt_data(self.db, def), String::new());
        for (field, field_type) in
            data.variants.first()?.fields.iter().zip(field_types(self.db, ty, 0).iter())
        {
            let name = self.identifier(field.name.as_str());
            fields += &format!("    {};\n", self.declare(field_type, &name)?);
            self.define(field_type)?;
        }
        if fields.is_empty() {
            // C++ would give an empty struct a byte, and GCC takes even no `char`s for an integer.
            fields += "    struct {} nothing[0];\n";
        }
        let name = self.record_name(def, ty);
        let packed = if data.repr.is_packed { " __attribute__((packed))" } else { "" };
        let aligned =
            data.repr.align.map_or(String::new(), |align| format!(" __attribute__((aligned({align})))"));
        self.definitions += &format!("{name} {{\n{fields}}}{packed}{aligned};\n");
        Some(())
    }

    /// The nearest name that the language allows: `int` is `int_`, and a tuple struct's first field is `_0`.
    fn identifier(&self, name: &str) -> String {
        let plain = name.replace(|letter: char| !letter.is_alphanumeric(), "_");
        let is_among = |words: &str| words.split(' ').any(|word| word == plain);
        match () {
            _ if plain.starts_with(|first: char| first.is_ascii_digit()) => format!("_{plain}"),
            _ if is_among(RESERVED_IN_C) || (self.is_cpp && is_among(RESERVED_IN_CPP)) => plain + "_",
            _ => plain,
        }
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
