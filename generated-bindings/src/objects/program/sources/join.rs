//! Joins the files into one text.
//!
//! An include may be in an inactive branch, so a header has to be written out again where it is included
//! again. That alone would double the text with each level of headers that share a header. So a header
//! that takes effect only once is left out where it is sure to have been included: earlier in the same
//! branch, or in one around it.

use super::Sources;
use super::file::{Branch, File, quoted};
use super::lines::{Line, with_plain_line_breaks};
use super::path::{include_folders, resolve, split_header_name};
use crate::Result;
use crate::objects::program::create::without_byte_order_marks;
use crate::raw::error::refuse;
use std::collections::BTreeMap;

/// As deep as compilers let includes nest.
const DEEPEST_NESTING: usize = 200;
/// How often a file without a known guard is written out inside itself. Its own conditions end the cycle
/// by then, or the driver meets an `#error`.
const MOST_REPEATS: usize = 1;
const LONGEST_TEXT: usize = 256 << 20;

/// What becomes of an include that names none of the sources.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OtherIncludes {
    Keep,
    /// It becomes an `#error`. A build that succeeds has then read no file.
    #[cfg_attr(not(feature = "cache"), allow(dead_code))]
    Fail,
}

#[inline]
pub(super) fn join(
    sources: &Sources,
    options: &str,
    other_includes: OtherIncludes,
) -> Result<String> {
    if sources.prelude.is_empty() && sources.texts.iter().all(|text| text.is_header) {
        return refuse!(
            InvalidInput,
            "the sources have no file to compile; add one with `Sources::file`"
        );
    }
    let mut texts = vec![("<prelude>", tidy("<prelude>", &sources.prelude)?)];
    let mut by_path = BTreeMap::new();
    let mut compiled = Vec::from_iter((!sources.prelude.is_empty()).then_some(0));
    for named in &sources.texts {
        let name = &*named.name;
        let path = resolve(&[], name);
        if matches!(path.last(), None | Some(&("" | ".."))) || name.contains(char::is_control) {
            return refuse!(InvalidInput, "{name:?} is not the name of a file");
        }
        let text = tidy(name, &named.text)?;
        let index = *by_path.entry(path).or_insert(texts.len());
        if index == texts.len() {
            texts.push((name, text));
        } else if texts[index].1 != text {
            return refuse!(InvalidInput, "two different sources are named `{name}`");
        }
        if !named.is_header {
            compiled.push(index);
        }
    }

    let mut files = Vec::from_iter(texts.iter().map(|(name, text)| File::new(name, text)));
    forget_shared_guards(&mut files, options);
    let folders = [sources.include_folders.clone(), include_folders(options)].concat();
    let mut joiner = Joiner {
        files: &files,
        by_path,
        folders: Vec::from_iter(folders.iter().map(|folder| resolve(&[], folder))),
        other_includes,
        text: String::new(),
        open: Vec::new(),
        included: Vec::new(),
    };
    for index in compiled {
        joiner.include(index)?;
    }
    Ok(joiner.text)
}

/// `text` with no byte order mark, and with each line ended by `\n`.
#[inline]
fn tidy(name: &str, text: &str) -> Result<String> {
    let mut text = with_plain_line_breaks(&without_byte_order_marks(text));
    if let Some((before, _)) = text.split_once('\0') {
        let line = before.matches('\n').count() + 1;
        return refuse!(InvalidInput, "{name}:{line}: the source has a NUL");
    }
    if !text.ends_with('\n') {
        text.push('\n');
    }
    // A backslash at the very end would take in the next file's first line.
    if text.trim_end().ends_with('\\') {
        text.push('\n');
    }
    Ok(text)
}

/// A guard whose macro is also set or removed elsewhere is an ordinary condition.
#[inline]
fn forget_shared_guards(files: &mut [File<'_>], options: &str) {
    let mut changes = BTreeMap::<String, usize>::new();
    for line in files.iter().flat_map(|file| &file.lines) {
        if let Some(name) = line.changed_macro() {
            *changes.entry(name.into()).or_default() += 1;
        }
    }
    for file in files {
        (file.guard).take_if(|guard| changes[&guard.name] > 1 || options.contains(&guard.name));
    }
}

/// Files are known by their index.
struct Joiner<'a> {
    files: &'a [File<'a>],
    by_path: BTreeMap<Vec<&'a str>, usize>,
    /// From the `-I` options.
    folders: Vec<Vec<&'a str>>,
    other_includes: OtherIncludes,
    text: String,
    /// The files that are being written out, outermost first.
    open: Vec<usize>,
    /// The files whose guard or `#pragma once` is sure to have taken effect at the end of `text`.
    included: Vec<usize>,
}

