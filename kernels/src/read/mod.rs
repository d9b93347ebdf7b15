//! From a file of OpenCL C to the model.

#![allow(non_upper_case_globals, reason = "libclang's constants are matched")]

mod comments;
mod compiler;
mod constants;
mod files;
mod kernels;
mod layout_checks;
mod records;
mod spelling;
mod text;
mod types;

use crate::clang::{Clang, Cursor};
use crate::model::{Definitions, LayoutCheck, Program};
use crate::options::{BuildOptions, is_in_identifier};
use crate::{Error, Result};
use clang_sys::*;
use comments::Comments;
use compiler::Compiler;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use types::Types;

/// Reads the program in `file`, and adds its types to `definitions`.
pub fn program(
    clang: &Clang,
    file: &Path,
    options: BuildOptions,
    definitions: &mut Definitions,
) -> Result<Program> {
    let (compiler, unit) = Compiler::parse(clang, file, &options)?;
    let mut top_level = unit.top_level();
    top_level.retain(|cursor| cursor.kind() != CXCursor_MacroExpansion);
    let (users, clangs): (Vec<_>, Vec<_>) = top_level.iter().partition(|cursor| cursor.is_users());
    let declared = kernels::find(&users);
    if declared.is_empty() {
        return Err(Error::new(format!(
            "{} defines no kernel, with the options given",
            file.display()
        )));
    }

    let comments = Comments::default();
    let mut types = Types::new(&users, &clangs, &comments, definitions);
    let mut kernels = Vec::new();
    let mut notes = Vec::new();
    let sizes = kernels::work_group_sizes(&declared, &compiler)?;
    for (kernel, size) in declared.iter().zip(sizes) {
        match kernels::read(kernel, size, &mut types) {
            Ok(kernel) => kernels.push(kernel),
            Err(cause) => notes.push(format!(
                "The kernel `{}` is left out: {cause}.",
                kernel.name
            )),
        }
    }
    types.follow_stored_pointers();

    let embedded = files::collect(file, &users, &options.include_folders)?;
    let mut program = Program {
        files: embedded.files,
        include_folders: embedded.include_folders,
        computed_includes: embedded.computed_includes,
        constants: constants::read(&users, &types, &compiler)?,
        layout_checks: layout_checks::of(&types),
        definitions: types.reached.iter().map(|(_, id)| *id).collect(),
        aliases: types.aliases,
        shadowing_macros: Vec::new(),
        options,
        kernels,
        notes,
    };
    program.shadowing_macros = shadowing_macros(&program, &users);
    Ok(program)
}

/// The checks follow the source, so a macro that is defined after a declaration would rewrite them.
fn shadowing_macros(program: &Program, users: &[Cursor]) -> Vec<String> {
    let mut texts = vec!["kernel"];
    for kernel in &program.kernels {
        texts.push(&kernel.name);
        texts.extend(kernel.parameters.iter().map(|parameter| &*parameter.c_type));
    }
    for check in &program.layout_checks {
        match check {
            LayoutCheck::Size { owner, .. } => texts.push(owner),
            LayoutCheck::Field { path, c_type, .. } => texts.extend([&**path, c_type]),
            LayoutCheck::Fields { values, .. } => texts.push(values),
            LayoutCheck::Enumerator { name, .. } => texts.push(name),
        }
    }
    let words = texts
        .iter()
        .flat_map(|text| text.split(|c| !is_in_identifier(c)));
    let words = HashSet::<&str>::from_iter(words);
    let macros = of_kind(users, CXCursor_MacroDefinition).map(Cursor::name);
    Vec::from_iter(BTreeSet::from_iter(
        macros.filter(|name| words.contains(&**name)),
    ))
}

fn of_kind<'u>(cursors: &[Cursor<'u>], kind: CXCursorKind) -> impl Iterator<Item = Cursor<'u>> {
    cursors
        .iter()
        .copied()
        .filter(move |cursor| cursor.kind() == kind)
}
