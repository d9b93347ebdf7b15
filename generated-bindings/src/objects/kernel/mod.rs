//! Kernels: creating them, and what they know of their parameters.

mod argument;
mod launch;
mod list;
mod native;
mod parameter;
mod range;
#[cfg(feature = "cl_khr_command_buffer")]
mod record;

#[cfg(feature = "cl20")]
pub(crate) use argument::{ArgType, Class};
pub use argument::{Bytes, KernelArg, Local, Nullable};
pub use list::{ArgList, KernelArgs};
pub use range::{Dimensions, NdRange, WorkSize};

use crate::objects::support::convert::c_string;
use crate::objects::support::handle::{Kind, lock};
use crate::raw::library::reply;
use crate::{ErrorCode, KernelHandle, Program, Result, sys};
pub(crate) use parameter::Parameter;

/// Each kernel's name and parameters.
pub(crate) type Signatures = Vec<(String, Vec<Parameter>)>;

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
                    let mut names = String::new();
                    for kernel in &self.kernel_handles()? {
                        crate::objects::text::append(&mut names, &kernel.function_name()?);
                    }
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
        // Asked for them, Intel's driver crashes and PoCL lists none.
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
        let parent = std::sync::Arc::new((self.clone(), self.0.state().kernels.clone()));
        // SAFETY: the caller's promise.
        unsafe { KernelHandle::own(self.cached_platform(), raw.cast(), Some(parent), ()) }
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
        // SAFETY: the caller's promise.
        let handle = unsafe { KernelHandle::from_raw(platform, raw)? };
        let program = handle.program()?;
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
        // SAFETY: the caller's promise, and `&mut` keeps other threads out.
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
