//! The functions of `stdlib/core/intrinsics.rok`, whose comments say what each does.

use rok_hir::{BinaryOp as Written, LangItem, Primitive};
use rok_ir::{Access, Address, AtomicOp, BinaryOp, Comparison, Op, Type, Value, Values};
use rok_types::{Instance, Ty, TyKind, Tys};

use super::{Argument, Emitter, Operand, Owner, Pointer};
use crate::alias::MemoryKind;
use crate::layout::{Layout, POINTER_SIZE, Shape};
use crate::ssa::Flow;

/// `is_identical` compares each element with code of its own.
const MAX_COMPARED_ELEMENTS: u64 = 64;

fn atomic_op(intrinsic: &str) -> Option<AtomicOp> {
    Some(match intrinsic.strip_prefix("atomic_")? {
        "load" => AtomicOp::Load,
        "store" => AtomicOp::Store,
        "swap" => AtomicOp::Swap,
        "add" => AtomicOp::Add,
        "and" => AtomicOp::And,
        "or" => AtomicOp::Or,
        "xor" => AtomicOp::Xor,
        "compare_exchange" => AtomicOp::CompareExchange,
        _ => return None,
    })
}

impl Emitter<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        instance: Instance,
        arguments: &[Argument],
    ) -> Flow<Operand> {
        let operands: Vec<_> = arguments.iter().map(|argument| argument.operand.clone()).collect();
        let scalars: Values = operands.iter().flat_map(Operand::scalars).copied().collect();
        if let Some(result) = self.number_intrinsic(name, instance.args, &scalars) {
            return Ok(result);
        }
        if let Some(name) = name.strip_prefix("autodiff_") {
            return self.autodiff_intrinsic(name, instance, arguments);
        }
        match (name, &instance.args[..]) {
            _ if name.starts_with("shape_") => Err(self.shape_at_run_time()),
            ("overflow_checks", _) => Ok(Operand::of(&[self.code.boolean(self.session.overflow_checks)])),
            ("str_data", _) => Ok(Operand::of(&scalars[..1])),
            ("str_len", _) => Ok(Operand::of(&scalars[1..])),
            ("str_from_parts", _) => Ok(Operand::Scalars(scalars)),
            ("caller_location", _) => self.unpacked_location(),
            ("type_name", &[ty]) => Ok(self.string(&ty.display(self.db))),
            ("transmute", &[from, to]) => self.transmute(&operands[0], from, to),
            ("zero_word", _) => {
                Ok(Operand::of(&[self.code.address_of(Address::Global(self.session.zero_word()))]))
            }
            ("is_identical", &[first, second]) => {
                let layout = self.layout(first)?;
                Ok(Operand::of(&[match first == second {
                    true => self.is_identical(&operands[0], &operands[1], &layout),
                    false => self.code.boolean(false),
                }]))
            }
            ("read_header" | "write_header", &[owner, word]) => {
                let layout = self.layout(word)?;
                let address = self.code.element_address(scalars[0], scalars[1], POINTER_SIZE);
                // MLIR cannot promise the alignment of a loaded handle, and LLVM lifts no load that assumes more.
                let pointer = Pointer { align: 1, ..Pointer::new(address, &layout, Owner::Shared) };
                let pointer = pointer.of_kind(MemoryKind::Header { owner, word });
                Ok(self.read_or_write(pointer, operands.get(2), &layout))
            }
            (_, &[ty]) => self.typed_intrinsic(name, ty, &operands),
            _ => Err(self.bug(format!("there is no intrinsic `{name}`"))),
        }
    }

    fn number_intrinsic(&mut self, name: &str, args: Tys, scalars: &[Value]) -> Option<Operand> {
        let is_signed = args.last().and_then(|ty| ty.as_primitive()).is_some_and(Primitive::is_signed);
        let result = match (name, scalars) {
            ("llvm1" | "llvm2" | "llvm3", _) => self.llvm_intrinsic(args[0], scalars)?,
            ("wrapping_add", &[left, right]) => self.code.binary(BinaryOp::Add, left, right),
            ("wrapping_sub", &[left, right]) => self.code.binary(BinaryOp::Subtract, left, right),
            ("wrapping_mul", &[left, right]) => self.code.binary(BinaryOp::Multiply, left, right),
            ("exact_add", &[left, right]) => self.exact_add(left, right, is_signed),
            ("multiply_high", &[left, right]) => self.multiply_high(left, right),
            (_, &[left, right]) => {
                let op = match name {
                    "overflowing_add" => Written::Add,
                    "overflowing_sub" => Written::Subtract,
                    "overflowing_mul" => Written::Multiply,
                    _ => return None,
                };
                return Some(Operand::of(&self.overflowing(op, left, right, is_signed)));
            }
            _ => return None,
        };
        Some(Operand::of(&[result]))
    }

    fn llvm_intrinsic(&mut self, name: Ty, scalars: &[Value]) -> Option<Value> {
        let TyKind::Text(name) = name.kind() else { return None };
        let mut arguments = Values::from_slice(scalars);
        if matches!(name.as_str(), "llvm.ctlz" | "llvm.cttz") {
            arguments.push(self.code.boolean(false));
        }
        let ty = self.code.type_of(scalars[0]);
        Some(self.code.value(Op::LlvmIntrinsic { name: name.to_string(), arguments }, ty))
    }

    fn multiply_high(&mut self, left: Value, right: Value) -> Value {
        let [left, right] = [left, right].map(|factor| self.code.resize(factor, Type::I128, false));
        let product = self.code.binary(BinaryOp::Multiply, left, right);
        let high = self.code.with_constant(BinaryOp::ShiftRightUnsigned, product, 64);
        self.code.resize(high, Type::I64, false)
    }

    /// Those with one type argument, that of a value or of the memory that they work on.
    fn typed_intrinsic(&mut self, name: &str, ty: Ty, operands: &[Operand]) -> Flow<Operand> {
        let layout = self.layout(ty)?;
        let result = match name {
            "size_of" => self.code.constant(Type::I64, layout.size),
            "align_of" => self.code.constant(Type::I64, layout.align),
            "has_pointers" => self.code.boolean(layout.has_pointers),
            "byte_kinds" => return Ok(self.string(&layout.byte_kinds(self.db, ty))),
            "black_box" => return Ok(self.black_box(&operands[0], &layout)),
            "keep_alive" => return Ok(self.keep_alive(&operands[0], &layout)),
            _ => {
                self.require_storable(&layout)?;
                return self.memory_intrinsic(name, ty, &layout, operands);
            }
        };
        Ok(Operand::of(&[result]))
    }

    fn memory_intrinsic(
        &mut self,
        name: &str,
        ty: Ty,
        layout: &Layout,
        operands: &[Operand],
    ) -> Flow<Operand> {
        let scalar = |index: usize| operands[index].scalar();
        let at = |address| Pointer::new(address, layout, Owner::Shared);
        let effect = match name {
            "zeroed" => return Ok(self.zeroed(layout)),
            "read" | "write" => return Ok(self.read_or_write(at(scalar(0)), operands.get(1), layout)),
            "read_volatile" | "write_volatile" => {
                return Ok(self.volatile(at(scalar(0)), operands.get(1), layout));
            }
            _ if let Some(op) = atomic_op(name) => {
                let atomic = Op::Atomic { op, operands: operands.iter().map(Operand::scalar).collect() };
                if op != AtomicOp::Store {
                    return Ok(Operand::of(&[self.code.value(atomic, layout.leaves()[0].ty)]));
                }
                atomic
            }
            "drop_in_place" => return self.drop_in_place(at(scalar(0)), ty, layout),
            "read_element" | "write_element" => {
                let element = at(self.code.element_address(scalar(0), scalar(1), layout.size));
                let pointer = element.of_kind(if layout.is_in_memory() {
                    MemoryKind::Values
                } else {
                    MemoryKind::Elements(ty)
                });
                return Ok(self.read_or_write(pointer, operands.get(2), layout));
            }
            "allocate" => {
                let size = self.size_of_many(scalar(0), layout);
                return Ok(Operand::of(&[self.allocate(size, layout)]));
            }
            "offset" => {
                let offset = Op::ElementAddress {
                    base: scalar(0),
                    index: scalar(1),
                    stride: layout.size,
                    is_in_bounds: false,
                };
                return Ok(Operand::of(&[self.code.value(offset, Type::Ptr)]));
            }
            "copy" => Op::Copy {
                from: scalar(0),
                to: scalar(1),
                size: self.size_of_many(scalar(2), layout),
                may_overlap: true,
                alias_class: None,
            },
            "fill" => Op::Fill { to: scalar(0), byte: scalar(1), size: self.size_of_many(scalar(2), layout) },
            _ => return Err(self.bug(format!("there is no intrinsic `{name}`"))),
        };
        self.code.effect(effect);
        Ok(Operand::unit())
    }

    fn size_of_many(&mut self, count: Value, layout: &Layout) -> Value {
        self.code.with_constant(BinaryOp::Multiply, count, layout.size)
    }

    fn read_or_write(&mut self, pointer: Pointer, written: Option<&Operand>, layout: &Layout) -> Operand {
        let Some(written) = written else { return self.load(pointer, layout) };
        self.store(pointer, written, layout);
        Operand::unit()
    }

    /// A large value is copied through a pointer that the optimizer cannot follow.
    fn volatile(&mut self, pointer: Pointer, written: Option<&Operand>, layout: &Layout) -> Operand {
        let address = pointer.base;
        if layout.is_in_memory() {
            let hidden = Pointer { base: self.code.value(Op::Opaque(address), Type::Ptr), ..pointer };
            return self.read_or_write(hidden, written, layout);
        }
        let mut read = Values::new();
        for (index, leaf) in layout.leaves().iter().enumerate() {
            let access = Access { is_volatile: true, ..self.access(pointer.plus(leaf.offset)) };
            match written {
                Some(written) => {
                    self.code.effect(Op::Store { address, value: written.scalars()[index], access })
                }
                None => read.push(self.code.value(Op::Load { address, access }, leaf.ty)),
            }
        }
        Operand::Scalars(read)
    }

    fn zeroed(&mut self, layout: &Layout) -> Operand {
        if layout.is_in_memory() || layout.leaves().iter().any(|leaf| leaf.is_mlir()) {
            let storage = self.stack_slot(layout);
            self.fill_with_zeros(storage, layout.size);
            return self.load(storage, layout);
        }
        Operand::Scalars(layout.scalar_types().map(|ty| self.code.constant(ty, 0)).collect())
    }

    fn transmute(&mut self, operand: &Operand, from: Ty, to: Ty) -> Flow<Operand> {
        let (source, target) = (self.layout(from)?, self.layout(to)?);
        if source.leaves.is_some() && source.leaves == target.leaves {
            return Ok(operand.clone());
        }
        if let ([old], [new]) = (source.leaves(), target.leaves())
            && (old.offset, old.size) == (new.offset, new.size)
            && !old.is_mlir()
            && !new.is_mlir()
        {
            let bits = self.code.as_integer(operand.scalar());
            return Ok(Operand::of(&[self.code.reinterpret_integer(bits, new.ty)]));
        }
        self.require_storable(&source)?;
        self.require_storable(&target)?;
        let (size, align) = (source.size.max(target.size), source.align.max(target.align));
        let storage = self.stack_slot(&Layout { size, align, ..Layout::of_scalars(&[]) });
        self.store(storage, operand, &source);
        self.note_transmute(storage, from, to);
        Ok(self.load(storage, &target))
    }

    /// Compares all but the padding. Which bytes those are depends on the value of a union, and of an enum with
    /// fields, so no two such values count as identical.
    fn is_identical(&mut self, first: &Operand, second: &Operand, layout: &Layout) -> Value {
        let mut tests = vec![];
        match (&layout.shape, first, second) {
            (Shape::Fields(fields), ..)
                if fields.is_sorted_by(|a, b| a.offset + a.layout.size <= b.offset) =>
            {
                for (index, field) in fields.iter().enumerate() {
                    let [first, second] = [first, second].map(|whole| self.field(whole, layout, index));
                    tests.push(self.is_identical(&first, &second, &field.layout));
                }
            }
            (
                Shape::Array { element, length: length @ ..=MAX_COMPARED_ELEMENTS },
                Operand::Memory(first),
                Operand::Memory(second),
            ) => {
                for offset in (0..*length).map(|index| index * element.size) {
                    let [first, second] = [first, second].map(|array| self.load(array.plus(offset), element));
                    tests.push(self.is_identical(&first, &second, element));
                }
            }
            (Shape::Opaque | Shape::Variants { .. }, Operand::Scalars(first), Operand::Scalars(second))
                if !layout.leaves().iter().any(|leaf| leaf.is_mlir())
                    && (layout.variants().is_empty() || layout.leaves() == layout.tag().as_slice()) =>
            {
                for (first, second) in first.iter().zip(second) {
                    let [first, second] = [first, second].map(|scalar| self.code.as_integer(*scalar));
                    tests.push(self.code.compare(Comparison::Equal, first, second));
                }
            }
            _ => tests.push(self.code.boolean(false)),
        }
        let none_differs = self.code.boolean(true);
        tests.into_iter().fold(none_differs, |all, test| self.code.binary(BinaryOp::And, all, test))
    }

    fn black_box(&mut self, operand: &Operand, layout: &Layout) -> Operand {
        let is_plain = !layout.is_in_memory() && !layout.leaves().iter().any(|leaf| leaf.is_mlir());
        if is_plain {
            let values = operand.scalars().iter();
            return Operand::Scalars(
                values.map(|value| self.code.value(Op::Opaque(*value), self.code.type_of(*value))).collect(),
            );
        }
        if layout.unstorable.is_some() {
            return operand.clone();
        }
        let copy = self.spill(operand, layout);
        let hidden = Pointer { base: self.code.value(Op::Opaque(copy.base), Type::Ptr), ..copy };
        self.load(hidden, layout)
    }

    fn keep_alive(&mut self, operand: &Operand, layout: &Layout) -> Operand {
        let mut pointers = Values::from_slice(operand.scalars());
        pointers.retain(|value| self.code.type_of(*value) == Type::Ptr);
        let hides_pointers = layout.is_in_memory() || layout.leaves().iter().any(|leaf| leaf.is_mlir());
        if layout.has_pointers && hides_pointers && layout.unstorable.is_none() {
            pointers.push(self.spill(operand, layout).base);
        }
        pointers.into_iter().for_each(|pointer| self.code.effect(Op::KeepAlive(pointer)));
        Operand::unit()
    }

    fn drop_in_place(&mut self, pointer: Pointer, ty: Ty, layout: &Layout) -> Flow<Operand> {
        let db = self.db;
        let method = rok_hir::lang_item(db, LangItem::Drop)
            .and_then(|def| rok_hir::trait_data(db, def).members.first());
        let on_any = method
            .map(|(_, def)| Instance { def: *def, args: Tys::new(&[Ty::new(TyKind::Any(Tys::EMPTY))]) });
        if let Some(drop) = on_any.and_then(|on_any| rok_types::dispatch_target(db, on_any, ty)) {
            let receiver = Argument { ty, operand: self.load(pointer, layout) };
            let outcome = self.call_instance(drop, vec![receiver], None)?;
            outcome.written_back.iter().for_each(|last| self.store(pointer, last, layout));
        }
        Ok(Operand::unit())
    }
}
