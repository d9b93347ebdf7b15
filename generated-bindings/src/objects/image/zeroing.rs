//! The command that zeroes an image. Ordering decides when it runs.

use crate::objects::memory::LARGEST_COPIED_ZEROS;
use crate::objects::order::{Timeline, Tracker, Zeroing, ZeroingStep, enqueue};
use crate::{ChannelDataType, ChannelOrder, Context, ImageFormat, Result, sys};
use std::ops::Range;
use std::sync::Arc;

/// How to zero one image. It is used only while the image is alive.
struct ImageZeroing {
    context: Context,
    /// The address of the `cl_mem`.
    image: usize,
    extent: [usize; 3],
}

/// Whether a new image of `size` bytes can be zeroed by a fill, and is large enough to gain from that.
#[inline]
pub(super) fn can_zero_by_fill(context: &Context, format: ImageFormat, size: usize) -> bool {
    use {ChannelDataType as Type, ChannelOrder as Order};
    // A fill need not write the bits that belong to no channel.
    let has_padding = matches!(
        format.channel_data_type,
        Type::UNORM_SHORT_555 | Type::UNORM_INT_101010
    ) || !matches!(
        format.channel_order,
        Order::R | Order::RG | Order::RGBA | Order::BGRA
    );
    size > LARGEST_COPIED_ZEROS && !has_padding && context.cl().clEnqueueFillImage.is_some()
}

/// The tracker of a new image that must read as zeros.
#[inline]
pub(super) fn zeroed_tracker(context: &Context, image: sys::cl_mem, extent: [usize; 3]) -> Tracker {
    let zeroing = ImageZeroing {
        context: context.clone(),
        image: image.expose_provenance(),
        extent,
    };
    Tracker::zeroed(context.order(), 1, Arc::new(zeroing))
}

impl Zeroing for ImageZeroing {
    #[inline]
    fn zero(&self, bytes: Range<usize>, step: ZeroingStep<'_>) -> Result<()> {
        let image = std::ptr::with_exposed_provenance_mut(self.image);
        // These bits are zero as floats and as integers.
        let color = crate::Uint4::default();
        let origin = [0; 4];
        // SAFETY: the region is the whole of a live image, and the driver copies the colour.
        step(&bytes, &mut |args| unsafe {
            enqueue!(args.clEnqueueFillImage(
                image,
                color.as_ptr().cast(),
                origin.as_ptr(),
                self.extent.as_ptr()
            ))
        })
    }

    #[inline]
    fn service_queue(&self) -> Result<Arc<Timeline>> {
        Ok(self
            .context
            .service_queue(&self.context.cached_devices()[0])?
            .timeline
            .clone())
    }
}
