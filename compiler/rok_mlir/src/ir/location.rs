//! Source locations.

use super::sys::{interned, string_ref};
use super::{Attribute, Context};

uniqued!(Location, MlirLocation);

impl Location {
    pub fn unknown(context: Context) -> Location {
        Location(mlir!(mlirLocationUnknownGet(context.0)))
    }

    pub fn new(context: Context, file: &str, line: u32, column: u32) -> Location {
        Location(mlir!(mlirLocationFileLineColGet(context.0, string_ref(file), line, column)))
    }

    /// For code that the compiler adds. It is in no rok file, but LLVM's line tables need each call to have a file.
    pub fn support_code(context: Context) -> Location {
        Location::new(context, "-", 0, 0)
    }

    pub fn with_metadata(self, metadata: Attribute) -> Location {
        Location(mlir!(mlirLocationFusedGet(self.context().0, 1, &raw const self.0, metadata.0)))
    }

    pub fn context(self) -> Context {
        Context(mlir!(mlirLocationGetContext(self.0)))
    }

    /// The first file, line and column in a location that passes may have fused or wrapped.
    pub fn place(self) -> Option<(&'static str, u32, u32)> {
        let raw = self.0;
        if mlir!(mlirLocationIsAFileLineColRange(raw)) {
            let file = mlir!(mlirLocationFileLineColRangeGetFilename(raw));
            let line = mlir!(mlirLocationFileLineColRangeGetStartLine(raw));
            let column = mlir!(mlirLocationFileLineColRangeGetStartColumn(raw));
            return Some((interned(mlir!(mlirIdentifierStr(file))), line as u32, column as u32));
        }
        let mut parts = Vec::new();
        if mlir!(mlirLocationIsAName(raw)) {
            parts.push(mlir!(mlirLocationNameGetChildLoc(raw)));
        } else if mlir!(mlirLocationIsACallSite(raw)) {
            parts.extend([
                mlir!(mlirLocationCallSiteGetCallee(raw)),
                mlir!(mlirLocationCallSiteGetCaller(raw)),
            ]);
        } else if mlir!(mlirLocationIsAFused(raw)) {
            parts.resize(mlir!(mlirLocationFusedGetNumLocations(raw)) as usize, raw);
            mlir!(mlirLocationFusedGetLocations(raw, parts.as_mut_ptr()));
        }
        parts.into_iter().find_map(|part| Location(part).place())
    }
}
