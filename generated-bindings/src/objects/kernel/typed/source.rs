//! Builds an embedded program, and refuses it if the generated code does not fit it.
//!
//! The files are embedded when the Rust is compiled, so an edit takes effect without the generator.
//! The driver's compiler confirms types and layouts, through checks that follow the source. Each kernel
//! then confirms what a declaration does not cover: its parameters' names and its work-group size.

use super::build::words;
use super::check::{FILE, Lines};
use super::{Build, Check};
use crate::{Context, Error, ErrorCode, ErrorKind, Kernel, Program, Result, Sources};

/// A program as the generator read it.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    /// The command that generates the code again.
    pub command: &'static str,
    /// The name and the text of the file, and then of each that it may include.
    pub files: &'static [(&'static str, &'static [u8])],
    /// Where among those names an include is looked for.
    pub include_folders: &'static [&'static str],
    /// What follows each `#include` that takes its name from a macro, and the name of that file.
    pub computed_includes: &'static [(&'static str, &'static str)],
    /// The name and the text of each macro from the generator's options.
    pub defines: &'static [(&'static str, &'static str)],
    /// The macros that the generator's options remove.
    pub undefines: &'static [&'static str],
    /// The generator's other options.
    pub options: &'static str,
    /// The macros of the files that would rewrite a check.
    pub shadowing_macros: &'static [&'static str],
    /// FNV-1a of the files that the generator read, without white space and byte order marks.
    pub fingerprint: u64,
    /// What the driver has to confirm.
    pub checks: &'static [Check],
}

/// A program whose types and layouts the driver has confirmed.
#[derive(Debug)]
pub struct Built<'a> {
    source: &'a Source,
    program: Program,
    is_edited: bool,
}

impl Source {
    /// The value of each field that a program has no use for.
    pub const EMPTY: Self = Self {
        command: "",
        files: &[],
        include_folders: &[],
        computed_includes: &[],
        defines: &[],
        undefines: &[],
        options: "",
        shadowing_macros: &[],
        fingerprint: 0,
        checks: &[],
    };

