//! A kernel's declared parameters, and whether an argument fits one.

use super::argument::{ArgType, Class};
use crate::objects::vector::{SCALARS, built_in};
use crate::{KernelHandle, Result};

#[derive(Clone)]
pub(crate) struct Parameter {
    /// `None` where the driver has no argument info, or checks are off.
    pub(super) declared: Option<Declaration>,
    /// The type that was last found to fit, which spares later launches the check.
    pub(super) accepted: Option<&'static ArgType>,
    /// Whether the declaration rules out writing through it.
    pub(super) read_only: bool,
}

#[derive(Clone)]
pub(super) struct Declaration {
    pub(super) name: String,
    space: Space,
    /// As OpenCL C spells it, such as `float4*`.
    type_name: String,
}

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(
    not(feature = "cl20"),
    allow(
        dead_code,
        reason = "argument info came with OpenCL 1.2, pipes with 2.0"
    )
)]
enum Space {
    Private,
    Global,
    Constant,
    Local,
    Pipe,
}

impl Parameter {
    pub(super) fn read_all(kernel: &KernelHandle) -> Result<Vec<Self>> {
        let mut parameters = Vec::new();
        for _index in 0..kernel.num_args()? {
            let unknown = Self {
                declared: None,
                accepted: None,
                read_only: false,
            };
            #[cfg(feature = "cl12")]
            let unknown = Self::read(kernel, _index)?.unwrap_or(unknown);
            parameters.push(unknown);
        }
        Ok(parameters)
    }

    #[cfg(feature = "cl12")]
    fn read(kernel: &KernelHandle, index: u32) -> Result<Option<Self>> {
        // Any part may be missing: for SPIR-V, some drivers have the type but not all the rest.
        match Self::read_declared(kernel, index) {
            Err(error)
                if error.kind() == crate::ErrorKind::Unsupported
                    || error.code() == Some(crate::ErrorCode::KERNEL_ARG_INFO_NOT_AVAILABLE) =>
            {
                Ok(None)
            }
            read => read.map(Some),
        }
    }

    #[cfg(feature = "cl12")]
    fn read_declared(kernel: &KernelHandle, index: u32) -> Result<Self> {
        use crate::{KernelArgAccessQualifier, KernelArgAddressQualifier, KernelArgTypeQualifier};
        let type_name = kernel.arg_type_name(index)?;
        let qualifiers = kernel.arg_type_qualifier(index)?;
        let space = match kernel.arg_address_qualifier(index)? {
            #[cfg(feature = "cl20")]
            _ if qualifiers.contains(KernelArgTypeQualifier::PIPE) => Space::Pipe,
            KernelArgAddressQualifier::GLOBAL => Space::Global,
            KernelArgAddressQualifier::CONSTANT => Space::Constant,
            KernelArgAddressQualifier::LOCAL => Space::Local,
            _ => Space::Private,
        };
        let read_only = space == Space::Constant
            || type_name == "sampler_t"
            || qualifiers.contains(KernelArgTypeQualifier::CONST)
            || kernel.arg_access_qualifier(index)? == KernelArgAccessQualifier::READ_ONLY;
        let declared = Some(Declaration {
            name: kernel.arg_name(index)?,
            space,
            type_name,
        });
        Ok(Self {
            declared,
            accepted: None,
            read_only,
        })
    }

    /// Refuses bytes that are not as many as a built-in type has. Some drivers would read past them.
    pub(super) fn check_size(&self, given: usize) -> Result<()> {
        match self
            .declared
            .as_ref()
            .and_then(|declared| parse_built_in(&declared.type_name))
        {
            Some((.., size)) if size != given => {
                crate::raw::error::refuse!(KernelArgument, "it has {given} bytes instead of {size}")
            }
            _ => Ok(()),
        }
    }

    #[inline]
    pub(super) fn forget_type(&mut self) {
        self.declared = None;
    }
}

/// The program cache's form: space, access, type and name between tabs, or nothing if undeclared.
#[cfg(feature = "cache")]
impl Parameter {
    const SPACES: [(Space, &str); 5] = [
        (Space::Private, "private"),
        (Space::Global, "global"),
        (Space::Constant, "constant"),
        (Space::Local, "local"),
        (Space::Pipe, "pipe"),
    ];

    pub(crate) fn to_line(&self) -> String {
        self.declared.as_ref().map_or(String::new(), |declared| {
            let (space, access) = (
                Self::SPACES[declared.space as usize].1,
                if self.read_only { "const" } else { "mutable" },
            );
            [space, access, &declared.type_name, &declared.name].join("\t")
        })
    }

    pub(crate) fn from_line(line: &str) -> Option<Self> {
        let (declared, read_only) = match *line.split('\t').collect::<Vec<_>>() {
            [""] => (None, false),
            [space, access, type_name, name] => {
                let space = Self::SPACES.iter().find(|(_, word)| *word == space)?.0;
                (
                    Some(Declaration {
                        name: name.into(),
                        space,
                        type_name: type_name.into(),
                    }),
                    access == "const",
                )
            }
            _ => return None,
        };
        Some(Self {
            declared,
            accepted: None,
            read_only,
        })
    }
}

