//! A kernel's declared parameters, and whether an argument fits one.

use super::argument::{ArgType, Class};
use super::built_in_type::BuiltIn;
use crate::objects::program::Language;
use crate::objects::vector::built_in;
use crate::raw::error::refuse;
use crate::{KernelHandle, Result};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

pub(super) struct Parameter {
    /// `None` where the driver has no argument info, or checks are off.
    pub(super) declared: Option<Declaration>,
    /// The type that was last found to fit, or null. It spares later launches the check.
    accepted: AtomicPtr<ArgType>,
    /// Whether the declaration rules out writing through it.
    pub(super) read_only: bool,
    /// Whether its type in the source has another name than those of images and samplers.
    pub(super) is_named_otherwise: bool,
}

/// What the driver tells of a parameter. For SPIR-V, some drivers tell only a part.
pub(super) struct Declaration {
    /// Empty if it is not known.
    pub(super) name: String,
    space: Space,
    /// As OpenCL C spells it, such as `float4*`. Empty if it is not known.
    type_name: String,
    language: Language,
    /// The bytes of a pointer on the kernel's devices, or zero if that is not known.
    address_size: usize,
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
    Unknown,
}

impl Parameter {
    fn new(declared: Option<Declaration>, read_only: bool) -> Self {
        Self {
            is_named_otherwise: matches!(&declared, Some(declared) if declared.language == Language::OpenClC
                && !declared.type_name.is_empty() && declared.type_name != "sampler_t" && declared.image_kind().is_none()),
            declared,
            accepted: AtomicPtr::new(std::ptr::null_mut()),
            read_only,
        }
    }

    #[inline(always)]
    pub(super) fn has_accepted(&self, given: &'static ArgType) -> bool {
        std::ptr::eq(self.accepted.load(Relaxed), given) || self.has_accepted_same(given)
    }

    /// Two launches in a program can have different addresses for one type. The latest one is kept,
    /// so that a loop passes through here once.
    #[inline(never)]
    fn has_accepted_same(&self, given: &'static ArgType) -> bool {
        let is_same = self
            .accepted()
            .is_some_and(|accepted| accepted.is_same(given));
        if is_same {
            self.accept(given);
        }
        is_same
    }

