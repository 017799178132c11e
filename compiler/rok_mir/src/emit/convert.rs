//! Conversions into and out of sums and `any`. An `any` is the id of a type, and a word for the value.

use rok_ir::{BlockId, Type};
use rok_types::sum::{Route, alternatives};
use rok_types::{Ty, Tys};

use super::{Emitter, Operand, Pointer};
use crate::ssa::{Diverged, Flow};

/// What happens to a value that the target type cannot hold.
#[derive(Clone, Copy)]
pub enum NoRoute {
    Jump(BlockId),
    Panic,
    Impossible,
}

/// One conversion in progress.
#[derive(Clone, Copy)]
struct Conversion {
    to: Ty,
    no_route: NoRoute,
    hint: Option<Pointer>,
}

impl Emitter<'_, '_> {
    pub fn convert(
        &mut self,
        operand: Operand,
        (from, to): (Ty, Ty),
        layers: Tys,
        no_route: NoRoute,
        hint: Option<Pointer>,
    ) -> Flow<Operand> {
        if from == to && layers.is_empty() {
            return Ok(operand);
        }
        let conversion = Conversion { to, no_route, hint };
        match &self.session.routes(from, to, layers)[..] {
            [] => Err(self.unreachable()),
            [only] if !from.is_sum() => self.follow_route(operand, from, only, conversion),
            routes => self.convert_sum(&operand, from, routes, conversion),
        }
    }

    fn convert_sum(
        &mut self,
        operand: &Operand,
        from: Ty,
        routes: &[Route],
        conversion: Conversion,
    ) -> Flow<Operand> {
        let layout = self.layout(from)?;
        let routed: Vec<_> = (0..routes.len()).filter(|index| routes[*index] != Route::Absent).collect();
        if let ([only], NoRoute::Impossible) = (&routed[..], conversion.no_route) {
            return self.convert_alternative(operand, from, *only, &routes[*only], conversion);
        }
        let cases: Vec<_> = routed.into_iter().map(|index| (index, self.code.new_block())).collect();
        let (join, absent) = (self.new_join(conversion.to, conversion.hint)?, self.code.new_block());
        self.switch_on_variant(operand, &layout, cases.clone(), absent);
        for (index, block) in cases {
            let conversion = Conversion { hint: join.hint(), ..conversion };
            let converted = self
                .enter(block)
                .and_then(|()| self.convert_alternative(operand, from, index, &routes[index], conversion));
            self.go_to_join(&join, converted);
        }
        if self.code.try_enter(absent) {
            self.lack_route(conversion);
        }
        self.enter_join(&join)
    }

    fn convert_alternative(
        &mut self,
        sum: &Operand,
        from: Ty,
        index: usize,
        route: &Route,
        conversion: Conversion,
    ) -> Flow<Operand> {
        let layout = self.layout(from)?;
        let payload = self.payload(sum, &layout, index)?;
        self.follow_route(payload, layout.variants()[index].payload, route, conversion)
    }

    fn follow_route(
        &mut self,
        operand: Operand,
        from: Ty,
        route: &Route,
        conversion: Conversion,
    ) -> Flow<Operand> {
        match route {
            Route::To(index) => self.as_alternative(operand, *index, conversion),
            Route::IntoAny(index) => {
                let any = self.as_any(&operand, from)?;
                self.as_alternative(any, *index, conversion)
            }
            Route::FromAny(indices) => self.downcast(&operand, indices, conversion),
            Route::Absent => Err(self.lack_route(conversion)),
        }
    }

    fn as_alternative(&mut self, operand: Operand, index: usize, conversion: Conversion) -> Flow<Operand> {
        if !conversion.to.is_sum() {
            return Ok(operand);
        }
        let layout = self.layout(conversion.to)?;
        self.variant(&layout, index, operand, conversion.hint)
    }

    pub fn as_any(&mut self, operand: &Operand, ty: Ty) -> Flow<Operand> {
        let layout = self.layout(ty)?;
        self.attempt(|session, request| session.store_type(ty, request))?;
        let id = self.session.type_id(ty);
        Ok(Operand::of(&[self.code.constant(Type::I64, id), self.as_word(operand, &layout)?]))
    }

    /// Ends the block, and gives the block for each of the types.
    pub fn switch_on_stored_type(&mut self, any: &Operand, types: &[Ty], otherwise: BlockId) -> Vec<BlockId> {
        let blocks: Vec<_> = types.iter().map(|_| self.code.new_block()).collect();
        let cases =
            types.iter().zip(&blocks).map(|(ty, block)| (self.session.type_id(*ty), *block)).collect();
        self.code.switch(any.scalar(), cases, otherwise);
        blocks
    }

    /// The value in an `any` that is known to hold a `ty`.
    pub fn stored_value(&mut self, any: &Operand, ty: Ty) -> Flow<Operand> {
        let layout = self.layout(ty)?;
        Ok(self.value_of_word(any.scalars()[1], &layout))
    }

    fn downcast(&mut self, any: &Operand, indices: &[usize], conversion: Conversion) -> Flow<Operand> {
        let targets = alternatives(self.db, conversion.to);
        let mut indices = indices.to_vec();
        // A type may be an alternative in two layers, and goes to the first.
        let mut seen = rustc_hash::FxHashSet::default();
        indices.retain(|index| seen.insert(targets[*index]));
        let types: Vec<_> = indices.iter().map(|index| targets[*index]).collect();
        let (join, absent) = (self.new_join(conversion.to, conversion.hint)?, self.code.new_block());
        for (block, index) in self.switch_on_stored_type(any, &types, absent).into_iter().zip(indices) {
            let converted = self.enter(block).and_then(|()| {
                let stored = self.stored_value(any, targets[index])?;
                self.as_alternative(stored, index, Conversion { hint: join.hint(), ..conversion })
            });
            self.go_to_join(&join, converted);
        }
        if self.code.try_enter(absent) {
            self.lack_route(conversion);
        }
        self.enter_join(&join)
    }

    fn lack_route(&mut self, conversion: Conversion) -> Diverged {
        match conversion.no_route {
            NoRoute::Jump(block) => {
                self.code.jump(block);
                Diverged
            }
            NoRoute::Panic => {
                self.panic(&format!("the value is not of type `{}`", conversion.to.display(self.db)))
            }
            NoRoute::Impossible => self.unreachable(),
        }
    }
}
