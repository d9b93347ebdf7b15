//! The constant that embeds a program, and lists what the driver has to confirm of it.

use super::code::{Code, lines};
use super::constants::float_literal;
use crate::model::{Constant, Kernel, LayoutCheck, Program, Scalar, SourceFile, Value};
use crate::options::unsplit;
use crate::paths::relative;
use std::path::Path;

/// Writes the constant `name`. `command` is an expression, and `folder` is that of the output.
pub fn write(code: &mut Code, program: &Program, name: &str, command: &str, folder: &Path) {
    let file = |file: &SourceFile| {
        format!(
            "({:?}, include_bytes!({:?}))",
            file.name,
            relative(&file.path, folder)
        )
    };
    let pair = |(first, second): &(String, String)| format!("({first:?}, {second:?})");
    let string = |text: &String| format!("{text:?}");
    code.gap();
    code.nest(
        &format!("const {name}: typed::Source = typed::Source {{"),
        "};",
        |code| {
            lines!(code, "command: {command},");
            let mut list = |field: &str, items: Vec<String>| {
                if !items.is_empty() {
                    code.list(&format!("{field}: &["), &items, "],");
                }
            };
            list("files", program.files.iter().map(file).collect());
            list(
                "include_folders",
                program.include_folders.iter().map(string).collect(),
            );
            list(
                "computed_includes",
                program.computed_includes.iter().map(pair).collect(),
            );
            list(
                "defines",
                program.options.defines.iter().map(pair).collect(),
            );
            list(
                "undefines",
                program.options.undefines.iter().map(string).collect(),
            );
            list(
                "shadowing_macros",
                program.shadowing_macros.iter().map(string).collect(),
            );
            if !program.options.others.is_empty() {
                lines!(code, "options: {:?},", unsplit(&program.options.others));
            }
            lines!(code, "fingerprint: {:#018x},", fingerprint(&program.files));
            code.nest("checks: &[", "],", |code| {
                program
                    .layout_checks
                    .iter()
                    .for_each(|check| write_layout_check(code, check));
                program
                    .kernels
                    .iter()
                    .for_each(|kernel| write_kernel_check(code, kernel));
                program
                    .constants
                    .iter()
                    .for_each(|constant| write_constant_check(code, constant));
            });
            code.lines("..typed::Source::EMPTY");
        },
    );
}

/// FNV-1a of what is not white space or a byte order mark. clbind computes the same of the files
/// that it was compiled with, and so learns whether they have been edited.
fn fingerprint(files: &[SourceFile]) -> u64 {
    let texts = files.iter().map(|file| {
        file.text
            .strip_prefix("\u{FEFF}".as_bytes())
            .unwrap_or(&file.text)
    });
    let bytes = texts.flatten().filter(|byte| !byte.is_ascii_whitespace());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3)
    })
}

fn write_check(code: &mut Code, kind: &str, texts: &[&str], number: Option<u64>) {
    let arguments = texts.iter().map(|text| format!("{text:?}"));
    let arguments = Vec::from_iter(arguments.chain(number.map(|number| number.to_string())));
    code.list(&format!("typed::Check::{kind}("), &arguments, "),");
}

fn write_layout_check(code: &mut Code, check: &LayoutCheck) {
    match check {
        LayoutCheck::Size { owner, size } => write_check(code, "Size", &[owner], Some(*size)),
        LayoutCheck::Field {
            owner,
            path,
            c_type,
            offset,
        } => write_check(code, "Field", &[owner, path, c_type], Some(*offset)),
        LayoutCheck::Fields { owner, values } => {
            write_check(code, "NoOtherField", &[owner, values], None)
        }
        LayoutCheck::Enumerator { name, value } => {
            write_check(code, "Enumerator", &[name, &integer_literal(*value)], None)
        }
    }
}

fn write_kernel_check(code: &mut Code, kernel: &Kernel) {
    code.nest("typed::Check::Kernel {", "},", |code| {
        lines!(code, "name: {:?},", kernel.name);
        let parameters = kernel
            .parameters
            .iter()
            .map(|parameter| format!("({:?}, {:?})", parameter.c_type, parameter.name));
        code.list("parameters: &[", &Vec::from_iter(parameters), "],");
        lines!(code, "work_group_size: {:?},", kernel.work_group_size);
    });
}

fn write_constant_check(code: &mut Code, constant: &Constant) {
    let value = match constant.value {
        Value::Decimal(value) | Value::Hexadecimal(value) => integer_literal(value),
        // Nothing equals a NaN.
        Value::Float(value) if value.is_nan() => return,
        Value::Float(f64::INFINITY) => "INFINITY".to_owned(),
        Value::Float(f64::NEG_INFINITY) => "-INFINITY".to_owned(),
        Value::Float(value) if constant.scalar == Scalar::Float => {
            float_literal(value, Scalar::Float) + "f"
        }
        Value::Float(value) => float_literal(value, constant.scalar),
    };
    write_check(code, "Constant", &[&constant.name, &value], None);
}

/// `value` in C, where a decimal literal has to fit a `long` or say that it is unsigned.
fn integer_literal(value: i128) -> String {
    match i64::try_from(value.abs()) {
        Ok(_) => value.to_string(),
        Err(_) => format!("{value}UL"),
    }
}
