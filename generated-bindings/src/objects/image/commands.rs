//! Reading, writing and copying pixels.

use super::region::Checked;
use super::{Image, ImageRegion, Kind};
use crate::objects::memory::{Memory, sees_overlap};
use crate::objects::order::enqueue;
use crate::objects::queue::HostMemory;
use crate::raw::error::refuse;
use crate::{Borrows, Buffer, Commands, Options, Result};
use bytemuck::Pod;

impl<O: Options> Commands<O> {
    /// Copies `data`, whose elements may be pixels, channels or bytes, into a region of `target`.
    #[doc(alias = "clEnqueueWriteImage")]
    pub fn write_image<'host, T: Pod>(
        &self,
        target: &mut Image,
        region: impl Into<ImageRegion>,
        data: &'host [T],
    ) -> Result<O::Output>
    where
        O: Borrows<'host>,
    {
        let (whole, pitches) = target.check_host(region.into(), size_of_val(data), "the slice")?;
        let host = data.as_ptr();
        // SAFETY: each part fits both sides, and `Borrows` keeps the slice until the command has ended.
        self.submit_parts(
            &mut [target.write_access(&whole)],
            HostMemory::Borrowed(target.memory()),
            &target.host_parts(&whole, pitches),
            &|args, part| unsafe {
                let transfer = target.host_transfer(&whole, pitches, part);
                enqueue!(
                    args.clEnqueueWriteImage(
                        target.0.raw(),
                        args.blocking,
                        transfer.region.origin.as_ptr(),
                        transfer.region.size.as_ptr(),
                        transfer.row_pitch,
                        transfer.slice_pitch,
                        host.byte_add(transfer.start).cast()
                    ),
                    Bytes(transfer.region.bytes())
                )
            },
        )
    }

    /// Copies a region of `source` into `out`, whose elements may be pixels, channels or bytes.
    #[doc(alias = "clEnqueueReadImage")]
    pub fn read_image<'host, T: Pod>(
        &self,
        source: &Image,
        region: impl Into<ImageRegion>,
        out: &'host mut [T],
    ) -> Result<O::Output>
    where
        O: Borrows<'host>,
    {
        let (whole, pitches) = source.check_host(region.into(), size_of_val(out), "the slice")?;
        let host = out.as_mut_ptr();
        // SAFETY: each part fits both sides, and `Borrows` keeps the slice until the command has ended.
        self.submit_parts(
            &mut [source.memory().tracker.read()],
            HostMemory::Borrowed(source.memory()),
            &source.host_parts(&whole, pitches),
            &|args, part| unsafe {
                let transfer = source.host_transfer(&whole, pitches, part);
                enqueue!(
                    args.clEnqueueReadImage(
                        source.0.raw(),
                        args.blocking,
                        transfer.region.origin.as_ptr(),
                        transfer.region.size.as_ptr(),
                        transfer.row_pitch,
                        transfer.slice_pitch,
                        host.byte_add(transfer.start).cast()
                    ),
                    Bytes(transfer.region.bytes())
                )
            },
        )
    }

    /// Copies a region of `source` to `origin` in `target`, which has the same format.
    ///
    /// Within one image the regions must not overlap. Two images must not share their memory.
    #[doc(alias = "clEnqueueCopyImage")]
    pub fn copy_image(
        &self,
        source: &Image,
        region: impl Into<ImageRegion>,
        target: &mut Image,
        origin: [usize; 3],
    ) -> Result<O::Output> {
        let region = region.into();
        let from = source.check(region)?;
        let to = target.check(ImageRegion::new(origin, from.size))?;
        let format = source.format()?;
        let other = target.format()?;
        if format != other {
            return refuse!(
                InvalidInput,
                "the images differ in format: {format:?} and {other:?}"
            );
        }
        let overlap = match source.object == target.object {
            true => (0..3).all(|axis| from.origin[axis].abs_diff(origin[axis]) < from.size[axis]),
            false => source.memory().tracker.aliases(&target.memory().tracker),
        };
        if overlap {
            return refuse!(InvalidInput, "the source and the target of a copy overlap");
        }
        if let Some(buffer) = source.buffer_for_commands(Some(target.memory()))? {
            return self.copy_in(&buffer, from.in_line().start, target, &to);
        }
        if let Some(buffer) = target.buffer_for_commands(Some(source.memory()))? {
            return self.copy_out(source, &from, &buffer, to.in_line().start);
        }
        if source.can_copy_directly_to(target) {
            let submitted = self.copy_pixels(source, &from, target, &to);
            if !sees_overlap(&submitted) {
                return submitted;
            }
        }
        // SAFETY: it is written before it is read.
        let mut between = unsafe { self.scratch::<u8>([from.packed_size()?, 1, 1])? };
        self.without_event()
            .copy_image_to_buffer(source, region, &mut between, 0)?;
        self.copy_buffer_to_image(&between, 0, target, ImageRegion::new(origin, from.size))
    }

    /// The regions are of one size, and the images of one format.
    fn copy_pixels(
        &self,
        source: &Image,
        from: &Checked,
        target: &Image,
        to: &Checked,
    ) -> Result<O::Output> {
        // SAFETY: the region fits both images, and `submit` checks the context.
        self.submit(
            &[source.memory().tracker.read(), target.write_access(to)],
            HostMemory::Unused,
            |args| unsafe {
                enqueue!(
                    args.clEnqueueCopyImage(
                        source.0.raw(),
                        target.0.raw(),
                        from.origin.as_ptr(),
                        to.origin.as_ptr(),
                        from.size.as_ptr()
                    ),
                    Bytes(from.bytes())
                )
            },
        )
    }

    /// Copies a region of `source`, without gaps, into `target` from element `offset` on.
    #[doc(alias = "clEnqueueCopyImageToBuffer")]
    pub fn copy_image_to_buffer<T: Pod>(
        &self,
        source: &Image,
        region: impl Into<ImageRegion>,
        target: &mut Buffer<T>,
        offset: usize,
    ) -> Result<O::Output> {
        let (from, offset) = in_buffer(source, region.into(), target, offset)?;
        #[cfg(feature = "cl12")]
        if let Some(mut line) = source.intermediate_layer(&from)? {
            let row = line.check(ImageRegion::ALL)?;
            for layer in 0..from.size[1] {
                let region =
                    ImageRegion::new([from.origin[0], from.origin[1] + layer, 0], row.size);
                self.without_event()
                    .copy_image(source, region, &mut line, [0; 3])?;
                self.without_event().copy_out(
                    &line,
                    &row,
                    target.memory(),
                    offset + layer * row.row_bytes,
                )?;
            }
            return self.end_of_parts(target.memory());
        }
        self.copy_out(source, &from, target.memory(), offset)
    }

    /// The buffer has room for the region from byte `offset` on.
    fn copy_out(
        &self,
        source: &Image,
        from: &Checked,
        target: &Memory,
        offset: usize,
    ) -> Result<O::Output> {
        if let Some(buffer) = source.buffer_for_commands(Some(target))? {
            return self.copy_bytes(
                &buffer,
                from.in_line(),
                target,
                offset..offset + from.row_bytes,
            );
        }
        if offset_wraps(target, offset) {
            let size = from.packed_size()?;
            // SAFETY: it is written before it is read.
            let between = unsafe { self.scratch::<u8>([size, 1, 1])? };
            self.without_event()
                .copy_out(source, from, between.memory(), 0)?;
            return self.copy_bytes(between.memory(), 0..size, target, offset..offset + size);
        }
        let (buffer, start) = target.buffer_for_region_copy()?;
        // SAFETY: the region fits both sides, and `submit` checks the context.
        self.submit(
            &[
                source.memory().tracker.read(),
                target
                    .tracker
                    .overwrite(&(offset..offset + from.packed_size()?)),
            ],
            HostMemory::Unused,
            |args| unsafe {
                enqueue!(
                    args.clEnqueueCopyImageToBuffer(
                        source.0.raw(),
                        buffer,
                        from.origin.as_ptr(),
                        from.size.as_ptr(),
                        start + offset
                    ),
                    Bytes(from.bytes())
                )
            },
        )
    }

    /// Copies pixels that lie without gaps in `source`, from element `offset` on, into a region of `target`.
    #[doc(alias = "clEnqueueCopyBufferToImage")]
    pub fn copy_buffer_to_image<T: Pod>(
        &self,
        source: &Buffer<T>,
        offset: usize,
        target: &mut Image,
        region: impl Into<ImageRegion>,
    ) -> Result<O::Output> {
        let (to, offset) = in_buffer(target, region.into(), source, offset)?;
        #[cfg(feature = "cl12")]
        if let Some(line) = target.intermediate_layer(&to)? {
            let row = line.check(ImageRegion::ALL)?;
            for layer in 0..to.size[1] {
                self.without_event().copy_in(
                    source.memory(),
                    offset + layer * row.row_bytes,
                    &line,
                    &row,
                )?;
                self.without_event().copy_image(
                    &line,
                    ..,
                    target,
                    [to.origin[0], to.origin[1] + layer, 0],
                )?;
            }
            return self.end_of_parts(target.memory());
        }
        self.copy_in(source.memory(), offset, target, &to)
    }

    /// Ends a command that was made in parts, all of which wrote `target`.
    #[cfg(feature = "cl12")]
    fn end_of_parts(&self, target: &Memory) -> Result<O::Output> {
        let access = target.tracker.write().only(&(0..0));
        self.submit(&[access], HostMemory::Unused, |args| args.marker())
    }

    /// The buffer holds the region from byte `offset` on.
    fn copy_in(
        &self,
        source: &Memory,
        offset: usize,
        target: &Image,
        to: &Checked,
    ) -> Result<O::Output> {
        if let Some(buffer) = target.buffer_for_commands(Some(source))? {
            return self.copy_bytes(source, offset..offset + to.row_bytes, &buffer, to.in_line());
        }
        if offset_wraps(source, offset) {
            let size = to.packed_size()?;
            // SAFETY: it is written before it is read.
            let between = unsafe { self.scratch::<u8>([size, 1, 1])? };
            self.without_event().copy_bytes(
                source,
                offset..offset + size,
                between.memory(),
                0..size,
            )?;
            return self.copy_in(between.memory(), 0, target, to);
        }
        let (buffer, start) = source.buffer_for_region_copy()?;
        // SAFETY: the region fits both sides, and `submit` checks the context.
        self.submit(
            &[source.tracker.read(), target.write_access(to)],
            HostMemory::Unused,
            |args| unsafe {
                enqueue!(
                    args.clEnqueueCopyBufferToImage(
                        buffer,
                        target.0.raw(),
                        start + offset,
                        to.origin.as_ptr(),
                        to.size.as_ptr()
                    ),
                    Bytes(to.bytes())
                )
            },
        )
    }
}

