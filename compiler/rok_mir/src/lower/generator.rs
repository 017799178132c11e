//! Generators, futures and streams as state machines.
//!
//! The body is first lowered as if each `yield` might either return or continue, so that its variables
//! become ordinary SSA values. Then the edges that go on are moved to a switch at the entry, and whatever
//! must outlast a call moves into the generator's frame: its state, its captures, then slots and values.

use rok_diagnostics::Diagnostic;
use rok_ir::{Access, Address, BlockId, Body, Edge, Instruction, Op, Terminator, Type, Value, Values};
use rok_types::Ty;
use rok_types::typed::{ExprId, LocalId};
use rustc_hash::FxHashMap;

use super::exit::Exits;
use super::{Lowering, set_body};
use crate::codes;
use crate::emit::{Operand, Owner, Pointer};
use crate::layout::{HEAP_ALIGN, Layout, Leaf};
use crate::ssa::{Dominators, Flow, add_value, sort_blocks};

const STATE: Leaf = Leaf { offset: 0, size: 4, ty: Type::I32 };
/// For `stdlib/core/future/frame.rok`, which copies frames: the size, and in its low four bits the logarithm of the
/// alignment over 16. The word after it is the library's.
const EXTENT: Leaf = Leaf { offset: 4, size: 4, ty: Type::I32 };
/// The state of a generator that has not started is zero. That of one which waits at a `yield` is the number of
/// the `yield` times this, plus two flags. `stdlib/core/iter/generator.rok` has the same constants.
const STATES_PER_YIELD: u64 = 4;
/// The `yield` lies within a `using` or a `finally`.
const HAS_CLEANUPS: u64 = 1;
/// Set by the library, so that the next step runs those cleanups and ends.
const IS_CLOSING: u64 = 2;
const FINISHED: u64 = 0xFFFF_FFFC;

pub struct Suspension {
    /// Ends in a branch that either returns or goes on.
    block: BlockId,
    /// The block to resume in, for each state.
    entries: Vec<(u64, BlockId)>,
}

fn captures_offset(captures: &Layout) -> u64 {
    captures.align.max(HEAP_ALIGN)
}

fn frame_at(address: Value) -> Pointer {
    Pointer { base: address, offset: 0, align: HEAP_ALIGN, owner: Owner::Frozen, kind: None }
}

