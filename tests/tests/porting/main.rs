//! Every counterpart in docs/porting.md exists: this does not compile otherwise.

use clbind::*;

/// Stands for an argument. Nothing that calls it is run.
fn any<T>() -> T {
    unreachable!()
}

fn buffer() -> &'static mut Buffer<u8> {
    any()
}

fn queue() -> &'static Commands {
    any()
}

/// Mentions a function. A generic one cannot be named without its types, so it is called.
#[rustfmt::skip]
macro_rules! exists {
    (Allocator::buffer_from) => { any::<Allocator>().buffer_from(&[0u8]) };
    (Allocator::image) => { any::<Allocator>().image(any(), [1, 1]) };
    (Buffer::sub_buffer) => { buffer().sub_buffer(..) };
    (Commands::copy) => { queue().copy(&*buffer(), 0, buffer(), 0, 0) };
    (Commands::copy_buffer_to_image) => { queue().copy_buffer_to_image(buffer(), 0, any(), any::<ImageRegion>()) };
    (Commands::copy_image) => { queue().copy_image(any(), any::<ImageRegion>(), any(), any()) };
    (Commands::copy_image_to_buffer) => { queue().copy_image_to_buffer(any(), any::<ImageRegion>(), buffer(), 0) };
    (Commands::fill) => { queue().fill(buffer(), .., 0) };
    (Commands::fill_image) => { queue().fill_image(any(), any::<ImageRegion>(), any::<Color>()) };
    (Commands::launch) => { || unsafe { queue().launch(any::<&Kernel>(), 1, ()) } };
    (Commands::launch_native) => { || unsafe { queue().launch_native(&[&*buffer()], |_| ()) } };
    (Commands::launch_task) => { || unsafe { queue().launch_task(any::<&Kernel>(), ()) } };
    (Commands::map) => { queue().map(&*buffer(), ..) };
    (Commands::map_image) => { queue().map_image::<u8>(any(), any::<ImageRegion>()) };
    (Commands::read) => { Commands::<()>::read::<Buffer<u8>> };
    (Commands::read_image) => { queue().read_image(any(), any::<ImageRegion>(), &mut [0u8]) };
    (Commands::write) => { Commands::<()>::write::<Buffer<u8>> };
    (Commands::write_image) => { queue().write_image(any(), any::<ImageRegion>(), &[0u8]) };
    (Commands::copy_rect) => { Commands::<()>::copy_rect::<u8> };
    (Commands::read_rect) => { Commands::<()>::read_rect::<u8> };
    (Commands::write_rect) => { Commands::<()>::write_rect::<u8> };
    (Commands::migrate_svm) => { Commands::<()>::migrate_svm::<u8> };
    (Commands::$method:ident) => { Commands::<()>::$method };
    (Context::buffer_from_d3d11) => { Context::buffer_from_d3d11::<u8> };
    (Context::buffer_from_gl) => { Context::buffer_from_gl::<u8> };
    (Context::pipe) => { Context::pipe::<u8> };
    (Context::svm_with) => { Context::svm_with::<u8> };
    (Context::usm_zeroed) => { Context::usm_zeroed::<u8> };
    (Event::on_status) => { any::<Event>().on_status(any(), |_| ()) };
    (Event::wait_all) => { || Event::wait_all(&[]) };
    (Kernel::set_exec_info) => { Kernel::set_exec_info::<u8> };
    (Mapped::unmap) => { Mapped::<u8>::unmap };
    (Program::on_release) => { any::<Program>().on_release(|| ()) };
    (Program::specialize) => { Program::specialize::<u8> };
    (Queue::suggested_local_size) => { || unsafe { any::<Queue>().suggested_local_size(any::<&Kernel>(), 1, ()) } };
    (Recording::copy) => { Recording::copy::<Buffer<u8>> };
    (Recording::fill) => { any::<Recording>().fill(buffer(), .., 0) };
    (Recording::launch) => { || unsafe { any::<Recording>().launch(any::<&Kernel>(), 1, ()) } };
    (Usm::drop) => { drop::<Usm<u8>> };
    (Svm::drop) => { drop::<Svm<u8>> };
    ($object:ident::drop) => { drop::<$object> };
    ($object:ident::on_destroy) => { any::<$object>().on_destroy(|| ()) };
    ($($path:ident)::+) => { $($path)::+ };
}

#[allow(dead_code, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
mod generated;

#[test]
fn only_what_drivers_and_layers_implement_is_left_to_sys() {
    let raw = generated::COUNTERPARTS
        .iter()
        .filter(|(_, path)| path.starts_with("sys::"));
    let unexpected =
        raw.filter(|(command, _)| !command.starts_with("clIcd") && !command.contains("Layer"));
    assert_eq!(Vec::from_iter(unexpected), Vec::<&(&str, &str)>::new());
    assert!(generated::COUNTERPARTS.len() >= 252);
}
