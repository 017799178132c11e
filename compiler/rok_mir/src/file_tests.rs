//! Builds each `tests/passes/PASS/NAME.rok` as an optimized library, and shows each of its functions before and
//! after the first time that the pass changes it. A function that the pass leaves alone is not shown.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use rok_ir::{Body, Function, Linkage, MlirClass, MlirType, Op, Program, Shaped, TypeOracle};
use rok_project::{Database, FileSystem, Package, Root, package_graph};
use rok_target::Target;

use crate::{Entry, Options, observed_build};

const ROOT: &str = "main.rok";

struct OneFile(String);

impl FileSystem for OneFile {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if path == ROOT { Ok(self.0.clone().into()) } else { Err(io::ErrorKind::NotFound.into()) }
    }
}

/// Stands in for MLIR, and knows only tensors of `i32` with static extents.
struct OnlyTensors;

impl TypeOracle for OnlyTensors {
    fn resolve_type(&self, text: &str) -> Result<MlirType, String> {
        let shape = text.strip_prefix("tensor<").and_then(|rest| rest.strip_suffix("i32>")).ok_or(text)?;
        let extents = shape.split_terminator('x').map(|extent| extent.parse().ok()).collect();
        let class = MlirClass::Tensor(Shaped { extents, element: "i32".into() });
        Ok(MlirType { text: text.into(), class, storage: None })
    }
}

#[test]
fn passes() {
    rok_filetest::check(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/passes"), "rok", |wanted, source| {
        let graph = package_graph(&Package::anonymous(ROOT.as_ref()), Root::Program, &Default::default());
        let db = Database::new(graph, Arc::new(OneFile(source.to_owned())), Arc::new(OnlyTensors));
        let found = rok_types::package_diagnostics(&db);
        assert!(!found.iter().any(|it| it.is_error()), "{found:?}");
        let files = crate::session::local_files(&db);
        // By symbol: the latest text of each function, and the first change that the pass made to it.
        let (mut latest, mut changes) = (BTreeMap::new(), BTreeMap::new());
        let options = Options { optimize: true, entry: Entry::Library, ..Options::default() };
        let build = observed_build(&db, &Target::default(), &options, &mut |pass, program, id, body| {
            let function = &program.functions[id.index()];
            // An exported function is only the wrapper through which C calls the written one.
            if !files.contains(&function.span.file) || function.linkage != Linkage::Internal {
                return;
            }
            let after = text(program, function, body);
            let before = latest.insert(function.symbol.clone(), after.clone());
            if pass.replace([' ', '-'], "_") == wanted && before.as_ref() != Some(&after) {
                let before = before.map_or(String::new(), |before| format!("// Before{before}"));
                changes.entry(function.symbol.clone()).or_insert(format!("{before}// After {pass}{after}\n"));
            }
        });
        assert_eq!(build.diagnostics, []);
        if wanted == "dead_function_elimination" {
            latest.retain(|symbol, _| build.program.functions.iter().all(|kept| kept.symbol != *symbol));
            changes =
                latest.into_keys().map(|symbol| (symbol.clone(), format!("removed @{symbol}\n"))).collect();
        }
        assert!(!changes.is_empty(), "`{wanted}` changed nothing");
        changes.into_values().collect::<String>().trim_end().to_owned() + "\n"
    });
}

/// As `--emit=mir` has it, and then the neutral elements, which that leaves out.
fn text(program: &Program, function: &Function, body: &Body) -> String {
    let mut text =
        crate::dump::dump_function(program, &Function { body: Some(body.clone()), ..function.clone() });
    body.walk(|instruction| match &instruction.op {
        Op::Hatch(op) if !op.neutrals.is_empty() => {
            text += &format!("{} starts from {:?}\n", op.name, op.neutrals)
        }
        _ => {}
    });
    text
}
