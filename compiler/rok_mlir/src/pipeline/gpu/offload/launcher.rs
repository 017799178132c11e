//! Makes a kernel's function, and the call that asks the runtime to start it.

use rustc_hash::FxHashMap;

use super::buffers::Tensors;
use super::candidate::{Buffer, Candidate, Kind, captured};
use super::kernels::{self, Copied, Product, Schedule, THREADS};
use super::lines::Member;
use crate::ir::arith::CmpIPredicate;
use crate::ir::{Attribute, Builder, Module, Number, Op, OrBug, Result, Type, Value, descriptor, func, llvm};
use crate::marks::BORROWS;
use crate::pipeline::gpu::device::declare_kernel;
use crate::pipeline::lowering::Lowering;
use crate::pipeline::parallel::Record;
use crate::pipeline::structured::{Structured, is_constant};

/// With fewer lines than this, a group is one kernel only if they are short. Longer ones are each shared by blocks.
const MANY_LINES: i64 = 128;
const MAX_SHORT_LINE: i64 = 1 << 14;

/// The address space of a device's main memory.
const GLOBAL_POINTER: &str = "!llvm.ptr<1>";

pub(super) struct Launchers {
    threshold: i64,
    /// The function that starts each kernel, by the kernel's text. The layers of a model then share theirs.
    by_kernel: FxHashMap<String, String>,
}

impl Launchers {
    pub(super) fn new(threshold: i64) -> Launchers {
        Launchers { threshold, by_kernel: FxHashMap::default() }
    }

    /// Gives the call. The op stays behind it, unless it is known to be large.
    pub(super) fn start(
        &mut self,
        lowering: &mut Lowering,
        candidate: &Candidate,
        tensors: &Tensors,
    ) -> Result<Op> {
        let (builder, loops) = (Builder::before(candidate.op), &candidate.loops);
        let is_sure = candidate.kind != Kind::Sequential
            && candidate.known_work().is_some_and(|work| work >= self.threshold);
        let members = [Member { candidate, line_loops: loops.parallel.len() }];
        let job = Job::new(&members, tensors);
        let mut work = self.describe(builder, &job, candidate.kind, loops.count(builder, &loops.parallel));
        if candidate.kind == Kind::Product {
            let product =
                Structured::new(candidate.op).and_then(|op| Product::recognize(op, loops)).or_bug()?;
            work.extend(product.describe(builder, candidate));
        }
        let call = self.call(lowering, builder, &job, &work)?;
        if is_sure {
            candidate.fills().chain([candidate.op]).for_each(Op::erase);
        } else {
            job.run_unless_started(builder, call);
        }
        Ok(call)
    }

    /// Gives the call. The ops stay behind it, to be started one by one.
    pub(super) fn start_group(
        &mut self,
        lowering: &mut Lowering,
        group: &[Member],
        tensors: &Tensors,
    ) -> Result<Op> {
        let (builder, first) =
            (Builder::before(group.last().or_bug()?.candidate.op), &group[0].candidate.loops);
        let count = |member: &Member| member.candidate.loops.count(builder, member.lines());
        let (lines, is_short) = (
            count(&group[0]),
            first.count(builder, &first.summed).compare(CmpIPredicate::Ule, MAX_SHORT_LINE),
        );
        let fits = group[1..]
            .iter()
            .fold(is_short | lines.compare(CmpIPredicate::Uge, MANY_LINES), |fits, member| {
                fits & count(member).compare(CmpIPredicate::Eq, lines)
            });
        let job = Job::new(group, tensors);
        // The runtime declines an op with no outputs.
        let work = self.describe(builder, &job, Kind::Lines, builder.number(0).unless(fits, lines));
        let call = self.call(lowering, builder, &job, &work)?;
        job.run_unless_started(builder, call);
        Ok(call)
    }

    /// The fields of the runtime's `Work`.
    fn describe(&self, builder: Builder, job: &Job, kind: Kind, outputs: Number) -> Vec<Value> {
        let first = job.members[0].candidate;
        let terms = first.loops.count(builder, &first.loops.summed);
        let [kind, threshold, is_adjacent, buffer_count] =
            [kind as i64, self.threshold, first.are_terms_adjacent().into(), job.buffers.len() as i64]
                .map(|number| builder.index(number));
        vec![kind, threshold, outputs.value, terms.value, is_adjacent, buffer_count]
    }

