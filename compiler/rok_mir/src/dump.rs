//! MIR as text, for `--emit=mir`.

use std::fmt::{self, Display, Formatter};

use rok_ir::{
    Access, Address, Arm, Body, Edge, Function, Global, HatchArgument, HatchOp, Instruction, Op, Program,
    Terminator, Type, Value,
};

pub fn dump(program: &Program) -> String {
    let globals =
        program.globals.iter().map(|global| fmt::from_fn(|f| write_global(f, program, global)).to_string());
    let functions = program.functions.iter().map(|function| dump_function(program, function));
    globals.chain(functions).collect()
}

pub fn dump_function(program: &Program, function: &Function) -> String {
    fmt::from_fn(|f| write_function(f, program, function)).to_string()
}

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn names(values: &[Value]) -> String {
    list(values.iter().map(|value| format!("%{}", value.0)))
}

/// `AddSigned` as `add_signed`.
fn word(variant: impl fmt::Debug) -> String {
    let mut word = String::new();
    for letter in format!("{variant:?}").chars() {
        word.extend((letter.is_ascii_uppercase() && !word.is_empty()).then_some('_'));
        word.push(letter.to_ascii_lowercase());
    }
    word
}

fn type_name(program: &Program, ty: Type) -> String {
    match ty {
        Type::Mlir(id) => program.mlir_types[id.index()].text.clone(),
        _ => word(ty),
    }
}

fn symbol(program: &Program, address: Address) -> &str {
    match address {
        Address::Global(global) => &program.globals[global.index()].symbol,
        Address::Function(function) => &program.functions[function.index()].symbol,
    }
}

fn write_global(f: &mut Formatter<'_>, program: &Program, global: &Global) -> fmt::Result {
    write!(f, "{} @{}", if global.is_mutable { "static" } else { "const" }, global.symbol)?;
    let Some(data) = &global.data else { return writeln!(f) };
    write!(f, " = \"{}\"", data.bytes.escape_ascii())?;
    data.pointers
        .iter()
        .try_for_each(|(offset, address)| write!(f, ", @{} at {offset}", symbol(program, *address)))?;
    writeln!(f)
}

fn write_function(f: &mut Formatter<'_>, program: &Program, function: &Function) -> fmt::Result {
    let types = |types: &[Type]| list(types.iter().map(|ty| type_name(program, *ty)));
    write!(f, "\nfn @{}({}) -> ({})", function.symbol, types(&function.params), types(&function.results))?;
    let Some(body) = &function.body else { return writeln!(f) };
    writeln!(f, " {{")?;
    let printer = Printer { program, body };
    for (index, block) in body.blocks.iter().enumerate() {
        writeln!(f, "  block{index}({}):", printer.typed(&block.params))?;
        printer.instructions(f, &block.instructions, 4)?;
        writeln!(f, "    {}", terminator(&block.terminator))?;
    }
    writeln!(f, "}}")
}

fn terminator(terminator: &Terminator) -> String {
    let edge = |edge: &Edge| format!("block{}({})", edge.target.0, names(&edge.arguments));
    match terminator {
        Terminator::Jump(target) => format!("jump {}", edge(target)),
        Terminator::Branch { condition, then, otherwise } => {
            format!("branch %{}, {}, {}", condition.0, edge(then), edge(otherwise))
        }
        Terminator::Switch { value, cases, otherwise } => {
            let cases = list(cases.iter().map(|(case, target)| format!("{case}: {}", edge(target))));
            format!("switch %{}, {cases}, else: {}", value.0, edge(otherwise))
        }
        Terminator::Return(values) => format!("return {}", names(values)).trim_end().to_owned(),
        Terminator::Unreachable => "unreachable".to_owned(),
    }
}

struct Printer<'a> {
    program: &'a Program,
    body: &'a Body,
}

