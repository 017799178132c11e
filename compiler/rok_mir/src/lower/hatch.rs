//! Calls of `__mlir_op`, with their holes filled and their regions if-converted.

use rok_diagnostics::{Code, Diagnostic, Span};
use rok_hir::Primitive;
use rok_ir::{
    FunctionId, HatchArgument, HatchAttribute, HatchOp, HatchRegion, HatchValue, Op, Type, Values, Written,
};
use rok_types::typed::{self, ExprId, Template};
use rok_types::{Ty, TyKind};

use super::Lowering;
use crate::codes;
use crate::emit::{Argument, Operand};
use crate::layout::Shape;
use crate::limits::MAX_SPREAD_ELEMENTS;
use crate::session::Job;
use crate::ssa::Flow;

impl Lowering<'_, '_, '_> {
    pub(super) fn hatch(&mut self, hatch: &typed::Hatch, result: Ty) -> Flow<Operand> {
        let mut functions = vec![];
        let name = self.fill_holes(hatch.name, &mut functions)?;
        let mut arguments = vec![];
        for argument in &hatch.arguments {
            self.hatch_argument(*argument, &mut arguments)?;
        }
        let attributes =
            hatch.attributes.iter().map(|attribute| self.hatch_attribute(attribute, &mut functions));
        let attributes = attributes.collect::<Flow<_>>()?;
        let lower = if super::task::outlives_its_call(&name) { Self::task_region } else { Self::region };
        let regions = hatch
            .regions
            .as_ref()
            .map(|regions| regions.iter().map(|region| lower(self, region)).collect::<Flow<_>>());
        let regions = regions.transpose()?;
        let (name_span, result_span) = (self.span_of(hatch.name.site), self.span_of(hatch.result_site));
        let elements = match result.kind() {
            TyKind::Tuple(elements) => elements.to_vec(),
            _ => vec![result],
        };
        let (types, results): (Vec<_>, _) =
            elements.iter().map(|ty| self.mlir_value(*ty, result_span)).collect::<Flow<_>>()?;
        let op =
            HatchOp { name, name_span, arguments, results, attributes, regions, functions, neutrals: vec![] };
        let values = self.out.code.values(Op::Hatch(Box::new(op)), types);
        let layout = self.out.layout(result)?;
        Ok(self.out.assemble(&values.iter().map(|value| Operand::of(&[*value])).collect::<Vec<_>>(), &layout))
    }

    fn fill_holes(&mut self, template: Template, functions: &mut Vec<FunctionId>) -> Flow<String> {
        let (db, out) = (self.out.db, &mut self.out);
        let mut declared = Ok(());
        let text = rok_types::render_template(db, template, &mut |instance| {
            let job = Job::Instance(rok_types::resolve_instance(db, instance));
            let function = out.attempt(|session, request| session.function(job, request));
            declared = declared.and(function.map(|function| functions.push(function)));
            function
                .map(|function| out.session.program.functions[function.index()].symbol.clone())
                .unwrap_or_default()
        });
        declared.and_then(|()| text.map_err(|error| out.fail(error.map_places(|site| site.span(db)))))
    }

    fn hatch_attribute(
        &mut self,
        attribute: &typed::HatchAttribute,
        functions: &mut Vec<FunctionId>,
    ) -> Flow<HatchAttribute> {
        Ok(HatchAttribute {
            name: attribute.name.to_string(),
            name_span: self.span_of(attribute.name_site),
            text: self.fill_holes(attribute.text, functions)?,
            text_span: self.span_of(attribute.text.site),
        })
    }

    /// The scalar that a type must be, and how diagnostics speak of it.
    fn mlir_value(&mut self, ty: Ty, span: Span) -> Flow<(Type, Written)> {
        let db = self.out.db;
        let written =
            Written { span, rok_type: ty.display(db), is_unsigned: rok_types::has_unsigned_elements(db, ty) };
        let layout = self.out.layout(ty)?;
        if let ([only], Shape::Opaque) = (layout.leaves(), &layout.shape) {
            return Ok((only.ty, written));
        }
        let message = format!("the type checker let `{}` pass for an MLIR value", written.rok_type);
        Err(self.out.fail(Diagnostic::bug(message).at(span)))
    }

    fn hatch_argument(&mut self, argument: typed::HatchArgument, arguments: &mut Vec<HatchArgument>) -> Flow {
        let expr = &self.body.exprs[argument.value];
        let span = self.span_of(expr.site);
        let whole = Argument { ty: expr.ty, operand: self.expression(argument.value)? };
        for each in if argument.is_spread { self.elements_of(&whole)? } else { vec![whole] } {
            arguments.push(match each.ty.kind() {
                TyKind::Tuple(_) => {
                    HatchArgument::Group(self.operand_group(&each, argument.value, span)?, span)
                }
                _ => HatchArgument::Single(self.hatch_value(&each, span)?),
            });
        }
        Ok(())
    }

    /// The elements of a tuple that is written out each have a place of their own.
    fn operand_group(&mut self, tuple: &Argument, source: ExprId, span: Span) -> Flow<Vec<HatchValue>> {
        let elements = self.elements_of(tuple)?;
        let spans = match &self.body.exprs[source] {
            typed::Expr { kind: typed::ExprKind::Construct { fields, .. }, ty, .. } if *ty == tuple.ty => {
                fields.iter().map(|(_, field)| self.span_of(self.body.exprs[*field].site)).collect()
            }
            _ => vec![span; elements.len()],
        };
        elements.iter().zip(spans).map(|(element, span)| self.hatch_value(element, span)).collect()
    }

    fn hatch_value(&mut self, argument: &Argument, span: Span) -> Flow<HatchValue> {
        let (_, written) = self.mlir_value(argument.ty, span)?;
        Ok(HatchValue { value: argument.operand.scalar(), written })
    }

    /// Of a tuple or a fixed array.
    fn elements_of(&mut self, whole: &Argument) -> Flow<Vec<Argument>> {
        let layout = self.out.layout(whole.ty)?;
        Ok(match (whole.ty.kind(), &layout.shape, &whole.operand) {
            (TyKind::Tuple(types), ..) => {
                let field =
                    |(index, ty)| Argument { ty, operand: self.out.field(&whole.operand, &layout, index) };
                types.iter().enumerate().map(field).collect()
            }
            (_, Shape::Array { length, .. }, _) if *length > MAX_SPREAD_ELEMENTS => {
                let message = format!(
                    "an array of more than {MAX_SPREAD_ELEMENTS} elements cannot be spread over an op"
                );
                let error = Diagnostic::error(Code::LIMIT, self.out.code.span, message);
                return Err(self.out.fail(error.help("pass the elements in memory")));
            }
            (TyKind::Array { element: ty, .. }, Shape::Array { element, length }, Operand::Memory(array)) => {
                let at = |index| Argument {
                    ty,
                    operand: self.out.load(array.plus(index * element.size), element),
                };
                (0..*length).map(at).collect()
            }
            _ => vec![],
        })
    }

    pub(super) fn region(&mut self, region: &typed::HatchRegion) -> Flow<HatchRegion> {
        let span = self.span_of(region.site);
        let mut params = vec![];
        for local in region.params.iter().map(|local| &self.body.locals[*local]) {
            let span = self.span_of(local.site);
            let (ty, written) = self.mlir_value(local.ty, span)?;
            params.push(HatchValue { value: self.out.code.fresh_value(ty), written });
        }
        self.out.code.begin_region();
        let bound = region
            .params
            .iter()
            .zip(&params)
            .try_for_each(|(local, param)| self.bind(*local, Operand::of(&[param.value])));
        let has_end = bound.and_then(|()| self.expression(region.body)).is_ok();
        let instructions = self.out.code.end_region(has_end);
        if has_end {
            return Ok(HatchRegion { span, params, instructions });
        }
        if self.out.session.has_errors() {
            return Err(self.out.unreachable());
        }
        let error = Diagnostic::error(codes::ENDLESS_REGION, span, "this region never reaches its end");
        Err(self.out.fail(
            error.help("move the call that never returns into a function with a result, and call that"),
        ))
    }

    pub(super) fn memref_from_raw(&mut self, pointer: ExprId, extents: &[ExprId], ty: Ty) -> Flow<Operand> {
        let pointer = self.expression(pointer)?.scalar();
        let mut widened = Values::new();
        for extent in extents {
            let is_signed = self.body.exprs[*extent].ty.as_primitive().is_some_and(Primitive::is_signed);
            let extent = self.expression(*extent)?.scalar();
            widened.push(self.out.code.resize(extent, Type::I64, is_signed));
        }
        let (ty, _) = self.mlir_value(ty, self.out.code.span)?;
        Ok(Operand::of(&[self.out.code.value(Op::MemRefFromRaw { pointer, extents: widened }, ty)]))
    }
}
