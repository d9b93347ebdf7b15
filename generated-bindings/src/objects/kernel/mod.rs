//! Kernels: creating them, and what they know of their parameters.

pub(crate) mod argument;
mod launch;
mod list;
mod native;
mod parameter;
pub(crate) mod range;

#[cfg(feature = "cl20")]
pub(crate) use argument::{ArgType, Class};
pub use argument::{Bytes, KernelArg, Local, Nullable};
pub use list::{ArgList, KernelArgs};
pub use range::{Dimensions, NdRange, WorkSize};

use crate::objects::support::convert::c_string;
use crate::objects::support::handle::{Kind, Reference, State};
use crate::objects::support::info::raw_query;
use crate::objects::support::sync::lock;
use crate::raw::library::reply;
use crate::{ErrorCode, KernelHandle, Platform, Program, Result, sys};
pub(crate) use parameter::Parameter;
use std::sync::Arc;

/// Each kernel's name and parameters.
pub(crate) type Signatures = Vec<(String, Vec<Parameter>)>;

pub(crate) struct KernelHandleState {
    program: Program,
}

impl State for KernelHandleState {
    #[inline]
    unsafe fn adopt(platform: Platform, raw: *mut std::ffi::c_void) -> Result<Self> {
        // SAFETY: the kernel is live, and this query gives a program.
        let program =
            unsafe { raw_query!(platform.clGetKernelInfo(raw, CL_KERNEL_PROGRAM)) }.handle()?;
        Ok(Self { program })
    }

    fn release(&mut self, reference: Reference) {
        self.program.cached_context().release_child(reference);
    }
}

/// A function of a built program, ready to launch. It derefs to a [`KernelHandle`] for queries.
///
/// Get one from [`Program::kernel`], and run it with [`launch`](crate::Commands::launch).
/// A launch needs `&mut`, so each thread takes its own with [`try_clone`](Self::try_clone).
#[doc(alias = "cl_kernel")]
pub struct Kernel {
    handle: KernelHandle,
    program: Program,
    name: String,
    parameters: Vec<Parameter>,
    /// Whether the driver holds arguments, which may have been released since.
    has_arguments: bool,
}

impl Program {
    /// The kernel called `name`. If there is none, the error lists the program's kernels.
    #[doc(alias = "clCreateKernel")]
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let c_name = c_string(name, "the kernel's name")?;
        let building = lock(&self.0.state().building);
        // SAFETY: the program is live, the name terminated, and the kernel comes with one reference.
        let created = unsafe {
            self.cached_context()
                .cl()
                .clCreateKernel(self.as_raw(), c_name.as_ptr())
                .map(|raw| self.own_kernel(raw))
        };
        drop(building);
        match created {
            Ok(handle) => Kernel::new(handle, self),
            Err(mut error) => {
                if error.code() == Some(ErrorCode::INVALID_KERNEL_NAME) {
                    let mut names = Vec::new();
                    for kernel in &self.kernel_handles()? {
                        names.push(kernel.function_name()?);
                    }
                    let names = names.join(", ");
                    error.0.message =
                        format!("the program has no kernel `{name}`; its kernels are [{names}]");
                }
                Err(error)
            }
        }
    }

    /// All the program's kernels.
    #[doc(alias = "clCreateKernelsInProgram")]
    #[inline]
    pub fn kernels(&self) -> Result<Vec<Kernel>> {
        self.kernel_handles()?
            .into_iter()
            .map(|handle| Kernel::new(handle, self))
            .collect()
    }

    fn kernel_handles(&self) -> Result<Vec<KernelHandle>> {
        let building = lock(&self.0.state().building);
        // Asked for them, some drivers crash and others list none.
        if building.unlinked {
            return crate::raw::error::refuse!(
                InvalidInput,
                "the program has no kernels until it is linked into an executable"
            );
        }
        let mut handles = Vec::new();
        // SAFETY: the driver gets the room that it is told of, and each kernel comes with one reference.
        unsafe {
            let cl = self.cached_context().cl();
            for raw in &reply::handles(&|room, kernels, count| {
                cl.clCreateKernelsInProgram(self.as_raw(), room, kernels.cast(), count)
            })? {
                handles.push(self.own_kernel(raw.cast()));
            }
        }
        Ok(handles)
    }

    #[inline]
    pub(crate) fn signatures(&self) -> Result<Signatures> {
        Ok(self
            .kernels()?
            .into_iter()
            .map(|kernel| (kernel.name, kernel.parameters))
            .collect())
    }

    /// Gives a program from binaries the argument info of its source, which drivers need not keep.
    #[inline]
    pub(crate) fn assume_signatures(&self, signatures: Signatures) {
        self.0.state().signatures.get_or_init(|| signatures);
    }

    /// # Safety
    /// The caller must own a reference to `raw`, a kernel of this program.
    #[inline]
    unsafe fn own_kernel(&self, raw: sys::cl_kernel) -> KernelHandle {
        let parent = Arc::new((self.clone(), self.0.state().kernels.clone()));
        let state = KernelHandleState {
            program: self.clone(),
        };
        // SAFETY: the caller hands over its reference.
        unsafe {
            let reference = Reference::new(
                self.cached_context().cl(),
                raw.cast(),
                KernelHandle::release,
            );
            KernelHandle::from_reference(
                self.cached_platform(),
                reference.with_parent(Some(parent)),
                state,
            )
        }
    }
}