    fn accepted(&self) -> Option<&'static ArgType> {
        // SAFETY: the pointer is null, or was made from a reference to a constant.
        unsafe { self.accepted.load(Relaxed).as_ref() }
    }

    pub(super) fn accept(&self, given: &'static ArgType) {
        self.accepted
            .store(std::ptr::from_ref(given).cast_mut(), Relaxed);
    }

    pub(super) fn read_all(kernel: &KernelHandle) -> Result<Vec<Self>> {
        #[cfg(feature = "cl12")]
        let address_size = address_size(kernel)?;
        let mut parameters = Vec::new();
        for _index in 0..kernel.num_args()? {
            #[cfg(feature = "cl12")]
            parameters.push(Self::read(kernel, _index, address_size)?);
            #[cfg(not(feature = "cl12"))]
            parameters.push(Self::new(None, false));
        }
        Ok(parameters)
    }

    #[cfg(feature = "cl12")]
    fn read(kernel: &KernelHandle, index: u32, address_size: usize) -> Result<Self> {
        use crate::objects::support::check::if_answered;
        use crate::sys;
        let number = |query| if_answered(kernel.kernel_arg_info(index, query).unsigned::<u32>());
        let address = number(sys::CL_KERNEL_ARG_ADDRESS_QUALIFIER)?;
        let type_name = if_answered(kernel.arg_type_name(index))?.unwrap_or_default();
        if address.is_none() && type_name.is_empty() {
            return Ok(Self::new(None, false));
        }
        let qualifiers = kernel.kernel_arg_info(index, sys::CL_KERNEL_ARG_TYPE_QUALIFIER);
        let qualifiers = if_answered(qualifiers.unsigned::<u64>())?.unwrap_or(0);
        let space = match address {
            #[cfg(feature = "cl20")]
            _ if qualifiers & sys::CL_KERNEL_ARG_TYPE_PIPE != 0 => Space::Pipe,
            Some(sys::CL_KERNEL_ARG_ADDRESS_GLOBAL) => Space::Global,
            Some(sys::CL_KERNEL_ARG_ADDRESS_CONSTANT) => Space::Constant,
            Some(sys::CL_KERNEL_ARG_ADDRESS_LOCAL) => Space::Local,
            Some(sys::CL_KERNEL_ARG_ADDRESS_PRIVATE) => Space::Private,
            _ => Space::Unknown,
        };
        let read_only = space == Space::Constant
            || type_name == "sampler_t"
            || qualifiers & sys::CL_KERNEL_ARG_TYPE_CONST != 0
            || matches!(
                number(sys::CL_KERNEL_ARG_ACCESS_QUALIFIER)?,
                Some(sys::CL_KERNEL_ARG_ACCESS_READ_ONLY)
            );
        let declared = Some(Declaration {
            name: if_answered(kernel.arg_name(index))?.unwrap_or_default(),
            space,
            type_name,
            language: kernel.0.state().program.0.state().language,
            address_size,
        });
        Ok(Self::new(declared, read_only))
    }

    /// Refuses bytes that are not as many as a built-in type has. Some drivers would read past them.
    pub(super) fn check_size(&self, given: usize) -> Result<()> {
        if given == 0 {
            return refuse!(KernelArgument, "it has 0 bytes");
        }
        if let Some(declared) = &self.declared
            && let Some(BuiltIn { size, .. }) = declared.element()
            && size != given
        {
            return refuse!(KernelArgument, "it has {given} bytes instead of {size}");
        }
        Ok(())
    }

    pub(super) fn is_constant(&self) -> bool {
        matches!(&self.declared, Some(declared) if declared.space == Space::Constant)
    }

    /// What messages call the argument at `index`, which is this parameter's.
    #[cold]
    pub(super) fn label(&self, index: usize) -> String {
        match &self.declared {
            Some(Declaration { name, .. }) if !name.is_empty() => {
                format!("argument {index} (`{name}`)")
            }
            _ => format!("argument {index}"),
        }
    }

    /// Takes `resolved` as the type if it is an image's. A driver may tell only a typedef of that.
    #[inline]
    pub(super) fn resolve_image(&mut self, resolved: &str) {
        if let Some(declared) = &mut self.declared
            && let Some(("read_only" | "write_only" | "read_write", image)) =
                resolved.split_once(' ')
            && image.starts_with("image")
        {
            declared.type_name = image.to_owned();
        }
    }

    #[inline]
    pub(super) fn forget_type(&mut self) {
        self.declared = None;
    }
}

/// The bytes of a pointer on all of the context's devices, or zero if they differ or do not tell.
#[cfg(feature = "cl12")]
fn address_size(kernel: &KernelHandle) -> Result<usize> {
    let mut common = None;
    for device in kernel.0.state().program.cached_context().cached_devices() {
        let bits = crate::objects::support::check::if_answered(device.address_bits())?.unwrap_or(0);
        if common.unwrap_or(bits) != bits {
            return Ok(0);
        }
        common = Some(bits);
    }
    Ok(common.unwrap_or(0) as usize / 8)
}

