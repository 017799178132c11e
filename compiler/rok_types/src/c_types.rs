//! Which types are FFI-safe, having a C type of the same layout, and why the others are not.

use rok_diagnostics::Diagnostic;
use rok_hir::{AdtData, AdtKind, DefId, DefKind, Primitive};
use rok_ir::{MlirClass, MlirType};
use rustc_hash::FxHashSet;

use crate::item_check::codes::FOREIGN;
use crate::{Db, Ty, TyKind, field_types, is_raw_pointer, mlir_type_of, sum};

/// A generic type can lead to ever larger instances of itself, so the search must stop somewhere.
const MAX_PARTS: usize = 10_000;
const MAX_PART_SIZE: u32 = 1024;

/// Where a type stands in an interface with C.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// A parameter or the result of a function that rok calls, where a `str` is converted.
    Argument,
    ArgumentOfExport,
    /// An argument in the place of `...`.
    Variadic,
    /// A field, an element or a variable.
    Stored,
    /// What a pointer points to. It may be anything that C is not meant to look into.
    Pointee,
    /// A field of a `#[repr(C)]` pointee.
    FieldOfPointee,
}

/// What an MLIR type is to C.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Scalar {
    /// Of one lane, for a vector.
    pub name: &'static str,
    pub is_float: bool,
    pub is_signed: bool,
    pub is_vector: bool,
}

impl Scalar {
    pub const LONG_DOUBLE: &str = "long double";

    pub fn of(mlir: &MlirType) -> Option<Scalar> {
        match &mlir.class {
            MlirClass::Number | MlirClass::Pointer => Scalar::named(&mlir.text),
            // C compilers disagree on how to pass the other sizes, or go by their own flags.
            MlirClass::Vector(shaped) if matches!(mlir.storage?.size, 8 | 16) => {
                let is_plain = matches!(shaped.extents[..], [Some(2 | 4 | 8 | 16)]);
                let lane =
                    Scalar::named(&shaped.element).filter(|_| is_plain && shaped.element != "!llvm.ptr");
                Some(Scalar { is_vector: true, ..lane? })
            }
            _ => None,
        }
    }

    /// A signless integer is taken as signed, like the rok type of its name.
    fn named(text: &str) -> Option<Scalar> {
        let name = match text {
            "i8" | "si8" => "int8_t",
            "i16" | "si16" => "int16_t",
            "i32" | "si32" => "int32_t",
            "i64" | "si64" => "int64_t",
            "i128" | "si128" => "__int128",
            "ui8" => "uint8_t",
            "ui16" => "uint16_t",
            "ui32" => "uint32_t",
            "ui64" => "uint64_t",
            "ui128" => "unsigned __int128",
            "index" => "ptrdiff_t",
            "!llvm.ptr" => "void *",
            "bf16" => "__bf16",
            "f16" => "_Float16",
            "f32" => "float",
            "f64" => "double",
            "f80" => Scalar::LONG_DOUBLE,
            "f128" => "__float128",
            _ => return None,
        };
        let (is_float, is_signed) = (text.starts_with(['f', 'b']), text.starts_with(['i', 's']));
        Some(Scalar { name, is_float, is_signed, is_vector: false })
    }
}

/// The innermost type that is to blame, and what to do about it.
pub struct Fault {
    message: String,
    help: &'static str,
}

impl Fault {
    pub fn at<Place>(self, place: Place) -> Diagnostic<Place> {
        Diagnostic::error(FOREIGN, place, self.message).help(self.help)
    }
}

pub fn is_void(result: Ty) -> bool {
    result == Ty::unit() || result.is_never()
}

/// How many parameters a variadic C function has before its `...`.
pub fn fixed_count(db: &dyn Db, def: DefId) -> Option<usize> {
    let data = (def.kind(db) == DefKind::Function).then(|| rok_hir::function_data(db, def))?;
    data.is_c_variadic.then_some(data.params.len())
}

pub fn signature_fault(db: &dyn Db, params: &[Ty], result: Ty) -> Option<Fault> {
    let mut types = params.iter().copied().chain(Some(result).filter(|result| !is_void(*result)));
    types.find_map(|ty| fault(db, ty, Role::Argument))
}

/// Why the type is not FFI-safe in this role. A type parameter passes, as each instance is checked again.
pub fn fault(db: &dyn Db, whole: Ty, role: Role) -> Option<Fault> {
    let (mut pending, mut seen) = (vec![(whole, role)], FxHashSet::default());
    while let Some((ty, role)) = pending.pop().filter(|_| seen.len() < MAX_PARTS) {
        let is_unknown = ty.has_error() || ty.has_params() || ty.has_variables();
        if is_unknown || ty.size() > MAX_PART_SIZE || !seen.insert((ty, role)) {
            continue;
        }
        match parts(db, ty, role) {
            Ok(parts) => pending.extend(parts.into_iter().rev()),
            Err(help) => {
                let why =
                    if ty == whole { String::new() } else { format!(", as it has `{}`", ty.display(db)) };
                return Some(Fault {
                    message: format!("`{}` cannot cross to C{why}", whole.display(db)),
                    help,
                });
            }
        }
    }
    None
}

