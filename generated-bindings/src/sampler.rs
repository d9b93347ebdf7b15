//! Samplers: how a kernel reads an image.

use crate::handle::{Kind, State};
use crate::state::raw_query;
use crate::{AddressingMode, Context, FilterMode, Platform, Result, Sampler, sys};
use std::ffi::c_void;

pub(crate) struct SamplerState(pub(crate) Context);

impl State for SamplerState {
    #[inline]
    unsafe fn adopt(platform: Platform, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the sampler is live, and this query gives a context.
        unsafe { raw_query!(platform.clGetSamplerInfo(raw, CL_SAMPLER_CONTEXT)) }
            .handle()
            .map(Self)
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
            Ok(self.own_sampler(raw))
        }
    }

    /// Creates a sampler from a property list. The driver must be of OpenCL 2.0 or later.
    #[cfg(feature = "cl20")]
    #[doc(alias = "clCreateSamplerWithProperties")]
    #[inline]
    pub fn sampler_with(&self, properties: &crate::SamplerProperties) -> Result<Sampler> {
        // SAFETY: the list is terminated, and the sampler comes with one reference.
        unsafe {
            Ok(self.own_sampler(
                self.cl()
                    .clCreateSamplerWithProperties(self.as_raw(), properties.as_ptr())?,
            ))
        }
    }

    /// # Safety
    /// The caller must own a reference to `raw`, a sampler of this context.
    #[inline]
    unsafe fn own_sampler(&self, raw: sys::cl_sampler) -> Sampler {
        // SAFETY: the caller's promise.
        unsafe { Sampler::own(self.driver(), raw.cast(), None, SamplerState(self.clone())) }
    }
}
