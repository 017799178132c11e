//! Reads the values of options.

use std::path::PathBuf;

use rok_ir::{Cpu, Library, OptLevel};

use super::Setting;

pub fn parse_level(text: &str) -> Result<OptLevel, &'static str> {
    match text {
        "0" => Ok(OptLevel::O0),
        "1" => Ok(OptLevel::O1),
        "2" => Ok(OptLevel::O2),
        "3" => Ok(OptLevel::O3),
        "s" => Ok(OptLevel::Size),
        _ => Err("the levels are -O0, -O1, -O2, -O3 and -Os"),
    }
}

pub fn parse_setting(text: &str) -> Result<Setting, &'static str> {
    match text.split_once('=').map_or((text, None), |(key, value)| (key, Some(value))) {
        ("target-cpu", Some("native")) => Ok(Setting::Cpu(Cpu::Native)),
        ("target-cpu", Some(name)) => Ok(Setting::Cpu(Cpu::Named(name.into()))),
        ("target-feature", Some(list)) => Ok(Setting::Features(list.split(',').map(String::from).collect())),
        ("overflow-checks", None | Some("yes" | "on" | "true")) => Ok(Setting::OverflowChecks(true)),
        ("overflow-checks", Some("no" | "off" | "false")) => Ok(Setting::OverflowChecks(false)),
        ("gpu-threshold", Some(work)) => {
            work.parse().map(Setting::GpuThreshold).map_err(|_| "write a number of elements, below 2^32")
        }
        ("verify-each", None) => Ok(Setting::VerifyEach),
        _ => Err(
            "the settings are target-cpu=NAME, target-feature=+A,-B, overflow-checks=yes|no, gpu-threshold=N and \
             verify-each",
        ),
    }
}

pub fn parse_cfg(text: &str) -> Result<(String, Option<String>), &'static str> {
    let (key, value) = text.split_once('=').map_or((text, None), |(key, value)| (key, Some(value)));
    if !is_word(key.trim()) {
        return Err("write a name, or a name, `=` and a value");
    }
    Ok((key.trim().into(), value.map(|value| value.trim().trim_matches('"').into())))
}

pub fn parse_extern(text: &str) -> Result<(String, PathBuf), String> {
    let (name, path) = text.split_once('=').ok_or("write a name, `=` and the package's folder")?;
    Ok((parse_name(name)?.replace('-', "_"), path.into()))
}

pub fn parse_extern_feature(text: &str) -> Result<(String, String), String> {
    let (name, feature) = text.split_once('=').ok_or("write a library's name, `=` and the feature")?;
    Ok((parse_name(name)?.replace('-', "_"), feature.into()))
}

pub fn parse_name(name: &str) -> Result<String, String> {
    if !is_word(&name.replace('-', "_")) || name.starts_with('-') {
        return Err(format!(
            "`{name}` is not a package name: use letters, digits, `_` and `-`, and start with a letter"
        ));
    }
    if ["rok", "pkg", "sup"].contains(&name) || rok_syntax::is_keyword(name) {
        return Err(format!("`{name}` is reserved, so no package can have that name"));
    }
    Ok(name.into())
}

fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric())
        && text.chars().all(|each| each.is_alphanumeric() || each == '_')
}

pub fn parse_library(text: &str) -> Result<Library, &'static str> {
    let (kind, name) = text.split_once('=').unwrap_or(("dylib", text));
    if name.is_empty() || !["static", "dylib"].contains(&kind) {
        return Err("write NAME, static=NAME or dylib=NAME");
    }
    Ok(Library { name: name.into(), is_static: kind == "static" })
}
