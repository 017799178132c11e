//! Checks, completes and builds escape-hatch ops.
