//! F-strings and panics, whose library code needs the runtime. A formatter is its text so far.

use rok_hir::{LangItem, Primitive, Site};

use crate::datum::Datum;
use crate::{Machine, NEEDS_RUNTIME, Outcome, codes};
use rok_types::Ty;

pub(crate) fn is_native(item: LangItem) -> bool {
    use LangItem::*;
    matches!(
        item,
        Panic
            | FormatBegin
            | FormatText
            | FormatPlain
            | FormatEnd
            | FormatSpec
            | FormatParseSpec
            | FormatDisplay
            | FormatDebug
            | FormatFixed
            | FormatBinary
            | FormatOctal
            | FormatLowerHex
            | FormatUpperHex
            | FormatLowerExp
            | FormatUpperExp
            | FormatNumber
    )
}

/// The text of a hole with no spec, for a scalar or a string.
fn plain(value: &Datum, ty: Option<Ty>) -> Option<String> {
    Some(match value {
        Datum::Integer(value) => value.to_string(),
        Datum::Float(value) if ty?.as_primitive() == Some(Primitive::F32) => (*value as f32).to_string(),
        Datum::Float(value) => value.to_string(),
        Datum::Bool(value) => value.to_string(),
        Datum::Char(value) => value.to_string(),
        Datum::Str(text) => text.to_string(),
        _ => return None,
    })
}

/// The text of `{value:?}`, for an integer, a `bool` or a flat array of them, as a shape or a mask is.
fn debug(value: &Datum) -> Option<String> {
    let scalar =
        |value: &Datum| plain(value, None).filter(|_| matches!(value, Datum::Integer(_) | Datum::Bool(_)));
    let Datum::Array(elements) = value else { return scalar(value) };
    Some(format!("[{}]", elements.iter().map(scalar).collect::<Option<Vec<_>>>()?.join(", ")))
}

/// Whether an argument of `FormatSpec` says that its part was not written.
fn is_unwritten(part: &Datum) -> bool {
    matches!(part, Datum::Char('\0' | '?') | Datum::Bool(false) | Datum::Integer(-1))
}

impl Machine<'_> {
    pub(crate) fn library_call(
        &mut self,
        item: LangItem,
        generics: &[Ty],
        args: &mut [Datum],
        site: Site,
    ) -> Outcome {
        let (so_far, more) = match (item, args) {
            (LangItem::Panic, [Datum::Str(message)]) => {
                return Err(self.fail(codes::PANIC, site, format!("this constant panics: {message}")));
            }
            (LangItem::FormatBegin, []) => return Ok(Datum::Str("".into())),
            (LangItem::FormatEnd, [text]) => return Ok(text.clone()),
            (LangItem::FormatSpec, parts) if parts.iter().all(is_unwritten) => return Ok(Datum::Unit),
            (LangItem::FormatText | LangItem::FormatPlain, [Datum::Str(so_far), value]) => {
                let ty = generics.first().copied();
                (so_far, plain(value, ty).filter(|_| ty.is_none_or(|ty| ty.as_primitive().is_some())))
            }
            (LangItem::FormatDebug, [Datum::Str(so_far), value, _]) => (so_far, debug(value)),
            _ => return Err(NEEDS_RUNTIME),
        };
        let more = more.ok_or(NEEDS_RUNTIME)?;
        self.spend_on_elements((so_far.len() + more.len()) / 16, site)?;
        *so_far = format!("{so_far}{more}").into();
        Ok(Datum::Unit)
    }
}
