//! Statics: read-only data, variables that C defines, and values that are computed on their first use.

use rok_hir::DefId;
use rok_ir::{Address, Type, Value};
use rok_types::{Instance, Ty, Tys};

use super::{Argument, Emitter, Operand, Owner, Place, Pointer};
use crate::layout::{Layout, Leaf, POINTER_SIZE};
use crate::ssa::Flow;

/// What `rok_claim_static` answers.
const CLAIM_GRANTED: u64 = 1;
const CLAIM_CIRCULAR: u64 = 2;

impl Emitter<'_, '_> {
    pub fn static_place(&mut self, def: DefId, ty: Ty) -> Flow<Place> {
        let (layout, instance) = (self.layout(ty)?, Instance { def, args: Tys::EMPTY });
        let data = rok_hir::const_data(self.db, def);
        if !data.has_body {
            let global =
                self.session.c_variable(data.symbol.unwrap_or_else(|| def.name(self.db)), layout.align);
            return Ok(Place::Memory(Pointer::new(
                self.code.address_of(Address::Global(global)),
                &layout,
                Owner::Shared,
            )));
        }
        match self.attempt(|session, request| session.named_constant(instance, ty, request))? {
            Some(constant) if !data.is_mutable => {
                let operand = self.encoded_constant(&constant, ty)?;
                Ok(self.place_holding(&operand, &layout))
            }
            _ => self.computed_static(instance, ty, &layout).map(Place::Memory),
        }
    }

    /// The runtime lets one thread compute the value, and the others wait. Its state follows the value, and then a
    /// flag that spares later uses the call.
    fn computed_static(&mut self, instance: Instance, ty: Ty, layout: &Layout) -> Flow<Pointer> {
        let state_offset = layout.size.next_multiple_of(POINTER_SIZE);
        let is_ready = Leaf::new(state_offset + POINTER_SIZE, Type::Bool);
        let global =
            self.session.static_storage(instance.def, is_ready.end(), layout.align.max(POINTER_SIZE));
        let storage = Pointer::new(self.code.address_of(Address::Global(global)), layout, Owner::Shared);
        let [unready, refused, circular, granted, ready, done] = [(); 6].map(|()| self.code.new_block());
        let is_set = self.load_leaf(storage, is_ready);
        self.code.branch(is_set, done, unready);

        self.code.enter(unready);
        let state = self.address(storage.plus(state_offset));
        let claim = self.call_with_state("rok_claim_static", state, Ty::usize())?.scalar();
        let is_granted = self.code.equals_constant(claim, CLAIM_GRANTED);
        self.code.branch(is_granted, granted, refused);

        self.code.enter(refused);
        let is_circular = self.code.equals_constant(claim, CLAIM_CIRCULAR);
        self.code.branch(is_circular, circular, ready);

        self.code.enter(circular);
        _ = self
            .panic(&format!("the static `{}` is read by its own initializer", instance.def.name(self.db)));

        self.code.enter(granted);
        if let Ok(value) = self.named_constant(instance, ty, None) {
            self.store(storage, &value, layout);
            self.call_with_state("rok_finish_static", state, Ty::unit())?;
            self.code.jump(ready);
        }

        self.code.enter(ready);
        let truth = self.code.boolean(true);
        self.store_leaf(storage, is_ready, truth);
        self.code.jump(done);
        self.code.enter(done);
        Ok(storage)
    }

    fn call_with_state(&mut self, symbol: &str, state: Value, result: Ty) -> Flow<Operand> {
        let mut convention = self.c_convention(&[Ty::usize()], result)?;
        convention.param_types = vec![Type::Ptr];
        let argument = Argument { ty: Ty::usize(), operand: Operand::of(&[state]) };
        self.call_c_symbol(symbol, &convention, &[argument])
    }
}
