//! What the device under test offers.

use crate::operation::image::{Format, Kind};
use clbind::{
    CommandQueueProperties, DeviceSvmCapabilities, ImageDescription, MemFlags, Queue, UsmKind,
    Version,
};
use serde::{Deserialize, Serialize};
use std::process::{Command, Stdio};

/// The default has nothing optional.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Capabilities {
    pub device: String,
    pub out_of_order: bool,
    /// In bytes.
    pub sub_buffer_alignment: usize,
    pub overlapping_sub_buffers: bool,
    pub coarse_svm: bool,
    pub fine_svm: bool,
    pub svm_migration: bool,
    pub usm: bool,
    pub command_buffers: bool,
    pub out_of_order_command_buffers: bool,
    pub svm_in_command_buffers: bool,
    pub images: Vec<(Kind, Format)>,
    pub images_over_sub_buffers: bool,
    /// Whether a 1D buffer image can be the only buffer or image of a launch.
    pub buffer_image_may_be_alone: bool,
    pub writes_3d_images: bool,
    /// The pixels that the pitch and the start of a 2D image over a buffer are multiples of, or zero.
    pub image_alignment: usize,
}

impl Capabilities {
    /// Asks a child, so that this process never loads a driver.
    pub fn from_child() -> crate::Result<Self> {
        let mut child = Command::new(std::env::current_exe()?);
        let output = child
            .arg("--print-capabilities")
            .stderr(Stdio::inherit())
            .output()?;
        if !output.status.success() {
            return Err(format!("querying the device ended with {}", output.status).into());
        }
        Ok(ron::de::from_bytes(&output.stdout)?)
    }

    /// The child's side of [`from_child`](Self::from_child).
    pub fn print() -> crate::Result {
        println!("{}", ron::to_string(&Self::query()?)?);
        Ok(())
    }

    fn query() -> clbind::Result<Self> {
        let queue = Queue::preferred()?;
        let context = queue.context()?;
        let device = queue.device()?;
        let unordered = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
        let svm = device
            .svm_capabilities()
            .unwrap_or(DeviceSvmCapabilities::empty());
        let version = Version::find_in(&device.version()?);

        let mut images = Vec::new();
        if device.image_support()? {
            for kind in Kind::ALL {
                let offered = context.image_formats(MemFlags::READ_WRITE, kind.object_type())?;
                let formats = Format::all().filter(|format| offered.contains(&format.to_clbind()));
                images.extend(formats.map(|format| (kind, format)));
            }
        }
        let pitch = device.image_pitch_alignment().unwrap_or(0);
        let start = device.image_base_address_alignment().unwrap_or(0);

        // No query tells the rest, so it is tried out.
        let buffer = context.buffer_zeroed::<u32>(2)?;
        let first = buffer.sub_buffer(..1)?;
        let overlapping_sub_buffers = buffer.sub_buffer(..).is_ok();
        let line = ImageDescription::image_1d_buffer(1, &first);
        let images_over_sub_buffers = context.image(Format::FOR_KERNELS.to_clbind(), line).is_ok();
        let records_svm = || queue.record()?.fill(&mut context.svm_zeroed(1)?, .., 0u8);
        let records_unordered = || context.queue_on(&device, unordered)?.record().map(drop);

        Ok(Self {
            device: format!("{}, {}", device.name()?, device.version()?),
            out_of_order: device.queue_properties()?.contains(unordered),
            sub_buffer_alignment: device.mem_base_addr_align()? as usize / 8,
            overlapping_sub_buffers,
            coarse_svm: svm.contains(DeviceSvmCapabilities::COARSE_GRAIN_BUFFER),
            fine_svm: svm.contains(DeviceSvmCapabilities::FINE_GRAIN_BUFFER),
            svm_migration: version >= Some(Version::new(2, 1, 0)),
            usm: context
                .usm_zeroed::<u8>(UsmKind::Shared(&device), 1)
                .is_ok(),
            command_buffers: queue.record().is_ok(),
            out_of_order_command_buffers: records_unordered().is_ok(),
            svm_in_command_buffers: records_svm().is_ok(),
            images,
            images_over_sub_buffers,
            buffer_image_may_be_alone: launch_with_buffer_image(&queue).is_ok(),
            writes_3d_images: device.extensions()?.contains("cl_khr_3d_image_writes"),
            image_alignment: if pitch == 0 {
                0
            } else {
                pitch.max(start) as usize
            },
        })
    }
}

#[allow(unsafe_code, reason = "no launch is safe")]
fn launch_with_buffer_image(queue: &Queue) -> clbind::Result<()> {
    let context = queue.context()?;
    let source = "kernel void take(read_only image1d_buffer_t image) {}";
    let kernel = context.build(source, "")?.kernel("take")?;
    let pixel = context.buffer_zeroed::<u32>(1)?;
    let line = ImageDescription::image_1d_buffer(1, &pixel);
    let image = context.image(Format::FOR_KERNELS.to_clbind(), line)?;
    // SAFETY: the kernel does nothing.
    unsafe { queue.launch(&kernel, 1, (&image,)) }
}
