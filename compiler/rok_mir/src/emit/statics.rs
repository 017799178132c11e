//! Statics: read-only data, variables that C defines, and values that are computed on their first use.

use rok_hir::DefId;
use rok_ir::{Address, Type};
use rok_types::{Instance, Ty, Tys};

use super::{Emitter, Owner, Place, Pointer};
use crate::layout::{Layout, Leaf, POINTER_SIZE};
use crate::ssa::Flow;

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

    /// Threads that come first together each compute the value, which is a constant expression, and one of
    /// them stores it. Two flags follow the value: one is set under the lock, and the other after it.
    fn computed_static(&mut self, instance: Instance, ty: Ty, layout: &Layout) -> Flow<Pointer> {
        let global =
            self.session.static_storage(instance.def, layout.size + 2, layout.align.max(POINTER_SIZE));
        let storage = Pointer::new(self.code.address_of(Address::Global(global)), layout, Owner::Shared);
        let [is_stored, is_ready] = [0, 1].map(|after| Leaf::new(layout.size + after, Type::Bool));
        self.once(storage, is_ready, |this| {
            let value = this.named_constant(instance, ty, None)?;
            this.call_runtime("rok_lock_statics")?;
            this.once(storage, is_stored, |this| {
                this.store(storage, &value, layout);
                Ok(())
            })?;
            this.call_runtime("rok_unlock_statics")
        })?;
        Ok(storage)
    }

    /// Runs `action` and then sets the flag, unless it is set already.
    fn once(&mut self, storage: Pointer, flag: Leaf, action: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let [first_time, done] = [self.code.new_block(), self.code.new_block()];
        let is_set = self.load_leaf(storage, flag);
        self.code.branch(is_set, done, first_time);
        self.code.enter(first_time);
        action(self)?;
        let truth = self.code.boolean(true);
        self.store_leaf(storage, flag, truth);
        self.code.jump(done);
        self.code.enter(done);
        Ok(())
    }

    /// The function takes nothing and gives nothing.
    fn call_runtime(&mut self, symbol: &str) -> Flow {
        let convention = self.c_convention(&[], Ty::unit())?;
        self.call_c_symbol(symbol, &convention, &[]).map(drop)
    }
}
