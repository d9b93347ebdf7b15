//! Sharing with OpenGL and OpenGL ES.

use super::{Acquired, Api};
use crate::objects::order::enqueue;
use crate::{
    Buffer, Commands, Context, ContextProperties, GlObjectType, Image, MemFlags, MemObject,
    Options, Result, sys,
};
use bytemuck::Pod;
use std::ffi::c_void;

/// Apple's own key, which the registry lacks. Its driver does not take `CL_CGL_SHAREGROUP_KHR`.
const USE_CGL_SHAREGROUP_APPLE: sys::cl_context_properties = 0x1000_0000;
const GL_TEXTURE_3D: u32 = 0x806F;

static GL: Api = Api {
    name: "OpenGL",
    // SAFETY: `hand_over` passes that many live imports of this API.
    acquire: |args, count, list| unsafe { enqueue!(args.clEnqueueAcquireGLObjects(count, list)) },
    // SAFETY: `hand_over` passes that many live imports of this API.
    release: |args, count, list| unsafe { enqueue!(args.clEnqueueReleaseGLObjects(count, list)) },
};

/// An OpenGL context, as its window system names it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum GlContext {
    /// X11.
    Glx {
        /// The `GLXContext`.
        context: *mut c_void,
        /// The `Display*`.
        display: *mut c_void,
    },
    /// EGL, as on Wayland and Android.
    Egl {
        /// The `EGLContext`.
        context: *mut c_void,
        /// The `EGLDisplay`.
        display: *mut c_void,
    },
    /// Windows.
    Wgl {
        /// The `HGLRC`.
        context: *mut c_void,
        /// The `HDC`.
        device_context: *mut c_void,
    },
    /// macOS.
    Apple {
        /// The `CGLShareGroupObj`, from `CGLGetShareGroup`.
        share_group: *mut c_void,
    },
}

impl ContextProperties {
    /// Makes the context share objects with `gl`.
    ///
    /// # Safety
    /// The handles must be valid while these properties are used, and while a context made from them
    /// or any of its objects is alive.
    pub unsafe fn share_with_gl(self, gl: GlContext) -> Self {
        // SAFETY: the caller keeps the handles valid for as long as they are used.
        unsafe {
            match gl {
                GlContext::Glx { context, display } => {
                    self.gl_context_khr(context).glx_display_khr(display)
                }
                GlContext::Egl { context, display } => {
                    self.gl_context_khr(context).egl_display_khr(display)
                }
                GlContext::Wgl {
                    context,
                    device_context,
                } => self.gl_context_khr(context).wgl_hdc_khr(device_context),
                GlContext::Apple { share_group } => {
                    self.with_raw(USE_CGL_SHAREGROUP_APPLE, &[share_group as _])
                }
            }
        }
    }
}

impl Context {
    /// Imports the OpenGL buffer object `name`. `flags` give the access of kernels.
    ///
    /// Commands refuse it, and its clones and sub-buffers, unless it is [acquired](Commands::acquire_gl).
    ///
    /// # Safety
    /// - The object must be initialised before the host reads it, and be imported only once.
    /// - It must be neither deleted nor given new storage while the import or any clone is alive.
    /// - OpenGL must have finished with it at each acquire (`glFinish` ensures that), and must leave it
    ///   alone until it has been released.
    #[doc(alias = "clCreateFromGLBuffer")]
    pub unsafe fn buffer_from_gl<T: Pod>(&self, flags: MemFlags, name: u32) -> Result<Buffer<T>> {
        // SAFETY: the caller keeps the graphics object alive and initialised, and the import comes with one reference.
        unsafe {
            let raw = self
                .cl()
                .clCreateFromGLBuffer(self.as_raw(), flags.as_raw(), name)?;
            GL.import(self, raw, Buffer::from_raw)
        }
    }

    /// Imports a mip level of the OpenGL texture `name`. `target` is such as `GL_TEXTURE_2D`.
    ///
    /// # Safety
    /// As for [`buffer_from_gl`](Self::buffer_from_gl).
    #[doc(
        alias = "clCreateFromGLTexture",
        alias = "clCreateFromGLTexture2D",
        alias = "clCreateFromGLTexture3D"
    )]
    pub unsafe fn image_from_gl_texture(
        &self,
        flags: MemFlags,
        target: u32,
        mip_level: i32,
        name: u32,
    ) -> Result<Image> {
        let cl = self.cl();
        let context = self.as_raw();
        let flags = flags.as_raw();
        // SAFETY: the caller keeps the graphics object alive and initialised, and the import comes with one reference.
        unsafe {
            let raw = match target {
                #[cfg(feature = "cl12")]
                _ if self.cached_platform().api_version() >= crate::Version::new(1, 2, 0) => {
                    cl.clCreateFromGLTexture(context, flags, target, mip_level, name)
                }
                GL_TEXTURE_3D => {
                    cl.clCreateFromGLTexture3D(context, flags, target, mip_level, name)
                }
                _ => cl.clCreateFromGLTexture2D(context, flags, target, mip_level, name),
            }?;
            GL.import(self, raw, Image::from_raw)
        }
    }

    /// Imports the OpenGL renderbuffer `name` as a 2D image.
    ///
    /// # Safety
    /// As for [`buffer_from_gl`](Self::buffer_from_gl).
    #[doc(alias = "clCreateFromGLRenderbuffer")]
    pub unsafe fn image_from_gl_renderbuffer(&self, flags: MemFlags, name: u32) -> Result<Image> {
        // SAFETY: the caller keeps the graphics object alive and initialised, and the import comes with one reference.
        unsafe {
            let raw = self
                .cl()
                .clCreateFromGLRenderbuffer(self.as_raw(), flags.as_raw(), name)?;
            GL.import(self, raw, Image::from_raw)
        }
    }
}

impl MemObject {
    /// The type and the name of the OpenGL object that this was imported from.
    ///
    /// A texture also has [`gl_texture_target`](Self::gl_texture_target) and
    /// [`gl_mipmap_level`](Self::gl_mipmap_level).
    #[doc(alias = "clGetGLObjectInfo")]
    pub fn gl_object(&self) -> Result<(GlObjectType, u32)> {
        let cl = self.cached_platform().functions();
        let mut kind = 0;
        let mut name = 0;
        // SAFETY: the object is live and both outputs are valid.
        unsafe { cl.clGetGLObjectInfo(self.0.raw(), &mut kind, &mut name)? };
        Ok((GlObjectType::from_raw(kind), name))
    }
}

impl<O: Options<Output = ()>> Commands<O> {
    /// Takes imported objects from OpenGL until the guard is dropped, and blocks until it has them.
    #[doc(alias = "clEnqueueAcquireGLObjects")]
    pub fn acquire_gl(&self, objects: &[&MemObject]) -> Result<Acquired> {
        self.acquire(&GL, objects)
    }
}
