//! Parsing one program, and its errors.

use super::{Clang, Cursor, Place, take};
use crate::{Error, Result};
use clang_sys::*;
use std::ffi::CString;
use std::marker::PhantomData;
use std::ptr::null_mut;

/// Whether to parse the bodies of functions.
#[derive(Clone, Copy)]
pub enum Bodies {
    Parse,
    Skip,
}

/// A parsed program, which may have errors.
pub struct Unit<'c>(CXTranslationUnit, PhantomData<&'c Clang>);

/// An error in a program.
pub struct Diagnostic {
    pub place: Option<Place>,
    /// The error and its notes, each with its line of source, as clang prints them.
    pub text: String,
}

impl Clang {
    /// Parses `file`. Each of `in_memory` is a path and the text that stands for that file.
    pub fn parse(
        &self,
        file: &str,
        arguments: &[String],
        in_memory: &[(&str, &[u8])],
        bodies: Bodies,
    ) -> Result<Unit<'_>> {
        let c_string = |text: &str| {
            CString::new(text).map_err(|_| Error::new(format!("{text:?} has a null character")))
        };
        let c_file = c_string(file)?;
        let arguments: Vec<_> =
            (arguments.iter().map(|text| c_string(text))).collect::<Result<_>>()?;
        let arguments = Vec::from_iter(arguments.iter().map(|argument| argument.as_ptr()));
        let paths: Vec<_> =
            (in_memory.iter().map(|(path, _)| c_string(path))).collect::<Result<_>>()?;
        let mut unsaved = Vec::new();
        for (path, (_, text)) in paths.iter().zip(in_memory) {
            unsaved.push(CXUnsavedFile {
                Filename: path.as_ptr(),
                Contents: text.as_ptr().cast(),
                Length: text.len() as _,
            });
        }
        let flags = match bodies {
            Bodies::Parse => CXTranslationUnit_DetailedPreprocessingRecord,
            Bodies::Skip => CXTranslationUnit_SkipFunctionBodies,
        };
        let mut unit = null_mut();
        // SAFETY: each list has the length given with it, and libclang copies what it keeps.
        let code = unsafe {
            clang_parseTranslationUnit2(
                self.index,
                c_file.as_ptr(),
                arguments.as_ptr(),
                arguments.len() as _,
                unsaved.as_mut_ptr(),
                unsaved.len() as _,
                flags,
                &mut unit,
            )
        };
        match code {
            CXError_Success => Ok(Unit(unit, PhantomData)),
            _ => Err(Error::new(format!(
                "libclang failed on {file} with code {code}"
            ))),
        }
    }
}

impl Unit<'_> {
    /// The macros and includes, and then the declarations at file scope.
    pub fn top_level(&self) -> Vec<Cursor<'_>> {
        // SAFETY: the unit is live, and the cursor borrows it.
        unsafe { Cursor::new(clang_getTranslationUnitCursor(self.0)) }.children()
    }

    pub fn errors(&self) -> Vec<Diagnostic> {
        // SAFETY: the unit is live, and owns the set and all in it.
        let all = unsafe { members(clang_getDiagnosticSetFromTU(self.0)) };
        let mut errors = Vec::new();
        for diagnostic in all {
            // SAFETY: the unit owns the diagnostic and its notes.
            unsafe {
                if clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error {
                    let notes = members(clang_getChildDiagnostics(diagnostic));
                    let parts = [diagnostic].into_iter().chain(notes);
                    errors.push(Diagnostic {
                        place: Place::of(clang_getDiagnosticLocation(diagnostic)),
                        text: parts.map(|part| self.show(part)).collect(),
                    });
                }
            }
        }
        errors
    }

    /// # Safety
    /// `diagnostic` must be one of this unit's.
    unsafe fn show(&self, diagnostic: CXDiagnostic) -> String {
        let mut file = null_mut();
        let mut column = 0;
        let mut offset = 0;
        let mut size = 0;
        // SAFETY: the unit owns the diagnostic, and the `size` bytes of the file's text.
        let (message, source) = unsafe {
            let parts = CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn;
            let message = take(clang_formatDiagnostic(diagnostic, parts));
            let location = clang_getDiagnosticLocation(diagnostic);
            clang_getFileLocation(location, &mut file, null_mut(), &mut column, &mut offset);
            if file.is_null() {
                return message + "\n";
            }
            let start = clang_getFileContents(self.0, file, &mut size);
            if start.is_null() {
                return message + "\n";
            }
            (
                message,
                std::slice::from_raw_parts(start.cast::<u8>(), size),
            )
        };
        let (before, after) = source.split_at(source.len().min(offset as usize));
        let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let before = String::from_utf8_lossy(before.rsplit(is_line_end).next().unwrap_or_default());
        let after = String::from_utf8_lossy(after.split(is_line_end).next().unwrap_or_default());
        let line = format!("{before}{after}");
        if line.contains('\0') {
            return message + "\n";
        }
        let indent = before.replace(|character| character != '\t', " ");
        format!("{message}\n{line}\n{indent}^\n")
    }
}

/// # Safety
/// `set` must be null or live.
unsafe fn members(set: CXDiagnosticSet) -> Vec<CXDiagnostic> {
    // SAFETY: a null set has no members, and each index is below the count.
    unsafe {
        (0..clang_getNumDiagnosticsInSet(set))
            .map(|index| clang_getDiagnosticInSet(set, index))
            .collect()
    }
}

impl Drop for Unit<'_> {
    fn drop(&mut self) {
        // SAFETY: every cursor and type borrows `self`, so none is left.
        unsafe { clang_disposeTranslationUnit(self.0) }
    }
}
