//! Kernels and their parameters.

use super::compiler::Compiler;
use super::of_kind;
use super::spelling::{Qualifiers, Space};
use super::types::{Odd, Types};
use crate::Result;
use crate::clang::{Cursor, Number, Type};
use crate::model::{Kernel, Parameter, ParameterKind};
use crate::options::is_in_identifier;
use clang_sys::*;
use std::collections::HashMap;

/// A kernel that the program defines.
pub struct Declared<'u> {
    pub name: String,
    /// Its prototypes, and last its definition.
    declarations: Vec<Cursor<'u>>,
    /// The three expressions of its `reqd_work_group_size`, or none.
    work_group_size: Vec<String>,
}

/// The kernels among `cursors`. Libclang tells what is a kernel only when it prints a declaration.
pub fn find<'u>(cursors: &[Cursor<'u>]) -> Vec<Declared<'u>> {
    let mut prototypes = HashMap::<String, Vec<Cursor>>::new();
    let mut kernels = Vec::new();
    for function in of_kind(cursors, CXCursor_FunctionDecl) {
        let name = function.name();
        let declarations = prototypes.entry(name.clone()).or_default();
        declarations.push(function);
        if !function.is_definition() {
            continue;
        }
        let declarations = std::mem::take(declarations);
        let printed = String::from_iter(declarations.iter().map(|cursor| cursor.printed() + ";"));
        let outside_strings = printed.split('"').step_by(2);
        let mut words = outside_strings.flat_map(|text| text.split(|c| !is_in_identifier(c)));
        if words.any(|word| matches!(word, "kernel" | "__kernel")) {
            let size = printed.split_once("reqd_work_group_size(");
            let work_group_size = size.map_or(Vec::new(), |(_, rest)| arguments(rest));
            kernels.push(Declared {
                name,
                declarations,
                work_group_size,
            });
        }
    }
    kernels
}

/// The arguments of a call, from the text after its opening parenthesis.
fn arguments(text: &str) -> Vec<String> {
    let mut arguments = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (index, character) in text.char_indices() {
        match character {
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            ',' | ')' if depth == 0 => {
                arguments.push(text[start..index].trim().to_owned());
                start = index + 1;
                if character == ')' {
                    break;
                }
            }
            _ => {}
        }
    }
    arguments
}

/// The required size of each kernel. Clang 14 prints its numbers, and later versions its expressions.
pub fn work_group_sizes(
    kernels: &[Declared],
    compiler: &Compiler,
) -> Result<Vec<std::result::Result<Option<[u64; 3]>, Odd>>> {
    let texts = kernels.iter().flat_map(|kernel| &kernel.work_group_size);
    let expressions = Vec::from_iter(texts.filter(|text| text.parse::<u64>().is_err()).cloned());
    let values = compiler.evaluate(&expressions, |_, number| match number {
        Number::Integer(value) => u64::try_from(value).ok(),
        Number::Float(_) => None,
    })?;
    let values = HashMap::<_, _>::from_iter(expressions.iter().zip(values));
    let size_of = |kernel: &Declared| {
        let texts = kernel.work_group_size.iter();
        match Vec::from_iter(texts.map(|text| text.parse().ok().or_else(|| values[text])))[..] {
            [] => Ok(None),
            [Some(x), Some(y), Some(z)] => Ok(Some([x, y, z])),
            _ => Err("its required work-group size could not be evaluated".to_owned()),
        }
    };
    Ok(kernels.iter().map(size_of).collect())
}

pub fn read<'u>(
    kernel: &Declared<'u>,
    work_group_size: std::result::Result<Option<[u64; 3]>, Odd>,
    types: &mut Types<'u, '_>,
) -> std::result::Result<Kernel, Odd> {
    let definition = kernel.declarations[kernel.declarations.len() - 1];
    let mut parameters = Vec::new();
    for cursor in definition.parameters() {
        let name = cursor.name();
        let odd = |cause| format!("in its parameter `{name}`, {cause}");
        let kind = parameter_kind(cursor.ty(), types).map_err(odd)?;
        let spell = |name| {
            let spelled = types.spell_parameter(cursor.ty(), name);
            spelled.ok_or_else(|| odd("a type has no name".to_owned()))
        };
        parameters.push(Parameter {
            comment: types.comments.of(cursor),
            declaration: spell(&name)?,
            c_type: spell("")?,
            kind,
            name,
        });
    }
    let mut comments = kernel
        .declarations
        .iter()
        .rev()
        .map(|cursor| types.comments.of(*cursor));
    Ok(Kernel {
        name: kernel.name.clone(),
        comment: comments
            .find(|comment| !comment.0.is_empty())
            .unwrap_or_default(),
        parameters,
        work_group_size: work_group_size?,
    })
}

fn parameter_kind<'u>(
    ty: Type<'u>,
    types: &mut Types<'u, '_>,
) -> std::result::Result<ParameterKind, Odd> {
    if let Some((target, qualifiers)) = Qualifiers::of_target(ty) {
        let element = types.pointee(target)?;
        return match qualifiers.space {
            Some(Space::Local) => Ok(ParameterKind::Local(element)),
            Some(space) => {
                let writable = space == Space::Global && !qualifiers.is_const;
                Ok(ParameterKind::Global { element, writable })
            }
            None => Err("a pointer has no address space".to_owned()),
        };
    }
    let canonical = ty.canonical();
    Ok(match canonical.kind() {
        CXType_OCLImage1dRO..=CXType_OCLImage3dRO => ParameterKind::Image { writable: false },
        CXType_OCLImage1dWO..=CXType_OCLImage3dRW => ParameterKind::Image { writable: true },
        CXType_OCLSampler => ParameterKind::Sampler,
        CXType_OCLQueue => ParameterKind::Queue,
        CXType_Pipe => ParameterKind::Pipe(types.packet(canonical)?),
        _ => ParameterKind::Value(types.sized(ty)?),
    })
}
