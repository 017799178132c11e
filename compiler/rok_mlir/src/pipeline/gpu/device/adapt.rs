//! Makes a copy of a host function fit for a device, and finds what cannot be.

use rok_target::Target;

use super::math;
use crate::ir::{Case, Failure, Linkage, Op, Refusal, Type, llvm};

/// The kind of failure, and why a device cannot run an op.
pub(super) type Obstacle = (fn(Refusal) -> Failure, String);

fn unsupported(what: impl std::fmt::Display) -> Obstacle {
    (Failure::Unsupported, format!("{what} is not supported yet"))
}

fn invalid(reason: impl Into<String>) -> Obstacle {
    (Failure::Invalid, reason.into())
}

fn limit(reason: impl Into<String>) -> Obstacle {
    (Failure::Limit, reason.into())
}

pub(super) fn adapt(definition: Op) {
    let Some(function) = definition.view::<llvm::Func>() else { return };
    // It may reach a barrier, which LLVM must not move into a branch.
    function.with_convergent(true).with_linkage(Linkage::Internal.attribute(function.context()));
    definition.descendants().into_iter().for_each(math::call_library);
}

/// The function or the global that the op names.
pub(super) fn referenced(op: Op) -> Option<&'static str> {
    op.attribute("callee").or_else(|| op.attribute("global_name"))?.as_symbol()
}

/// Finds an indirect call in a kernel's own region. A captured function value holds an address in the host's code.
pub(super) fn call_of_host_value(op: Op) -> Option<Obstacle> {
    let is_indirect = op.is(llvm::CALL) && op.attribute("callee").is_none();
    (is_indirect && op.operand(0).produced_by(llvm::MLIR_ADDRESSOF).is_none()).then(|| {
        let (kind, reason) = unsupported("calling a function value from outside the kernel");
        (kind, reason + "; `--release` may inline it")
    })
}

/// Why a device cannot run the op, which may name `target`.
pub(super) fn obstacle(op: Op, target: Option<Op>, host: &Target) -> Option<Obstacle> {
    if let Some(function) = math::function_of(op) {
        let of = op.results().next().map(|result| format!(" of `{}`", result.ty())).unwrap_or_default();
        return Some(unsupported(format!("`{function}`{of}")));
    }
    if let Some(missing) = missing_type(op).or_else(|| missing_instruction(op, host)) {
        return Some(missing);
    }
    let (target, symbol) = (target?, target?.symbol()?);
    if !target.is(llvm::FUNC) {
        let is_constant = target.attribute("constant").is_some()
            && (target.attribute("value").is_some() || target.body().is_some());
        return (!is_constant)
            .then(|| invalid(format!("this uses `{symbol}`, a static in the host's memory")));
    }
    target.body().is_none().then(|| {
        invalid(match symbol {
            _ if symbol.contains("alloc") => "a call must not allocate, and this one does".into(),
            _ if ["rok_std", "rok_read", "rok_write", "rok_open"]
                .iter()
                .any(|start| symbol.starts_with(start)) =>
            {
                "a call must not do input or output, and this one does".into()
            }
            _ => format!("there is no `{symbol}`, which this reaches"),
        })
    })
}

/// The numbers of the global and the workgroup address space. A kernel can read and write both.
const ADDRESS_SPACES: [&str; 2] = ["1", "3"];

fn missing_type(op: Op) -> Option<Obstacle> {
    op.results().find_map(|result| {
        let text = result.ty().to_string();
        let mut spaces = text.split("ptr<").skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
        if let Some(space) = spaces.find(|space| !ADDRESS_SPACES.contains(space)) {
            return Some(limit(format!(
                "a kernel cannot use address space {space}; name a `#gpu.address_space`, or none"
            )));
        }
        let float = ["f80", "f128"].into_iter().find(|float| text.contains(float))?;
        Some(limit(format!("there is no `{float}`; use an `f64`")))
    })
}

/// The ops on which LLVM's NVPTX back end aborts or generates wrong code.
fn missing_instruction(op: Op, host: &Target) -> Option<Obstacle> {
    let types = || op.operands().into_iter().chain(op.results()).map(|value| value.ty());
    let is_placed = |ty: Type| ty.to_string().starts_with("!llvm.ptr<");
    match op.name() {
        llvm::ALLOCA if types().any(is_placed) => {
            Some(invalid("stack memory has no address space; take a buffer as an argument of the region"))
        }
        llvm::ADDRSPACECAST if types().all(is_placed) && op.operand(0).ty() != op.result().ty() => {
            Some(invalid("memory in one address space is not in another"))
        }
        llvm::FPTOSI | llvm::FPTOUI | llvm::SITOFP | llvm::UITOFP
            if types().any(|ty| ty.element().bits().is_some_and(|bits| bits > 64)) =>
        {
            Some(unsupported("converting between a float and an integer of over 64 bits"))
        }
        llvm::CALL_INTRINSIC => {
            let name = op.attribute("intrin")?.as_string()?;
            let prefix = host.architecture().intrinsic_prefix;
            (name.split('.').nth(1) == Some(prefix))
                .then(|| limit(format!("there is no `{name}`, which is an {prefix} instruction")))
        }
        _ => None,
    }
}
