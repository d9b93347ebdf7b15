//! Kernels: creating them, and what they know of their parameters.

pub(crate) mod argument;
mod bind;
mod built_in_type;
mod diagnosis;
mod forms;
mod launch;
mod limits;
mod list;
mod native;
mod parameter;
mod query;
pub(crate) mod range;
mod signature;
mod svm_copies;
pub mod typed;

pub use argument::{Arg, Bytes, KernelArg, Local, Nullable};
#[cfg(feature = "cl20")]
pub(crate) use argument::{ArgType, Class};
pub use forms::{AsKernelArg, AsKernelArgs};
pub use list::{ArgList, KernelArgs};
pub use range::{Dimensions, NdRange, WorkSize};
pub use signature::{AsKernel, Untyped};

use crate::objects::order::BiasedLock;
use crate::objects::program::Current;
use crate::objects::program::saved::Replies;
use crate::objects::support::convert::c_string;
use crate::objects::support::handle::{Kind, Reference, State};
use crate::objects::support::info::raw_query;
use crate::raw::library::reply;
use crate::{ErrorCode, KernelHandle, Platform, Program, Result, sys};
use limits::Limits;
use parameter::Parameter;
use std::sync::Arc;

pub(crate) struct KernelHandleState {
    program: Program,
    /// The replies that the program's binary may have lost.
    saved: Option<Arc<dyn Replies>>,
}

impl State for KernelHandleState {
    #[inline]
    unsafe fn adopt(platform: Platform, raw: *mut std::ffi::c_void) -> Result<Self> {
        // SAFETY: the kernel is live, and this query gives a program.
        let program: Program =
            unsafe { raw_query!(platform.clGetKernelInfo(raw, CL_KERNEL_PROGRAM)) }.handle()?;
        let mut current = program.lock_current();
        current.is_used = true;
        let saved = current.saved.clone();
        drop(current);
        Ok(Self { program, saved })
    }

    fn release(&mut self, reference: Reference) {
        self.program.cached_context().release_child(reference);
    }
}

/// A function of a built program, ready to launch. It derefs to a [`KernelHandle`] for queries.
///
/// Get one from [`Program::kernel`], and run it with [`launch`](crate::Commands::launch).
/// Threads can share one. They take turns only while the driver accepts a launch.
#[doc(alias = "cl_kernel")]
pub struct Kernel {
    handle: KernelHandle,
    program: Program,
    name: String,
    parameters: Vec<Parameter>,
    /// For each device of the context.
    limits: Vec<Limits>,
    /// Whether clbind has created it. If not, the driver may hold arguments from before.
    #[cfg_attr(not(feature = "cl21"), allow(dead_code))]
    is_new: bool,
    /// The driver keeps one set of arguments for each kernel. This is locked from the first
    /// `clSetKernelArg` of a launch until the driver has accepted the launch.
    arguments: BiasedLock,
    /// `None` on drivers that need none.
    svm_copies: Option<svm_copies::SvmCopies>,
    /// Keeps the program from being built again.
    _count: Arc<()>,
}