/// The parts of the type that must be FFI-safe too, or the help for a type that is unsafe itself.
fn parts(db: &dyn Db, ty: Ty, role: Role) -> Result<Vec<(Ty, Role)>, &'static str> {
    let is_pointee = matches!(role, Role::Pointee | Role::FieldOfPointee);
    let inner = if is_pointee { Role::FieldOfPointee } else { Role::Stored };
    if let Some(mlir) = mlir_type_of(db, ty) {
        // A text that MLIR rejects is reported on its own.
        return mlir.ok().and_then(|mlir| mlir_fault(&mlir, role)).map_or(Ok(vec![]), Err);
    }
    match ty.kind() {
        TyKind::Adt(_, target) if is_raw_pointer(db, ty) => {
            Ok(target.iter().map(|target| (target, Role::Pointee)).collect())
        }
        TyKind::Function(function) if function.is_c => {
            let result = Some(function.result).filter(|result| !is_void(*result));
            Ok(function.params.iter().chain(result).map(|ty| (ty, Role::Argument)).collect())
        }
        TyKind::Sum(_) if let Some(payload) = sum::without_none(ty).filter(|it| has_spare_value(db, *it)) => {
            Ok(vec![(payload, role)])
        }
        TyKind::Array { element, .. } if role == Role::Pointee => Ok(vec![(element, role)]),
        TyKind::Array { element, .. } if is_pointee || role == Role::Stored => Ok(vec![(element, inner)]),
        TyKind::Adt(def, _) => {
            let data = rok_hir::adt_data(db, def);
            if data.kind == AdtKind::Enum {
                return enum_fault(data, role).map_or(Ok(vec![]), Err);
            }
            let is_for_c = data.repr.is_c || data.repr.is_transparent;
            let inner = match role {
                Role::Pointee | Role::Variadic if data.repr.is_transparent => role,
                Role::Variadic => return Err("`...` takes no struct or union: pass a pointer to it"),
                _ if is_pointee && !is_for_c => return Ok(vec![]),
                _ if def.is_in_stdlib(db) && !is_for_c && !is_in_bare(db, def) => return Err(OTHER_TYPE),
                _ => inner,
            };
            let fields = field_types(db, ty, 0);
            // Only a `str` or an enum that is itself the argument is converted.
            let stored = fields.iter().filter(|_| inner == Role::Variadic).map(|field| (field, Role::Stored));
            Ok(fields.iter().map(|field| (field, inner)).chain(stored).collect())
        }
        _ if is_pointee => Ok(vec![]),
        TyKind::Primitive(Primitive::Str) if !matches!(role, Role::Argument | Role::Variadic) => {
            Err("use a `ConstPtr<c_char>`")
        }
        TyKind::Primitive(_) => Ok(vec![]),
        TyKind::Array { .. } => Err("C passes an array by a pointer, or as a field of a struct"),
        TyKind::None => Err("pass a null `Ptr<T>`"),
        TyKind::Sum(_) => {
            Err("the only sums that C has are a pointer or an `extern \"C\" fn`, or else `none`")
        }
        TyKind::Function(_) => Err("give a named function an `extern \"C\" fn` type"),
        _ => Err(OTHER_TYPE),
    }
}

const OTHER_TYPE: &str =
    "C takes numbers, pointers, `extern \"C\" fn` types, and structs and unions of those";

fn mlir_fault(mlir: &MlirType, role: Role) -> Option<&'static str> {
    let is_vector = matches!(mlir.class, MlirClass::Vector(_));
    let is_wide = is_vector && mlir.storage.is_some_and(|storage| storage.size > 16);
    match role {
        Role::FieldOfPointee if is_wide => Some("C aligns a vector of over 16 bytes otherwise: use an array"),
        Role::Pointee | Role::FieldOfPointee => None,
        _ if Scalar::of(mlir).is_some() => None,
        _ if is_vector => Some("C takes vectors of 8 or 16 bytes, with 2, 4, 8 or 16 lanes: pass a pointer"),
        _ => Some("C has no such MLIR type: convert it, or pass a pointer to its data"),
    }
}

/// An enum with no `repr` is smaller than C's. As an argument it is widened, but in memory it cannot be.
fn enum_fault(data: &AdtData, role: Role) -> Option<&'static str> {
    let is_pointee = matches!(role, Role::Pointee | Role::FieldOfPointee);
    let is_argument = !is_pointee && role != Role::Stored;
    if data.variants.iter().any(|variant| !variant.fields.is_empty()) {
        return (!is_pointee).then_some("C's enums have no fields: use a struct of a tag and a union");
    }
    let is_fit = match data.variants.len() {
        _ if data.repr.align.is_some() => false,
        _ if data.repr.is_c || data.repr.tag.is_some() => true,
        0 => is_pointee,
        1 => false,
        _ => is_argument,
    };
    (!is_fit)
        .then_some("give the enum just `#[repr(C)]`, or the integer type that C has, as in `#[repr(u8)]`")
}

/// Whether the type has a niche for `none`: a null pointer, or the value of a `#[niche]`.
fn has_spare_value(db: &dyn Db, mut ty: Ty) -> bool {
    if is_raw_pointer(db, ty) {
        return true;
    }
    // A wrapper that holds itself is reported on its own.
    for _ in 0..MAX_PART_SIZE {
        let TyKind::Adt(def, _) = ty.kind() else {
            return matches!(ty.kind(), TyKind::Function(it) if it.is_c);
        };
        let (data, [field]) = (rok_hir::adt_data(db, def), &field_types(db, ty, 0)[..]) else { return false };
        if crate::declared_niche(db, ty).is_some() || (is_in_bare(db, def) && is_raw_pointer(db, *field)) {
            return true;
        }
        if !data.repr.is_transparent {
            return false;
        }
        ty = *field;
    }
    false
}

fn is_in_bare(db: &dyn Db, def: DefId) -> bool {
    def.is_in_stdlib(db) && def.ancestors(db).any(|module| module.name(db).as_str() == "bare")
}
