//! Turns the C++ predicates of ODS type constraints into data. One that is not recognized stays opaque.

use crate::record::{Record, Records};
use crate::{Constraint, TypeTest};

pub fn read(predicate: Record) -> Constraint {
    if predicate.is_a("CPred") {
        return leaf(predicate.text("predExpr"), predicate.all);
    }
    let children: Vec<_> = predicate.records("children").map(read).collect();
    let wraps = |field, wanted: &str| predicate.text(field).contains(wanted);
    match predicate.record("kind").map_or("", Record::name) {
        "PredCombinerAnd" => Constraint::All(children),
        "PredCombinerOr" => Constraint::Any(children),
        "PredCombinerNot" => Constraint::Not(Box::new(Constraint::All(children))),
        // The pair that ODS writes for an element type: a lambda, and `$_self` renamed to its parameter.
        "PredCombinerConcat" if wraps("suffix", "($_self).getElementType())") => of_element(children),
        "PredCombinerSubstLeaves" if predicate.text("replacement") == "elementType" => {
            Constraint::All(children)
        }
        "PredCombinerSubstLeaves" if wraps("replacement", "VectorType>($_self).getElementType()") => {
            of_element(children)
        }
        _ => Constraint::Opaque,
    }
}

fn of_element(children: Vec<Constraint>) -> Constraint {
    Constraint::Element(Box::new(Constraint::All(children)))
}

fn leaf(expression: &str, records: Records) -> Constraint {
    let compact: String = expression.split_whitespace().collect();
    let compact = compact.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(&compact);
    let compact = compact.trim_start_matches("::");
    if let Some(classes) = compact.strip_prefix("llvm::isa<").and_then(|rest| rest.strip_suffix(">($_self)"))
    {
        return Constraint::Any(classes.split(',').map(|class| instance_of(class, records)).collect());
    }
    match compact {
        "true" => Constraint::All(vec![]),
        "$_self.isSignlessIntOrIndex()" => any([TypeTest::SignlessInteger, exactly("index")]),
        "$_self.hasTrait<::mlir::ValueSemantics>()" => Constraint::Any(vec![
            any([TypeTest::Vector, TypeTest::Tensor]),
            Constraint::All(vec![Constraint::Is(TypeTest::Named("!".into())), Constraint::Opaque]),
        ]),
        "mlir::LLVM::isCompatibleVectorType($_self)" => all([TypeTest::Vector, TypeTest::Rank(1)]),
        "mlir::LLVM::isCompatibleFloatingPointType($_self)" => {
            any(["f16", "bf16", "f32", "f64", "f80", "f128", "!llvm.ppc_fp128"].map(exactly))
        }
        _ => method_test(compact).or_else(|| shape_test(compact)).map_or(Constraint::Opaque, Constraint::Is),
    }
}

fn method_test(expression: &str) -> Option<TypeTest> {
    let (method, argument) = expression.strip_prefix("$_self.is")?.strip_suffix(')')?.split_once('(')?;
    let width = argument.parse::<u32>().ok();
    match (method, width) {
        ("SignlessInteger", None) if argument.is_empty() => Some(TypeTest::SignlessInteger),
        ("SignlessInteger", Some(width)) => Some(exactly(&format!("i{width}"))),
        ("SignedInteger", Some(width)) => Some(exactly(&format!("si{width}"))),
        ("UnsignedInteger", Some(width)) => Some(exactly(&format!("ui{width}"))),
        ("F16" | "BF16" | "F32" | "F64" | "F80" | "F128", None) => Some(exactly(&method.to_lowercase())),
        _ => None,
    }
}

fn shape_test(expression: &str) -> Option<TypeTest> {
    let (_, test) = expression.strip_prefix("llvm::cast<")?.split_once(">($_self).")?;
    let bound = |comparison: &str| test.strip_prefix("getRank()")?.strip_prefix(comparison)?.parse().ok();
    match test {
        "hasRank()" => Some(TypeTest::Ranked),
        "hasStaticShape()" => Some(TypeTest::StaticShape),
        _ => (bound("==").map(TypeTest::Rank))
            .or_else(|| bound(">=").map(TypeTest::RankAtLeast))
            .or_else(|| bound(">").map(|rank: usize| TypeTest::RankAtLeast(rank.saturating_add(1)))),
    }
}

fn instance_of(class: &str, records: Records) -> Constraint {
    use TypeTest::{Float, Integer, MemRef, Ranked, Tensor, Vector};
    let unranked =
        |test| Constraint::All(vec![Constraint::Is(test), Constraint::Not(Box::new(all([Ranked])))]);
    match class.trim_start_matches("::").trim_start_matches("mlir::") {
        "IndexType" => all([exactly("index")]),
        "IntegerType" => all([Integer]),
        "FloatType" => all([Float]),
        "VectorType" => all([Vector]),
        "FixedVectorType" | "ScalableVectorType" => Constraint::All(vec![all([Vector]), Constraint::Opaque]),
        "TensorType" => all([Tensor]),
        "RankedTensorType" => all([Tensor, Ranked]),
        "UnrankedTensorType" => unranked(Tensor),
        "BaseMemRefType" => all([MemRef]),
        "MemRefType" => all([MemRef, Ranked]),
        "UnrankedMemRefType" => unranked(MemRef),
        "ShapedType" => any([Vector, Tensor, MemRef]),
        _ => dialect_type(class, records).map_or(Constraint::Opaque, Constraint::Is),
    }
}

fn dialect_type(class: &str, records: Records) -> Option<TypeTest> {
    let class = class.trim_start_matches("::");
    let mut types = records.instances_of("TypeDef");
    let found = types.find(|candidate| candidate.text("cppType").trim_start_matches("::") == class)?;
    let (dialect, mnemonic) = (found.dialect("dialect"), found.text("mnemonic"));
    (dialect != "builtin" && !mnemonic.is_empty()).then(|| TypeTest::Named(format!("!{dialect}.{mnemonic}")))
}

fn exactly(text: &str) -> TypeTest {
    TypeTest::Exactly(text.to_owned())
}

fn all(tests: impl IntoIterator<Item = TypeTest>) -> Constraint {
    Constraint::All(tests.into_iter().map(Constraint::Is).collect())
}

fn any(tests: impl IntoIterator<Item = TypeTest>) -> Constraint {
    Constraint::Any(tests.into_iter().map(Constraint::Is).collect())
}
