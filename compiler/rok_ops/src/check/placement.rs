//! Finds the op that a call names, and checks that it may stand where it does.

use rok_diagnostics::{Diagnostic, nearest_name};
use rok_ods::{OpDefinition, Trait};
use rok_target::Target;

use super::words::one_of;
use super::{Checked, Site};
use crate::catalogue::dialect_of;
use crate::facts::{Fact, facts_of};
use crate::{Catalogue, DIALECTS, codes};

/// `None` for an op that only MLIR knows: one of a plugin that brought no catalogue.
pub fn find<'k>(catalogue: &'k Catalogue, site: Site) -> Checked<Option<&'k OpDefinition>> {
    let name = &site.op.name;
    let Some(definition) = catalogue.get(name) else {
        let is_left_to_mlir = catalogue.is_undescribed(dialect_of(name)) && !name.contains('\0');
        return if is_left_to_mlir { Ok(None) } else { Err(unknown(catalogue, site).into()) };
    };
    if let Some((reason, help)) = inexpressible(definition) {
        let message = format!("`{name}` is not expressible in rok: {reason}");
        return Err(Diagnostic::error(codes::NOT_EXPRESSIBLE, site.op.name_span, message).help(help).into());
    }
    if let Some(reason) = unlowerable(definition, &site.program.target) {
        let message = format!("`{name}` cannot be compiled: {reason}");
        return Err(Diagnostic::error(codes::CANNOT_LOWER, site.instruction.span, message).into());
    }
    check_parent(definition, site)?;
    Ok(Some(definition))
}

/// Why no call of this op compiles for the default target, if none does.
pub fn refusal(definition: &OpDefinition) -> Option<String> {
    let reason = inexpressible(definition).map(|(reason, _)| reason.to_owned());
    reason.or_else(|| unlowerable(definition, &Target::default()))
}

fn inexpressible(definition: &OpDefinition) -> Option<(&'static str, &'static str)> {
    if definition.has_successors {
        Some((
            "it has successors, and a call cannot name a block to branch to",
            "use rok's own `if`, `match` and loops, or the ops of the `scf` dialect",
        ))
    } else if definition.has(Trait::IsolatedFromAbove) && !has_plain_region(definition) {
        Some((
            "its body is isolated from above, and a region in rok sees the values around it",
            "write a rok function or a `static`; a hole such as `f\"{name}\"` gives a function's symbol",
        ))
    } else if definition.has(Trait::Symbol) {
        Some((
            "it defines a symbol, which only a module can hold, and a call is always in a function",
            "write a rok function, a `static` or an `arith.constant`",
        ))
    } else {
        None
    }
}

/// Such a region only computes on its arguments, and MLIR's verifier checks that it reads nothing else.
fn has_plain_region(definition: &OpDefinition) -> bool {
    facts_of(&definition.name).any(|fact| matches!(fact, Fact::Arguments(..)))
}

fn unlowerable(definition: &OpDefinition, target: &Target) -> Option<String> {
    facts_of(&definition.name).find_map(|fact| match fact {
        Fact::Refused(reason) => Some(reason.to_owned()),
        Fact::Requires(capability) => super::target::lack(target.architecture(), capability),
        _ => None,
    })
}

fn check_parent(definition: &OpDefinition, site: Site) -> Checked {
    let name = &definition.name;
    let misplaced = |message| Diagnostic::error(codes::MISPLACED_OP, site.instruction.span, message);
    let parents = &definition.parents;
    if definition.has(Trait::Terminator) && site.parent.is_none() {
        let error = misplaced(format!("`{name}` is a terminator, and is not expressible outside a region"));
        return Err(error
            .help("a terminator ends a closure in `regions = [..]`; to leave a function, use `return`")
            .into());
    }
    if !parents.is_empty() && !parents.iter().any(|parent| Some(parent.as_str()) == site.parent) {
        let parents = one_of(parents.iter().map(|parent| format!("`{parent}`")));
        return Err(misplaced(format!("`{name}` belongs directly in a region of {parents}")).into());
    }
    Ok(())
}

fn unknown(catalogue: &Catalogue, site: Site) -> Diagnostic {
    let name = &site.op.name;
    let dialect = dialect_of(name);
    let message = format!("unknown op `{}`", name.escape_debug());
    let error = Diagnostic::error(codes::UNKNOWN_OP, site.op.name_span, message);
    let replaced = successor(name).map(|new| format!("MLIR has replaced it with {new}"));
    let nearest = replaced.or_else(|| suggestion(catalogue, name));
    if catalogue.has_dialect(dialect) {
        return error
            .maybe_help(nearest)
            .help(format!("`rokc ops {dialect}.` lists the ops of this dialect"));
    }
    if !name.contains('.') {
        return error
            .maybe_help(nearest)
            .note("the name of an op starts with its dialect, as in `arith.addi`");
    }
    error
        .label(format!("no dialect `{}` is loaded", dialect.escape_debug()))
        .maybe_help(nearest)
        .note(format!("the built-in dialects are {}", DIALECTS.join(", ")))
        .help("a plugin brings another dialect: pass `--load-mlir-plugin FILE`")
}

/// What took the place of an op that older MLIR had.
fn successor(name: &str) -> Option<&'static str> {
    Some(match name {
        "vector.splat" => "`vector.broadcast`",
        "vector.extractelement" => "`vector.extract`",
        "vector.insertelement" => "`vector.insert`",
        "vector.flat_transpose" => "`vector.transpose`",
        "vector.matrix_multiply" => "`vector.contract`",
        "linalg.elemwise_unary" | "linalg.elemwise_binary" => "`linalg.elementwise`",
        "linalg.matmul_transpose_a" | "linalg.matmul_transpose_b" => "`linalg.matmul` with `indexing_maps`",
        "linalg.batch_matmul_transpose_a" | "linalg.batch_matmul_transpose_b" => {
            "`linalg.batch_matmul` with `indexing_maps`"
        }
        "tensor.pack" => "`linalg.pack`",
        "tensor.unpack" => "`linalg.unpack`",
        "bufferization.to_memref" => "`bufferization.to_buffer`",
        "arith.maxf" => "`arith.maximumf` or `arith.maxnumf`",
        "arith.minf" => "`arith.minimumf` or `arith.minnumf`",
        _ => return None,
    })
}

/// Suggests the ops that add a letter for their type, or else a similar name and the same name in another dialect.
fn suggestion(catalogue: &Catalogue, name: &str) -> Option<String> {
    let short = name.rsplit('.').next().unwrap_or(name);
    let is_known = catalogue.has_dialect(dialect_of(name)) || !name.contains('.');
    let same = catalogue.names().filter(|candidate| is_known && candidate.rsplit('.').next() == Some(short));
    let elsewhere = same.min_by_key(|candidate| (dialect_of(candidate) == "llvm", candidate.len()));
    let slip = nearest_name(name, catalogue.names()).filter(|slip| Some(*slip) != elsewhere);
    let is_typed =
        |it: &&str| it.strip_prefix(name).is_some_and(|rest| ["i", "si", "ui", "f"].contains(&rest));
    let mut nearest: Vec<&str> = catalogue.names().filter(is_typed).collect();
    if nearest.is_empty() {
        nearest.extend(elsewhere.into_iter().chain(slip));
    }
    let names = one_of(nearest.into_iter().map(|name| format!("`{name}`")));
    (!names.is_empty()).then(|| format!("did you mean {names}?"))
}
