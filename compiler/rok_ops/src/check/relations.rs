//! Checks the ODS traits that tie the types of operands and results together.

use rok_diagnostics::Diagnostic;
use rok_ods::{Aspect, Derivation, Members, Relation};

use super::{Call, Checked};
use crate::{Container, TypeText, Typed, codes};

pub fn check(call: &Call) -> Checked {
    call.definition.relations.iter().try_for_each(|relation| match relation {
        Relation::Same(aspect, members) => check_same(call, *aspect, members),
        Relation::Derived { from, to, derivation } => check_derived(call, from, to, *derivation),
    })
}

fn check_same(call: &Call, aspect: Aspect, members: &Members) -> Checked {
    let mut members: Vec<_> = match members {
        Members::Operands => call.operand_types().collect(),
        Members::OperandsAndResults => call.operand_types().chain(call.site.results()).collect(),
        Members::Named(names) => names.iter().flat_map(|name| call.named(name)).collect(),
    };
    members.sort_by_key(|member| call.is_result(*member));
    let Some((first, others)) = members.split_first() else { return Ok(()) };
    let Some(other) = others.iter().find(|other| !agree(aspect, first.mlir, other.mlir)) else {
        return Ok(());
    };
    let rok_type = &first.written.rok_type;
    let wanted = match aspect {
        Aspect::Type => format!("be `{rok_type}`"),
        Aspect::Element => format!("have the element type of `{rok_type}`"),
        Aspect::Shape => format!("have the shape of `{rok_type}`"),
    };
    Err(mismatch(call, *other, &wanted, *first))
}

/// Lenient where MLIR is: a dynamic extent of a tensor agrees with any other.
fn agree(aspect: Aspect, left: TypeText, right: TypeText) -> bool {
    match (aspect, left.shape(), right.shape()) {
        (Aspect::Element, ..) => left.element_or_self() == right.element_or_self(),
        (Aspect::Shape, Some(left), Some(right)) => left.may_equal(&right),
        (Aspect::Shape, left, right) => left.is_none() == right.is_none(),
        (Aspect::Type, Some(left), Some(right)) if left.container != Container::Vector => {
            left.container == right.container && left.element == right.element && left.may_equal(&right)
        }
        (Aspect::Type, ..) => left == right,
    }
}

fn check_derived(call: &Call, from: &str, to: &str, derivation: Derivation) -> Checked {
    let Some(source) = call.named(from).pop() else { return Ok(()) };
    let holds = |derived: &Typed| match derivation {
        Derivation::Same => derived.mlir == source.mlir,
        Derivation::Element => {
            derived.mlir == source.mlir.complex_part().unwrap_or(source.mlir.element_or_self())
        }
        Derivation::Truths => {
            derived.mlir.element_or_self() == TypeText::BOOL
                && agree(Aspect::Shape, source.mlir, derived.mlir)
        }
    };
    let Some(derived) = call.named(to).into_iter().find(|derived| !holds(derived)) else { return Ok(()) };
    let rok_type = &source.written.rok_type;
    let wanted = match derivation {
        Derivation::Same => format!("be `{rok_type}`"),
        Derivation::Element => format!("be an element of `{rok_type}`"),
        Derivation::Truths if source.mlir.shape().is_none() => "be `bool`".into(),
        Derivation::Truths => format!("have one `bool` per element of `{rok_type}`"),
    };
    Err(mismatch(call, derived, &wanted, source))
}

fn mismatch(call: &Call, wrong: Typed, wanted: &str, because: Typed) -> Box<Diagnostic> {
    let (code, role) = if call.is_result(wrong) {
        (codes::RESULT_TYPE, "the result")
    } else {
        (codes::OPERAND_TYPE, "this operand")
    };
    let rok_type = &wrong.written.rok_type;
    let message = format!("{role} of `{}` must {wanted}, but its type is `{rok_type}`", call.name());
    Diagnostic::error(code, wrong.written.span, message)
        .label(format!("`{rok_type}`"))
        .also(because.written.span, format!("this is `{}`", because.written.rok_type))
        .into()
}
