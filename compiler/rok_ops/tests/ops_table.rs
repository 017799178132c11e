//! Keeps `docs/ops.md` true: it is generated from the catalogue and from the cases that run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{env, fs};

use rok_ops::ods::OpDefinition;
use rok_ops::{Catalogue, DIALECTS, refusal};

const INTRODUCTION: &str = "\
# Ops

Every op below is checked against its definition. A *tested* op is called by a program in `rok-tests/cases/hatch`
whose output is checked at `-O0` and `-O2`. A *refused* op is always an error. The *others* are only swept for
crashes: a call of one either compiles or is an error at that call.

This page is generated. To update it, run `ROK_BLESS=1 cargo test -p rok_ops --test ops_table`.
";

/// Adds the ops that are called in the cases under `folder` that have an expected output.
fn gather_tested(folder: &Path, tested: &mut BTreeSet<String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            gather_tested(&path, tested);
        } else if path.extension().is_some_and(|extension| extension == "rok")
            && path.with_extension("stdout").exists()
        {
            let source = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
            let calls = source.split("__mlir_op::<\"").skip(1);
            tested.extend(calls.filter_map(|call| Some(call.split_once('"')?.0.to_owned())));
        }
    }
}

fn names(ops: &[&OpDefinition]) -> String {
    let short = |op: &&OpDefinition| format!("`{}`", op.name.split_once('.').unwrap().1);
    ops.iter().map(short).collect::<Vec<_>>().join(", ")
}

/// The dialect's row of the summary, and its section.
fn describe(dialect: &str, ops: Vec<&OpDefinition>, tested: &BTreeSet<String>) -> (String, String) {
    let (refused, allowed): (Vec<_>, Vec<_>) = ops.into_iter().partition(|op| refusal(op).is_some());
    let (run, others): (Vec<_>, Vec<_>) = allowed.into_iter().partition(|op| tested.contains(&op.name));
    let row = format!("| [{dialect}](#{dialect}) | {} | {} | {} |\n", run.len(), others.len(), refused.len());
    let mut groups = vec![("Tested".to_owned(), run), ("Others".to_owned(), others)];
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    refused.into_iter().for_each(|op| by_reason.entry(refusal(op).unwrap()).or_default().push(op));
    groups.extend(by_reason.into_iter().map(|(reason, ops)| (format!("Refused: {reason}"), ops)));
    let lines = groups
        .iter()
        .filter(|(_, ops)| !ops.is_empty())
        .map(|(status, ops)| format!("| {status} | {} |\n", names(ops)));
    (row, format!("\n## {dialect}\n\n| Status | Ops |\n| --- | --- |\n{}", lines.collect::<String>()))
}

#[test]
fn the_table_of_ops_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let (catalogue, mut tested) = (Catalogue::default(), BTreeSet::new());
    gather_tested(&root.join("rok-tests/cases/hatch"), &mut tested);
    let described = DIALECTS.iter().filter_map(|dialect| {
        let ops: Vec<_> = catalogue.ops().filter(|op| op.name.starts_with(&format!("{dialect}."))).collect();
        (!ops.is_empty()).then(|| describe(dialect, ops, &tested))
    });
    let (rows, sections): (String, String) = described.unzip();
    let page = format!(
        "{INTRODUCTION}\n| Dialect | Tested | Others | Refused |\n| --- | --- | --- | --- |\n{rows}{sections}"
    );
    let path = root.join("docs/ops.md");
    if env::var_os("ROK_BLESS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap() == page,
        "docs/ops.md is stale; its first lines say how to update it"
    );
}
