//! Giving a program a new program of the driver's, so that it can be built again.

use super::build::Step;
use super::{Current, Origin, ProgramState, RawProgram};
use crate::objects::support::convert::c_string;
use crate::objects::support::handle::{Kind, Reference};
use crate::objects::support::live_objects::Alias;
use crate::raw::error::refuse;
use crate::{Context, Device, Program, Result, sys};
use std::sync::Arc;

/// A driver's program that stands in for the one in a [`Program`]'s handle.
struct Replacement {
    /// Lets a getter that returns this raw handle find the `Program`.
    alias: Option<Alias>,
    /// This and the alias are `None` only during the drop.
    reference: Option<Reference>,
    context: Context,
}

impl Drop for Replacement {
    #[inline]
    fn drop(&mut self) {
        // Once the program is released, the driver can give its address to another.
        self.alias = None;
        if let Some(reference) = self.reference.take() {
            self.context.release_child(reference);
        }
    }
}

/// A program's specialisation constants. Behind this trait, a program without any compiles none of the code.
pub(super) trait Constants: Send {
    fn set_on(&self, program: RawProgram<'_>) -> Result<()>;

    #[cfg(feature = "cl22")]
    fn insert(&mut self, id: u32, value: &[u8]);
}

#[cfg(feature = "cl22")]
impl Constants for Vec<(u32, Vec<u8>)> {
    #[inline]
    fn set_on(&self, program: RawProgram<'_>) -> Result<()> {
        self.iter()
            .try_for_each(|(id, value)| program.specialize(*id, value))
    }

    #[inline]
    fn insert(&mut self, id: u32, value: &[u8]) {
        self.retain(|(other, _)| *other != id);
        self.push((id, value.to_vec()));
    }
}

#[cfg(feature = "cl22")]
impl RawProgram<'_> {
    #[inline]
    fn specialize(self, id: u32, value: &[u8]) -> Result<()> {
        let cl = self.context.cl();
        // SAFETY: the driver copies the value, whose size it is told.
        unsafe {
            cl.clSetProgramSpecializationConstant(self.raw, id, value.len(), value.as_ptr().cast())
        }
    }
}

impl Program {
    /// Sets a specialisation constant of an IL program for its next builds. A `bool` is one byte.
    #[cfg(feature = "cl22")]
    #[doc(alias = "clSetProgramSpecializationConstant")]
    pub fn specialize<T: bytemuck::NoUninit>(&self, id: u32, value: T) -> Result<()> {
        let cl = self.cached_context().cl();
        if cl.clSetProgramSpecializationConstant.is_none() {
            return Err(crate::Error::missing("clSetProgramSpecializationConstant"));
        }
        // Some drivers abort on any other program.
        if !self.is_from_il()? {
            return refuse!(
                InvalidInput,
                "only a program from IL has specialisation constants"
            );
        }
        let value = bytemuck::bytes_of(&value);
        if value.is_empty() {
            return refuse!(InvalidInput, "specialisation constant {id} has 0 bytes");
        }
        let mut current = self.lock_current();
        self.raw(&current).specialize(id, value)?;
        (current.constants)
            .get_or_insert_with(|| Box::new(Vec::<(u32, Vec<u8>)>::new()))
            .insert(id, value);
        Ok(())
    }

    #[cfg(feature = "cl12")]
    #[inline]
    pub(super) fn is_from_il(&self) -> Result<bool> {
        match self.origin() {
            #[cfg(feature = "cl21")]
            Origin::Foreign => {
                let il = crate::objects::support::check::if_answered(self.il())?;
                Ok(il.is_some_and(|il| !il.is_empty()))
            }
            origin => Ok(matches!(origin, Origin::Il(_))),
        }
    }

    /// Makes `current` a driver's program that is unused, and that has not been built for `devices`.
    #[inline]
    pub(super) fn replace_if_needed(
        &self,
        current: &mut Current,
        devices: &[Device],
    ) -> Result<()> {
        let is_requested = |device: &Device| devices.is_empty() || devices.contains(device);
        let is_repeated =
            |step: &Step| step.devices.is_empty() || step.devices.iter().any(is_requested);
        // The creator of a foreign program has its raw handle, and expects to find the build there.
        let is_own = !matches!(self.origin(), Origin::Foreign);
        if !(current.is_used || is_own && current.steps.iter().any(is_repeated)) {
            return Ok(());
        }

        let context = self.cached_context();
        let reference = self.create_again(current)?;
        // SAFETY: `reference` keeps the new program alive.
        let fresh = unsafe { RawProgram::new(context, reference.raw.cast()) };
        let all = fresh.devices()?;
        let mut steps = Vec::new();
        for step in &current.steps {
            let mut others = if step.devices.is_empty() {
                all.clone()
            } else {
                step.devices.clone()
            };
            others.retain(|device| !is_requested(device));
            if !others.is_empty() {
                // A failure was reported when the step first ran, and shows in the status again.
                let _ = step.action.run(fresh, &others);
                steps.push(Step {
                    devices: others,
                    action: step.action.clone(),
                });
            }
        }

        current.raw = fresh.raw;
        current.steps = steps;
        current.is_used = false;
        // A new program from the same binaries has the same kernels. One from source answers for itself.
        if !matches!(self.origin(), Origin::Binaries(_)) {
            current.saved = None;
        }
        current.replacement = Some(Arc::new(Replacement {
            alias: Some(Alias::new::<ProgramState>(
                self.cached_platform(),
                reference.raw,
                self.0.keep_alive(),
            )),
            reference: Some(reference),
            context: context.clone(),
        }));
        Ok(())
    }

    /// A new, unbuilt program of the driver's from this one's origin, with its specialisation constants.
    #[inline]
    pub(super) fn create_again(&self, current: &Current) -> Result<Reference> {
        let context = self.cached_context();
        let raw = match self.origin() {
            Origin::Source(source) => context.create_from_source(&source.text)?,
            Origin::Il(create) | Origin::Binaries(create) | Origin::BuiltIn(create) => {
                create(context)?
            }
            _ => create_like(self.raw(current))?,
        };
        // SAFETY: the program is new, and comes with one reference, which keeps it alive.
        let (reference, fresh) = unsafe {
            let reference = Reference::new(context.cl(), raw.cast(), Self::release);
            (reference, RawProgram::new(context, raw))
        };
        if let Some(constants) = &current.constants {
            constants.set_on(fresh)?;
        }
        Ok(reference)
    }
}

/// Creates a program from the source or the IL that the driver gives for `model`.
#[inline]
fn create_like(model: RawProgram<'_>) -> Result<sys::cl_program> {
    let context = model.context;
    let source = model.info(sys::CL_PROGRAM_SOURCE).text()?;
    if !source.is_empty() {
        return context.create_from_source(&c_string(&source, "the source")?);
    }
    #[cfg(feature = "cl21")]
    if context.cl().clCreateProgramWithIL.is_some()
        && let il @ [_, ..] = &*model.info(sys::CL_PROGRAM_IL).array::<u8>()?
    {
        let cl = context.cl();
        // SAFETY: the driver has accepted this module before.
        return unsafe { cl.clCreateProgramWithIL(context.as_raw(), il.as_ptr().cast(), il.len()) };
    }
    refuse!(
        InvalidInput,
        "a program that was created elsewhere without source or IL cannot be built again once it was used"
    )
}
