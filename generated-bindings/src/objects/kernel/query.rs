//! The calls behind a kernel's getters.

use crate::objects::support::info::Query;
use crate::{Device, KernelHandle, Result};
use std::ffi::c_void;

impl KernelHandle {
    /// Starts a query of `clGetKernelInfo`.
    #[inline]
    pub(crate) fn kernel_info(
        &self,
        query: u32,
    ) -> Query<impl Fn(usize, *mut c_void, *mut usize) -> Result<()>> {
        let platform = self.cached_platform();
        let cl = platform.functions();
        // SAFETY: the kernel is alive, the driver gets the room that it is told of, and each getter
        // decodes the type that the overlay gives its query.
        unsafe {
            Query::new(platform, query, move |room, place, size| {
                if let Some(saved) = &self.0.state().saved
                    && let Some(replied) = saved.reply(Some(self), 0, query, room, place, size)
                {
                    return replied;
                }
                cl.clGetKernelInfo(self.0.raw(), query, room, place, size)
            })
        }
        .asking_for_size()
    }

    /// Starts a query of `clGetKernelArgInfo`.
    #[cfg(feature = "cl12")]
    #[inline]
    pub(crate) fn kernel_arg_info(
        &self,
        index: u32,
        query: u32,
    ) -> Query<impl Fn(usize, *mut c_void, *mut usize) -> Result<()>> {
        let platform = self.cached_platform();
        let cl = platform.functions();
        // SAFETY: the kernel is alive, the driver gets the room that it is told of, and each getter
        // decodes the type that the overlay gives its query.
        unsafe {
            Query::new(platform, query, move |room, place, size| {
                if let Some(saved) = &self.0.state().saved
                    && let Some(replied) = saved.reply(Some(self), index, query, room, place, size)
                {
                    return replied;
                }
                cl.clGetKernelArgInfo(self.0.raw(), index, query, room, place, size)
            })
        }
        .asking_for_size()
    }

    /// Starts a query of `clGetKernelWorkGroupInfo`.
    #[inline]
    pub(crate) fn kernel_work_group_info(
        &self,
        device: &Device,
        query: u32,
    ) -> Query<impl Fn(usize, *mut c_void, *mut usize) -> Result<()>> {
        let context = self.0.state().program.cached_context();
        let cl = context.cl();
        // SAFETY: both objects are alive and of one context, the driver gets the room that it is told
        // of, and each getter decodes the type that the overlay gives its query.
        unsafe {
            Query::new(self.cached_platform(), query, move |room, place, size| {
                context.check_has_device(device)?;
                cl.clGetKernelWorkGroupInfo(self.0.raw(), device.as_raw(), query, room, place, size)
            })
        }
    }

    /// Starts a query of `clGetKernelSubGroupInfo`.
    #[cfg(feature = "cl21")]
    #[inline]
    pub(crate) fn kernel_sub_group_info<T>(
        &self,
        device: &Device,
        query: u32,
        input: &[T],
    ) -> Query<impl Fn(usize, *mut c_void, *mut usize) -> Result<()>> {
        self.sub_group_info(
            crate::sys::Functions::clGetKernelSubGroupInfo,
            device,
            query,
            input,
        )
    }

    /// Starts a query of `clGetKernelSubGroupInfoKHR`.
    #[cfg(feature = "cl_khr_subgroups")]
    #[inline]
    pub(crate) fn kernel_sub_group_info_khr<T>(
        &self,
        device: &Device,
        query: u32,
        input: &[T],
    ) -> Query<impl Fn(usize, *mut c_void, *mut usize) -> Result<()>> {
        self.sub_group_info(
            crate::sys::Functions::clGetKernelSubGroupInfoKHR,
            device,
            query,
            input,
        )
    }

    #[cfg(any(feature = "cl21", feature = "cl_khr_subgroups"))]
    #[inline]
    fn sub_group_info<T>(
        &self,
        command: SubGroupInfo,
        device: &Device,
        query: u32,
        input: &[T],
    ) -> Query<impl Fn(usize, *mut c_void, *mut usize) -> Result<()>> {
        let context = self.0.state().program.cached_context();
        let start = crate::objects::support::convert::pointer_or_null(input).cast();
        // SAFETY: both objects are alive and of one context, the driver is told the sizes of the input
        // and of the room, and each getter decodes the type that the overlay gives its query.
        unsafe {
            Query::new(self.cached_platform(), query, move |room, place, size| {
                context.check_has_device(device)?;
                let kernel = self.0.raw();
                let bytes = size_of_val(input);
                command(
                    context.cl(),
                    kernel,
                    device.as_raw(),
                    query,
                    bytes,
                    start,
                    room,
                    place,
                    size,
                )
            })
        }
    }
}

/// The core command and the extension's have one signature.
#[cfg(any(feature = "cl21", feature = "cl_khr_subgroups"))]
type SubGroupInfo = unsafe fn(
    &crate::sys::Functions,
    crate::sys::cl_kernel,
    crate::sys::cl_device_id,
    u32,
    usize,
    *const c_void,
    usize,
    *mut c_void,
    *mut usize,
) -> Result<()>;