impl Declaration {
    #[inline]
    pub(super) fn accepts(&self, argument: &ArgType) -> bool {
        if self.type_name.is_empty() {
            return self.space_allows(argument.class);
        }
        let (base, is_pointer) = self.base_name();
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
            | (Class::Value, Space::Private) => self.element_fits(argument),
            (Class::Global | Class::Local, Space::Unknown) if is_pointer => {
                self.element_fits(argument)
            }
            #[cfg(feature = "cl20")]
            (Class::Pipe, Space::Pipe) => self.element_fits(argument),
            #[cfg(feature = "cl20")]
            (Class::Pipe, Space::Unknown) if !is_pointer => self.element_fits(argument),
            (Class::Value, Space::Unknown) => !is_pointer && self.element_fits(argument),
            (Class::Bytes, Space::Private) => true,
            (Class::Bytes, Space::Unknown) => !is_pointer,
            // What is left can only be right through a typedef.
            (Class::Image(_), Space::Global)
            | (Class::Sampler, Space::Private)
            | (_, Space::Unknown) => !is_pointer && self.element().is_none(),
            _ => false,
        }
    }

    /// Whether the address space alone allows an argument of this class.
    #[inline]
    fn space_allows(&self, class: Class) -> bool {
        match class {
            Class::Value | Class::Bytes => self.space == Space::Private,
            Class::Global => self.space == Space::Global || self.space == Space::Constant,
            Class::Local => self.space == Space::Local,
            #[cfg(feature = "cl20")]
            Class::HostQueue | Class::OtherPipe => false,
            // Drivers disagree on the address space of the opaque types.
            _ => self.space != Space::Local,
        }
    }

    /// The name of the type without one `*`, and whether it had that.
    #[inline]
    fn base_name(&self) -> (&str, bool) {
        let name = &*self.type_name;
        match name.strip_suffix("*") {
            Some(target) => (target.trim_ascii_end(), true),
            None => (name.strip_prefix("pipe ").unwrap_or(name), false),
        }
    }

    /// The type of the value, of the pipe's packets or of what the pointer points to, if it is built in.
    #[inline]
    fn element(&self) -> Option<BuiltIn> {
        match self.base_name() {
            (base, _) if base.ends_with("*") => BuiltIn::of_size(self.address_size),
            // A module that was made with untyped pointers has bytes in place of what they point to.
            ("char" | "uchar", true) if self.language == Language::Il => None,
            (base, _) => BuiltIn::parse(base, self.address_size),
        }
    }

    /// Whether elements of the Rust type can be the declared ones. Unknown names pass.
    #[inline]
    fn element_fits(&self, argument: &ArgType) -> bool {
        let Some(declared) = self.element() else {
            return true;
        };
        let (Some((scalar, lanes)), Some((given, given_lanes))) =
            (declared.vector, built_in((argument.id)()))
        else {
            // An array or a struct of the user's can stand for a built-in type of its size.
            return argument.size == declared.size && !argument.is_misaligned;
        };
        // SPIR-V's integers have no sign, so a driver has to guess one.
        let has_sign = self.language == Language::OpenClC;
        lanes == given_lanes
            && (scalar == given
                // Text and raw data are bytes in Rust, and `char` in C.
                || (scalar == "char" && given == "uchar" && lanes == 1 && argument.class != Class::Value)
                // Rust has no half of its own, so its bits will do.
                || (scalar == "half" && given == "ushort")
                || (!has_sign && without_sign(scalar) == without_sign(given)))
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

#[inline]
fn without_sign(scalar: &str) -> &str {
    scalar.strip_prefix("u").unwrap_or(scalar)
}

impl std::fmt::Display for Declaration {
    #[inline]
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let space = match self.space {
            Space::Pipe => "pipe ",
            _ if self.image_kind().is_some() => "",
            Space::Private if self.type_name.is_empty() => "private ",
            Space::Private | Space::Unknown => "",
            Space::Global => "global ",
            Space::Constant => "constant ",
            Space::Local => "local ",
        };
        match &*self.type_name {
            "" => f.write_str(space.trim_ascii_end()),
            name => write!(f, "{space}{name}"),
        }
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
            Class::Global if self.is_misaligned => write!(
                f,
                "a buffer of `{name}` whose host memory is not aligned to {} bytes",
                self.size
            ),
            Class::Global => write!(f, "a buffer of `{name}`"),
            Class::Local => write!(f, "local memory of `{name}`"),
            Class::Image(kind) => write!(f, "an `{}_t`", kind.name()),
            Class::Sampler => f.write_str("a sampler"),
            #[cfg(feature = "cl20")]
            Class::Pipe => write!(f, "a pipe of `{name}`"),
            #[cfg(feature = "cl20")]
            Class::OtherPipe => write!(f, "a pipe whose packets are not `{name}`"),
            #[cfg(feature = "cl20")]
            Class::Queue => f.write_str("an on-device queue"),
            #[cfg(feature = "cl20")]
            Class::HostQueue => f.write_str("a queue that is not on-device"),
        }
    }
}