impl Image {
    #[inline]
    fn can_copy_directly_to(&self, target: &Self) -> bool {
        let quirks = self.memory().context.quirks();
        let is_past_32_bits = |image: &Self| {
            let size = image
                .extent
                .into_iter()
                .fold(image.pixel, usize::saturating_mul);
            image.kind == Kind::PlaneArray && u32::try_from(size).is_err()
        };
        if quirks.region_counts_wrap && (is_past_32_bits(self) || is_past_32_bits(target)) {
            return false;
        }
        match (self.kind, target.kind) {
            (Kind::LineArray, Kind::LineArray) => true,
            (Kind::LineArray, _) | (_, Kind::LineArray) => {
                !quirks.image_1d_array_copies_only_to_its_kind
            }
            (Kind::PlaneArray, _) if self.object == target.object => {
                !quirks.copy_within_2d_array_misses_layer
            }
            _ => true,
        }
    }

    /// One layer through which `region` goes to or from a buffer, where it cannot go directly: some
    /// drivers reach only the first layer of a 1D array that way.
    #[cfg(feature = "cl12")]
    #[inline]
    fn intermediate_layer(&self, region: &Checked) -> Result<Option<Self>> {
        let context = &self.memory().context;
        if self.kind != Kind::LineArray || !context.quirks().image_1d_array_copy_skips_layers {
            return Ok(None);
        }
        let layer = crate::ImageDescription::image_1d_array(region.size[0], 1);
        // SAFETY: it is written before each read.
        unsafe {
            context.allocate(crate::MemFlags::READ_WRITE).image_raw(
                self.format()?,
                layer,
                std::ptr::null_mut(),
            )
        }
        .map(Some)
    }
}