    /// Builds the program for all the context's devices.
    #[inline]
    pub fn build(&self, context: &Context, build: &Build<'_>) -> Result<Built<'_>> {
        let is_edited = self.is_edited();
        self.check_computed_includes(build, is_edited)?;
        let must_hold = |constant: &str| is_edited && !build.defines(constant);
        let lines = Lines::new(self.checks, self.shadowing_macros, &must_hold);
        let sources = self.sources(build).file(FILE, lines.text());
        let options = format!("{}{}", self.options, build.options);
        match build.run(context, &sources, options.trim()) {
            Ok(program) => Ok(Built {
                source: self,
                program,
                is_edited,
            }),
            Err(error) => Err(self.explain(error, &lines, is_edited)),
        }
    }

    #[inline]
    fn is_edited(&self) -> bool {
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        for (_, text) in self.files {
            for byte in text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text) {
                if !byte.is_ascii_whitespace() {
                    hash = (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
                }
            }
        }
        hash != self.fingerprint
    }

    #[inline]
    fn sources(&self, build: &Build<'_>) -> Sources {
        let mut sources = Sources::new();
        for name in self.undefines.iter().filter(|name| !build.defines(name)) {
            sources = sources.prelude(format!("#undef {name}"));
        }
        // As text, a macro can have spaces and quotes on every driver.
        for (head, text) in self.defines {
            let name = head.split('(').next().unwrap_or(head);
            if !build.defines(name) {
                sources = sources.prelude(format!("#ifndef {name}\n#define {head} {text}\n#endif"));
            }
        }
        if !build.prelude.is_empty() {
            sources = sources.prelude(format!("#line 1\n{}", build.prelude));
        }
        for folder in self.include_folders {
            sources = sources.include_folder(*folder);
        }
        for (index, (name, text)) in self.files.iter().enumerate() {
            // Compilers take any bytes in a comment.
            let text = self.with_named_includes(&String::from_utf8_lossy(text));
            sources = match index {
                0 => sources.file(*name, text),
                _ => sources.header(*name, text),
            };
        }
        sources
    }

    /// `text` with the generator's finding in the place of each include whose name comes from a macro.
    #[inline]
    fn with_named_includes(&self, text: &str) -> String {
        let named = |line: &str| {
            let code = String::from_iter(line.trim_start().strip_prefix('#')?.split_whitespace());
            let rest = code.strip_prefix("include")?;
            self.computed_includes.iter().find_map(|(operand, name)| {
                let behind = rest.strip_prefix(operand)?;
                let comment = line
                    .rfind("/*")
                    .filter(|_| behind.starts_with("/*"))
                    .map_or("\n", |start| &line[start..]);
                (behind.is_empty() || behind.starts_with('/'))
                    .then(|| format!("#include <{name}> {comment}"))
            })
        };
        let lines = text.split_inclusive('\n');
        lines
            .map(|line| named(line).unwrap_or(line.to_owned()))
            .collect()
    }

    /// No driver can confirm which file a macro names, so nothing that could change that is allowed.
    #[inline]
    fn check_computed_includes(&self, build: &Build<'_>, is_edited: bool) -> Result<()> {
        for (operand, name) in self.computed_includes {
            if is_edited || words(operand).any(|word| build.defines(word)) {
                return Err(self.stale(&format!("`#include {operand}` may no longer mean {name}")));
            }
        }
        Ok(())
    }

    #[inline]
    fn explain(&self, mut error: Error, lines: &Lines<'_>, is_edited: bool) -> Error {
        let reports = error.device_reports().iter();
        let failed = reports
            .map(|report| lines.failed(&report.log))
            .find(|failed| !failed.is_empty());
        if let Some(failed) = failed {
            let complaints = Vec::from_iter(failed.iter().map(|check| check.complaint()));
            error.0.message = format!("{}\n{error}", self.stale(&complaints.join("\n  ")));
        } else if is_edited && error.kind() == ErrorKind::Build {
            error.0.message += &format!(
                "\nThe source has been edited since its Rust was generated. If it has a new include or signature, run `{}`.",
                self.command
            );
        }
        error
    }

    #[inline]
    fn stale(&self, complaint: &str) -> Error {
        let file = self.files.first().map_or("", |(name, _)| name);
        Error::new(
            ErrorKind::Build,
            format_args!(
                "the Rust that was generated from {file} does not fit the program:\n  {complaint}\n\
                 After an edit, run `{}`. If an option or a device's macro is the cause, generate a `--variant` for it.",
                self.command
            ),
        )
    }
}

impl Built<'_> {
    /// The kernel called `name`, if it has the parameters and the work-group size that its check lists.
    #[inline]
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let mut kernel = self
            .program
            .kernel(name)
            .map_err(|error| match error.code() {
                Some(ErrorCode::INVALID_KERNEL_NAME) => self.source.stale(&error.to_string()),
                _ => error,
            })?;
        for check in self.source.checks {
            if let Check::Kernel {
                name: other,
                parameters,
                work_group_size,
            } = *check
                && other == name
            {
                self.confirm_names(&kernel, parameters)?;
                for (parameter, (ty, _)) in kernel.parameters.iter_mut().zip(parameters) {
                    parameter.resolve_image(ty);
                }
                self.confirm_work_group_size(&kernel, work_group_size)?;
            }
        }
        Ok(kernel)
    }

    /// Two parameters of one type can change places, and leave the declaration as it was.
    #[inline]
    fn confirm_names(&self, kernel: &Kernel, expected: &[(&str, &str)]) -> Result<()> {
        let name = &kernel.name;
        for (index, (parameter, (_, expected))) in
            kernel.parameters.iter().zip(expected).enumerate()
        {
            let found = parameter
                .declared
                .as_ref()
                .map_or("", |declared| &declared.name);
            // A driver's macro for a built-in function, such as `step`, gives that name a reserved prefix.
            let is_prefixed =
                |prefix: &str| prefix.len() > 2 && prefix.starts_with('_') && prefix.ends_with('_');
            let complaint = match found {
                "" if !self.is_edited => continue,
                "" => format!(
                    "the driver cannot confirm the parameters' names of the kernel `{name}` after an edit"
                ),
                _ if found == *expected
                    || found.strip_suffix(expected).is_some_and(is_prefixed) =>
                {
                    continue;
                }
                _ => format!(
                    "parameter {index} of the kernel `{name}` is `{found}`, and not `{expected}`"
                ),
            };
            return Err(self.source.stale(&complaint));
        }
        Ok(())
    }

    #[inline]
    fn confirm_work_group_size(&self, kernel: &Kernel, expected: Option<[usize; 3]>) -> Result<()> {
        let describe = |size: [usize; 3]| match size {
            [0, ..] => "none".to_owned(),
            size => format!("{size:?}"),
        };
        let expected = expected.unwrap_or_default();
        match kernel
            .limits
            .iter()
            .find(|limits| limits.required_size != expected)
        {
            Some(limits) => Err(self.source.stale(&format!(
                "the required work-group size of the kernel `{}` is {}, and not {}",
                kernel.name,
                describe(limits.required_size),
                describe(expected)
            ))),
            None => Ok(()),
        }
    }
}