    /// The launcher takes the captured values, then the size and the access of each buffer, and then the work.
    fn call(&mut self, lowering: &mut Lowering, builder: Builder, job: &Job, work: &[Value]) -> Result<Op> {
        let mut arguments = job.captured.clone();
        for buffer in &job.buffers {
            let access = i64::from(buffer.needs_contents) | (i64::from(buffer.is_written) << 1);
            arguments.extend([byte_span(builder, job.first(), buffer.root)?, builder.index(access)]);
        }
        arguments.extend(work);
        let scratch = Module::new(builder.context());
        let kernel = job.define_kernel(lowering, scratch.builder(builder.location))?;
        let text = kernel.generic_text();
        let launcher = match self.by_kernel.get(&text) {
            Some(launcher) => launcher.clone(),
            None => {
                let launcher = job.define_launcher(lowering, kernel, &arguments)?;
                self.by_kernel.insert(text, launcher.clone());
                launcher
            }
        };
        let call = builder.call(&launcher, &arguments, &[Type::index(builder.context())]);
        call.set_flag(BORROWS, true);
        Ok(call)
    }
}

/// From the buffer's base pointer to the end of its last element.
fn byte_span(builder: Builder, user: Op, buffer: Value) -> Result<Value> {
    let element = builder.number(Record::new(user, [buffer.ty().element()])?.size(builder));
    let extents = (0..buffer.ty().rank()).map(|axis| builder.number(builder.extent(buffer, axis)));
    if buffer.ty().is_row_major() {
        return Ok(extents.fold(element, |size, extent| size * extent).value);
    }
    let layout = builder.strided_metadata(buffer);
    let (mut end, mut count) = (builder.number(layout.offset) + 1, builder.number(1));
    for (extent, stride) in extents.zip(layout.strides) {
        (end, count) = (end + ((extent - 1) * stride).max(0), count * extent);
    }
    Ok((end * element).unless(count.compare(CmpIPredicate::Eq, 0), 0).value)
}

/// The ops of one kernel.
struct Job<'a> {
    members: &'a [Member<'a>],
    /// Each view once, in the order of first use.
    buffers: Vec<Buffer>,
    constants: Vec<Value>,
    captured: Vec<Value>,
}

