//! Checks the constraints of inline assembly, which LLVM reads without checking.

use super::Call;
use super::words::counted;

/// Says what is wrong with the constraint string `text`, as the end of a sentence about it.
pub fn fault(text: &str, call: &Call) -> Option<String> {
    let text = text.strip_prefix('"')?.strip_suffix('"')?;
    let constraints: Vec<_> = if text.is_empty() { Vec::new() } else { text.split(',').collect() };
    let outputs = constraints.iter().take_while(|constraint| constraint.starts_with('=')).count();
    let inputs = constraints[outputs..].iter().take_while(|constraint| !constraint.starts_with('~')).count();
    let is_valid = |(place, constraint): &(usize, &&str)| match constraint.strip_prefix(['=', '~']) {
        Some(code) if *place < outputs => is_code(code.trim_start_matches(['*', '&'])),
        Some(code) => constraint.starts_with('~') && code.starts_with('{') && is_code(code),
        None if *place >= outputs + inputs => false,
        None => constraint
            .parse::<usize>()
            .map_or_else(|_| is_code(constraint.trim_start_matches('*')), |tied| tied < outputs),
    };
    if let Some((_, wrong)) = constraints.iter().enumerate().find(|entry| !is_valid(entry)) {
        return Some(format!(
            "cannot hold `{wrong}` there: list outputs (`=r`), inputs (`r`), then clobbers (`~{{memory}}`)"
        ));
    }
    let indirect = constraints.iter().filter(|constraint| constraint.starts_with("=*")).count();
    let members = |result: &crate::Typed| result.mlir.struct_members().map_or(1, |members| members.len());
    let given = (call.operand_types().count(), call.site.results().iter().map(members).sum());
    let (operands, results) = (inputs + indirect, outputs - indirect);
    (given != (operands, results))
        .then(|| format!("calls for {} and {}", counted(operands, "operand"), counted(results, "result")))
}

/// A register in braces, or letters.
fn is_code(code: &str) -> bool {
    match code.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
        Some(register) => !register.is_empty() && !register.contains(['{', '}']),
        None => !code.is_empty() && code.bytes().all(|letter| letter.is_ascii_alphabetic()),
    }
}
