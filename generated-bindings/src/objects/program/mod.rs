//! Programs: creating, building and linking them.
//!
//! # Building again
//!
//! The specification lets a program be built again once it has no kernels. Drivers do not cope with
//! that: some free the code under a launch that still runs, some keep the old code, and some never
//! recover from a failed build. So a driver's program is built at most once for each device, and never
//! after a kernel or a link has used it.
//!
//! A [`Program`] that is built again gets a new program of the driver's, made from its [`Origin`].
//! Launches and recorded commands keep the old one, and need to tell nobody. Queries, new kernels and
//! `as_raw` use the [`Current`] one. The first one stays in the handle, as the program's identity.

mod binary;
mod build;
#[cfg(feature = "cl12")]
mod compile;
mod create;
#[cfg(feature = "cl12")]
mod link;
#[cfg(feature = "cl12")]
mod link_by_building;
mod query;
mod replace;
mod report;
pub(crate) mod saved;
pub(crate) mod sources;
mod warnings;

use crate::objects::support::handle::{KeepAlive, Kind, Reference, State};
use crate::objects::support::info::raw_query;
use crate::objects::support::sync::lock;
use crate::{Context, Platform, Program, Result, sys};
use build::Step;
pub(crate) use create::SourceText;
pub(crate) use query::RawProgram;
use saved::Replies;
pub use sources::Sources;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard};

pub(crate) struct ProgramState {
    context: Context,
    origin: Origin,
    pub(crate) language: Language,
    /// Locked for the whole of a build and of a query, so that no query meets a build half done.
    current: Mutex<Current>,
    /// Each [`Kernel`](crate::Kernel) holds a clone.
    pub(crate) kernels: Arc<()>,
}

/// Creates a program of the driver's, which comes with one reference.
type Create = Box<dyn Fn(&Context) -> Result<sys::cl_program> + Send + Sync>;

/// What a program was created from.
#[cfg_attr(
    not(feature = "cl21"),
    allow(dead_code, reason = "links came with OpenCL 1.2, and IL with 2.1")
)]
enum Origin {
    Source(SourceText),
    Il(Create),
    Binaries(Create),
    BuiltIn(Create),
    /// With the programs that a library was linked from, where later links take those in its place.
    #[cfg(feature = "cl12")]
    Link(Vec<link::Input>),
    /// Code outside clbind created it.
    Foreign,
}

/// What a program's kernels were written in, which decides how far their argument info is trusted.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(
    not(feature = "cl21"),
    allow(dead_code, reason = "IL came with OpenCL 2.1")
)]
pub(crate) enum Language {
    OpenClC,
    Il,
    /// A binary or a foreign program can be either.
    Unknown,
}

/// The driver's program that a [`Program`] stands for now.
pub(crate) struct Current {
    raw: sys::cl_program,
    /// Holds the reference to `raw`, unless that is the handle's own program.
    pub(crate) replacement: Option<KeepAlive>,
    /// The replacements whose raw handles a user has had, which must stay valid.
    exposed: Vec<KeepAlive>,
    /// Whether a kernel was made of it or a link has read it. It then never changes again.
    pub(crate) is_used: bool,
    /// The builds and compilations that it has had, failed ones included.
    steps: Vec<Step>,
    /// Sets the specialisation constants on a replacement.
    constants: Option<Box<dyn replace::Constants>>,
    /// If it was loaded from binaries, what the program that they came from had answered.
    pub(crate) saved: Option<Arc<dyn Replies>>,
}

// SAFETY: `raw` is only given to the driver, whose commands on programs any thread may call.
unsafe impl Send for Current {}

impl ProgramState {
    fn new(context: Context, raw: sys::cl_program, origin: Origin, language: Language) -> Self {
        Self {
            context,
            origin,
            language,
            current: Mutex::new(Current {
                raw,
                replacement: None,
                exposed: Vec::new(),
                is_used: false,
                steps: Vec::new(),
                constants: None,
                saved: None,
            }),
            kernels: Arc::new(()),
        }
    }
}

impl State for ProgramState {
    const UNIQUE: bool = true;

    #[inline]
    unsafe fn adopt(platform: Platform, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the program is live, and this query gives a context.
        let context =
            unsafe { raw_query!(platform.clGetProgramInfo(raw, CL_PROGRAM_CONTEXT)) }.handle()?;
        Ok(Self::new(
            context,
            raw.cast(),
            Origin::Foreign,
            Language::Unknown,
        ))
    }

    fn release(&mut self, reference: Reference) {
        self.context.release_child(reference);
    }

    #[inline]
    fn current_raw(&self, _: *mut c_void) -> *mut c_void {
        let current = &mut *lock(&self.current);
        if let Some(replacement) = &current.replacement
            && !(current.exposed.last()).is_some_and(|last| Arc::ptr_eq(last, replacement))
        {
            current.exposed.push(replacement.clone());
        }
        current.raw.cast()
    }
}

impl Context {
    /// # Safety
    /// The caller must own a reference to `raw`, a program of this context.
    unsafe fn own_program(
        &self,
        raw: sys::cl_program,
        origin: Origin,
        language: Language,
    ) -> Program {
        let state = ProgramState::new(self.clone(), raw, origin, language);
        // SAFETY: the caller hands over its reference.
        unsafe { Program::own(self.cached_platform(), raw.cast(), state) }
    }
}

impl Program {
    /// Runs `callback` on clbind's callback thread once the driver has released the program. Few drivers allow it.
    #[cfg(feature = "cl22")]
    #[doc(alias = "clSetProgramReleaseCallback")]
    pub fn on_release(&self, callback: impl FnOnce() + Send + 'static) -> Result<()> {
        let cl = self.cached_context().cl();
        let _current = self.lock_current();
        // SAFETY: the program is live, and the driver calls back exactly once.
        unsafe {
            crate::objects::wait::callback::on_destruction(Box::new(callback), &|notify, data| {
                cl.clSetProgramReleaseCallback(self.0.raw(), Some(notify), data)
            })
        }
    }

    /// The program's context, without asking the driver.
    #[inline]
    pub(crate) fn cached_context(&self) -> &Context {
        &self.0.state().context
    }

    /// The program's getters take this lock too, so its holder must query through [`raw`](Self::raw).
    #[inline]
    pub(crate) fn lock_current(&self) -> MutexGuard<'_, Current> {
        lock(&self.0.state().current)
    }

    /// The driver's program in `current`, which must be this program's.
    #[inline]
    pub(crate) fn raw<'a>(&'a self, current: &'a Current) -> RawProgram<'a> {
        // SAFETY: the handle or the replacement holds a reference, and both are borrowed.
        unsafe { RawProgram::new(self.cached_context(), current.raw) }
    }

    #[inline]
    fn origin(&self) -> &Origin {
        &self.0.state().origin
    }
}
