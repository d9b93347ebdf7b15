//! The files to embed.
//!
//! Options at run time, or a driver's own macros, can make an inactive branch active. So this follows
//! every include that names a file which exists, and not only those that clang followed.

use super::of_kind;
use super::text::{comments_in, with_plain_blanks};
use crate::clang::Cursor;
use crate::model::SourceFile;
use crate::paths::{normalized, relative, resolved};
use crate::{Error, Result};
use clang_sys::CXCursor_InclusionDirective;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The fields of the same names in a program.
pub struct Embedded {
    pub files: Vec<SourceFile>,
    pub include_folders: Vec<String>,
    pub computed_includes: Vec<(String, String)>,
}

pub fn collect(main: &Path, users: &[Cursor], include_folders: &[PathBuf]) -> Result<Embedded> {
    let folders: Vec<_> = include_folders
        .iter()
        .map(|folder| resolved(&folder.join("_")))
        .collect::<Result<_>>()?;
    let folders = Vec::from_iter(folders.iter().filter_map(|file| file.parent()));
    let computed = computed_includes(users)?;
    let mut paths = vec![resolved(main)?];
    for path in computed.values() {
        if !paths.contains(path) {
            paths.push(path.clone());
        }
    }

    // The names start at a folder that no include leaves, even on its way to a file.
    let mut root = paths[0].clone();
    let mut widen_root = |path: &Path| while !path.starts_with(&root) && root.pop() {};
    let mut used_folders = Vec::new();
    let mut texts = Vec::new();
    while let Some(path) = paths.get(texts.len()).cloned() {
        let text = std::fs::read(&path).map_err(Error::reading(&path))?;
        let own_folder = path.parent().unwrap_or(&path);
        widen_root(own_folder);
        for (name, is_quoted) in includes(&text) {
            let mut searched = is_quoted
                .then_some(own_folder)
                .into_iter()
                .chain(folders.iter().copied());
            let Some(folder) = searched.find(|folder| folder.join(&name).is_file()) else {
                continue;
            };
            if folder != own_folder || !is_quoted {
                used_folders.push(folder.to_owned());
            }
            for step in Path::new(&name).ancestors().skip(1) {
                widen_root(&normalized(&folder.join(step)));
            }
            let included = normalized(&folder.join(name));
            if !paths.contains(&included) {
                paths.push(included);
            }
        }
        texts.push(text);
    }

    let name = |path: &Path| relative(path, &root);
    let is_used = |folder: &&&Path| used_folders.iter().any(|used| used == *folder);
    Ok(Embedded {
        include_folders: folders
            .iter()
            .filter(is_used)
            .map(|folder| name(folder))
            .collect(),
        computed_includes: computed
            .into_iter()
            .map(|(operand, path)| (operand, name(&path)))
            .collect(),
        files: (paths.into_iter().zip(texts))
            .map(|(path, text)| SourceFile {
                name: name(&path),
                path,
                text,
            })
            .collect(),
    })
}

/// The name in each `#include` of `text`, and whether it is in quotes.
fn includes(text: &[u8]) -> Vec<(String, bool)> {
    let mut code = with_plain_blanks(text.to_vec());
    for comment in comments_in(&code) {
        code[comment].fill(b' ');
    }
    let code = String::from_utf8_lossy(&code)
        .replace("\\\r\n", "")
        .replace("\\\n", "");
    let include = |line: &str| {
        let directive = line.trim_start().strip_prefix('#')?;
        let operand = directive.trim_start().strip_prefix("include")?.trim_start();
        let (name, _) = operand.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
        Some((name.replace('\\', "/"), operand.starts_with('"')))
    };
    code.lines().filter_map(include).collect()
}

/// The file that clang found for each include whose name comes from a macro, by the include's
/// operand without white space.
fn computed_includes(users: &[Cursor]) -> Result<BTreeMap<String, PathBuf>> {
    let mut found = BTreeMap::new();
    for include in of_kind(users, CXCursor_InclusionDirective) {
        let Some(start) = include.start() else {
            continue;
        };
        let Ok(mut text) = std::fs::read(&start.file) else {
            continue;
        };
        let line = text.split_off(start.offset.min(text.len()));
        let line = line
            .split(|byte| matches!(byte, b'\n' | b'\r'))
            .next()
            .unwrap_or_default();
        let code = &line[..comments_in(line)
            .first()
            .map_or(line.len(), |comment| comment.start)];
        let code = String::from_iter(String::from_utf8_lossy(code).split_whitespace());
        let operand = code.strip_prefix("#include").unwrap_or_default();
        if !operand.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            continue;
        }
        let path = resolved(Path::new(&include.included_file()))?;
        if found
            .insert(operand.to_owned(), path.clone())
            .is_some_and(|other| other != path)
        {
            return Err(Error::new(format!(
                "{}: `#include {operand}` names more than one file, so they cannot be embedded; include each by its name",
                start.file
            )));
        }
    }
    Ok(found)
}