impl<'a> Job<'a> {
    fn new(members: &'a [Member<'a>], tensors: &Tensors) -> Job<'a> {
        let (mut buffers, mut values) = (Vec::<Buffer>::new(), Vec::new());
        for candidate in members.iter().map(|member| member.candidate) {
            let earlier: Vec<Value> = buffers.iter().map(|buffer| buffer.root).collect();
            for buffer in &candidate.buffers {
                // What an earlier op has written need not be uploaded for a later one.
                let needs_contents = buffer.needs_contents && !earlier.contains(&tensors.root(buffer.view));
                // A product's operands are known by their places.
                match buffers
                    .iter_mut()
                    .find(|other| other.view == buffer.view && candidate.kind != Kind::Product)
                {
                    Some(other) => {
                        other.needs_contents |= needs_contents;
                        other.is_written |= buffer.is_written;
                    }
                    None => buffers.push(Buffer { needs_contents, ..*buffer }),
                }
            }
            for value in
                captured(candidate.op).into_iter().chain(candidate.fills().map(|fill| fill.operand(0)))
            {
                if !values.contains(&value) {
                    values.push(value);
                }
            }
        }
        let (constants, captured) =
            values.into_iter().partition(|value| value.producer().is_some_and(is_constant));
        Job { members, buffers, constants, captured }
    }

    fn first(&self) -> Op {
        self.members[0].candidate.op
    }

    fn run_unless_started(&self, builder: Builder, call: Op) {
        let [on_host, _] = builder.branch(builder.number(call.result()).compare(CmpIPredicate::Eq, 0));
        for candidate in self.members.iter().map(|member| member.candidate) {
            candidate.fills().chain([candidate.op]).for_each(|op| on_host.take(op));
        }
    }

    /// The runtime's `Schedule`, a `Buffer` for each of ours, and the captured values.
    fn environment(&self) -> Result<Record> {
        let (index, pointer) = (Type::index(self.first().context()), Type::pointer(self.first().context()));
        let buffers = self.buffers.iter().flat_map(|_| [pointer, index, index]);
        let captured = self.captured.iter().map(|value| value.ty());
        Record::new(self.first(), [index, index, index, pointer].into_iter().chain(buffers).chain(captured))
    }

    fn define_kernel(&self, lowering: &mut Lowering, top: Builder) -> Result<func::Func> {
        let (body, parameters) = top.define_function("kernel", &[Type::pointer(top.context())], &[]);
        let builder = Builder::before(*func::return_(body, &[]));
        let fields = self.environment()?.load(builder, parameters[0]);
        let (schedule, fields) = Schedule::split_off(builder, &fields)?;
        let (addresses, fields) = fields.split_at(3 * self.buffers.len());

        let mut inside: FxHashMap<Value, Value> =
            self.captured.iter().copied().zip(fields.iter().copied()).collect();
        for constant in &self.constants {
            inside.insert(*constant, builder.copy(constant.producer().or_bug()?).result());
        }
        for (buffer, address) in self.buffers.iter().zip(addresses.iter().step_by(3)) {
            inside.insert(buffer.view, moved_to(builder, inside[&buffer.view], *address)?);
        }
        let copy = |member: &Member| {
            let op = builder.copy(member.candidate.op);
            for user in op.descendants().into_iter().chain([op]) {
                for (index, operand) in user.operands().iter().enumerate() {
                    inside.get(operand).inspect(|value| user.set_operand(index, **value));
                }
            }
            let starts = member.candidate.starts.iter().map(|fill| fill.map(|fill| inside[&fill.operand(0)]));
            let (kind, is_adjacent) = (member.candidate.kind, member.candidate.are_terms_adjacent());
            Copied { op, kind, is_adjacent, line_loops: member.line_loops, starts: starts.collect() }
        };
        let copies: Vec<Copied> = self.members.iter().map(copy).collect();
        kernels::emit(lowering, builder, &schedule, &copies)?;
        copies.iter().for_each(|copy| copy.op.erase());
        builder.block().parent().view().or_bug()
    }

    /// Also moves the kernel into the module. Gives the launcher's name.
    fn define_launcher(
        &self,
        lowering: &mut Lowering,
        kernel: func::Func,
        arguments: &[Value],
    ) -> Result<String> {
        let name = lowering.fresh_symbol("rok.offload.");
        lowering.define(&name).or_bug()?.take(*kernel.with_sym_name(&name));
        let symbol = format!("{name}.start");
        let (top, context) = (lowering.define(&symbol).or_bug()?, kernel.context());
        let types: Vec<Type> = arguments.iter().map(|value| value.ty()).collect();
        let (body, parameters) = top.define_function(&symbol, &types, &[Type::index(context)]);
        keep_small(body.block().parent());
        if lowering.settings.simulates_gpu {
            keep_small(*kernel);
        }
        let (captured, rest) = parameters.split_at(self.captured.len());
        let (accesses, work) = rest.split_at(2 * self.buffers.len());

        let mut fields = vec![body.index(0); 3];
        fields.push(llvm::mlir_zero(body, Type::pointer(context)));
        for (buffer, access) in self.buffers.iter().zip(accesses.chunks(2)) {
            let place = self.captured.iter().position(|value| *value == buffer.view).or_bug()?;
            fields.extend([body.base_pointer(captured[place]), access[0], access[1]]);
        }
        fields.extend(captured);
        let environment = self.environment()?;
        let [ptx, handle] = declare_kernel(lowering, body, kernel, environment.ty, THREADS);
        let [fields, work] =
            [(environment, &fields[..]), (Record::of(self.first(), work)?, work)].map(|(record, values)| {
                let address = record.on_stack(body, 1);
                record.store(body, address, values);
                address
            });
        func::return_(body, &[lowering.runtime_index(body, "offload", &[ptx, handle, fields, work])]);
        Ok(symbol)
    }
}

/// For code whose speed does not matter, and of which LLVM would otherwise make much.
fn keep_small(function: Op) {
    function.set_attribute("passthrough", Attribute::strings(function.context(), &["noinline", "optsize"]));
}

/// The same view of the copy that starts at `address`. The casts tell LLVM which memory of the device that is.
fn moved_to(builder: Builder, buffer: Value, address: Value) -> Result<Value> {
    let word = llvm::ptrtoint(builder, Type::integer(builder.context(), 64), address);
    let global = llvm::inttoptr(builder, Type::parse(builder.context(), GLOBAL_POINTER)?, word);
    let address = llvm::addrspacecast(builder, address.ty(), global);
    let fields = builder.reinterpret(buffer, buffer.ty().lowered().or_bug()?);
    Ok(builder.reinterpret(llvm::insertvalue(builder, fields, address, &[descriptor::ALIGNED]), buffer.ty()))
}
