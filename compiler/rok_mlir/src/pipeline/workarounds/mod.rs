//! Keeps programs from the faults of MLIR 22's own folds, analyses and lowerings.
//!
//! Each work-around lowers an op itself, or keeps the faulty code from seeing it. A number such as llvm#90296 is
//! the report in `llvm/llvm-project`; where there is none, the comment says what MLIR gets wrong. The cases in
//! `rok-tests/cases/hatch/workarounds` and the `edge_values` test tell whether one can go.

mod affine;
mod affine_text;
mod axes;
mod contractions;
mod control_flow;
mod copies;
mod dead_ops;
mod descriptors;
mod floats;
mod integers;
mod inverses;
mod masks;
mod named_ops;
mod padding;
mod partial_writes;
mod patterns;
mod slices;
mod strided_slices;
mod transfers;
mod unrolled_reads;
mod wide_masks;

pub(super) use self::affine::expand_divisions;
pub(crate) use self::affine_text::flatten_affine_sums;
pub(super) use self::copies::{copy_captured_destinations, copy_gathered_slices};
pub(super) use self::descriptors::place_descriptors;
pub(super) use self::floats::lower_extrema;
pub(super) use self::inverses::{guard_inverses, unguard_inverses};
pub(super) use self::padding::guard_padding;
pub(super) use self::partial_writes::{protect_partial_writes, unprotect_partial_writes};
pub(super) use self::slices::expand_ambiguous_views;
pub(super) use self::unrolled_reads::{add_second_uses, remove_second_uses};
pub(super) use self::wide_masks::{access_in_loop, is_wide_masked_access};
use super::lowering::Lowering;
use crate::ir::{Op, Result};

/// Which ops need a rewrite, and the rewrite.
type Rule = (fn(Op) -> bool, fn(Op) -> Result);

/// The ops are listed before any rule runs, so a rule may erase only its own op.
const RULES: &[Rule] = &[
    (integers::is_narrowing_cast, integers::cast_through_i64),
    (integers::has_arith_equivalent, integers::use_arith),
    (integers::deinterleaves_indices, integers::deinterleave_as_i64),
    (contractions::is_not_a_sum, |op| contractions::reduce_products(op).map(drop)),
    (control_flow::is_switch, control_flow::narrow_selector),
    (control_flow::may_wrap, control_flow::count_trips),
    (floats::is_clamp, floats::expand_clamp),
    (masks::reduces_no_dimension, masks::give_source),
    (transfers::is_masked_out_of_order, transfers::transfer_in_order),
    (strided_slices::is_insertion, strided_slices::lower_insertion),
    (slices::is_ambiguous, slices::keep_rank),
];

/// The work-arounds that must come before any pass, since every pass folds.
pub(super) fn rewrite_ops(lowering: &mut Lowering) -> Result {
    lowering.rewrite_each("rok-unwrap-masks", masks::can_unwrap, |_, mask| masks::unwrap(mask))?;
    let rule_for = |op| RULES.iter().find(|(applies, _)| applies(op)).map(|(_, rewrite)| rewrite);
    lowering.rewrite_each(
        "rok-avoid-faulty-folds",
        |op| rule_for(op).is_some(),
        |_, op| rule_for(op).map_or(Ok(()), |rewrite| rewrite(op)),
    )?;
    named_ops::generalize_fragile(lowering)
}

/// The only safe way to run MLIR's `canonicalize`.
pub(super) fn canonicalize(lowering: &mut Lowering, functions: &[Op]) -> Result {
    lowering.run_around(patterns::CANONICALIZE, functions, |pipeline, function| {
        expand_ambiguous_views(function)?;
        pipeline.run(function)?;
        dead_ops::erase_after_mismatches(function);
        Ok(())
    })
}
