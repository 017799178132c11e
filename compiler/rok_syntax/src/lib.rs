//! Rok text to AST, with error recovery.