impl Kernel {
    fn new(handle: KernelHandle, program: &Program) -> Result<Self> {
        let name = handle.function_name()?;
        let assumed = program.0.state().signatures.get();
        let parameters = match assumed.and_then(|all| all.iter().find(|(other, _)| *other == name))
        {
            Some((_, parameters)) => parameters.clone(),
            None => Parameter::read_all(&handle)?,
        };
        Ok(Self {
            handle,
            program: program.clone(),
            name,
            parameters,
            has_arguments: false,
        })
    }

    /// Wraps a kernel that was created elsewhere, adding a reference to it.
    ///
    /// # Safety
    /// `raw` must be a live kernel of `platform`, whose arguments nothing else sets during a launch.
    #[inline]
    pub unsafe fn from_raw(platform: crate::Platform, raw: sys::cl_kernel) -> Result<Self> {
        // SAFETY: `raw` is a live kernel of this platform.
        let handle = unsafe { KernelHandle::from_raw(platform, raw)? };
        let program = handle.0.state().program.clone();
        Ok(Self {
            has_arguments: true,
            ..Self::new(handle, &program)?
        })
    }

    /// Another kernel for the same function, with the default checks.
    ///
    /// Execution info carries over only from a kernel that was never launched, on OpenCL 2.1 or later.
    #[doc(alias = "clCloneKernel")]
    #[inline]
    pub fn try_clone(&mut self) -> Result<Self> {
        // Cloning copies the last launch's arguments, which may be gone.
        #[cfg(feature = "cl21")]
        if !self.has_arguments && self.program.cached_context().cl().clCloneKernel.is_some() {
            // SAFETY: `&mut` keeps other threads out, and the clone comes with one reference.
            let handle = unsafe {
                self.program.own_kernel(
                    self.program
                        .cached_context()
                        .cl()
                        .clCloneKernel(self.as_raw())?,
                )
            };
            return Self::new(handle, &self.program);
        }
        self.program.kernel(&self.name)
    }

    /// Stops checking the types and address spaces of arguments. Their number is still checked.
    #[inline]
    pub fn skip_argument_checks(&mut self) {
        self.parameters.iter_mut().for_each(Parameter::forget_type);
    }

    /// Tells the driver more about later launches, such as the shared virtual memory that the kernel
    /// reaches through stored pointers. clbind does not order launches by such memory.
    ///
    /// # Safety
    /// `values` must be of the type that `name` calls for, and pointers valid at each launch.
    #[cfg(feature = "cl20")]
    #[doc(alias = "clSetKernelExecInfo")]
    pub unsafe fn set_exec_info<T: Copy>(
        &mut self,
        name: crate::KernelExecInfo,
        values: &[T],
    ) -> Result<()> {
        let start = crate::objects::support::convert::pointer_or_null(values).cast();
        // SAFETY: the values are of the type that the name calls for, and `&mut` keeps other threads out.
        unsafe {
            self.program.cached_context().cl().clSetKernelExecInfo(
                self.as_raw(),
                name.as_raw(),
                size_of_val(values),
                start,
            )
        }
    }
}

impl std::ops::Deref for Kernel {
    type Target = KernelHandle;

    #[inline]
    fn deref(&self) -> &KernelHandle {
        &self.handle
    }
}

impl std::fmt::Debug for Kernel {
    #[inline]
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Kernel({})", self.name)
    }
}
