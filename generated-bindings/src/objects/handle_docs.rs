//! What the generated handle types are for. rustdoc puts these words before the generated ones.

/// Devices that share memory, programs and events. Everything else is created from it.
///
/// [`Context::on`] makes one for a device, [`Context::new`] for several, and [`Context::builder`]
/// with options.
///
/// | To create | Use |
/// |---|---|
/// | A [`Queue`] | [`queue`](Context::queue), [`queue_on`](Context::queue_on) |
/// | A [`Program`] | [`build`](Context::build), [`build_sources`](Context::build_sources), [`program`](Context::program) |
/// | A [`Buffer`](crate::Buffer) | [`buffer_from`](Context::buffer_from), [`buffer_zeroed`](Context::buffer_zeroed); [`allocate`](Context::allocate) for flags |
/// | An [`Image`](crate::Image) or a [`Sampler`] | [`image_from`](Context::image_from), [`image`](Context::image), [`sampler`](Context::sampler) |
/// | An [`Svm`](crate::Svm) | [`svm_from`](Context::svm_from), [`svm_zeroed`](Context::svm_zeroed) |
/// | A [`UserEvent`](crate::UserEvent) | [`user_event`](Context::user_event) |
///
pub use crate::generated::Context;

/// A GPU, CPU or accelerator.
///
/// Get one from [`Device::preferred`], [`Device::find`] or [`Device::all`]. Each `CL_DEVICE_*` query
/// is a getter, such as [`name`](Device::name) and [`max_compute_units`](Device::max_compute_units).
///
pub use crate::generated::Device;

/// The progress of a command.
///
/// A command returns one when it is asked to: `queue.with_event().fill(..)`. You can
/// [`wait`](Event::wait) for it, `.await` it on any executor, [`profile`](Event::profile) it, or put
/// it in a wait list with [`Queue::after`].
///
pub use crate::generated::Event;

/// Device memory of any kind. A [`Buffer`](crate::Buffer) and an [`Image`](crate::Image) deref to it
/// for their queries.
///
pub use crate::generated::MemObject;

/// Code for devices. [`Context::build`] makes one from source, and [`kernel`](Program::kernel) gives
/// a function of it to launch.
///
pub use crate::generated::Program;

/// Sends commands to one device.
///
/// Get one from [`Queue::preferred`], [`Context::queue`] or [`Context::queue_on`]. It derefs to
/// [`Commands`], so these are its methods:
///
/// | To | Use |
/// |---|---|
/// | Run a kernel | [`launch`](Commands::launch) |
/// | Upload | [`write`](Commands::write), [`write_async`](Commands::write_async), [`write_rect`](Commands::write_rect), [`write_image`](Commands::write_image) |
/// | Download | [`read_vec`](Commands::read_vec), [`read`](Commands::read), [`read_async`](Commands::read_async), [`read_rect`](Commands::read_rect), [`read_image_vec`](Commands::read_image_vec) |
/// | Copy or fill on the device | [`copy`](Commands::copy), [`fill`](Commands::fill), [`copy_image`](Commands::copy_image), [`fill_image`](Commands::fill_image) |
/// | Work in place | [`map`](Commands::map), [`map_mut`](Commands::map_mut), [`map_image`](Commands::map_image) |
/// | Synchronise | [`marker`](Commands::marker), [`barrier`](Commands::barrier), [`flush`](Queue::flush), [`finish`](Queue::finish) |
///
/// A wait list or an event is an option between the queue and the command:
/// `queue.after(&[&earlier]).with_event().launch(..)`.
///
pub use crate::generated::Queue;

/// How a kernel reads an image between its pixels and beyond its edges; see [`Context::sampler`].
///
pub use crate::generated::Sampler;

#[cfg(doc)]
use crate::Commands;