impl Program {
    /// The kernel called `name`. If there is none, the error lists the program's kernels.
    #[doc(alias = "clCreateKernel")]
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let c_name = c_string(name, "the kernel's name")?;
        let cl = self.cached_context().cl();
        let current = &mut *self.lock_current();
        self.check_executable(self.raw(current))?;
        // SAFETY: the program is live, and the name terminated.
        let mut error = match unsafe { cl.clCreateKernel(self.raw(current).raw, c_name.as_ptr()) } {
            // SAFETY: the kernel is new, and comes with one reference.
            Ok(raw) => return Kernel::new(unsafe { self.own_kernel(current, raw) }, true),
            Err(error) => error,
        };
        if error.code() == Some(ErrorCode::INVALID_KERNEL_NAME) {
            let mut names = Vec::new();
            for kernel in &self.kernel_handles(current)? {
                names.push(kernel.function_name()?);
            }
            let names = names.join(", ");
            error.0.message =
                format!("the program has no kernel `{name}`; its kernels are [{names}]");
        }
        Err(error)
    }

    /// All the program's kernels.
    #[doc(alias = "clCreateKernelsInProgram")]
    #[inline]
    pub fn kernels(&self) -> Result<Vec<Kernel>> {
        let current = &mut *self.lock_current();
        let handles = self.kernel_handles(current)?.into_iter();
        handles.map(|handle| Kernel::new(handle, true)).collect()
    }

    /// `current` must be this program's.
    pub(crate) fn kernel_handles(&self, current: &mut Current) -> Result<Vec<KernelHandle>> {
        let cl = self.cached_context().cl();
        self.check_executable(self.raw(current))?;
        let program = self.raw(current).raw;
        let mut handles = Vec::new();
        // SAFETY: the driver gets the room that it is told of, and each kernel comes with one reference.
        unsafe {
            for raw in &reply::handles(&|room, kernels, count| {
                cl.clCreateKernelsInProgram(program, room, kernels.cast(), count)
            })? {
                handles.push(self.own_kernel(current, raw.cast()));
            }
        }
        Ok(handles)
    }

    /// # Safety
    /// The caller must own a reference to `raw`, a kernel of `current`, which is this program's.
    unsafe fn own_kernel(&self, current: &mut Current, raw: sys::cl_kernel) -> KernelHandle {
        current.is_used = true;
        let parent = Arc::new((current.replacement.clone(), self.clone()));
        let state = KernelHandleState {
            program: self.clone(),
            saved: current.saved.clone(),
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
    /// A kernel that is not new may have arguments.
    fn new(handle: KernelHandle, is_new: bool) -> Result<Self> {
        let program = handle.0.state().program.clone();
        let mut limits = Vec::new();
        for device in program.cached_context().cached_devices() {
            limits.push(Limits::read(&handle, device, is_new)?);
        }
        Ok(Self {
            name: handle.function_name()?,
            parameters: Parameter::read_all(&handle)?,
            limits,
            is_new,
            svm_copies: (program.cached_context().quirks().parameter_stays_svm)
                .then(Default::default),
            arguments: BiasedLock::new(),
            _count: program.0.state().kernels.clone(),
            handle,
            program,
        })
    }

    /// Wraps a kernel that was created elsewhere, adding a reference to it.
    ///
    /// # Safety
    /// `raw` must be a live kernel of `platform`, whose arguments nothing else sets during a launch.
    #[inline]
    pub unsafe fn from_raw(platform: crate::Platform, raw: sys::cl_kernel) -> Result<Self> {
        // SAFETY: `raw` is a live kernel of this platform.
        Self::new(unsafe { KernelHandle::from_raw(platform, raw)? }, false)
    }

    /// Another kernel for the same function, with the default checks.
    ///
    /// Execution info carries over only from a kernel that was never launched, on OpenCL 2.1 or later.
    #[doc(alias = "clCloneKernel")]
    #[inline]
    pub fn try_clone(&self) -> Result<Self> {
        // Cloning copies the last launch's arguments, which may be gone.
        #[cfg(feature = "cl21")]
        if self.is_new
            && self.program.cached_context().cl().clCloneKernel.is_some()
            // SAFETY: the lock keeps other threads out.
            && let Some(handle) = self.arguments.if_unused(|| unsafe { self.clone_handle() })
        {
            return Self::new(handle?, true);
        }
        self.program.kernel(&self.name)
    }

    /// # Safety
    /// No other thread may set the kernel's arguments or clone it meanwhile.
    #[cfg(feature = "cl21")]
    #[inline]
    unsafe fn clone_handle(&self) -> Result<KernelHandle> {
        let cl = self.program.cached_context().cl();
        let current = &mut *self.program.lock_current();
        // SAFETY: the clone comes with one reference. It is of the current program, which is not replaced
        // while it has a `Kernel`.
        unsafe {
            Ok(self
                .program
                .own_kernel(current, cl.clCloneKernel(self.as_raw())?))
        }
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
        let set_on = |kernel: &Self| unsafe {
            kernel.program.cached_context().cl().clSetKernelExecInfo(
                kernel.as_raw(),
                name.as_raw(),
                size_of_val(values),
                start,
            )
        };
        set_on(self)?;
        self.renew_svm_copies()?.map_or(Ok(()), set_on)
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
