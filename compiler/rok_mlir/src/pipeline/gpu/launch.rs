//! Turns a `gpu.launch` into a kernel and a call that starts it.

use super::device;
use super::memory::{byte_size, view};
use crate::ir::{Attribute, Builder, Op, OrBug, Result, Type, Value, arith, gpu, index, llvm, memref};
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::{Record, outline};

/// How the name of each kernel starts.
pub(super) const KERNEL: &str = "rok.kernel.";

/// The region's arguments before its buffers.
const COORDINATES: usize = 12;
const ALIGNMENT: i64 = 64;
/// In a block. The runtime refuses a launch with more.
const MAX_THREADS: i64 = 1024;

pub(super) fn is_own_memory(op: Op) -> bool {
    op.is(gpu::DYNAMIC_SHARED_MEMORY) && op.ancestors().any(|outer| outer.is(gpu::LAUNCH))
}

/// The first `reserved` bytes of workgroup memory are not for the launch's own buffers.
pub(super) fn lower(lowering: &mut Lowering, op: Op, number: usize, reserved: i64) -> Result {
    let (builder, body) = (Builder::before(op), op.body().or_bug()?);
    let launch = Launch::read(op, reserved)?;
    let sizes = launch.describe(builder)?;
    launch.bind_arguments(lowering)?;
    let kernel = outline(lowering, &format!("{KERNEL}{number}"), body, &[])?;
    let environment = kernel.environment_on_stack(builder);
    if lowering.settings.has_gpu {
        if kernel.captured.iter().any(|value| is_on_host(*value)) {
            return Err(op.invalid(
                "it reads an array, a large struct, a tensor or a buffer that is in the host's memory; copy that \
                 to a buffer from `gpu.alloc`",
            ));
        }
        let [ptx, name] = device::declare_kernel(
            lowering,
            builder,
            kernel.function,
            kernel.environment.ty,
            launch.max_threads(),
        );
        lowering.call_runtime(builder, "device_launch", &[ptx, name, environment, sizes]);
    } else {
        lowering.call_runtime(builder, "launch", &[kernel.address(builder), environment, sizes]);
    }
    Ok(())
}

fn is_on_host(value: Value) -> bool {
    value.ty().is_tensor()
        || value.producer().is_some_and(|op| match op.name() {
            llvm::ALLOCA | memref::ALLOCA | memref::ALLOC => true,
            llvm::GETELEMENTPTR => is_on_host(op.operand(0)),
            _ => false,
        })
}

struct Launch {
    op: Op,
    /// Of the grid, then of a block.
    sizes: Vec<Value>,
    dynamic_bytes: Value,
    reserved: i64,
    workgroup: Vec<Value>,
    private: Vec<Value>,
}

impl Launch {
    fn read(op: Op, reserved: i64) -> Result<Launch> {
        let (builder, index) = (Builder::before(op), Type::index(op.context()));
        let mut operands = op.operands();
        operands.retain(|operand| !operand.ty().is_pointer());
        let dynamic_bytes = match operands.pop_if(|last| last.ty() != index) {
            Some(bytes) => arith::index_cast(builder, index, bytes),
            None => builder.index(0),
        };
        if operands.len() != 6 {
            return Err(op.unsupported("a launch with clusters"));
        }
        let mut workgroup: Vec<Value> = op.body().or_bug()?.arguments().skip(COORDINATES).collect();
        let is_plain = |ty: Type| ty.is_row_major() && !ty.extents().contains(&None);
        if let Some(other) = workgroup.iter().map(|buffer| buffer.ty()).find(|ty| !is_plain(*ty)) {
            return Err(op.invalid(format!(
                "`{other}` is not a row-major memref of fixed extents in a `#gpu.address_space`"
            )));
        }
        let count = op.attribute("workgroup_attributions").and_then(Attribute::as_integer).unwrap_or(0);
        let count = usize::try_from(count).ok().filter(|count| *count <= workgroup.len());
        let private = workgroup
            .split_off(count.ok_or_else(|| {
                op.invalid("`workgroup_attributions` counts buffers that its region lacks")
            })?);
        Ok(Launch { op, sizes: operands, dynamic_bytes, reserved, workgroup, private })
    }

    /// How many threads a block may have: its own number, if that is a constant.
    fn max_threads(&self) -> i64 {
        let count =
            self.sizes[3..].iter().try_fold(1, |count: i64, size| count.checked_mul(constant(*size)?));
        count.filter(|count| (1..=MAX_THREADS).contains(count)).unwrap_or(MAX_THREADS)
    }

    /// Where each workgroup buffer starts, and last where the dynamic memory does.
    fn offsets(&self, builder: Builder) -> Result<Vec<Value>> {
        let mut next = builder.number(self.reserved);
        let mut offsets = vec![next.value];
        for buffer in &self.workgroup {
            next = next + byte_size(builder, self.op, buffer.ty(), &[])?.div_ceil(ALIGNMENT) * ALIGNMENT;
            offsets.push(next.value);
        }
        Ok(offsets)
    }

    /// The address of the runtime's `Launch`.
    fn describe(&self, builder: Builder) -> Result<Value> {
        let bytes = builder.number(self.offsets(builder)?.pop().or_bug()?) + self.dynamic_bytes;
        let fields = [&self.sizes[..], &[bytes.value]].concat();
        let record = Record::of(self.op, &fields)?;
        let address = record.on_stack(builder, 1);
        record.store(builder, address, &fields);
        Ok(address)
    }

    fn bind_arguments(&self, lowering: &mut Lowering) -> Result {
        let body = self.op.body().or_bug()?;
        let start = Builder::at_start(body);
        for (which, argument) in (0..).zip(body.arguments().take(COORDINATES)) {
            if !argument.uses().is_empty() {
                argument.replace_with(lowering.runtime_index(start, "coordinate", &[start.index(which)]));
            }
        }
        let (memory, offsets) =
            (lowering.runtime_pointer(start, "workgroup_memory", &[]), self.offsets(start)?);
        for (buffer, offset) in self.workgroup.iter().zip(&offsets) {
            buffer.replace_with(view(start, memory, *offset, buffer.ty(), &[]));
        }
        for query in self.op.descendants_named(gpu::DYNAMIC_SHARED_MEMORY) {
            let offset = offsets[self.workgroup.len()];
            query.replace_with(&[view(start, memory, offset, query.result().ty(), &[self.dynamic_bytes])]);
        }

        for buffer in &self.private {
            buffer.replace_with(start.allocate_on_stack(buffer.ty()));
        }
        Ok(())
    }
}

/// The value of an integer that is known, and that no cast on its way can have changed.
fn constant(value: Value) -> Option<i64> {
    let op = value.producer()?;
    let number = match op.name() {
        arith::CONSTANT | index::CONSTANT | llvm::MLIR_CONSTANT => op.attribute("value")?.as_integer()?,
        arith::INDEX_CAST | arith::INDEX_CASTUI | index::CASTS | index::CASTU => constant(op.operand(0))?,
        _ => return None,
    };
    let is_wide = value.ty().is_index() || value.ty().bits().is_some_and(|bits| bits >= 16);
    (is_wide && (0..=MAX_THREADS).contains(&number)).then_some(number)
}
