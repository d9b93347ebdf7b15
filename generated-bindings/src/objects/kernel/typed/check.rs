//! What the generator assumed of a program, as OpenCL C that compiles only if it is true.

/// Something that generated code relies on. Types and values are given in OpenCL C.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Check {
    /// A type, and its size.
    Size(&'static str, usize),
    /// A struct or union, one of its fields, and that field's type and offset.
    Field(&'static str, &'static str, &'static str, usize),
    /// A struct, and an initialiser for each of its fields.
    NoOtherField(&'static str, &'static str),
    /// A member of an enum that a kernel reaches, and its value.
    Enumerator(&'static str, &'static str),
    /// Another constant, and its value. Options and devices may change it, but an edit may not.
    Constant(&'static str, &'static str),
    /// A kernel's signature.
    Kernel {
        /// Its name.
        name: &'static str,
        /// The type and the name of each parameter.
        parameters: &'static [(&'static str, &'static str)],
        /// Its `reqd_work_group_size`.
        work_group_size: Option<[usize; 3]>,
    },
}

/// The name of the checks' file in a build log.
pub(super) const FILE: &str = "<clbind-checks>";

/// Undoes what the source may have left behind: warnings as errors, and extensions turned off.
const PREAMBLE: &str = r#"#pragma clang diagnostic ignored "-Weverything"
#pragma clang diagnostic error "-Wmissing-field-initializers"
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#endif"#;

/// An option such as `-Dfloat=double` would change the checks along with the source.
const KEYWORDS: [&str; 7] = ["char", "short", "int", "long", "half", "float", "double"];

/// The text that follows a program's source. Each line comes with the check that it makes, if any.
pub(super) struct Lines<'a>(Vec<(String, Option<&'a Check>)>);

impl<'a> Lines<'a> {
    /// Of the constants, only those for which `must_hold` says so are checked.
    #[inline]
    pub(super) fn new(
        checks: &'a [Check],
        shadowing_macros: &[&str],
        must_hold: &dyn Fn(&str) -> bool,
    ) -> Self {
        let mut lines = Self(Vec::from_iter(
            PREAMBLE.lines().map(|line| (line.to_owned(), None)),
        ));
        for check in checks {
            if matches!(check, Check::Constant(name, _) if must_hold(name)) {
                lines.add(check);
            }
        }
        for name in shadowing_macros.iter().chain(&KEYWORDS) {
            lines.0.push((format!("#undef {name}"), None));
        }
        for check in checks {
            if !matches!(check, Check::Constant(..)) {
                lines.add(check);
            }
        }
        lines
    }

    #[inline]
    fn add(&mut self, check: &'a Check) {
        let condition = match *check {
            Check::Size(owner, size) => format!("sizeof({owner}) == {size}"),
            Check::Field(owner, path, ty, offset) => {
                // Compilers differ on whether an array's address space is part of its type.
                let (element, _) = ty.split_once('[').unwrap_or((ty, ""));
                let first = "[0]".repeat(ty.matches('[').count());
                let field = format!("(({owner} *)0)->{path}");
                let mut condition = format!("__builtin_offsetof({owner}, {path}) == {offset}");
                if !ty.contains("[]") {
                    condition += &format!(" && sizeof({field}) == sizeof({ty})");
                }
                if !element.contains('(') {
                    condition += &format!(
                        " && __builtin_types_compatible_p(__typeof__({field}{first}), {element})"
                    );
                }
                condition
            }
            // A further field would lack an initialiser in the first, which names it in the log. In the
            // second it would get `void`, which fails even where warnings are off.
            Check::NoOtherField(owner, values) => {
                format!("sizeof(({owner}){{{values}}}) == sizeof(({owner}){{{values}, (void)0}})")
            }
            Check::Enumerator(name, value) => format!("{name} == {value}"),
            // An array's length may not depend on a float, but a member of an enum may.
            Check::Constant(name, value) => {
                let line = format!(
                    "enum {{ clbind_check_{} = 1 / (({name}) == {value}) }};",
                    self.0.len()
                );
                return self.0.push((line, Some(check)));
            }
            Check::Kernel {
                name, parameters, ..
            } => {
                let types = Vec::from_iter(parameters.iter().map(|(ty, _)| *ty)).join(", ");
                let types = if types.is_empty() { "void" } else { &types };
                return self
                    .0
                    .push((format!("kernel void {name}({types});"), Some(check)));
            }
        };
        let line = format!(
            "typedef char clbind_check_{}[{condition} ? 1 : -1];",
            self.0.len()
        );
        self.0.push((line, Some(check)));
    }

    #[inline]
    pub(super) fn text(&self) -> String {
        self.0.iter().flat_map(|(line, _)| [line, "\n"]).collect()
    }

    /// The checks that a build log has errors for. If the source has an error of its own, they mean
    /// nothing, and there are none.
    #[inline]
    pub(super) fn failed(&self, log: &str) -> Vec<&'a Check> {
        let check_in = |line: &str| {
            let place = line.split_once(FILE)?.1.strip_prefix(':')?;
            let number: usize = place.split(':').next()?.parse().ok()?;
            self.0.get(number.checked_sub(1)?)?.1
        };
        let errors = log.lines().filter(|line| line.contains("error: "));
        let mut failed = Vec::from_iter(errors.map_while(check_in));
        failed.dedup_by(|one, other| std::ptr::eq(*one, *other));
        failed
    }
}

impl Check {
    /// What is wrong if it fails.
    #[inline]
    pub(super) fn complaint(&self) -> String {
        match *self {
            Self::Size(owner, size) => format!("`{owner}` does not have {size} bytes"),
            Self::Field(owner, path, ty, offset) => {
                format!("the field `{path}` of `{owner}` is not `{ty}` at offset {offset}")
            }
            Self::NoOtherField(owner, _) => format!("`{owner}` has other fields"),
            Self::Enumerator(name, value) | Self::Constant(name, value) => {
                format!("`{name}` is not {value}")
            }
            Self::Kernel {
                name, parameters, ..
            } => {
                let declarations = parameters.iter().map(|(ty, name)| match ty.ends_with('*') {
                    true => format!("{ty}{name}"),
                    false => format!("{ty} {name}"),
                });
                format!(
                    "the kernel `{name}` does not take `({})`",
                    Vec::from_iter(declarations).join(", ")
                )
            }
        }
    }
}
