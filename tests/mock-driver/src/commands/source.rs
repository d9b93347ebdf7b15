//! Just enough reading of OpenCL C to know kernels and their parameters. No comments, no macros.

use clbind::sys::*;

/// Each takes two global pointers.
pub(super) const BUILT_IN_KERNELS: [&str; 2] = ["mock_copy", "mock_blur"];

#[derive(Clone)]
pub(super) struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone)]
pub(super) struct Parameter {
    pub name: String,
    pub type_name: String,
    pub address_space: cl_kernel_arg_address_qualifier,
    pub access: cl_kernel_arg_access_qualifier,
    pub qualifiers: cl_kernel_arg_type_qualifier,
}

pub(super) fn kernels(source: &str) -> Vec<Signature> {
    let declarations = source.split("kernel void ").skip(1);
    let signatures = declarations.filter_map(|declaration| {
        let (name, rest) = declaration.split_once('(')?;
        let parameters = rest.split_once(')')?.0.split(',');
        Some(Signature {
            name: name.trim().into(),
            parameters: parameters.filter_map(parameter).collect(),
        })
    });
    signatures.collect()
}

fn parameter(text: &str) -> Option<Parameter> {
    let spaced = text.replace('*', " * ");
    let mut words: Vec<_> = spaced.split_whitespace().collect();
    let mut parameter = Parameter {
        name: words.pop().filter(|&name| name != "void")?.into(),
        type_name: String::new(),
        address_space: CL_KERNEL_ARG_ADDRESS_PRIVATE,
        access: CL_KERNEL_ARG_ACCESS_NONE,
        qualifiers: CL_KERNEL_ARG_TYPE_NONE,
    };
    for word in words {
        match word.trim_start_matches("__") {
            "global" => parameter.address_space = CL_KERNEL_ARG_ADDRESS_GLOBAL,
            "constant" => parameter.address_space = CL_KERNEL_ARG_ADDRESS_CONSTANT,
            "local" => parameter.address_space = CL_KERNEL_ARG_ADDRESS_LOCAL,
            "read_only" => parameter.access = CL_KERNEL_ARG_ACCESS_READ_ONLY,
            "write_only" => parameter.access = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
            "read_write" => parameter.access = CL_KERNEL_ARG_ACCESS_READ_WRITE,
            "const" if text.contains('*') => parameter.qualifiers |= CL_KERNEL_ARG_TYPE_CONST,
            "const" => {}
            "restrict" => parameter.qualifiers |= CL_KERNEL_ARG_TYPE_RESTRICT,
            "volatile" => parameter.qualifiers |= CL_KERNEL_ARG_TYPE_VOLATILE,
            "pipe" => parameter.qualifiers |= CL_KERNEL_ARG_TYPE_PIPE,
            "unsigned" => parameter.type_name += "u",
            "struct" => parameter.type_name += "struct ",
            word => parameter.type_name += word,
        }
    }
    let is_pipe = parameter.qualifiers & CL_KERNEL_ARG_TYPE_PIPE != 0;
    if is_pipe || parameter.type_name.starts_with("image") {
        parameter.address_space = CL_KERNEL_ARG_ADDRESS_GLOBAL;
        if parameter.access == CL_KERNEL_ARG_ACCESS_NONE {
            parameter.access = CL_KERNEL_ARG_ACCESS_READ_ONLY;
        }
    }
    Some(parameter)
}
