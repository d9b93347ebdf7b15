//! Samplers: how a kernel reads an image.

use crate::objects::command::Tracker;
use crate::objects::state::raw_query;
use crate::objects::support::handle::{KeepAlive, Kind, State};
use crate::{AddressingMode, Context, FilterMode, Platform, Result, Sampler, sys};
use std::ffi::c_void;
use std::sync::Arc;

pub(crate) struct SamplerState {
    pub(crate) context: Context,
    pub(crate) launches: Option<Launches>,
}

/// Keeps a sampler until the launches that take it have ended, which PoCL does not.
pub(crate) struct Launches {
    pub(crate) tracker: Tracker,
    kept: KeepAlive,
}

impl Drop for Launches {
    #[inline]
    fn drop(&mut self) {
        self.tracker.drop_when_idle(self.kept.clone(), false);
    }
}

impl SamplerState {
    /// # Safety
    /// `raw` must be a live sampler of `context`.
    #[inline]
    unsafe fn new(context: Context, raw: *mut c_void) -> Result<Self> {
        let mut launches = None;
        if context.family().is_pocl() {
            let state = Self {
                context: context.clone(),
                launches: None,
            };
            // SAFETY: the caller's promise; the retain makes the reference that `own` takes.
            let kept = unsafe {
                Sampler::retain(context.cl(), raw)?;
                Arc::new(Sampler::own(context.cached_platform(), raw, None, state))
            };
            launches = Some(Launches {
                tracker: Tracker::new(&context, 1),
                kept,
            });
        }
        Ok(Self { context, launches })
    }
}

impl State for SamplerState {
    #[inline]
    unsafe fn adopt(platform: Platform, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the sampler is live, and this query gives a context.
        unsafe {
            Self::new(
                raw_query!(platform.clGetSamplerInfo(raw, CL_SAMPLER_CONTEXT)).handle()?,
                raw,
            )
        }
    }
}

impl Context {
    /// Creates a sampler. With `normalized` coordinates an image spans 0 to 1, otherwise its pixels.
    #[doc(alias = "clCreateSampler")]
    #[inline]
    pub fn sampler(
        &self,
        normalized: bool,
        addressing: AddressingMode,
        filter: FilterMode,
    ) -> Result<Sampler> {
        #[cfg(feature = "cl20")]
        if self.cl().clCreateSamplerWithProperties.is_some() {
            let properties = crate::SamplerProperties::new().normalized_coords(normalized);
            return self.sampler_with(&properties.addressing_mode(addressing).filter_mode(filter));
        }
        // SAFETY: the context is live, and the sampler comes with one reference.
        unsafe {
            let raw = self.cl().clCreateSampler(
                self.as_raw(),
                normalized.into(),
                addressing.as_raw(),
                filter.as_raw(),
            )?;
            self.own_sampler(raw)
        }
    }

    /// Creates a sampler from a property list. The driver must be of OpenCL 2.0 or later.
    #[cfg(feature = "cl20")]
    #[doc(alias = "clCreateSamplerWithProperties")]
    #[inline]
    pub fn sampler_with(&self, properties: &crate::SamplerProperties) -> Result<Sampler> {
        // NVIDIA's driver crashes on a null list.
        let list = match properties.as_raw() {
            [] if self.family() == crate::objects::family::Family::Nvidia => &[0],
            list => list,
        };
        // SAFETY: the list is terminated, and the sampler comes with one reference.
        unsafe {
            self.own_sampler(self.cl().clCreateSamplerWithProperties(
                self.as_raw(),
                crate::objects::support::convert::pointer_or_null(list),
            )?)
        }
    }

    /// # Safety
    /// The caller must own a reference to `raw`, a sampler of this context.
    #[inline]
    unsafe fn own_sampler(&self, raw: sys::cl_sampler) -> Result<Sampler> {
        // SAFETY: the caller's promise.
        unsafe {
            let state = SamplerState::new(self.clone(), raw.cast())
                .inspect_err(|_| drop(Sampler::release(self.cl(), raw.cast())))?;
            Ok(Sampler::own(
                self.cached_platform(),
                raw.cast(),
                None,
                state,
            ))
        }
    }
}
