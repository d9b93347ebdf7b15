//! What the specification and the devices allow of a new image.

use super::Kind;
use super::shape::Shape;
use crate::objects::memory::flags::{HOST_ACCESS, KERNEL_ACCESS};
use crate::objects::support::check::{all_lack, if_answered, largest_limit, refuse_with_code};
use crate::raw::error::refuse;
use crate::{Context, Device, MemFlags, MemObject, MemObjectType, Result};

type Limit = fn(&Device) -> Result<u64>;

impl Kind {
    /// The name and the query of the limit of each coordinate that is used.
    #[inline]
    fn limits(self) -> Vec<(&'static str, Limit)> {
        macro_rules! limits {
            ($($name:literal: $getter:ident),*) => {
                vec![$(($name, |device| Ok(device.$getter()? as u64))),*]
            };
        }
        match self {
            Self::Plane => limits!("width": image2d_max_width, "height": image2d_max_height),
            Self::Volume => {
                limits!("width": image3d_max_width, "height": image3d_max_height, "depth": image3d_max_depth)
            }
            #[cfg(feature = "cl12")]
            Self::Line => limits!("width": image2d_max_width),
            #[cfg(feature = "cl12")]
            Self::LineArray => {
                limits!("width": image2d_max_width, "array size": image_max_array_size)
            }
            #[cfg(feature = "cl12")]
            Self::LineInBuffer => limits!("width": image_max_buffer_size),
            #[cfg(feature = "cl12")]
            Self::PlaneArray => {
                limits!("width": image2d_max_width, "height": image2d_max_height, "array size": image_max_array_size)
            }
            #[cfg(not(feature = "cl12"))]
            _ => Vec::new(),
        }
    }
}

impl Context {
    /// Refuses `what` if no device has images.
    #[inline]
    pub(crate) fn check_image_support(&self, what: &str) -> Result<()> {
        if all_lack(self.cached_devices(), Device::image_support)? {
            return refuse_with_code!(
                INVALID_OPERATION,
                "{what} needs a device with images, and the context has none"
            );
        }
        Ok(())
    }
}

