//! Images, rectangles, maps, fills, copies and shared virtual memory.

use super::versus;
use crate::measure::{check, random_floats};
use crate::plain::{c, enqueue};
use crate::rig::Rig;
use crate::{Result, table};
use clbind::sys::{self, CL_TRUE};
use clbind::{ChannelDataType, ChannelOrder, DeviceSvmCapabilities, ImageFormat, Rect};
use std::cell::RefCell;

/// Random floats in rows, and a place to read them into that both sides share.
struct Sample<'a> {
    rig: &'a Rig,
    size: [usize; 2],
    data: Vec<f32>,
    out: RefCell<Vec<f32>>,
}

pub fn run(rig: &Rig, size: [usize; 2]) -> Result {
    let data = random_floats(size[0] * size[1]);
    let out = RefCell::new(vec![-1.0; data.len()]);
    let sample = Sample {
        rig,
        size,
        data,
        out,
    };
    sample.images()?;
    sample.rectangles()?;
    sample.buffers()?;
    sample.shared_memory()
}

impl Sample<'_> {
    fn name(&self, work: &str) -> String {
        format!("{work}, {} x {}", self.size[0], self.size[1])
    }

    /// Times two ways to read the data back, once each has been seen to.
    fn reads(
        &self,
        work: &str,
        ours: impl Fn(&mut [f32]) -> clbind::Result<()>,
        plain: impl Fn(&mut [f32]),
    ) -> Result {
        let ours = || Ok(ours(&mut self.out.borrow_mut())?);
        let plain = || plain(&mut self.out.borrow_mut());
        self.out.borrow_mut().fill(-1.0);
        ours()?;
        check(work, &*self.out.borrow(), &self.data)?;
        self.out.borrow_mut().fill(-1.0);
        plain();
        check(work, &*self.out.borrow(), &self.data)?;
        versus(&self.name(work), ours, plain)
    }

    fn images(&self) -> Result {
        let Self {
            rig, size, data, ..
        } = self;
        let format = ImageFormat::new(ChannelOrder::R, ChannelDataType::FLOAT);
        let mut image = rig.context.image(format, *size)?;
        let (raw, origin, region) = (image.as_raw(), [0; 3], [size[0], size[1], 1]);
        let (origin, region) = (origin.as_ptr(), region.as_ptr());
        versus(
            &self.name("`write_image`"),
            || Ok(rig.queue.write_image(&mut image, .., data)?),
            || enqueue!([rig] clEnqueueWriteImage(raw, CL_TRUE, origin, region, 0, 0, data.as_ptr().cast())),
        )?;
        self.reads(
            "`read_image`",
            |out| rig.queue.read_image(&image, .., out),
            |out| enqueue!([rig] clEnqueueReadImage(raw, CL_TRUE, origin, region, 0, 0, out.as_mut_ptr().cast())),
        )
    }

    fn rectangles(&self) -> Result {
        let Self {
            rig,
            size: [width, height],
            data,
            ..
        } = self;
        let (row_pitch, size) = (width + 5, [*width, *height, 1]);
        let mut buffer = rig.context.buffer_zeroed::<f32>(row_pitch * (height + 2))?;
        let inner = Rect {
            origin: [3, 1, 0],
            row_pitch,
            slice_pitch: 0,
        };
        let (raw, pitch) = (buffer.as_raw(), 4 * row_pitch);
        let lists = [[12, 1, 0], [0; 3], [4 * width, *height, 1]];
        let [at, zero, region] = lists.each_ref().map(|list| list.as_ptr());
        versus(
            &self.name("`write_rect`"),
            || {
                Ok(rig
                    .queue
                    .write_rect(&mut buffer, inner, data, Rect::PACKED, size)?)
            },
            || enqueue!([rig] clEnqueueWriteBufferRect(raw, CL_TRUE, at, zero, region, pitch, 0, 0, 0, data.as_ptr().cast())),
        )?;
        self.reads(
            "`read_rect`",
            |out| rig.queue.read_rect(&buffer, inner, out, Rect::PACKED, size),
            |out| enqueue!([rig] clEnqueueReadBufferRect(raw, CL_TRUE, at, zero, region, pitch, 0, 0, 0, out.as_mut_ptr().cast())),
        )
    }

    fn buffers(&self) -> Result {
        let Self { rig, data, .. } = self;
        let source = rig.context.buffer_from(data)?;
        let mut target = rig.context.buffer_zeroed::<f32>(data.len())?;
        let (from, to, size) = (source.as_raw(), target.as_raw(), size_of_val(&data[..]));
        versus(
            &self.name("`fill`"),
            || {
                Ok(rig
                    .queue
                    .fill(&mut target, .., 1.5)
                    .and(rig.queue.finish())?)
            },
            || {
                enqueue!([rig] clEnqueueFillBuffer(to, [1.5f32].as_ptr().cast(), 4, 0, size));
                rig.plain_finish();
            },
        )?;
        check(
            "fill",
            &rig.queue.read_vec(&target)?,
            &vec![1.5; data.len()],
        )?;
        versus(
            &self.name("`copy`"),
            || {
                Ok(rig
                    .queue
                    .copy(&source, 0, &mut target, 0, data.len())
                    .and(rig.queue.finish())?)
            },
            || {
                enqueue!([rig] clEnqueueCopyBuffer(from, to, 0, 0, size));
                rig.plain_finish();
            },
        )?;
        self.reads(
            "`map` and copy out",
            |out| {
                rig.queue
                    .map(&target, ..)
                    .map(|mapped| out.copy_from_slice(&mapped))
            },
            |out| {
                let mapped =
                    enqueue!(new [rig] clEnqueueMapBuffer(to, CL_TRUE, sys::CL_MAP_READ, 0, size));
                // SAFETY: as many elements are mapped.
                out.copy_from_slice(unsafe {
                    std::slice::from_raw_parts(mapped.cast(), data.len())
                });
                enqueue!([rig] clEnqueueUnmapMemObject(to, mapped));
            },
        )?;
        let (context, host) = (rig.context.as_raw(), data.as_ptr().cast_mut().cast());
        versus(
            &self.name("`buffer_from`"),
            || Ok(rig.context.buffer_from(data)?),
            || {
                let raw = c!(new rig.cl => clCreateBuffer(context, sys::CL_MEM_COPY_HOST_PTR, size, host));
                c!(rig.cl => clReleaseMemObject(raw));
            },
        )
    }

    fn shared_memory(&self) -> Result {
        let Self { rig, data, .. } = self;
        let coarse = DeviceSvmCapabilities::COARSE_GRAIN_BUFFER;
        if !rig
            .device
            .svm_capabilities()
            .is_ok_and(|kinds| kinds.contains(coarse))
        {
            table::row(&self.name("SVM"), ["skipped: the device has none".into()]);
            return Ok(());
        }
        let mut svm = rig.context.svm_zeroed::<f32>(data.len())?;
        let (raw, size) = (svm.as_ptr().cast(), size_of_val(&data[..]));
        versus(
            &self.name("SVM `write`"),
            || Ok(rig.queue.write(&mut svm, 0, data)?),
            || enqueue!([rig] clEnqueueSVMMemcpy(CL_TRUE, raw, data.as_ptr().cast(), size)),
        )?;
        self.reads(
            "SVM `read`",
            |out| rig.queue.read(&svm, 0, out),
            |out| enqueue!([rig] clEnqueueSVMMemcpy(CL_TRUE, out.as_mut_ptr().cast(), raw, size)),
        )
    }
}
