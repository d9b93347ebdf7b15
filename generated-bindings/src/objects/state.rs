//! What clbind keeps beside each kind of handle, under the names that generated code uses.

pub(crate) use crate::objects::context::ContextState;
pub(crate) use crate::objects::event::EventState;
pub(crate) use crate::objects::memory::MemObjectState;
pub(crate) use crate::objects::program::ProgramState;
pub(crate) use crate::objects::queue::QueueState;
pub(crate) use crate::objects::sampler::SamplerState;

/// A query on a raw handle, for building its state before any wrapper exists.
macro_rules! raw_query {
    ($platform:ident.$command:ident($raw:ident, $name:ident)) => {
        $crate::objects::support::info::Query::new(
            $platform,
            $crate::sys::$name,
            |room, place, size| {
                $platform
                    .functions()
                    .$command($raw.cast(), $crate::sys::$name, room, place, size)
            },
        )
    };
}
pub(crate) use raw_query;