impl Declaration {
    #[inline]
    pub(super) fn accepts(&self, argument: &ArgType) -> bool {
        let (mut base, mut is_pointer) = (&*self.type_name, false);
        while let Some(target) = base.strip_suffix("*") {
            (base, is_pointer) = (target.trim_ascii_end(), true);
        }
        let image = self.image_kind();
        match (argument.class, self.space) {
            // Drivers disagree on the address space of images, so a known name decides alone.
            (Class::Image(kind), _) if image.is_some() => image == Some(kind.name()),
            _ if image.is_some() => false,
            (class, _) if base == "sampler_t" => class == Class::Sampler,
            #[cfg(feature = "cl20")]
            (class, _) if base == "queue_t" => class == Class::Queue,
            (Class::Global, Space::Global | Space::Constant)
            | (Class::Local, Space::Local)
            | (Class::Value, Space::Private) => element_fits(base, argument),
            #[cfg(feature = "cl20")]
            (Class::Pipe, Space::Pipe) => element_fits(base.trim_start_matches("pipe "), argument),
            (Class::Bytes, Space::Private) => true,
            // What is left can only be right through a typedef.
            (Class::Image(_), Space::Global) | (Class::Sampler, Space::Private) => {
                !is_pointer && parse_built_in(base).is_none()
            }
            _ => false,
        }
    }

    /// The kind of image that it is, if any. A depth image counts as its plain kind.
    #[inline]
    fn image_kind(&self) -> Option<&'static str> {
        // Some drivers put the access qualifier first.
        let name = self.type_name.rsplit(' ').next()?;
        Some(match name.strip_prefix("image")? {
            "1d_t" => "image1d",
            "1d_array_t" => "image1d_array",
            "1d_buffer_t" => "image1d_buffer",
            "2d_t" | "2d_depth_t" | "2d_msaa_t" | "2d_msaa_depth_t" => "image2d",
            "2d_array_t" | "2d_array_depth_t" | "2d_array_msaa_t" | "2d_array_msaa_depth_t" => {
                "image2d_array"
            }
            "3d_t" => "image3d",
            _ => return None,
        })
    }
}

/// Whether elements of the Rust type can be those that `declared` names. Unknown names pass.
#[inline]
fn element_fits(declared: &str, argument: &ArgType) -> bool {
    let Some((scalar, lanes, size)) = parse_built_in(declared) else {
        return true;
    };
    match built_in((argument.id)()) {
        // Rust has no half of its own, so its bits will do.
        Some(given) => given == (scalar, lanes) || (scalar == "half" && given == ("ushort", lanes)),
        // An array or a struct of the user's can stand for a built-in type of its size.
        None => argument.size == size,
    }
}

/// The scalar, lanes and size of a built-in type such as `float4` or `unsigned int`.
fn parse_built_in(name: &str) -> Option<(&'static str, usize, usize)> {
    let name = name
        .trim_start_matches("const ")
        .trim_start_matches("volatile ");
    for &(scalar, size) in SCALARS {
        let suffix = match (name.strip_prefix("unsigned "), scalar.strip_prefix("u")) {
            (Some(name), Some(signed)) => name.strip_prefix(signed),
            _ => name.strip_prefix(scalar),
        };
        let (lanes, stored) = match suffix {
            Some("") => (1, 1),
            Some("2") => (2, 2),
            Some("3") => (3, 4),
            Some("4") => (4, 4),
            Some("8") => (8, 8),
            Some("16") => (16, 16),
            _ => continue,
        };
        return Some((scalar, lanes, size * stored));
    }
    None
}

impl std::fmt::Display for Declaration {
    #[inline]
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let space = match self.space {
            Space::Pipe => "pipe ",
            _ if self.image_kind().is_some() => "",
            Space::Private => "",
            Space::Global => "global ",
            Space::Constant => "constant ",
            Space::Local => "local ",
        };
        write!(f, "{space}{}", self.type_name)
    }
}

impl std::fmt::Display for ArgType {
    #[inline]
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = match built_in((self.id)()) {
            Some((scalar, lanes @ 2..)) => format!("{scalar}{lanes}"),
            _ => (self.name)().into(),
        };
        match self.class {
            Class::Value => write!(f, "a value of type `{name}`"),
            Class::Bytes => f.write_str("a value given as bytes"),
            Class::Global => write!(f, "a buffer of `{name}`"),
            Class::Local => write!(f, "local memory of `{name}`"),
            Class::Image(kind) => write!(f, "an `{}_t`", kind.name()),
            Class::Sampler => f.write_str("a sampler"),
            #[cfg(feature = "cl20")]
            Class::Pipe => write!(f, "a pipe of `{name}`"),
            #[cfg(feature = "cl20")]
            Class::Queue => f.write_str("an on-device queue"),
            #[cfg(feature = "cl20")]
            Class::HostQueue => f.write_str("a queue that is not on-device"),
        }
    }
}
