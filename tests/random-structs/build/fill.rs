//! For each struct, a kernel that gives every field a value, and Rust that expects those values.

use crate::types::{Field, Struct, Type};
use fastrand::Rng;

/// The kernels, and the Rust functions.
pub fn programs(random: &mut Rng, structs: &[Struct]) -> (String, String) {
    let mut filler = Filler {
        random,
        structs,
        c: String::new(),
        rust: String::new(),
    };
    for (index, it) in structs.iter().enumerate() {
        filler.c += &format!("kernel void fill{index}(global S{index} *out) {{\n");
        filler.rust += &format!(
            "fn check{index}(queue: &Queue, kernels: &Kernels) -> TestResult {{
    let mut out = queue.context()?.buffer_from(&[S{index}::default(); 2])?;
    // SAFETY: the kernel writes the second element.
    unsafe {{ queue.launch_task(&kernels.fill{index}, Fill{index}Args {{ out: &mut out }})? }};
    let out = queue.read_vec(&out)?;
    assert!(bytemuck::bytes_of(&out[0]).iter().all(|byte| *byte == 0), \"S{index} is larger in Rust\");\n"
        );
        filler.fields(&it.fields, "out[1]", "out[1]", Holder::Struct);
        filler.c += "}\n";
        filler.rust += "    Ok(())\n}\n";
    }
    let checks = String::from_iter((0..structs.len()).map(|index| format!("check{index}, ")));
    let list = format!("const CHECKS: &[fn(&Queue, &Kernels) -> TestResult] = &[{checks}];\n");
    (filler.c, filler.rust + &list)
}

struct Filler<'a> {
    random: &'a mut Rng,
    structs: &'a [Struct],
    c: String,
    rust: String,
}

/// What the fields belong to in Rust, where a union's are methods.
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Struct,
    Union,
}

impl Filler<'_> {
    /// `c` and `rust` are expressions for what holds the fields.
    fn fields(&mut self, fields: &[Field], c: &str, rust: &str, holder: Holder) {
        for field in fields {
            match &field.ty {
                Type::Inline {
                    is_union: false,
                    fields,
                } if field.is_anonymous => self.fields(fields, c, rust, holder),
                Type::Inline { fields, .. } if field.is_anonymous => match holder {
                    Holder::Union => self.one_of(fields, c, rust),
                    Holder::Struct => {
                        self.one_of(fields, c, &format!("{rust}.{}", first_name(field)))
                    }
                },
                ty => {
                    let name = &field.name;
                    let call = if holder == Holder::Union { "()" } else { "" };
                    self.value(ty, &format!("{c}.{name}"), &format!("{rust}.{name}{call}"));
                }
            }
        }
    }

    fn one_of(&mut self, members: &[Field], c: &str, rust: &str) {
        let chosen = self.random.usize(..members.len());
        self.fields(&members[chosen..=chosen], c, rust, Holder::Union);
    }

    fn value(&mut self, ty: &Type, c: &str, rust: &str) {
        // The braces copy a vector out of a packed struct.
        let (value, found, expected) = match ty {
            Type::Array(element, len) => {
                return (0..*len).for_each(|i| {
                    self.value(element, &format!("{c}[{i}]"), &format!("{rust}[{i}]"))
                });
            }
            Type::Named(index) => {
                return self.fields(&self.structs[*index].fields, c, rust, Holder::Struct);
            }
            Type::Inline {
                is_union: false,
                fields,
            } => return self.fields(fields, c, rust, Holder::Struct),
            Type::Inline { fields, .. } => return self.one_of(fields, c, rust),
            Type::Bool => ("true".to_owned(), rust.to_owned(), "1u8".to_owned()),
            Type::Enum => {
                let member = if self.random.bool() { "LOW" } else { "HIGH" };
                (
                    member.to_owned(),
                    rust.to_owned(),
                    format!("Level::{member}"),
                )
            }
            Type::Scalar { rust: scalar, .. } => {
                let number = self.number(scalar);
                (
                    number.to_string(),
                    rust.to_owned(),
                    format!("{number}{scalar}"),
                )
            }
            Type::Vector {
                c: lane,
                rust: scalar,
                lanes,
            } => {
                let numbers = Vec::from_iter((0..*lanes).map(|_| self.number(scalar)));
                let list = |suffix| {
                    Vec::from_iter(numbers.iter().map(|number| format!("{number}{suffix}")))
                        .join(", ")
                };
                (
                    format!("({lane}{lanes})({})", list("")),
                    format!("*{{ {rust} }}"),
                    format!("[{}]", list(scalar)),
                )
            }
        };
        self.c += &format!("    {c} = {value};\n");
        self.rust += &format!("    expect({found}, {expected}, {c:?});\n");
    }

    /// A number that is not zero, and uses most of the bytes of the Rust type `scalar`.
    fn number(&mut self, scalar: &str) -> i64 {
        let bits = if scalar == "f32" {
            24
        } else {
            scalar[1..].parse().unwrap_or(8)
        };
        let number = self.random.i64(1..=i64::MAX >> (64 - bits));
        if scalar.starts_with('u') || self.random.bool() {
            number
        } else {
            -number
        }
    }
}

/// An anonymous union is a field with the name of its first member.
fn first_name(field: &Field) -> &str {
    match &field.ty {
        Type::Inline { fields, .. } if field.is_anonymous => first_name(&fields[0]),
        _ => &field.name,
    }
}
