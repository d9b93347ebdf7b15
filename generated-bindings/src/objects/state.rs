//! What clbind keeps beside each kind of handle, under the names that generated code uses.

pub(crate) use super::context::ContextState;
pub(crate) use super::event::EventState;
pub(crate) use super::kernel::KernelHandleState;
pub(crate) use super::memory::MemObjectState;
pub(crate) use super::program::ProgramState;
pub(crate) use super::queue::QueueState;
pub(crate) use super::sampler::SamplerState;
