//! Reading, writing and copying ranges of elements.

use super::{Linear, Storage};
use crate::command::Host;
use crate::{Borrows, Commands, Options, Result};
use std::ffi::c_void;
use std::ops::Range;

impl<O: Options> Commands<O> {
    /// Copies `data` into `target`, from element `offset` on.
    #[doc(alias = "clEnqueueWriteBuffer", alias = "clEnqueueSVMMemcpy")]
    pub fn write<'host, S: Storage>(
        &self,
        target: &mut S,
        offset: usize,
        data: &'host [S::Element],
    ) -> Result<O::Output>
    where
        O: Borrows<'host>,
    {
        let bytes = target.linear().bytes::<S::Element>(offset, data.len())?;
        // SAFETY: `Borrows` keeps the slice until the command has ended.
        unsafe { self.write_bytes(target.linear(), bytes, data.as_ptr().cast()) }
    }

    /// Fills `out` from `source`, from element `offset` on.
    #[doc(alias = "clEnqueueReadBuffer")]
    pub fn read<'host, S: Storage>(
        &self,
        source: &S,
        offset: usize,
        out: &'host mut [S::Element],
    ) -> Result<O::Output>
    where
        O: Borrows<'host>,
    {
        let bytes = source.linear().bytes::<S::Element>(offset, out.len())?;
        // SAFETY: `Borrows` keeps the slice until the command has ended, and any bytes are a `Pod`.
        unsafe { self.read_bytes(source.linear(), bytes, out.as_mut_ptr().cast()) }
    }

    /// Copies `len` elements on the device. The two ranges must not overlap.
    #[doc(alias = "clEnqueueCopyBuffer")]
    pub fn copy<S: Storage>(
        &self,
        source: &S,
        source_offset: usize,
        target: &mut S,
        target_offset: usize,
        len: usize,
    ) -> Result<O::Output> {
        let (source, target) = (source.linear(), target.linear());
        self.copy_bytes(
            source,
            source.bytes::<S::Element>(source_offset, len)?,
            target,
            target.bytes::<S::Element>(target_offset, len)?,
        )
    }

    /// # Safety
    /// `bytes` must be within `target`, and `host` readable for their length until the command has ended.
    pub(crate) unsafe fn write_bytes(
        &self,
        target: &Linear,
        bytes: Range<usize>,
        host: *const c_void,
    ) -> Result<O::Output> {
        if bytes.is_empty() {
            return self.nothing();
        }
        // SAFETY: the caller's promise, and `submit` checks the context.
        self.submit(&[target.tracker.write()], Host::Borrowed, |slots| unsafe {
            target.write(slots, &bytes, host)
        })
    }

    /// # Safety
    /// `bytes` must be within `source`, and `host` writable for their length until the command has ended.
    pub(crate) unsafe fn read_bytes(
        &self,
        source: &Linear,
        bytes: Range<usize>,
        host: *mut c_void,
    ) -> Result<O::Output> {
        if bytes.is_empty() {
            return self.nothing();
        }
        // SAFETY: the caller's promise, and `submit` checks the context.
        self.submit(&[source.tracker.read()], Host::Borrowed, |slots| unsafe {
            source.read(slots, &bytes, host)
        })
    }

    /// The ranges are of one length and within their memory, which is of one kind.
    pub(crate) fn copy_bytes(
        &self,
        source: &Linear,
        from: Range<usize>,
        target: &Linear,
        to: Range<usize>,
    ) -> Result<O::Output> {
        if to.is_empty() {
            return self.nothing();
        }
        source.check_apart(&from, target, &to)?;
        let touches = [source.tracker.read(), target.tracker.write()];
        // SAFETY: the ranges are checked, and `submit` checks the context.
        self.submit(&touches, Host::Untouched, |slots| unsafe {
            target.copy(slots, &to, source, from.start)
        })
    }
}

impl<O: Options<Output = ()>> Commands<O> {
    /// Reads all of `source` into a new vector.
    pub fn read_vec<S: Storage>(&self, source: &S) -> Result<Vec<S::Element>> {
        let source = source.linear();
        let len = source.len::<S::Element>();
        let mut out = Vec::<S::Element>::new();
        if out.try_reserve_exact(len).is_err() {
            return crate::convert::no_room(len, size_of::<S::Element>());
        }
        // SAFETY: these options block, so the reserved elements are written when the length is set.
        unsafe {
            self.read_bytes(source, 0..source.size(), out.as_mut_ptr().cast())?;
            out.set_len(len);
        }
        Ok(out)
    }
}
