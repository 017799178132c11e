//! The MLIR side of rok types, and the filling of holes.

use rok_diagnostics::Code;
use rok_hir::{Diagnostic, LangItem, Name, Primitive};
use rok_ir::MlirType;

use crate::constant::Value;
use crate::instance::normalized;
use crate::items::declared_type;
use crate::lang::as_lang_type;
use crate::solve::Solver;
use crate::typed::Template;
use crate::{Db, Instance, Ty, TyKind, Tys, codes, is_raw_pointer, resolve_instance};

/// Bounds a filled template, since types nested in holes can double its text at each level.
const MAX_TEXT_LENGTH: usize = 1 << 24;

#[salsa::tracked]
fn resolve_text(db: &dyn Db, text: Name, _key: ()) -> Result<MlirType, String> {
    db.oracle().resolve_type(text.as_str())
}

/// The `__mlir_type` whose text is the filled template as MLIR prints it.
pub(crate) fn canonical_type(db: &dyn Db, parts: Tys) -> Result<Ty, (Code, String)> {
    let text = render(db, &parts, &mut |_| None).map_err(|message| (codes::HATCH_TEXT, message))?;
    match resolve_text(db, Name::new(&text), ()) {
        Ok(resolved) => Ok(Ty::new(TyKind::Mlir(Tys::new(&[Ty::text(&resolved.text)])))),
        Err(reason) => {
            Err((codes::HATCH_TEXT, format!("`{}` is not an MLIR type: {reason}", excerpt(&text))))
        }
    }
}

fn excerpt(text: &str) -> String {
    const MAX_QUOTED_LENGTH: usize = 80;
    let shown: String = text
        .chars()
        .take(MAX_QUOTED_LENGTH)
        .flat_map(|it| if it.is_control() { it.escape_debug().collect() } else { vec![it] })
        .collect();
    if text.chars().nth(MAX_QUOTED_LENGTH).is_some() { shown + ".." } else { shown }
}

/// Whether values of the type are MLIR's own: it is a `__mlir_type`, or a struct with `#[mlir_type]`.
pub(crate) fn is_mlir_backed(db: &dyn Db, ty: Ty) -> bool {
    match ty.kind() {
        TyKind::Mlir(_) => true,
        TyKind::Adt(def, _) => rok_hir::adt_data(db, def).mlir_type.is_some(),
        _ => false,
    }
}

/// What MLIR makes of a concrete type that is MLIR's own.
pub fn mlir_type_of(db: &dyn Db, ty: Ty) -> Option<Result<MlirType, String>> {
    is_mlir_backed(db, ty).then(|| backing_type(db, ty, ()).clone())
}

fn cyclic_backing(db: &dyn Db, _: salsa::Id, ty: Ty, _key: ()) -> Result<MlirType, String> {
    Err(format!("the MLIR type of `{}` contains itself", ty.display(db)))
}

#[salsa::tracked(cycle_result = cyclic_backing)]
fn backing_type(db: &dyn Db, ty: Ty, _key: ()) -> Result<MlirType, String> {
    const MAX_TYPE_SIZE: u32 = 256;
    let template = match ty.kind() {
        _ if ty.size() > MAX_TYPE_SIZE => {
            return Err(format!("the MLIR type of `{}` nests too deeply", ty.display(db)));
        }
        TyKind::Adt(def, args) => declared_type(db, def).value.unwrap_or_else(Ty::error).substitute(&args),
        _ => ty,
    };
    let mut solver = Solver::closed(db);
    match solver.normalize(template).kind() {
        TyKind::Mlir(parts)
            if let [part] = parts[..]
                && let TyKind::Text(text) = part.kind() =>
        {
            resolve_text(db, text, ()).clone()
        }
        _ => Err(solver
            .problems
            .pop()
            .map_or_else(|| format!("`{}` has no MLIR type", ty.display(db)), |(_, message)| message)),
    }
}

/// Whether the type is a `uN`, or a library type such as `Tensor<u8, S>` whose text has one in a hole.
pub fn has_unsigned_elements(db: &dyn Db, ty: Ty) -> bool {
    match ty.kind() {
        TyKind::Primitive(primitive) => primitive.is_unsigned() || primitive == Primitive::Bool,
        TyKind::Adt(def, args) => match declared_type(db, def).value.map(Ty::kind) {
            Some(TyKind::Mlir(parts)) => parts.iter().any(|part| {
                let part = normalized(db, part.substitute(&args));
                part.size() < ty.size() && has_unsigned_elements(db, part)
            }),
            _ => false,
        },
        _ => false,
    }
}

