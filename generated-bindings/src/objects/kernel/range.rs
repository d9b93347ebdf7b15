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

#[derive(Clone, Copy)]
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
    /// Makes each global size a multiple of the work-group's, and stores those in `rounded`.
    #[inline]
    pub(super) fn round_up(&mut self, rounded: &'a mut [usize; 3]) -> Result<()> {
        let Self {
            global,
            local: Some(local),
            ..
        } = *self
        else {
            return Ok(());
        };
        for axis in 0..global.len() {
            // `check` refuses a work-group size of zero.
            let Some(size) = global[axis].checked_next_multiple_of(local[axis].max(1)) else {
                return refuse!(
                    OutOfBounds,
                    "{global:?} work items overflow when rounded up to groups of {local:?}"
                );
            };
            rounded[axis] = size;
        }
        self.global = &rounded[..global.len()];
        Ok(())
    }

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
