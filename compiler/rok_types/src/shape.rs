//! Shapes and extents as they stand in types.
//!
//! A shape is a tuple of parts, or anything generic that will become one. A part is an extent, or a spread of another
//! shape. An extent is an integer, `Dyn`, or anything generic that will become one.

use rok_hir::{BinaryOp, LangItem};
use smallvec::{SmallVec, smallvec};

use crate::polynomial::{Polynomial, Rounding};
use crate::{Db, ShapeProperty, Ty, TyKind, Tys, as_lang_type};

pub const ONLY_WHILE_COMPILING: &str =
    "a `Shape` or an `Extent` is a value only while the program is compiled";

pub type Parts = SmallVec<[Ty; 8]>;

/// Whether values of the type are shapes or extents, which only constants have.
pub fn is_shape_or_extent(db: &dyn Db, ty: Ty) -> bool {
    [LangItem::Shape, LangItem::Extent].into_iter().any(|item| as_lang_type(db, ty, item).is_some())
}

pub fn dynamic(db: &dyn Db) -> Ty {
    crate::lang::lang_type(db, LangItem::Dyn, &[])
}

pub fn is_spread(part: Ty) -> bool {
    matches!(part.kind(), TyKind::Spread(_))
}

pub(crate) fn has_spread(ty: Ty) -> bool {
    matches!(ty.kind(), TyKind::Tuple(parts) if parts.iter().any(is_spread))
}

pub fn parts(shape: Ty) -> Parts {
    match shape.kind() {
        TyKind::Tuple(parts) => parts.iter().collect(),
        _ => smallvec![Ty::new(TyKind::Spread(shape))],
    }
}

/// The one form of the shape with these parts: no spread holds a tuple, and none stands alone.
pub fn join(all: impl IntoIterator<Item = Ty>) -> Ty {
    let opened =
        |part: Ty| if let TyKind::Spread(shape) = part.kind() { parts(shape) } else { smallvec![part] };
    match all.into_iter().flat_map(opened).collect::<Parts>()[..] {
        [only] if let TyKind::Spread(shape) = only.kind() => shape,
        ref parts => Ty::tuple(parts.iter().copied()),
    }
}

/// Whether a shape or an extent is what a shape function has left to each instance, or is computed from that.
fn is_deferred(ty: Ty) -> bool {
    match ty.kind() {
        TyKind::Apply(..) | TyKind::Packed(..) => true,
        TyKind::Spread(inner) | TyKind::OfShape(_, inner) => is_deferred(inner),
        TyKind::Arithmetic(_, left, right) => is_deferred(left) || is_deferred(right),
        TyKind::Tuple(parts) => parts.iter().any(|part| is_spread(part) && is_deferred(part)),
        _ => false,
    }
}

/// Packs each large call within a shape or an extent.
pub(crate) fn packed(ty: Ty) -> Ty {
    const MAX_OPEN_SIZE: u32 = 32;
    match ty.kind() {
        _ if ty.size() <= MAX_OPEN_SIZE => ty,
        TyKind::Apply(..) => {
            let mut params = Vec::new();
            ty.contains(&mut |part| {
                if let TyKind::Param { index, .. } = part.kind() {
                    params.resize(params.len().max(index as usize + 1), Ty::never());
                    params[index as usize] = part;
                }
                false
            });
            Ty::new(TyKind::Packed(ty, Tys::new(&params)))
        }
        _ => ty.map_children(&mut packed),
    }
}

/// Whether the parameters of a packed call still stand for themselves. `!` is one that the call does not use.
pub(crate) fn is_still_generic(args: Tys) -> bool {
    let is_own = |arg: Ty, place| matches!(arg.kind(), TyKind::Param { index, .. } if index == place);
    args.iter().zip(0..).all(|(arg, place)| arg.is_never() || is_own(arg, place))
}

/// Whether any shape within the type is deferred.
pub fn holds_deferred(ty: Ty) -> bool {
    ty.needs_normalizing() && ty.contains(&mut is_deferred)
}

/// Whether two generic shapes or extents that differ are worth comparing again in each instance.
pub fn may_be_equal(left: Ty, right: Ty) -> bool {
    let is_arithmetic = |ty: Ty| matches!(ty.kind(), TyKind::Arithmetic(..));
    let floored = |ty| Polynomial::of(ty, Rounding::Down).map(Polynomial::into_ty);
    if left.has_variables() || right.has_variables() || !(left.has_params() || right.has_params()) {
        return false;
    }
    is_deferred(left)
        || is_deferred(right)
        || ((is_arithmetic(left) || is_arithmetic(right))
            && floored(left).is_some_and(|it| Some(it) == floored(right)))
}

