//! Types, inference, traits, patterns, constants and escape-hatch rules.