impl<O: Options<Output = ()>> Commands<O> {
    /// Reads a region of `source` into a new vector of pixels, channels or bytes, without gaps.
    pub fn read_image_vec<T: Pod>(
        &self,
        source: &Image,
        region: impl Into<ImageRegion>,
    ) -> Result<Vec<T>> {
        let region = region.into().host_pitches(0, 0);
        let size = source.check(region)?.packed_size()?;
        if !size.is_multiple_of(size_of::<T>()) {
            return refuse!(
                InvalidInput,
                "a region of {size} bytes does not hold whole elements of {} bytes",
                size_of::<T>()
            );
        }
        let mut out = crate::objects::support::convert::zeroed_vec::<T>(size / size_of::<T>())?;
        crate::objects::transfer::prefer_huge_pages(out.as_mut_ptr().cast(), size);
        self.without_event().read_image(source, region, &mut out)?;
        Ok(out)
    }
}

/// Whether a copy between an image and this byte of `buffer` would reach another byte.
#[inline]
fn offset_wraps(buffer: &Memory, offset: usize) -> bool {
    buffer.context.quirks().region_counts_wrap && u32::try_from(offset).is_err()
}

/// The region and the offset in bytes, if the buffer has room for it there.
fn in_buffer<T: Pod>(
    image: &Image,
    region: ImageRegion,
    buffer: &Buffer<T>,
    offset: usize,
) -> Result<(Checked, usize)> {
    let start = buffer.memory().bytes::<T>(offset, 0)?.start;
    let room = start..buffer.memory().size();
    let (checked, ..) = image.check_host(
        region.host_pitches(0, 0),
        room.len(),
        "the buffer from that offset on",
    )?;
    if image.memory().tracker.overlaps(
        &(0..image.memory().size()),
        &buffer.memory().tracker,
        &(start..start + checked.packed_size()?),
    ) {
        return refuse!(
            InvalidInput,
            "the image lies in the part of the buffer that it is copied to or from"
        );
    }
    Ok((checked, start))
}
