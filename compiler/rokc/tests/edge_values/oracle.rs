//! What each op gives for one lane, by its documentation. Absent where that is undefined, or left to the target.

use crate::value::Element;

/// By its name in `arith` or `math`.
pub fn binary(name: &str, element: Element, left: u64, right: u64) -> Option<u64> {
    if element.is_float() {
        return on_floats(name, element.float(left), element.float(right))
            .map(|number| element.round(number));
    }
    let (x, y, ux, uy) = (element.signed(left), element.signed(right), i128::from(left), i128::from(right));
    let quotient = x.checked_div(y).filter(|quotient| fits_signed(element, *quotient));
    let shift = (right < element.bits().into()).then_some(right);
    let number = match name {
        "addi" => x + y,
        "subi" => x - y,
        "muli" => x * y,
        "andi" => x & y,
        "ori" => x | y,
        "xori" => x ^ y,
        "maxsi" => x.max(y),
        "minsi" => x.min(y),
        "maxui" => ux.max(uy),
        "minui" => ux.min(uy),
        "divsi" => quotient?,
        "remsi" => x - quotient? * y,
        "floordivsi" => quotient? - i128::from(x % y != 0 && (x < 0) != (y < 0)),
        "ceildivsi" => quotient? + i128::from(x % y != 0 && (x < 0) == (y < 0)),
        "divui" => ux.checked_div(uy)?,
        "remui" => ux.checked_rem(uy)?,
        "ceildivui" => (ux + uy - 1).checked_div(uy)?,
        "shli" => x << shift?,
        "shrsi" => x >> shift?,
        "shrui" => ux >> shift?,
        "ipowi" if y >= 0 => x.wrapping_pow(u32::try_from(y).ok()?),
        "ipowi" => 1i128.checked_div(x)?.pow((y & 1) as u32 + 2),
        _ => unreachable!("{name}"),
    };
    Some(element.wrap(number))
}

/// Rounding these from `f64` to `f32` gives what `f32` would.
fn on_floats(name: &str, x: f64, y: f64) -> Option<f64> {
    let (has_nan, has_both_zeros) = (x.is_nan() || y.is_nan(), x == y && x.to_bits() != y.to_bits());
    Some(match name {
        "addf" => x + y,
        "subf" => x - y,
        "mulf" => x * y,
        "divf" => x / y,
        "remf" => x % y,
        "maximumf" | "minimumf" if has_nan => f64::NAN,
        "maximumf" => std::cmp::max_by(x, y, f64::total_cmp),
        "minimumf" => std::cmp::min_by(x, y, f64::total_cmp),
        "maxnumf" | "minnumf" if has_both_zeros => return None,
        "maxnumf" => x.max(y),
        "minnumf" => x.min(y),
        "copysign" if y.is_nan() => return None,
        "copysign" => x.copysign(y),
        _ => unreachable!("{name}"),
    })
}

pub fn fits_signed(element: Element, number: i128) -> bool {
    element.signed(element.wrap(number)) == number
}

/// Whether `addi`, `subi` or `muli` keeps the promise of the flag `nsw` or `nuw`.
pub fn keeps_flag(name: &str, flag: &str, element: Element, left: u64, right: u64) -> bool {
    let read = |lane| if flag == "nsw" { element.signed(lane) } else { i128::from(lane) };
    let exact = match name {
        "addi" => read(left) + read(right),
        "subi" => read(left) - read(right),
        _ => read(left).saturating_mul(read(right)),
    };
    read(element.wrap(exact)) == exact
}

pub fn unary(name: &str, element: Element, lane: u64) -> u64 {
    let x = element.float(lane);
    match name {
        "absi" => element.wrap(element.signed(lane).abs()),
        "ctlz" => (lane.leading_zeros() + element.bits() - 64).into(),
        "cttz" => lane.trailing_zeros().min(element.bits()).into(),
        "ctpop" => lane.count_ones().into(),
        "negf" => element.round(-x),
        "absf" => element.round(x.abs()),
        "ceil" => element.round(x.ceil()),
        "floor" => element.round(x.floor()),
        "round" => element.round(x.round()),
        "roundeven" => element.round(x.round_ties_even()),
        "trunc" => element.round(x.trunc()),
        "sqrt" => element.round(x.sqrt()),
        "isnan" => x.is_nan().into(),
        "isinf" => x.is_infinite().into(),
        "isfinite" => x.is_finite().into(),
        "isnormal" => (if element == Element::F32 { (x as f32).is_normal() } else { x.is_normal() }).into(),
        _ => unreachable!("{name}"),
    }
}

pub fn compare(predicate: &str, element: Element, left: u64, right: u64) -> bool {
    let (manner, relation) = predicate.split_at(predicate.len() - 2);
    let order = match manner {
        _ if element.is_float() => element.float(left).partial_cmp(&element.float(right)),
        "s" => Some(element.signed(left).cmp(&element.signed(right))),
        _ => Some(left.cmp(&right)),
    };
    order.map_or(manner == "u", |order| match relation {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "lt" => order.is_lt(),
        "le" => order.is_le(),
        "gt" => order.is_gt(),
        "ge" => order.is_ge(),
        _ => predicate == "ord",
    })
}

/// Integers count as signed on both sides, or as unsigned.
pub fn convert(from: Element, to: Element, is_signed: bool, lane: u64) -> Option<u64> {
    let read = |element: Element, lane| if is_signed { element.signed(lane) } else { i128::from(lane) };
    match (from.is_float(), to) {
        (true, Element::F32 | Element::F64) => Some(to.round(from.float(lane))),
        (true, _) => {
            let whole = from.float(lane) as i128;
            (!from.float(lane).is_nan() && read(to, to.wrap(whole)) == whole).then(|| to.wrap(whole))
        }
        (false, Element::F32) => Some((read(from, lane) as f32).to_bits().into()),
        (false, Element::F64) => Some((read(from, lane) as f64).to_bits()),
        (false, _) => Some(to.wrap(read(from, lane))),
    }
}
