//! Gives shared virtual memory to copies of a kernel, on drivers whose parameters take no buffer after it.
//!
//! There is a copy for each set of parameters that get shared memory. The user's kernel never gets any.

use super::Kernel;
use super::argument::{Arg, Value};
use crate::Result;
use crate::objects::memory::Location;
use crate::objects::support::sync::lock;
use std::sync::{Arc, Mutex};

#[derive(Default)]
pub(super) struct SvmCopies {
    /// A kernel with the user's execution info. It is never launched, so that it can be cloned.
    model: Option<Box<Kernel>>,
    /// The copies of the kernel, each with a flag for every parameter that gets shared virtual memory.
    copies: Mutex<Vec<(Vec<bool>, Arc<Kernel>)>>,
}

#[inline]
fn is_svm(argument: &Arg<'_>) -> bool {
    matches!(argument.value, Value::Memory(memory) if memory.pointer_calls.is_some())
}

impl Kernel {
    #[inline]
    pub(super) fn needs_svm_copy(&self, arguments: &[Arg<'_>]) -> bool {
        let mut has_svm = false;
        for argument in arguments {
            has_svm |= is_svm(argument);
        }
        has_svm && self.svm_copies.is_some()
    }

    /// The kernel to launch in place of this one, if there is one.
    #[inline]
    pub(super) fn svm_copy(&self, arguments: &[Arg<'_>]) -> Result<Option<Arc<Self>>> {
        for argument in arguments {
            if let Value::Memory(Location {
                pointer_calls: Some(calls),
                ..
            }) = argument.value
            {
                return (calls.kernel_copy)(self, arguments);
            }
        }
        Ok(None)
    }

    /// Like [`svm_copy`](Self::svm_copy), for arguments with shared memory. Only such memory names this
    /// function, so a program without any does not compile it.
    #[inline]
    #[allow(dead_code, reason = "shared memory came with OpenCL 2.0")]
    pub(crate) fn find_or_make_svm_copy(&self, arguments: &[Arg<'_>]) -> Result<Option<Arc<Self>>> {
        let Some(all) = &self.svm_copies else {
            return Ok(None);
        };
        let mut copies = lock(&all.copies);
        for (gets_svm, copy) in &*copies {
            if arguments.iter().map(is_svm).eq(gets_svm.iter().copied()) {
                return Ok(Some(copy.clone()));
            }
        }
        let mut copy = all.model.as_deref().unwrap_or(self).try_clone()?;
        if self
            .parameters
            .iter()
            .all(|parameter| parameter.declared.is_none())
        {
            copy.skip_argument_checks();
        }
        let copy = Arc::new(copy);
        copies.push((arguments.iter().map(is_svm).collect(), copy.clone()));
        Ok(Some(copy))
    }

    /// Forgets the copies, and gives the kernel from which later ones take their execution info.
    #[cfg(feature = "cl20")]
    #[inline]
    pub(super) fn renew_svm_copies(&mut self) -> Result<Option<&Self>> {
        let Some(all) = &mut self.svm_copies else {
            return Ok(None);
        };
        lock(&all.copies).clear();
        if all.model.is_none() {
            all.model = Some(Box::new(self.program.kernel(&self.name)?));
        }
        Ok(all.model.as_deref())
    }
}