impl Lowering<'_, '_, '_> {
    pub(super) fn generator(
        &mut self,
        captures: &[LocalId],
        shared: &[LocalId],
        body: ExprId,
        finished: ExprId,
        ty: Ty,
    ) -> Flow<Operand> {
        let (captured, layout) = self.capture(captures, shared)?;
        let (function, mut inner) = self.nested_function("generator", ty, body)?;
        let state = inner.generator_body(captures, shared, &layout, body, finished);
        let is_async = inner.is_async();
        let (suspensions, mut code) = (inner.suspensions, inner.out.code.finish_unsorted());
        let state = state.map_err(|_| self.out.unreachable())?;
        add_resumptions(&mut code, state, &suspensions);
        let (size, align) = self.move_to_frame(&mut code, &layout)?;
        set_body(self.out.session, function, self.out.owner, code);
        let frame = Layout { size, align, has_pointers: true, ..Layout::of_scalars(&[]) };
        let frame = self.out.heap_storage(&frame, Owner::Temporary)?;
        if is_async {
            let extent = size.next_multiple_of(HEAP_ALIGN) | u64::from((align / HEAP_ALIGN).trailing_zeros());
            let extent = self.out.code.constant(EXTENT.ty, extent);
            self.out.store_leaf(frame, EXTENT, extent);
        }
        self.out.store_fields(frame.plus(captures_offset(&layout)), &captured, &layout);
        Ok(Operand::of(&[self.out.code.address_of(Address::Function(function)), frame.base]))
    }

    /// Gives the state that the call started in.
    fn generator_body(
        &mut self,
        captures: &[LocalId],
        shared: &[LocalId],
        layout: &Layout,
        body: ExprId,
        finished: ExprId,
    ) -> Flow<Value> {
        let frame = self.own_frame()?;
        let state = self.out.load_leaf(frame, STATE);
        self.set_state(FINISHED)?;
        let ended = self.out.new_join(Ty::unit(), None)?;
        let thrown = self.out.new_join(self.frame.convention.error.ty, self.frame.error_sret)?;
        self.exits = Exits::of_function(&ended, &thrown);
        let is_new = self.out.code.equals_constant(state, 0);
        self.out.require(is_new, ended.block);
        let record = self.out.load(frame.plus(captures_offset(layout)), layout);
        let outcome =
            self.bind_captures(captures, shared, &record, layout).and_then(|()| self.expression(body));
        self.out.go_to_join(&ended, outcome);
        if let Ok(error) = self.out.enter_join(&thrown) {
            self.out.emit_return(&self.frame, Err(error), &[]);
        }
        self.out.enter_join(&ended)?;
        let last = self.expression(finished)?;
        self.out.emit_return(&self.frame, Ok(last), &[]);
        Ok(state)
    }

    /// A future or a stream is given a context at each step.
    fn is_async(&self) -> bool {
        !self.frame.arguments.is_empty()
    }

    fn own_frame(&mut self) -> Flow<Pointer> {
        self.frame.environment.map(frame_at).ok_or_else(|| self.out.bug("only a generator can yield"))
    }

    fn set_state(&mut self, state: u64) -> Flow {
        let (frame, state) = (self.own_frame()?, self.out.code.constant(STATE.ty, state));
        self.out.store_leaf(frame, STATE, state);
        Ok(())
    }

    pub(super) fn suspend(&mut self, value: ExprId) -> Flow<Operand> {
        let operand = self.expression(value)?;
        let code = &mut self.out.code;
        let (block, pause, resume) = (code.current_block(), code.new_block(), code.new_block());
        let either = code.undefined(Type::Bool);
        code.branch(either, pause, resume);
        code.enter(pause);
        // A future or a stream runs its cleanups when its context says so, by a `return` of its own.
        let has_cleanups = self.exits.has_cleanups() && !self.is_async();
        let state = (self.suspensions.len() as u64 + 1) * STATES_PER_YIELD
            + if has_cleanups { HAS_CLEANUPS } else { 0 };
        self.set_state(state)?;
        self.out.emit_return(&self.frame, Ok(operand), &[]);
        self.out.code.enter(resume);
        let mut entries = vec![(state, resume)];
        if has_cleanups {
            let (close, resume) = (self.out.code.new_block(), self.out.code.new_block());
            self.out.code.branch(either, close, resume);
            self.out.code.enter(close);
            _ = self.leave_function(None);
            self.out.code.enter(resume);
            entries = vec![(state, resume), (state | IS_CLOSING, close)];
        }
        self.suspensions.push(Suspension { block, entries });
        Ok(Operand::unit())
    }

    /// Gives the size and the alignment of the frame.
    fn move_to_frame(&mut self, body: &mut Body, captures: &Layout) -> Flow<(u64, u64)> {
        let mut frame = FrameLayout {
            address: body.blocks[0].params[0],
            size: captures_offset(captures) + captures.size,
            align: captures.align.max(HEAP_ALIGN),
            homes: FxHashMap::default(),
        };
        frame.take_slots(body);
        let tree = Dominators::of(&body.blocks);
        let definers = definers(body);
        let is_stale = |value: Value, user| {
            definers[value.index()].is_some_and(|definer| !tree.dominates(definer, user))
        };
        let mut stale = vec![];
        for (user, block) in (0..).map(BlockId).zip(&body.blocks) {
            let mut note = |value: &Value| stale.extend(is_stale(*value, user).then_some(*value));
            block
                .instructions
                .iter()
                .for_each(|outer| outer.walk(&mut |each| each.op.for_each_operand(&mut note)));
            block.terminator.for_each_operand(note);
        }
        for value in stale {
            if !frame.homes.contains_key(&value) {
                let (size, align) = self.storage_of(body.value_types[value.index()])?;
                let offset = frame.reserve(size, align);
                frame.homes.insert(
                    value,
                    Access {
                        offset,
                        align: align as u32,
                        alias_class: None,
                        is_volatile: false,
                        readable_bytes: 0,
                    },
                );
            }
        }
        (0..body.blocks.len() as u32).map(BlockId).for_each(|block| frame.rewrite(body, block, &is_stale));
        Ok((frame.size, frame.align))
    }

    fn storage_of(&mut self, ty: Type) -> Flow<(u64, u64)> {
        let Type::Mlir(id) = ty else { return Ok((Leaf::new(0, ty).size, Leaf::new(0, ty).size)) };
        let resolved = &self.out.session.layouts.mlir_types[id.index()];
        let message = format!(
            "a value of the MLIR type `{}` cannot be kept across a `yield` or an `await`",
            resolved.text
        );
        let error = Diagnostic::error(codes::UNSTORABLE, self.out.code.span, message)
            .help("compute it again afterwards");
        resolved.storage.map(|storage| (storage.size, storage.align)).ok_or_else(|| self.out.fail(error))
    }
}

