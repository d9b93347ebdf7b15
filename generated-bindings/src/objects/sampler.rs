//! Samplers: how a kernel reads an image.

use crate::objects::order::Tracker;
use crate::objects::support::check::check_defined;
use crate::objects::support::handle::{Kind, Reference, State};
use crate::objects::support::info::raw_query;
use crate::{AddressingMode, Context, FilterMode, Platform, Result, Sampler, sys};
use std::ffi::c_void;
use std::sync::Arc;

pub(crate) struct SamplerState {
    /// Where the driver does not retain a launch's samplers, each launch counts as reading this.
    pub(crate) launches: Option<Tracker>,
    pub(crate) context: Context,
}

impl SamplerState {
    #[inline]
    fn new(context: Context) -> Self {
        let must_track = context.quirks().launch_does_not_retain_sampler;
        Self {
            launches: must_track.then(|| Tracker::new(context.order(), 1)),
            context,
        }
    }
}

impl State for SamplerState {
    #[inline]
    unsafe fn adopt(platform: Platform, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the sampler is live, and this query gives a context.
        unsafe { raw_query!(platform.clGetSamplerInfo(raw, CL_SAMPLER_CONTEXT)) }
            .handle()
            .map(Self::new)
    }

    #[inline]
    fn release(&mut self, reference: Reference) {
        let sampler = Arc::new((reference, self.context.clone()));
        if let Some(launches) = &self.launches {
            launches.drop_when_idle(sampler.clone());
        }
        self.context.order().user_events.defer_drop(sampler);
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
        check_defined(addressing.is_defined(), &addressing, "an addressing mode")?;
        check_defined(filter.is_defined(), &filter, "a filter mode")?;
        #[cfg(feature = "cl20")]
        if self.cl().clCreateSamplerWithProperties.is_some() {
            let properties = crate::SamplerProperties::new().normalized_coords(normalized);
            return self.sampler_with(&properties.addressing_mode(addressing).filter_mode(filter));
        }
        self.check_image_support("a sampler")?;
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
        if self.cl().clCreateSamplerWithProperties.is_none() {
            return Err(crate::Error::missing("clCreateSamplerWithProperties"));
        }
        properties.0.check()?;
        self.check_image_support("a sampler")?;
        let list = match properties.as_raw() {
            [] if self.quirks().null_sampler_properties_crash => &[0],
            list => list,
        };
        let list = crate::objects::support::convert::pointer_or_null(list);
        // SAFETY: the list is terminated, and the sampler comes with one reference.
        unsafe {
            match self.cl().clCreateSamplerWithProperties(self.as_raw(), list) {
                Ok(raw) => Ok(self.own_sampler(raw)),
                Err(error) => Err(properties.0.explain(error, self.cached_devices())),
            }
        }
    }

    /// # Safety
    /// The caller must own a reference to `raw`, a sampler of this context.
    #[inline]
    unsafe fn own_sampler(&self, raw: sys::cl_sampler) -> Sampler {
        // SAFETY: the caller hands over its reference.
        unsafe {
            Sampler::own(
                self.cached_platform(),
                raw.cast(),
                SamplerState::new(self.clone()),
            )
        }
    }
}
