//! `Kernels`, and each kernel's handle and arguments.

use super::code::{Code, lines};
use super::names::{Case, Scope};
use super::types::TypeNames;
use crate::model::{Data, Kernel, ParameterKind, Program};

/// The names of the two types of each kernel.
pub struct Names {
    arguments: Vec<String>,
    handles: Vec<String>,
}

impl Names {
    pub fn of_arguments(program: &Program, scope: &mut Scope) -> Self {
        Self {
            arguments: take_for_each(program, "args", scope),
            handles: Vec::new(),
        }
    }

    pub fn add_handles(&mut self, program: &Program, scope: &mut Scope) {
        self.handles = take_for_each(program, "kernel", scope);
    }
}

/// The name of each kernel's field in `Kernels`.
fn fields(program: &Program) -> Vec<String> {
    Scope::default().take_all(
        program.kernels.iter().map(|kernel| &*kernel.name),
        Case::Snake,
    )
}

fn take_for_each(program: &Program, suffix: &str, scope: &mut Scope) -> Vec<String> {
    let name = |field: &String| {
        scope.take(
            &format!("{}_{suffix}", field.trim_start_matches("r#")),
            Case::Camel,
        )
    };
    fields(program).iter().map(name).collect()
}

/// `source` is the name of the constant that describes the program.
pub fn write(code: &mut Code, program: &Program, names: &Names, types: &TypeNames, source: &str) {
    write_kernels(code, program, &names.handles, source);
    for ((kernel, handle), arguments) in program
        .kernels
        .iter()
        .zip(&names.handles)
        .zip(&names.arguments)
    {
        write_handle(code, kernel, handle, arguments);
        write_arguments(code, kernel, handle, arguments, types);
    }
}

fn summary(kernel: &Kernel) -> String {
    format!("The kernel `{}`.", kernel.name)
}

fn write_kernels(code: &mut Code, program: &Program, handles: &[String], source: &str) {
    let fields = fields(program);
    let all = || program.kernels.iter().zip(&fields).zip(handles);
    code.gap();
    code.summary("The program's kernels, ready to launch.");
    code.lines("#[derive(Debug)]");
    code.block("pub struct Kernels", |code| {
        for ((kernel, field), handle) in all() {
            code.docs(&kernel.comment, &summary(kernel));
            lines!(code, "pub {field}: {handle},");
        }
    });
    code.gap();
    code.block("impl Kernels", |code| {
        code.summary("Builds the program for all of the context's devices.");
        code.block(
            "pub fn build(context: &clbind::Context) -> clbind::Result<Self>",
            |code| {
                code.lines("Self::build_with(context, &typed::Build::new())");
            },
        );
        code.gap();
        code.summary("Likewise, with further options, text in front, or a cache.");
        code.lines(
            "pub fn build_with(\n    context: &clbind::Context,\n    build: &typed::Build<'_>,",
        );
        code.block(") -> clbind::Result<Self>", |code| {
            let binding = if fields.is_empty() {
                ""
            } else {
                "let program = "
            };
            lines!(code, "{binding}{source}.build(context, build)?;");
            code.nest("Ok(Self {", "})", |code| {
                for ((kernel, field), handle) in all() {
                    lines!(
                        code,
                        "{field}: {handle}(program.kernel({:?})?),",
                        kernel.name
                    );
                }
            });
        });
    });
}

fn write_handle(code: &mut Code, kernel: &Kernel, handle: &str, arguments: &str) {
    code.gap();
    code.docs(&kernel.comment, &summary(kernel));
    lines!(
        code,
        "///\n/// Launch it with [`{arguments}`].\n#[derive(Debug)]"
    );
    lines!(code, "pub struct {handle}(pub clbind::Kernel);");
    if let Some(size) = kernel.work_group_size {
        code.gap();
        code.block(&format!("impl {handle}"), |code| {
            code.summary(
                "The work-group size that the kernel requires. A launch that gives none uses it.",
            );
            lines!(code, "pub const WORK_GROUP_SIZE: [usize; 3] = {size:?};");
        });
    }
    code.gap();
    code.block(&format!("impl clbind::AsKernel for {handle}"), |code| {
        code.lines("type Signature = Self;\n\n#[inline]");
        code.block("fn as_kernel(&self) -> &clbind::Kernel", |code| {
            code.lines("&self.0")
        });
    });
}

