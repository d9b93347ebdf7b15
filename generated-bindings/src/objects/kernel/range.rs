//! How many work items a launch has.

use crate::Result;
use crate::raw::error::refuse;

/// One to three sizes: a `usize`, or an array of them.
pub trait Dimensions: Copy + Sizes {}

pub trait Sizes {
    fn sizes(&self) -> &[usize];
}

impl Dimensions for usize {}
impl Dimensions for [usize; 1] {}
impl Dimensions for [usize; 2] {}
impl Dimensions for [usize; 3] {}

impl Sizes for usize {
    #[inline]
    fn sizes(&self) -> &[usize] {
        std::slice::from_ref(self)
    }
}

impl<const N: usize> Sizes for [usize; N] {
    #[inline]
    fn sizes(&self) -> &[usize] {
        self
    }
}

/// A global size with a work-group size or an offset, in the same dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct NdRange<D> {
    global: D,
    local: Option<D>,
    offset: Option<D>,
}

impl<D: Dimensions> NdRange<D> {
    /// `global` work items, from zero, in groups that the driver chooses.
    pub fn new(global: D) -> Self {
        Self {
            global,
            local: None,
            offset: None,
        }
    }

    /// Sets the size of a work-group.
    pub fn local(self, local: D) -> Self {
        Self {
            local: Some(local),
            ..self
        }
    }

    /// Sets the global id of the first work item.
    pub fn offset(self, offset: D) -> Self {
        Self {
            offset: Some(offset),
            ..self
        }
    }
}

/// The work items of a launch: [`Dimensions`] or an [`NdRange`].
pub trait WorkSize: Sealed {}

pub trait Sealed {
    fn work(&self) -> Work<'_>;
}

#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub(crate) global: &'a [usize],
    pub(crate) local: Option<&'a [usize]>,
    pub(crate) offset: Option<&'a [usize]>,
}

impl<D: Dimensions> WorkSize for D {}

impl<D: Dimensions> Sealed for D {
    #[inline]
    fn work(&self) -> Work<'_> {
        Work {
            global: self.sizes(),
            local: None,
            offset: None,
        }
    }
}

impl<D: Dimensions> WorkSize for NdRange<D> {}

impl<D: Dimensions> Sealed for NdRange<D> {
    #[inline]
    fn work(&self) -> Work<'_> {
        Work {
            global: self.global.sizes(),
            local: self.local.as_ref().map(D::sizes),
            offset: self.offset.as_ref().map(D::sizes),
        }
    }
}

impl Work<'_> {
    /// Refuses what drivers divide by or wrap around on.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        if let Some(local) = self.local
            && local.contains(&0)
        {
            return refuse!(InvalidInput, "the work-group size {local:?} has a zero");
        }
        if let [x, y, rest @ ..] = self.global
            && !self.is_empty()
            && (x.checked_mul(*y))
                .is_none_or(|area| matches!(rest, [z] if area.checked_mul(*z).is_none()))
        {
            return refuse!(
                OutOfBounds,
                "the number of {:?} work items overflows",
                self.global
            );
        }
        if let Some(offset) = self.offset
            && offset
                .iter()
                .zip(self.global)
                .any(|(offset, size)| offset.checked_add(*size).is_none())
        {
            return refuse!(
                OutOfBounds,
                "{:?} work items from {offset:?} overflow",
                self.global
            );
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.global.contains(&0)
    }

    /// The dimensions, offset, global size and local size, as the driver takes them.
    #[inline]
    pub(crate) fn as_raw(&self) -> (u32, *const usize, *const usize, *const usize) {
        let pointer = |sizes: Option<&[usize]>| sizes.map_or(std::ptr::null(), <[usize]>::as_ptr);
        (
            self.global.len() as u32,
            pointer(self.offset),
            self.global.as_ptr(),
            pointer(self.local),
        )
    }
}
