//! The kinds of call, as the table of calls and `--without` name them.

use super::{Command, Host, MapMode, MemoryKind, Operation, Region, Route, TransferMode, Waiting};

impl Operation {
    pub fn name(&self) -> String {
        let transfer = |verb: &str, region: &Region, host: &Host| {
            let mode = match host.mode {
                TransferMode::Blocking => "",
                TransferMode::IntoVec => "_vec",
                TransferMode::Async => "_async",
                TransferMode::Scoped => "_scoped",
            };
            format!("{verb}{}{mode}", region.suffix())
        };
        let name = match self {
            Self::Enqueue(_, command) => return command.name(),
            Self::Write { to, host, .. } => return transfer("write", to, host),
            Self::Read { from, host, .. } => return transfer("read", from, host),
            Self::Map { region, mode, .. } => match mode {
                MapMode::Read => return format!("map{}", region.suffix()),
                MapMode::Write { .. } => return format!("map{}_mut", region.suffix()),
                MapMode::Zeroed { .. } => "map_zeroed",
            },
            Self::Queue {
                out_of_order: false,
                ..
            } => "queue_in_order",
            Self::Queue { .. } => "queue_out_of_order",
            Self::Flush { .. } => "flush",
            Self::Finish { .. } => "finish",
            Self::Pool { .. } => "pool",
            Self::ClearPool { .. } => "pool_clear",
            Self::Memory { kind, seed, .. } => match kind {
                MemoryKind::Buffer { .. } if seed.is_some() => "buffer_from",
                MemoryKind::Buffer { .. } => "buffer_zeroed",
                MemoryKind::Filled { .. } => "buffer_filled",
                MemoryKind::BufferIn => "buffer_in",
                MemoryKind::Pooled { .. } => "pool_buffer",
                MemoryKind::Svm { .. } => "svm",
                MemoryKind::UsmHost | MemoryKind::UsmShared => "usm",
            },
            Self::Duplicate { .. } => "duplicate",
            Self::SubBuffer { .. } => "sub_buffer",
            Self::Image { shape, .. } => shape.kind.name(),
            Self::ImageOverBuffer { shape, .. } => return format!("{}_over", shape.kind.name()),
            Self::Sampler { .. } => "sampler",
            Self::Program { route, .. } => match route {
                Route::Shared => "program_shared",
                Route::Build | Route::Sources => "program_build",
                Route::Link | Route::LinkLibrary => "program_link",
                Route::Binaries => "program_binaries",
                Route::CacheMiss | Route::CacheHit => "program_cache",
            },
            Self::Rebuild { .. } => "program_rebuild",
            Self::Kernel { .. } => "kernel",
            Self::CloneKernel { .. } => "kernel_clone",
            Self::Record { .. } => "record",
            Self::UserEvent { .. } => "user_event",
            Self::Complete { delay_ms: 0, .. } => "user_event_complete",
            Self::Complete { .. } => "user_event_later",
            Self::Fail { .. } => "user_event_fail",
            Self::OnComplete { .. } => "on_complete",
            Self::Wait { how, .. } => match how {
                Waiting::Wait => "wait",
                Waiting::Await => "await",
                Waiting::IsComplete => "is_complete",
            },
            Self::Poll { .. } => "poll",
            Self::SetStaging { .. } => "set_staging",
            Self::Describe { .. } => "describe",
            Self::Drop { .. } => "drop",
            Self::Odd(call) => call.name(),
            Self::Thread => "thread",
            Self::End => "end",
        };
        name.into()
    }
}

impl Command {
    fn name(&self) -> String {
        let name = match self {
            Self::Fill { to, .. } => return format!("fill{}", to.suffix()),
            Self::Copy { from, to } => match (from, to) {
                (Region::Pixels { .. }, Region::Bytes { .. }) => "copy_image_to_buffer",
                (Region::Bytes { .. }, Region::Pixels { .. }) => "copy_buffer_to_image",
                _ => return format!("copy{}", to.suffix()),
            },
            Self::CopyWithin { .. } => "copy_within",
            Self::Migrate { .. } => "migrate",
            Self::Marker => "marker",
            Self::Barrier => "barrier",
            Self::Replay { .. } => "replay",
            Self::Add { delay: 0, .. } => "launch_add",
            Self::Add { .. } => "launch_slow",
            Self::AddFrom { .. } => "launch_add_from",
            Self::Sample { .. } => "launch_sample",
            Self::Paint { .. } => "launch_paint",
            Self::Print { .. } => "launch_print",
        };
        name.into()
    }
}

impl Region {
    fn suffix(&self) -> &'static str {
        match self {
            Self::Bytes { .. } => "",
            Self::Rect { .. } => "_rect",
            Self::Pixels { .. } => "_image",
        }
    }
}