/// Fills the holes of a concrete template. `symbol_of` gives a function's symbol, without the `@`.
pub fn render_template(
    db: &dyn Db,
    template: Template,
    symbol_of: &mut dyn FnMut(Instance) -> String,
) -> Result<String, Diagnostic> {
    render(db, &template.parts, &mut |instance| Some(symbol_of(instance)))
        .map_err(|message| Diagnostic::error(codes::HATCH_TEXT, template.site, message))
}

fn render(
    db: &dyn Db,
    parts: &[Ty],
    symbol_of: &mut dyn FnMut(Instance) -> Option<String>,
) -> Result<String, String> {
    let mut text = String::new();
    for part in parts {
        text += &match part.kind() {
            TyKind::Text(literal) => literal.as_str().to_owned(),
            TyKind::Integer(value) => value.to_string(),
            TyKind::Bool(value) => value.to_string(),
            TyKind::Char(value) => u32::from(value).to_string(),
            TyKind::Tuple(extents) if extents.iter().all(|extent| is_extent(db, extent)) => {
                extents.iter().map(|extent| extent_text(db, extent)).collect::<Result<_, _>>()?
            }
            TyKind::Symbol(def, args) => {
                let symbol = symbol_of(resolve_instance(db, Instance { def, args }));
                symbol_text(&symbol.ok_or("a function cannot stand in the text of a type")?)
            }
            _ => type_text(db, *part)?,
        };
        if text.len() > MAX_TEXT_LENGTH {
            return Err(format!("this text is longer than the limit of {MAX_TEXT_LENGTH} bytes"));
        }
    }
    Ok(text)
}

/// A tuple of anything else is a type, not a shape.
fn is_extent(db: &dyn Db, part: Ty) -> bool {
    matches!(part.kind(), TyKind::Integer(_)) || as_lang_type(db, part, LangItem::Dyn).is_some()
}

fn extent_text(db: &dyn Db, extent: Ty) -> Result<String, String> {
    match extent.kind() {
        TyKind::Integer(value) if value >= 0 => Ok(format!("{value}x")),
        _ if as_lang_type(db, extent, LangItem::Dyn).is_some() => Ok("?x".to_owned()),
        _ => Err(format!("`{}` is not an extent of a shape", extent.display(db))),
    }
}

fn symbol_text(symbol: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("@\"{}\"", symbol.bytes().map(escape).collect::<String>())
}

fn type_text(db: &dyn Db, ty: Ty) -> Result<String, String> {
    if let Some(resolved) = mlir_type_of(db, ty) {
        return resolved.map(|resolved| resolved.text);
    }
    match ty.as_primitive().and_then(|primitive| Some((primitive.is_float(), primitive.bits()?))) {
        Some((is_float, bits)) => Ok(format!("{}{bits}", if is_float { 'f' } else { 'i' })),
        None if is_raw_pointer(db, ty) => Ok("!llvm.ptr".to_owned()),
        None => Err(format!("`{}` has no MLIR type, so it cannot fill a hole", ty.display(db))),
    }
}

/// A constant as MLIR reads it.
pub(crate) fn constant_text(value: &Value) -> Result<String, String> {
    match value {
        Value::Integer(value) => Ok(value.to_string()),
        Value::Bool(value) => Ok(value.to_string()),
        Value::Char(value) => Ok(u32::from(*value).to_string()),
        Value::Str(text) => Ok(text.as_str().to_owned()),
        Value::Float(bits) => float_text(f64::from_bits(*bits)),
        Value::Array(elements) => {
            Ok(format!("[{}]", elements.iter().map(constant_text).collect::<Result<Vec<_>, _>>()?.join(", ")))
        }
        _ => Err(
            "only a number, a `bool`, a `char`, a `str` or an array of those can stand in a type or a hole"
                .to_owned(),
        ),
    }
}

fn float_text(value: f64) -> Result<String, String> {
    if !value.is_finite() {
        return Err(format!(
            "MLIR has no literal for `{value}`: write its bits in hexadecimal, as in `0x7F800000 : f32`"
        ));
    }
    let text = format!("{value:?}");
    Ok(if text.contains('.') { text } else { text.replacen('e', ".0e", 1) })
}
