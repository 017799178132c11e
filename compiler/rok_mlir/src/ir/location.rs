//! Locations, and the errors raised at them.

use super::{Context, Op, borrowed, string_ref};

#[derive(Clone, Copy)]
pub(crate) struct Location(pub(crate) mlir_sys::MlirLocation);

/// Lowering stopped. The context's diagnostic handler has been told why.
#[derive(Debug)]
pub(crate) struct Failed;

pub(crate) type Result<T = ()> = std::result::Result<T, Failed>;

impl Location {
    /// In no rok file.
    pub(crate) fn support_code(context: Context) -> Location {
        Location(mlir!(mlirLocationFileLineColGet(context.0, string_ref("-"), 0, 0)))
    }

    /// Reports an error here.
    pub(crate) fn raise(self, message: &str) -> Failed {
        let terminated = format!("{message}\0");
        mlir!(mlirEmitError(self.0, terminated.as_ptr().cast()));
        Failed
    }

    /// The first file, line and column in it.
    pub(crate) fn place<'context>(self) -> Option<(&'context str, u32, u32)> {
        // SAFETY: the context owns its locations, and outlives every handle.
        let place = crate::file_location(unsafe { melior::ir::Location::from_raw(self.0) })?;
        let file = mlir!(mlirLocationFileLineColRangeGetFilename(place.to_raw()));
        let (line, column) =
            (place.file_line_col_range_start_line(), place.file_line_col_range_start_column());
        Some((borrowed(mlir!(mlirIdentifierStr(file))), line as u32, column as u32))
    }
}

impl Op {
    /// Reports that this op cannot reach native code.
    pub(crate) fn refuse(self, reason: &str) -> Failed {
        self.location().raise(&format!("'{}' op {reason}", self.name()))
    }
}