fn add_resumptions(body: &mut Body, state: Value, suspensions: &[Suspension]) {
    let Terminator::Branch { then: start, otherwise, .. } = body.blocks[0].terminator.clone() else { return };
    let (mut cases, tree) = (vec![(0, start)], Dominators::of(&body.blocks));
    for suspension in suspensions.iter().filter(|each| tree.is_reachable(each.block)) {
        let terminator = &mut body.blocks[suspension.block.index()].terminator;
        let pause = terminator.edges()[0].clone();
        *terminator = Terminator::Jump(pause);
        let case = |&(state, target): &(u64, BlockId)| (state, Edge { target, arguments: Values::new() });
        cases.extend(suspension.entries.iter().map(case));
    }
    body.blocks[0].terminator = Terminator::Switch { value: state, cases, otherwise };
    sort_blocks(&mut body.blocks);
}

/// By value, the block that defines it, unless that is within a region.
fn definers(body: &Body) -> Vec<Option<BlockId>> {
    let mut definers = vec![None; body.value_types.len()];
    for (id, block) in (0..).map(BlockId).zip(&body.blocks) {
        let results = block.instructions.iter().flat_map(|instruction| &instruction.results);
        block.params.iter().chain(results).for_each(|value| definers[value.index()] = Some(id));
    }
    definers
}

struct FrameLayout {
    address: Value,
    size: u64,
    align: u64,
    /// Where in the frame each value is spilled that is live across a `yield`.
    homes: FxHashMap<Value, Access>,
}

impl FrameLayout {
    fn reserve(&mut self, size: u64, align: u64) -> u64 {
        let offset = self.size.next_multiple_of(align);
        (self.size, self.align) = (offset + size, self.align.max(align));
        offset
    }

    fn take_slots(&mut self, body: &mut Body) {
        let one = add_value(&mut body.value_types, Type::I64);
        let span = body.blocks[0].terminator_span;
        body.blocks[0]
            .instructions
            .insert(0, Instruction { op: Op::Constant(1), results: Values::from_slice(&[one]), span });
        let offsets: Vec<_> = body.slots.drain(..).map(|slot| self.reserve(slot.size, slot.align)).collect();
        body.walk_mut(|instruction| {
            if let Op::SlotAddress(slot) = instruction.op {
                instruction.op = Op::ElementAddress {
                    base: self.address,
                    index: one,
                    stride: offsets[slot.index()],
                    is_in_bounds: true,
                };
            }
        });
    }

    /// Stores each kept value where it is defined, and loads it where that definition may not have run.
    fn rewrite(&self, body: &mut Body, id: BlockId, is_stale: &impl Fn(Value, BlockId) -> bool) {
        let (block, types) = (&mut body.blocks[id.index()], &mut body.value_types);
        let (address, span) = (self.address, block.terminator_span);
        let stores = |values: &[Value]| -> Vec<_> {
            let store =
                |value: &Value| Some(Op::Store { address, value: *value, access: *self.homes.get(value)? });
            values
                .iter()
                .filter_map(store)
                .map(|op| Instruction { op, results: Values::new(), span })
                .collect()
        };
        let mut reload = |value: &mut Value, written: &mut Vec<Instruction>| {
            if let Some(&access) = self.homes.get(value).filter(|_| is_stale(*value, id)) {
                let ty = types[value.index()];
                *value = add_value(types, ty);
                written.push(Instruction {
                    op: Op::Load { address, access },
                    results: Values::from_slice(&[*value]),
                    span,
                });
            }
        };
        let mut written = stores(&block.params);
        for mut instruction in std::mem::take(&mut block.instructions) {
            instruction
                .walk_mut(&mut |each| each.op.for_each_operand_mut(|value| reload(value, &mut written)));
            let after = stores(&instruction.results);
            written.extend([instruction].into_iter().chain(after));
        }
        block.terminator.for_each_operand_mut(|value| reload(value, &mut written));
        block.instructions = written;
    }
}
