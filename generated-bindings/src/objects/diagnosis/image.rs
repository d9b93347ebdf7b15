//! Why an image could not be made.

use crate::{Allocator, Error, ImageFormat, MemObjectType, Result};

impl Allocator<'_> {
    /// For an image of this type and format that the driver has refused.
    #[cold]
    #[inline]
    pub(crate) fn explain_format(
        self,
        error: Error,
        kind: MemObjectType,
        format: ImageFormat,
    ) -> Error {
        error.because(self.missing_format(kind, format))
    }

    /// What the device has instead, if it lacks this format.
    #[inline]
    pub(crate) fn missing_format(
        self,
        kind: MemObjectType,
        format: ImageFormat,
    ) -> Result<Option<String>> {
        let access = self
            .flags
            .intersection(crate::objects::memory::flags::KERNEL_ACCESS);
        let access = if access.is_empty() {
            crate::MemFlags::READ_WRITE
        } else {
            access
        };
        let offered = self.context.image_formats(access, kind)?;
        if offered.contains(&format) {
            return Ok(None);
        }
        let ImageFormat {
            channel_order,
            channel_data_type,
        } = format;
        let mut orders = Vec::new();
        let mut types = Vec::new();
        for other in &offered {
            if other.channel_data_type == channel_data_type {
                orders.push(other.channel_order);
            }
            if other.channel_order == channel_order {
                types.push(other.channel_data_type);
            }
        }
        Ok(Some(format!(
            "the device has no {kind:?} of {channel_order:?} and {channel_data_type:?} for {access:?}: \
             it has that type in the orders {orders:?}, and that order in the types {types:?}"
        )))
    }
}
