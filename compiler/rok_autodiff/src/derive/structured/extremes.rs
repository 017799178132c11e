//! Which terms of a maximum or a minimum get its adjoint.

use rok_ir::{Comparison, Type, Value};

use super::nest::{Fold, Nest};
use crate::affine;
use crate::derive::reverse::Reverse;
use crate::structured::{Combiner, Structured};

impl Reverse<'_> {
    /// The part of the seed that goes to one term of a maximum or a minimum. A destination that wins gets the rest.
    pub(super) fn share_of_extreme(
        &mut self,
        nest: &mut Nest,
        op: &Structured,
        kind: Combiner,
        scalars: [Value; 3],
        seed: Value,
    ) -> Value {
        let ([term, result, seed_element], map) = (scalars, &op.maps[op.inputs]);
        let loops = affine::distinct_loops(map).unwrap_or_default();
        let (ty, window): (_, Vec<_>) =
            (self.out.type_of(term), (0..op.loop_count).filter(|it| !loops.contains(it)).collect());
        let counts = self.out.counts(&nest.extents(&window));
        let (wins, vote, place) = nest.write(&mut self.out, |out| {
            let (is_result, is_number) =
                (out.compare_floats("oeq", term, result), out.compare_floats("oeq", term, term));
            let (result_is_number, is_nan) = (out.compare_floats("oeq", result, result), out.not(is_number));
            let wins = out.select(result_is_number, is_result, is_nan);
            let indices: Vec<_> = window.iter().map(|number| out.loop_index(*number)).collect();
            let indices = out.as_integers(&indices);
            let place = out.position(&indices, &counts);
            let (winner, loser) = match kind {
                Combiner::FirstExtreme => (place, out.integer(i64::MAX)),
                _ => (out.float(Type::F32, 1.0), out.float(Type::F32, 0.0)),
            };
            (wins, out.select(wins, winner, loser), place)
        });
        let fold = if kind == Combiner::FirstExtreme { Fold::Least } else { Fold::Sum };
        let votes = self.cut(nest, vote, &loops, fold);
        let destination = op.operands[op.inputs];
        if self.is_active(destination) {
            let all = affine::of_loops(0..loops.len());
            let operands = [seed, votes, seed].map(|tensor| (tensor, all.clone()));
            let unclaimed = self.out.combine(loops.len(), &operands, |out, elements| {
                let nobody =
                    if fold == Fold::Least { out.integer(i64::MAX) } else { out.float(Type::F32, 0.0) };
                let equal = if fold == Fold::Least { Comparison::Equal } else { Comparison::FloatEqual };
                let is_unclaimed = out.compare(equal, elements[1], nobody);
                out.masked(is_unclaimed, true, elements[0])
            });
            self.add_value(destination, unclaimed);
        }
        let tally = nest.element_of(&mut self.out, votes, map);
        nest.write(&mut self.out, |out| {
            if fold == Fold::Least {
                let is_first = out.compare(Comparison::Equal, place, tally);
                return out.masked(is_first, true, seed_element);
            }
            let ties = out.converted(tally, ty);
            let share = out.arithmetic("arith.divf", &[seed_element, ties]);
            out.masked(wins, true, share)
        })
    }
}