impl Shape<'_> {
    /// Refuses an image that is larger than every device allows.
    #[inline]
    pub(super) fn check_extent(&self, context: &Context) -> Result<()> {
        context.check_image_support("an image")?;
        let kind = self.kind.name();
        for ((name, query), size) in self.kind.limits().into_iter().zip(self.extent) {
            let limit = largest_limit(context.cached_devices(), query)?;
            if size as u64 > limit {
                return refuse_with_code!(
                    INVALID_IMAGE_SIZE,
                    "the {name} of an {kind} is {size}, and the device's limit is {limit}"
                );
            }
        }
        Ok(())
    }

    /// Refuses `backing` unless this image, of `size` bytes in pixels of `pixel`, can lie in it.
    #[inline]
    pub(super) fn check_backing(
        &self,
        backing: &MemObject,
        flags: MemFlags,
        pixel: usize,
        size: usize,
    ) -> Result<()> {
        check_inherited(flags, backing.flags()?)?;
        match (backing.mem_type()?, self.kind) {
            (MemObjectType::BUFFER, _) => self.check_buffer(backing, pixel, size),
            (MemObjectType::IMAGE2D, Kind::Plane) => self.check_image(backing, pixel),
            (_, Kind::LineInBuffer) => refuse!(
                InvalidInput,
                "the pixels of a 1D buffer image must be those of a buffer"
            ),
            (other, kind) => refuse!(
                InvalidInput,
                "an {} cannot take its pixels from a {other:?}",
                kind.name()
            ),
        }
    }

    #[inline]
    fn check_buffer(&self, buffer: &MemObject, pixel: usize, size: usize) -> Result<()> {
        let available = buffer.memory().size();
        if size > available {
            return refuse!(
                OutOfBounds,
                "the image needs {size} bytes, but its buffer has {available}"
            );
        }
        let devices = buffer.memory().context.cached_devices();
        let mut start_alignment = 1;
        if self.kind != Kind::LineInBuffer {
            let (pitch_alignment, base_alignment) = self.alignments_in_buffer(devices)?;
            let pitch = self.row_pitch.max(self.extent[0] * pixel);
            let unit = pitch_alignment.saturating_mul(pixel);
            if !pitch.is_multiple_of(unit) {
                return refuse!(
                    InvalidInput,
                    "the row pitch of an image in a buffer is {pitch} bytes, and must be a multiple of {unit}"
                );
            }
            start_alignment = base_alignment;
        }
        let alignment = start_alignment.saturating_mul(pixel);
        if alignment.is_power_of_two() && !buffer.is_aligned_to(alignment) {
            return refuse!(
                InvalidInput,
                "the image needs its buffer's host memory to be aligned to {alignment} bytes"
            );
        }
        Ok(())
    }

    /// The pixels of which the row pitch and the host's address must be multiples, if a device has such images.
    #[inline]
    fn alignments_in_buffer(&self, devices: &[Device]) -> Result<(usize, usize)> {
        let mut alignments = (1, 1);
        let mut is_offered = false;
        for device in devices {
            let Some(extensions) = if_answered(device.extension_list())? else {
                return Ok((1, 1));
            };
            let has = |name: &str| extensions.iter().any(|other| other == name);
            // This extension brings rules of its own, which can be looser.
            if has("cl_ext_image_requirements_info") {
                return Ok((1, 1));
            }
            // `cl_khr_image2d_from_buffer` has the same queries as OpenCL 2.0, and zero means no support.
            let ask = |query| if_answered(device.device_info(query).unsigned::<u32>());
            let pitch = ask(IMAGE_PITCH_ALIGNMENT)?;
            let base = ask(IMAGE_BASE_ADDRESS_ALIGNMENT)?;
            is_offered |= pitch != Some(0) || has("cl_khr_image2d_from_buffer");
            alignments.0 = alignments.0.max(pitch.unwrap_or(1) as usize);
            alignments.1 = alignments.1.max(base.unwrap_or(1) as usize);
        }
        if self.kind != Kind::Plane || !is_offered {
            return refuse!(
                Unsupported,
                "no device of the context can make an {} of a buffer",
                self.kind.name()
            );
        }
        Ok(alignments)
    }

    /// An image over an image may differ from it only in the order of the channels.
    #[inline]
    fn check_image(&self, image: &MemObject, pixel: usize) -> Result<()> {
        // SAFETY: `image` is a live image of that context, and the wrapper is only queried.
        let other = unsafe { super::Image::from_raw(&image.memory().context, image.0.raw())? };
        if other.extent != self.extent || other.pixel != pixel {
            return refuse!(
                InvalidInput,
                "an image of {:?} pixels of {pixel} bytes cannot lie in one of {:?} pixels of {} bytes",
                self.extent,
                other.extent,
                other.pixel
            );
        }
        Ok(())
    }
}

/// `CL_DEVICE_IMAGE_PITCH_ALIGNMENT`, which drivers answer whichever features are compiled in.
const IMAGE_PITCH_ALIGNMENT: u32 = 0x104A;
/// `CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT`, likewise.
const IMAGE_BASE_ADDRESS_ALIGNMENT: u32 = 0x104B;

/// An image may narrow the access that its memory allows, but not widen it or move the memory.
#[inline]
fn check_inherited(flags: MemFlags, of_memory: MemFlags) -> Result<()> {
    let kernel = flags.intersection(KERNEL_ACCESS);
    let kernel_limit = of_memory.intersection(MemFlags::READ_ONLY | MemFlags::WRITE_ONLY);
    let host = flags.intersection(HOST_ACCESS);
    #[cfg(feature = "cl12")]
    let host = host.difference(MemFlags::HOST_NO_ACCESS);
    let host_limit = of_memory.intersection(HOST_ACCESS);
    let widens = |given: MemFlags, limit: MemFlags| !limit.is_empty() && !limit.contains(given);
    if widens(kernel, kernel_limit)
        || widens(host, host_limit)
        || flags.contains(MemFlags::ALLOC_HOST_PTR)
    {
        return refuse!(
            InvalidInput,
            "an image with {flags:?} cannot lie in memory with {of_memory:?}"
        );
    }
    Ok(())
}
