//! Wraps a call in a program: one exported function, which takes the operands and returns the results.

use std::collections::HashMap;

use rok_backend::Backend;
use rok_diagnostics::{FileId, Span};
use rok_ir::{
    Block, Body, CSignature, Function, HatchArgument, HatchAttribute, HatchOp, HatchRegion, HatchValue,
    Inline, Instruction, Linkage, MlirType, MlirTypeId, Op, Program, SourceLines, Terminator, Type,
    TypeOracle, Value, Values, Written,
};

use crate::calls::{Call, Region};

const FUNCTION: Span = Span { file: FileId(0), start: 0, end: 30 };
const CALL: Span = Span { file: FileId(0), start: 10, end: 30 };
const TERMINATOR: Span = Span { file: FileId(0), start: 20, end: 30 };

pub struct Programs<'a> {
    backend: &'a Backend,
    resolved: HashMap<String, MlirType>,
    mlir_types: Vec<MlirType>,
    value_types: Vec<Type>,
    params: Values,
}

impl<'a> Programs<'a> {
    pub fn new(backend: &'a Backend) -> Self {
        Self {
            backend,
            resolved: HashMap::new(),
            mlir_types: vec![],
            value_types: vec![],
            params: Values::new(),
        }
    }

    pub fn around(&mut self, call: &Call) -> Program {
        let instruction = self.instruction(call);
        let (params, value_types) = (std::mem::take(&mut self.params), std::mem::take(&mut self.value_types));
        let types = |values: &Values| values.iter().map(|value| value_types[value.index()]).collect();
        let (param_types, results) = (types(&params), types(&instruction.results));
        let terminator = Terminator::Return(instruction.results.clone());
        let block = Block { params, instructions: vec![instruction], terminator, terminator_span: FUNCTION };
        let function = Function {
            symbol: "swept".into(),
            name: "swept".into(),
            span: FUNCTION,
            params: param_types,
            results,
            linkage: Linkage::Exported(CSignature::default()),
            inline: Inline::Auto,
            is_cold: false,
            never_returns: false,
            pointees: vec![],
            instantiated_by: vec![],
            body: Some(Body { value_types, slots: vec![], blocks: vec![block] }),
        };
        Program {
            mlir_types: std::mem::take(&mut self.mlir_types),
            functions: vec![function],
            files: vec![SourceLines { path: "swept.rok".into(), line_starts: vec![0] }],
            ..Program::default()
        }
    }

    fn instruction(&mut self, call: &Call) -> Instruction {
        let groups: Vec<_> = call.operands.iter().map(|types| self.parameters(types)).collect();
        let arguments = if call.has_tuples {
            groups.into_iter().map(|group| HatchArgument::Group(group, CALL)).collect()
        } else {
            groups.into_iter().flatten().map(HatchArgument::Single).collect()
        };
        let attribute = |(name, text): &(String, String)| HatchAttribute {
            name: name.clone(),
            name_span: CALL,
            text: text.clone(),
            text_span: CALL,
        };
        let results = self.values(&call.results);
        let op = HatchOp {
            results: results.iter().map(|result| result.written.clone()).collect(),
            attributes: call.attributes.iter().map(attribute).collect(),
            regions: call
                .regions
                .as_ref()
                .map(|regions| regions.iter().map(|region| self.region(region)).collect()),
            ..plain_op(&call.name, arguments)
        };
        Instruction {
            op: Op::Hatch(Box::new(op)),
            results: results.iter().map(|result| result.value).collect(),
            span: CALL,
        }
    }

    fn region(&mut self, region: &Region) -> HatchRegion {
        let terminator = region.terminator.as_ref().map(|(name, operands)| {
            let arguments = self.parameters(operands).into_iter().map(HatchArgument::Single).collect();
            Instruction {
                op: Op::Hatch(Box::new(plain_op(name, arguments))),
                results: Values::new(),
                span: TERMINATOR,
            }
        });
        HatchRegion {
            span: CALL,
            params: self.values(&region.params),
            instructions: terminator.into_iter().collect(),
        }
    }

    fn parameters(&mut self, types: &[String]) -> Vec<HatchValue> {
        let values = self.values(types);
        self.params.extend(values.iter().map(|value| value.value));
        values
    }

    fn values(&mut self, types: &[String]) -> Vec<HatchValue> {
        types.iter().map(|text| self.value(text)).collect()
    }

    fn value(&mut self, text: &str) -> HatchValue {
        let resolve = || self.backend.resolve_type(text).unwrap_or_else(|reason| panic!("{text}: {reason}"));
        self.mlir_types.push(self.resolved.entry(text.into()).or_insert_with(resolve).clone());
        self.value_types.push(Type::Mlir(MlirTypeId(self.mlir_types.len() as u32 - 1)));
        let written = Written { span: CALL, rok_type: text.into(), is_unsigned: text.contains("i8") };
        HatchValue { value: Value(self.value_types.len() as u32 - 1), written }
    }
}

fn plain_op(name: &str, arguments: Vec<HatchArgument>) -> HatchOp {
    HatchOp {
        name: name.into(),
        name_span: CALL,
        arguments,
        results: vec![],
        attributes: vec![],
        regions: None,
        functions: vec![],
        neutrals: vec![],
    }
}
