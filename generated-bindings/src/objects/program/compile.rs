//! Compiling programs without linking them.

use super::build::{ARGUMENT_INFO, Action, checked_options};
use super::{Origin, RawProgram};
use crate::objects::diagnosis::explain_options;
use crate::objects::quirks::declares_kernel_without_parameters;
use crate::objects::support::convert::{c_string, count, pointer_or_null};
use crate::objects::support::handle::{Kind, Reference};
use crate::raw::error::refuse;
use crate::{Device, Error, ErrorCode, Program, Result};
use std::ffi::{CStr, CString};
use std::sync::Arc;

/// Drivers write a header to a file of its name, in a folder of theirs and through a path of fixed size.
const LONGEST_HEADER_NAME: usize = 512;
/// What file systems allow between two slashes.
const LONGEST_FILE_NAME: usize = 255;

/// `CL_PROGRAM_BINARY_TYPE_INTERMEDIATE`, which drivers give whether or not `cl_khr_spir` is compiled in.
const SPIR_BINARY: u32 = 0x40E1;

#[derive(Clone)]
struct Compile {
    options: CString,
    /// `None` where the option would make the link fail.
    with_argument_info: Option<CString>,
    /// Each name with its source. The driver gets new programs of them, which no other thread can build.
    headers: Vec<(CString, CString)>,
}

impl Action for Compile {
    #[inline]
    fn run(&self, program: RawProgram<'_>, devices: &[Device]) -> Result<()> {
        let context = program.context;
        let ids = context.device_ids(devices)?;
        let mut references = Vec::new();
        for (_, source) in &self.headers {
            let raw = context.create_from_source(source)?;
            // SAFETY: the program is new, and comes with one reference.
            references.push(unsafe { Reference::new(context.cl(), raw.cast(), Program::release) });
        }
        let headers = Vec::from_iter(references.iter().map(|header| header.raw.cast()));
        let names = Vec::from_iter(self.headers.iter().map(|(name, _)| name.as_ptr()));
        let options = self.with_argument_info.as_ref().unwrap_or(&self.options);
        // SAFETY: devices and headers are the context's, and without a callback the call blocks.
        let call = |options: &CStr| unsafe {
            context.cl().clCompileProgram(
                program.raw,
                count(ids.len())?,
                pointer_or_null(&ids),
                options.as_ptr(),
                count(headers.len())?,
                pointer_or_null(&headers),
                pointer_or_null(&names).cast_mut(),
                None,
                std::ptr::null_mut(),
            )
        };
        let compiled =
            program.translate(devices, options, ErrorCode::COMPILE_PROGRAM_FAILURE, &call);
        for reference in references {
            context.release_child(reference);
        }
        compiled.map_err(|error| explain_options(error, &self.options))
    }

    #[inline]
    fn without_argument_info(&self) -> Option<Arc<dyn Action>> {
        let options = self.options.to_string_lossy();
        if self.with_argument_info.is_none() && !options.contains(ARGUMENT_INFO) {
            return None;
        }
        Some(Arc::new(Self {
            options: CString::new(options.replace(ARGUMENT_INFO, "")).ok()?,
            with_argument_info: None,
            ..self.clone()
        }))
    }

    #[inline]
    fn options_for_build(&self) -> Option<&CStr> {
        self.headers.is_empty().then_some(&self.options)
    }
}

impl Program {
    /// Compiles without linking, for `devices` or all. Each header comes with the name that includes it.
    ///
    /// The program must be from source or IL, and each header from source. A name has at most 512 bytes.
    /// As for [`build`](Self::build), a program can be compiled again.
    #[doc(alias = "clCompileProgram")]
    #[inline]
    pub fn compile(
        &self,
        devices: &[Device],
        options: &str,
        headers: &[(&str, &Program)],
    ) -> Result<()> {
        let context = self.cached_context();
        let options = checked_options(options)?;
        let mut action = Compile {
            with_argument_info: Some(context.with_argument_info(&options)?),
            options,
            headers: Vec::new(),
        };
        if context.cl().clCompileProgram.is_none() {
            return Err(Error::missing("clCompileProgram"));
        }
        for (name, header) in headers {
            context.check_same(header.cached_context(), "a header")?;
            let c_name = checked_header_name(name)?;
            let Some(source) = header.source_if_any()? else {
                return refuse!(
                    InvalidInput,
                    "the header `{name}` is not a program from source"
                );
            };
            // The specification has the first of two headers with one name used. Some drivers use the last.
            if !action.headers.iter().any(|(other, _)| *other == c_name) {
                action.headers.push((c_name, source));
            }
        }
        let source = self.source_if_any()?;
        if source.is_none() && !self.is_from_il()? && !self.is_spir_binary()? {
            return refuse!(
                InvalidInput,
                "only a program from source or IL can be compiled"
            );
        }
        if context.quirks().arg_info_breaks_kernel_without_parameters {
            let breaks = |text: &CStr| declares_kernel_without_parameters(&text.to_string_lossy());
            if source.as_deref().is_some_and(breaks)
                || action.headers.iter().any(|(_, source)| breaks(source))
            {
                action.with_argument_info = None;
            }
        }
        self.apply(devices, Arc::new(action))
    }

    #[inline]
    fn source_if_any(&self) -> Result<Option<CString>> {
        match self.origin() {
            Origin::Source(source) => Ok(Some(source.text.clone())),
            Origin::Foreign => match &*self.source()? {
                "" => Ok(None),
                source => c_string(source, "the source").map(Some),
            },
            _ => Ok(None),
        }
    }

    /// Whether this is the one kind of binary that can be compiled.
    #[inline]
    fn is_spir_binary(&self) -> Result<bool> {
        let current = self.lock_current();
        let raw = self.raw(&current);
        for device in &raw.devices()? {
            if raw.binary_type(device)? == Some(SPIR_BINARY) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

#[inline]
fn checked_header_name(name: &str) -> Result<CString> {
    let text = c_string(name, "a header's name")?;
    if name.len() > LONGEST_HEADER_NAME {
        return refuse!(
            OutOfBounds,
            "a header's name has {} bytes, and the limit is {LONGEST_HEADER_NAME}",
            name.len()
        );
    }
    if let Some(part) = name.split('/').find(|part| part.len() > LONGEST_FILE_NAME) {
        return refuse!(
            OutOfBounds,
            "a header's name has a part of {} bytes, and the limit is {LONGEST_FILE_NAME}",
            part.len()
        );
    }
    if matches!(name.rsplit('/').next(), Some("" | "." | "..")) {
        return refuse!(InvalidInput, "the header's name {name:?} names no file");
    }
    Ok(text)
}
