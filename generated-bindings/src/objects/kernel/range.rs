//! How many work items a launch has.

use crate::ErrorKind;
use std::fmt;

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
    rounds_up: bool,
}

impl<D: Dimensions> NdRange<D> {
    /// `global` work items, from zero, in groups that the kernel requires or else the driver chooses.
    pub fn new(global: D) -> Self {
        Self {
            global,
            local: None,
            offset: None,
            rounds_up: false,
        }
    }

    /// Sets the size of a work-group.
    pub fn local(self, local: D) -> Self {
        Self {
            local: Some(local),
            ..self
        }
    }

    /// Rounds the global size up to whole work-groups: those of [`local`](Self::local), or else those
    /// that the kernel requires. The kernel must then ignore the work items beyond its data.
    pub fn rounded_up(self) -> Self {
        Self {
            rounds_up: true,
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
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number of work items",
    note = "pass a `usize`, an array of up to three, or an `NdRange`"
)]
pub trait WorkSize: Sealed {}

pub trait Sealed {
    fn work(&self) -> Work<'_>;
}

#[derive(Clone, Copy, Debug)]
pub struct Work<'a> {
    pub(crate) global: &'a [usize],
    pub(crate) local: Option<&'a [usize]>,
    pub(crate) offset: Option<&'a [usize]>,
    pub(crate) rounds_up: bool,
}

impl<D: Dimensions> WorkSize for D {}

impl<D: Dimensions> Sealed for D {
    #[inline]
    fn work(&self) -> Work<'_> {
        Work {
            global: self.sizes(),
            local: None,
            offset: None,
            rounds_up: false,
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
            rounds_up: self.rounds_up,
        }
    }
}

impl<'a> Work<'a> {
    /// This work with `required` as its work-group size if it has none, and rounded up if it asks for
    /// that. The new global size is stored in `rounded`.
    #[inline(always)]
    pub(super) fn complete(
        mut self,
        required: &'a [usize; 3],
        rounded: &'a mut [usize; 3],
    ) -> Self {
        let dimensions = self.global.len();
        if self.local.is_none() && required[0] != 0 {
            self.local = Some(&required[..dimensions]);
        }
        if self.rounds_up
            && let Some(local) = self.local
        {
            for axis in 0..dimensions {
                // `flaw` reports a work-group size of zero, and a size that could not be rounded.
                let size = self.global[axis];
                rounded[axis] = size.checked_next_multiple_of(local[axis]).unwrap_or(size);
            }
            self.global = &rounded[..dimensions];
        }
        self
    }

    /// What drivers would divide by or wrap around on, if anything.
    #[inline(always)]
    pub(super) fn flaw(&self) -> Option<(ErrorKind, &'static str)> {
        let mut items = Some(1usize);
        for axis in 0..self.global.len() {
            let size = self.global[axis];
            if let Some(local) = self.local {
                if local[axis] == 0 {
                    return Some((ErrorKind::InvalidInput, "the work-group size has a zero"));
                }
                if self.rounds_up && !size.is_multiple_of(local[axis]) {
                    return Some((
                        ErrorKind::OutOfBounds,
                        "the range overflows when it is rounded up",
                    ));
                }
            }
            if let Some(offset) = self.offset
                && offset[axis].checked_add(size).is_none()
            {
                return Some((ErrorKind::OutOfBounds, "the ids overflow"));
            }
            if let Some(so_far) = items {
                items = so_far.checked_mul(size);
            }
        }
        if items.is_none() && !self.is_empty() {
            return Some((ErrorKind::OutOfBounds, "the number of work items overflows"));
        }
        None
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        matches!(self.global, [0, ..] | [_, 0, ..] | [_, _, 0])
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

impl fmt::Display for Work<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} work items", self.global)?;
        if let Some(local) = self.local {
            write!(f, " in groups of {local:?}")?;
        }
        match self.offset {
            Some(offset) => write!(f, " from {offset:?}"),
            None => Ok(()),
        }
    }
}
