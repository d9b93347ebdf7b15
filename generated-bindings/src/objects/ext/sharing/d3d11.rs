//! Sharing with Direct3D 11.

use super::{Acquired, Api};
use crate::objects::order::enqueue;
use crate::{Buffer, Commands, Context, Image, MemFlags, MemObject, Options, Result, sys};
use bytemuck::Pod;

static D3D11: Api = Api {
    name: "Direct3D 11",
    // SAFETY: `hand_over` passes that many live imports of this API.
    acquire: |args, count, list| unsafe {
        enqueue!(args.clEnqueueAcquireD3D11ObjectsKHR(count, list))
    },
    // SAFETY: `hand_over` passes that many live imports of this API.
    release: |args, count, list| unsafe {
        enqueue!(args.clEnqueueReleaseD3D11ObjectsKHR(count, list))
    },
};

impl Context {
    /// Imports a Direct3D 11 buffer, into a context made with
    /// [`d3d11_device_khr`](crate::ContextProperties::d3d11_device_khr). `flags` give the access of kernels.
    ///
    /// Commands refuse it, and its clones and sub-buffers, unless it is [acquired](Commands::acquire_d3d11).
    ///
    /// # Safety
    /// - `resource` must be live, and initialised before the host reads it.
    /// - Direct3D must leave it alone from each acquire until it has been released, and no other thread
    ///   may use the device's immediate context during either call.
    /// - With `interop_user_sync`, Direct3D must have finished with it at each acquire.
    #[doc(alias = "clCreateFromD3D11BufferKHR")]
    pub unsafe fn buffer_from_d3d11<T: Pod>(
        &self,
        flags: MemFlags,
        resource: *mut sys::ID3D11Buffer,
    ) -> Result<Buffer<T>> {
        // SAFETY: the caller keeps the graphics object alive and initialised, and the import comes with one reference.
        unsafe {
            let raw =
                self.cl()
                    .clCreateFromD3D11BufferKHR(self.as_raw(), flags.as_raw(), resource)?;
            D3D11.import(self, raw, Buffer::from_raw)
        }
    }

    /// Imports a subresource of a Direct3D 11 2D texture.
    ///
    /// # Safety
    /// As for [`buffer_from_d3d11`](Self::buffer_from_d3d11).
    #[doc(alias = "clCreateFromD3D11Texture2DKHR")]
    pub unsafe fn image_from_d3d11_texture_2d(
        &self,
        flags: MemFlags,
        resource: *mut sys::ID3D11Texture2D,
        subresource: u32,
    ) -> Result<Image> {
        // SAFETY: the caller keeps the graphics object alive and initialised, and the import comes with one reference.
        unsafe {
            let raw = self.cl().clCreateFromD3D11Texture2DKHR(
                self.as_raw(),
                flags.as_raw(),
                resource,
                subresource,
            )?;
            D3D11.import(self, raw, Image::from_raw)
        }
    }

    /// Imports a subresource of a Direct3D 11 3D texture.
    ///
    /// # Safety
    /// As for [`buffer_from_d3d11`](Self::buffer_from_d3d11).
    #[doc(alias = "clCreateFromD3D11Texture3DKHR")]
    pub unsafe fn image_from_d3d11_texture_3d(
        &self,
        flags: MemFlags,
        resource: *mut sys::ID3D11Texture3D,
        subresource: u32,
    ) -> Result<Image> {
        // SAFETY: the caller keeps the graphics object alive and initialised, and the import comes with one reference.
        unsafe {
            let raw = self.cl().clCreateFromD3D11Texture3DKHR(
                self.as_raw(),
                flags.as_raw(),
                resource,
                subresource,
            )?;
            D3D11.import(self, raw, Image::from_raw)
        }
    }
}

impl<O: Options<Output = ()>> Commands<O> {
    /// Takes imported objects from Direct3D 11 until the guard is dropped, and blocks until it has them.
    #[doc(alias = "clEnqueueAcquireD3D11ObjectsKHR")]
    pub fn acquire_d3d11(&self, objects: &[&MemObject]) -> Result<Acquired> {
        self.acquire(&D3D11, objects)
    }
}