impl<'a> Joiner<'a> {
    #[inline]
    fn include(&mut self, index: usize) -> Result<()> {
        let file = &self.files[index];
        if self.included.contains(&index) {
            return Ok(());
        }
        if self.text.len() > LONGEST_TEXT {
            return refuse!(
                OutOfBounds,
                "the sources come to more than {LONGEST_TEXT} bytes at an include of {}; give the headers `#pragma once`",
                file.quoted_name
            );
        }
        if let Some((number, flaw)) = file.flaw {
            self.write_position(number, &file.quoted_name);
            self.write_error(flaw);
            return Ok(());
        }
        let has_pragma_once = file.lines.iter().any(Line::is_pragma_once);
        if has_pragma_once {
            self.text += &format!("#ifndef {}\n", once_macro(index));
        }
        if file.guard.is_some() {
            self.included.push(index);
        }
        self.open.push(index);
        self.write_lines(index)?;
        self.open.pop();
        if has_pragma_once {
            self.text += "#endif\n";
        }
        Ok(())
    }

    #[inline]
    fn write_lines(&mut self, index: usize) -> Result<()> {
        let file = &self.files[index];
        let guard_lines = file.guard.as_ref().map_or(&[][..], |guard| &guard.ends);
        // The file's own `#line` directives change these two.
        let mut name = &*file.quoted_name;
        let mut shift = 0;
        // For each open condition, how many files were included before it.
        let mut conditions = Vec::new();
        let mut has_replaced_lines = false;
        self.write_position(1, name);
        for (at, line) in file.lines.iter().enumerate() {
            let is_replaced = self.write_line(index, line)?;
            has_replaced_lines |= is_replaced;
            let branch = line.branch().filter(|_| !guard_lines.contains(&at));
            if let Some(Branch::Else | Branch::End) = branch {
                self.included.truncate(conditions.pop().unwrap_or(0));
            }
            if let Some(Branch::If | Branch::Else) = branch {
                conditions.push(self.included.len());
            }
            if let Some((number, new_name)) = line.position() {
                shift = (number as usize).wrapping_sub(line.next_number);
                name = new_name.unwrap_or(name);
            }
            // The driver skips the `#line` directives of an inactive branch, but counts its lines.
            if is_replaced
                || has_replaced_lines && matches!(branch, Some(Branch::Else | Branch::End))
            {
                self.write_position(line.next_number.wrapping_add(shift), name);
            }
        }
        Ok(())
    }

    /// Writes a line of the file `index`, or what stands for it. Tells whether it was the latter.
    #[inline]
    fn write_line(&mut self, index: usize, line: &'a Line<'a>) -> Result<bool> {
        match line.directive() {
            _ if line.is_pragma_once() => {
                self.text += &format!("#define {}\n", once_macro(index));
                self.included.push(index);
            }
            Some(("include", operand)) => match self.find(index, operand) {
                Some((header, _)) if self.is_nested_too_deeply(header) => {
                    self.write_error(&format!(
                        "{operand} is included inside itself, or too deeply"
                    ));
                }
                Some((header, _)) => self.include(header)?,
                None if self.other_includes == OtherIncludes::Fail => {
                    self.write_error(&format!("{operand} is not among the sources"));
                }
                // It takes one line too, so that a log's numbers mean the same in both texts.
                None => self.text += &format!("{}\n", line.code),
            },
            Some(("if" | "elif", _)) if line.code.contains(HAS_INCLUDE) => {
                self.text += &self.with_known_headers(index, &line.code);
                self.text.push('\n');
            }
            _ => {
                self.text += line.text;
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    fn is_nested_too_deeply(&self, header: usize) -> bool {
        let repeats = self.open.iter().filter(|&&open| open == header).count();
        !self.included.contains(&header)
            && (repeats > MOST_REPEATS || self.open.len() > DEEPEST_NESTING)
    }

    /// The source that the file `from` means by the header's name at the start of `text`, and the rest of that.
    #[inline]
    fn find(&self, from: usize, text: &'a str) -> Option<(usize, &'a str)> {
        let (name, is_quoted, rest) = split_header_name(text)?;
        let beside = is_quoted.then(|| self.files[from].folder());
        let listed = self.folders.iter().map(Vec::as_slice);
        let mut folders = beside.into_iter().chain(listed).chain([&[][..]]);
        let index = folders.find_map(|folder| self.by_path.get(&resolve(folder, name)))?;
        Some((*index, rest))
    }

    /// `condition` with 1 for each `__has_include` of one of the sources.
    #[inline]
    fn with_known_headers(&self, from: usize, condition: &'a str) -> String {
        let mut parts = condition.split(HAS_INCLUDE);
        let mut text = String::from(parts.next().unwrap_or_default());
        for part in parts {
            let operand = part.trim_start().strip_prefix('(');
            let found = operand.and_then(|operand| self.find(from, operand.trim_start()));
            text.extend(match found {
                Some((_, rest)) => ["(1", rest],
                None => [HAS_INCLUDE, part],
            });
        }
        text
    }

    #[inline]
    fn write_position(&mut self, number: usize, quoted_name: &str) {
        self.text += &format!("#line {number} {quoted_name}\n");
    }

    #[inline]
    fn write_error(&mut self, message: &str) {
        self.text += &format!("#error {}\n", quoted(&message.replace('"', "`")));
    }
}

const HAS_INCLUDE: &str = "__has_include";

/// The macro that stands for the `#pragma once` of the file `index`.
#[inline]
fn once_macro(index: usize) -> String {
    format!("CLBIND_PRAGMA_ONCE_{index}")
}
