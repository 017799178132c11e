//! Packages, modules, item signatures, name resolution and desugared bodies.