impl Printer<'_> {
    fn typed(&self, values: &[Value]) -> String {
        list(values.iter().map(|value| {
            format!("%{}: {}", value.0, type_name(self.program, self.body.value_types[value.index()]))
        }))
    }

    fn instructions(
        &self,
        f: &mut Formatter<'_>,
        instructions: &[Instruction],
        indent: usize,
    ) -> fmt::Result {
        for instruction in instructions {
            let equals = if instruction.results.is_empty() { "" } else { " = " };
            write!(f, "{:indent$}{}{equals}", "", self.typed(&instruction.results))?;
            match &instruction.op {
                Op::If { condition, then, otherwise } => {
                    write!(f, "if %{}", condition.0)?;
                    self.arm(f, then, indent)?;
                    write!(f, " else")?;
                    self.arm(f, otherwise, indent)?;
                }
                Op::Hatch(hatch) => self.hatch(f, hatch, indent)?,
                op => {
                    let mut operands = vec![];
                    op.for_each_operand(|value| operands.push(*value));
                    write!(f, "{}", format!("{} {}", self.mnemonic(op), names(&operands)).trim_end())?;
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }

    fn arm(&self, f: &mut Formatter<'_>, arm: &Arm, indent: usize) -> fmt::Result {
        writeln!(f, " {{")?;
        self.instructions(f, &arm.instructions, indent + 2)?;
        let ending =
            arm.yields.as_ref().map_or("unreachable".to_owned(), |yields| format!("yield {}", names(yields)));
        write!(f, "{0:indent$}  {1}\n{0:indent$}}}", "", ending.trim_end())
    }

    fn hatch(&self, f: &mut Formatter<'_>, hatch: &HatchOp, indent: usize) -> fmt::Result {
        let values = |group: &[rok_ir::HatchValue]| group.iter().map(|each| each.value).collect::<Vec<_>>();
        let argument = |argument: &HatchArgument| match argument {
            HatchArgument::Single(only) => names(&[only.value]),
            HatchArgument::Group(group, _) => format!("({})", names(&values(group))),
        };
        write!(f, "{:?}({})", hatch.name, list(hatch.arguments.iter().map(argument)))?;
        if !hatch.attributes.is_empty() {
            write!(
                f,
                " {{{}}}",
                list(hatch.attributes.iter().map(|each| format!("{} = {}", each.name, each.text)))
            )?;
        }
        for region in hatch.regions.iter().flatten() {
            writeln!(f, " |{}| {{", self.typed(&values(&region.params)))?;
            self.instructions(f, &region.instructions, indent + 2)?;
            write!(f, "{:indent$}}}", "")?;
        }
        Ok(())
    }

    /// All that an op says beside its operands.
    fn mnemonic(&self, op: &Op) -> String {
        let place = |access: &Access| {
            let class = access.alias_class.map(|class| format!(", class {class}")).unwrap_or_default();
            format!("[+{}{class}{}]", access.offset, if access.is_volatile { ", volatile" } else { "" })
        };
        match op {
            Op::Constant(bits) => format!("constant {bits}"),
            Op::Undefined => "undefined".to_owned(),
            Op::AddressOf(address) => format!("address @{}", symbol(self.program, *address)),
            Op::SlotAddress(slot) => format!("slot{} [{} bytes]", slot.0, self.body.slots[slot.index()].size),
            Op::Unary(op, _) => word(op),
            Op::Binary(op, ..) => word(op),
            Op::Overflowing(op, ..) => format!("overflowing_{}", word(op)),
            Op::Compare(comparison, ..) => word(comparison),
            Op::Cast(op, _) => word(op),
            Op::Select { .. } => "select".to_owned(),
            Op::LlvmIntrinsic { name, .. } => name.clone(),
            Op::ElementAddress { stride, .. } => format!("element [{stride} bytes]"),
            Op::Load { access, .. } => format!("load {}", place(access)),
            Op::Store { access, .. } => format!("store {}", place(access)),
            Op::Atomic { op, .. } => format!("atomic_{}", word(op)),
            Op::Copy { .. } => "copy".to_owned(),
            Op::Fill { .. } => "fill".to_owned(),
            Op::Allocate { is_scanned, .. } => {
                if *is_scanned { "allocate" } else { "allocate_atomic" }.to_owned()
            }
            Op::KeepAlive(_) => "keep_alive".to_owned(),
            Op::Opaque(_) => "opaque".to_owned(),
            Op::Call { callee, .. } => format!("call @{}", symbol(self.program, Address::Function(*callee))),
            Op::Variable { variable, .. } => format!("variable {}", variable.0),
            Op::CallIndirect { .. } => "call_indirect".to_owned(),
            Op::Assert { message, .. } => format!("assert {message:?}"),
            Op::If { .. } => "if".to_owned(),
            Op::Hatch(hatch) => hatch.name.clone(),
            Op::Autodiff { op, .. } => format!("autodiff_{}", word(op)),
            Op::MemRefFromRaw { .. } => "memref_from_raw".to_owned(),
        }
    }
}