fn write_arguments(code: &mut Code, kernel: &Kernel, handle: &str, name: &str, types: &TypeNames) {
    let parameters = &kernel.parameters;
    let fields = Scope::default().take_all(
        parameters.iter().map(|parameter| &*parameter.name),
        Case::Snake,
    );
    let forms = Vec::from_iter(
        parameters
            .iter()
            .zip(&fields)
            .map(|(parameter, field)| Form::of(&parameter.kind, field, types)),
    );
    let borrows = forms.iter().any(|form| form.ty.starts_with('&'));
    let (lifetime, elided) = if borrows { ("<'a>", "<'_>") } else { ("", "") };
    code.gap();
    code.summary(&format!("The arguments of [`{handle}`]."));
    code.lines("#[derive(Debug)]");
    code.block(&format!("pub struct {name}{lifetime}"), |code| {
        for ((parameter, field), form) in parameters.iter().zip(&fields).zip(&forms) {
            code.docs(&parameter.comment, &format!("`{}`", parameter.declaration));
            lines!(code, "pub {field}: {},", form.ty);
        }
    });
    code.gap();
    code.block(
        &format!("impl clbind::AsKernelArgs<(), {handle}> for {name}{elided}"),
        |code| {
            code.lines("#[inline]");
            code.block(
                "fn as_args(&self) -> impl AsRef<[clbind::Arg<'_>]>",
                |code| {
                    code.list(
                        "[",
                        &Vec::from_iter(forms.into_iter().map(|form| form.argument)),
                        "]",
                    );
                },
            );
        },
    );
}

/// A parameter in Rust.
struct Form {
    /// The type of its field.
    ty: String,
    /// The expression that makes the field an argument.
    argument: String,
}

impl Form {
    fn of(kind: &ParameterKind, field: &str, types: &TypeNames) -> Self {
        let element = |data: &Option<Data>, void: &str| {
            data.as_ref().map_or(void.to_owned(), |data| types.of(data))
        };
        let borrow = |writable: bool| if writable { "&'a mut " } else { "&'a " };
        let shared = format!("clbind::Arg::from(self.{field})");
        let by_reference = format!("clbind::KernelArg::as_arg(&self.{field})");
        let (ty, argument) = match kind {
            ParameterKind::Value(data) => {
                (types.of(data), format!("clbind::Arg::value(&self.{field})"))
            }
            ParameterKind::Global {
                element: data,
                writable,
            } => (
                format!(
                    "{}dyn typed::Global<{}>",
                    borrow(*writable),
                    element(data, "typed::Void")
                ),
                format!("self.{field}.as_pointer()"),
            ),
            ParameterKind::Local(data) => (
                format!("clbind::Local<{}>", element(data, "u8")),
                by_reference,
            ),
            ParameterKind::Image { writable: true } => {
                ("&'a mut clbind::Image".to_owned(), by_reference)
            }
            ParameterKind::Image { writable: false } => ("&'a clbind::Image".to_owned(), shared),
            ParameterKind::Sampler => ("&'a clbind::Sampler".to_owned(), shared),
            ParameterKind::Queue => ("&'a clbind::Queue".to_owned(), shared),
            ParameterKind::Pipe(packet) => (
                "&'a clbind::Pipe".to_owned(),
                format!("typed::pipe_of::<{}>(self.{field})", types.of(packet)),
            ),
        };
        Self { ty, argument }
    }
}
