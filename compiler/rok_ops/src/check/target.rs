//! Refuses valid calls that would abort LLVM on this target, or that it would compile to something else.

use rok_diagnostics::{Diagnostic, Span};
use rok_target::{Architecture, Capability};

use super::{Call, Checked};
use crate::facts::Fact;
use crate::{Container, Typed, codes};

/// The prefixes of the intrinsics of every LLVM target.
const INTRINSIC_PREFIXES: &[&str] = &[
    "aarch64",
    "amdgcn",
    "arm",
    "bpf",
    "dx",
    "hexagon",
    "loongarch",
    "mips",
    "nvvm",
    "ppc",
    "r600",
    "riscv",
    "s390",
    "spv",
    "ve",
    "wasm",
    "x86",
    "xcore",
];

pub fn check(call: &Call) -> Checked {
    let architecture = call.site.program.target.architecture();
    if let Some(scalable) = call.operand_types().chain(call.site.results()).find(is_scalable)
        && let Some(reason) = lack(architecture, Capability::ScalableVectors)
    {
        return Err(refuse(call, scalable.written.span, &reason));
    }
    call.facts.iter().try_for_each(|fact| match *fact {
        Fact::AccessesVectorsIn(memory) => check_element_size(call, memory),
        Fact::NamesIntrinsic(attribute) => check_intrinsic(call, attribute, architecture),
        Fact::OnlyWith(name, texts, reason) => match call.attribute(name) {
            Some(attribute) if !texts.contains(&attribute.text.as_str()) => {
                Err(refuse(call, attribute.span, reason))
            }
            _ => Ok(()),
        },
        _ => Ok(()),
    })
}

/// Says that the architecture lacks the capability, if it does.
pub fn lack(architecture: &Architecture, capability: Capability) -> Option<String> {
    let missing = match capability {
        Capability::ScalableVectors => "scalable vectors",
        Capability::StridedAccess => "strided loads or stores; use `vector.gather`",
        Capability::Dma => "DMA engine for a program to drive",
    };
    (!architecture.capabilities.contains(&capability))
        .then(|| format!("{} has no {missing}", architecture.name))
}

fn is_scalable(typed: &Typed) -> bool {
    [typed.mlir, typed.mlir.element_or_self()]
        .iter()
        .filter_map(|ty| ty.shape())
        .any(|shape| shape.container == Container::Vector && !shape.is_static())
}

/// A vector packs its lanes bit by bit, where a buffer pads each element to a power of two bytes.
fn check_element_size(call: &Call, memory: &str) -> Checked {
    let Some(memory) = call.named(memory).pop() else { return Ok(()) };
    let element = memory.mlir.element_or_self();
    match element.integer_width().or(element.float_width()) {
        Some(bits) if bits < 8 || !bits.is_power_of_two() => {
            let reason =
                format!("`{element}` is laid out differently in a vector and in memory; use a wider element");
            Err(refuse(call, memory.written.span, &reason))
        }
        _ => Ok(()),
    }
}

fn check_intrinsic(call: &Call, attribute: &str, architecture: &Architecture) -> Checked {
    let Some(attribute) = call.attribute(attribute) else { return Ok(()) };
    let name = attribute.text.trim_matches('"');
    let prefix = name.split('.').nth(1).filter(|prefix| INTRINSIC_PREFIXES.contains(prefix));
    match prefix.filter(|prefix| *prefix != architecture.intrinsic_prefix) {
        Some(target) => {
            let reason = format!(
                "`{name}` is an intrinsic of the `{target}` target, which an {} CPU lacks",
                architecture.name
            );
            Err(refuse(call, attribute.span, &reason))
        }
        None => Ok(()),
    }
}

fn refuse(call: &Call, span: Span, reason: &str) -> Box<Diagnostic> {
    Diagnostic::error(codes::CANNOT_LOWER, span, format!("`{}` cannot be compiled: {reason}", call.name()))
        .into()
}