/// Computes with two extents, or with any two integer constants. A generic result has one form (2.11.5).
pub fn arithmetic(db: &dyn Db, op: BinaryOp, left: Ty, right: Ty) -> Result<Ty, String> {
    let is_dynamic = |extent: &Ty| as_lang_type(db, *extent, LangItem::Dyn).is_some();
    if let Some(dynamic) = [left, right].into_iter().find(is_dynamic) {
        return Ok(dynamic);
    }
    let (TyKind::Integer(first), TyKind::Integer(second)) = (left.kind(), right.kind()) else {
        if !left.has_params() && !right.has_params() {
            return Err(format!("`{}` in a type needs two integers", op.symbol()));
        }
        let written = Ty::new(TyKind::Arithmetic(op, left, right));
        return Ok(Polynomial::of(written, Rounding::Exact).map_or(written, Polynomial::into_ty));
    };
    let value = match op {
        BinaryOp::Add => first.checked_add(second),
        BinaryOp::Subtract => first.checked_sub(second),
        BinaryOp::Multiply => first.checked_mul(second),
        BinaryOp::Divide => first.checked_div(second),
        _ => first.checked_rem(second),
    };
    let fault = if second == 0 { "divides by zero" } else { "overflows" };
    let in_range = value.filter(|value| (i128::from(i64::MIN)..=i128::from(u64::MAX)).contains(value));
    in_range
        .map(Ty::integer)
        .ok_or_else(|| format!("the constant `{first} {} {second}` {fault}", op.symbol()))
}

/// `S::RANK`, `S::COUNT` or `S[i]` of a tuple. It gives nothing where that is not known yet.
pub(crate) fn property(db: &dyn Db, property: ShapeProperty, shape: Ty) -> Result<Option<Ty>, String> {
    let known = |extent: Ty| match extent.kind() {
        TyKind::Adt(..) => {
            Err(format!("the shape `{}` has an extent that is `Dyn`, and so no constant", shape.display(db)))
        }
        _ => Ok(extent),
    };
    let combine = |op, start, of_extent: &dyn Fn(Ty) -> Result<Ty, String>| {
        parts(shape).into_iter().try_fold(Ty::integer(start), |so_far, part| match part.kind() {
            TyKind::Spread(inner) => arithmetic(db, op, so_far, Ty::new(TyKind::OfShape(property, inner))),
            _ => arithmetic(db, op, so_far, of_extent(part)?),
        })
    };
    match property {
        _ if shape.has_variables() && (property != ShapeProperty::Rank || has_spread(shape)) => Ok(None),
        ShapeProperty::Rank => combine(BinaryOp::Add, 0, &|_| Ok(Ty::integer(1))).map(Some),
        ShapeProperty::Count => combine(BinaryOp::Multiply, 1, &known).map(Some),
        ShapeProperty::Axis(axis) => extent(db, shape, axis.into()),
        ShapeProperty::Extent(axis) => match axis.kind() {
            TyKind::Integer(axis) => extent(db, shape, axis)?.map(known).transpose(),
            _ => Ok(None),
        },
    }
}

fn extent(db: &dyn Db, shape: Ty, axis: i128) -> Result<Option<Ty>, String> {
    let mut leading = parts(shape).into_iter().take_while(|part| !is_spread(*part));
    match usize::try_from(axis).ok().and_then(|axis| leading.nth(axis)) {
        None if !has_spread(shape) => Err(format!("the shape `{}` has no axis {axis}", shape.display(db))),
        extent => Ok(extent),
    }
}

/// The extents of a deferred shape, as many as `pattern` has, if that is a tuple with some still to be inferred.
pub(crate) fn unpacked(shape: Ty, pattern: Ty) -> Option<Ty> {
    let TyKind::Tuple(extents) = pattern.kind() else { return None };
    let count = u8::try_from(extents.len()).ok()?;
    let axis = |axis| Ty::new(TyKind::OfShape(ShapeProperty::Axis(axis), shape));
    let fits =
        pattern.has_variables() && !has_spread(pattern) && is_deferred(shape) && !shape.has_variables();
    fits.then(|| Ty::tuple((0..count).map(axis)))
}
