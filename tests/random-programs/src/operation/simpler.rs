//! What the shrinker tries in place of an operation.

use super::{MemoryKind, OddCall, On, Operation};

impl Operation {
    /// Operations that each have one option or one part less.
    pub fn simpler(&self) -> Vec<Self> {
        fn each_without_one<T: Clone>(list: &[T]) -> impl Iterator<Item = Vec<T>> {
            (0..list.len()).map(|index| [&list[..index], &list[index + 1..]].concat())
        }
        let mut simpler = match *self {
            Self::Queue { id, .. } => vec![Self::Queue {
                id,
                out_of_order: false,
                profiling: false,
            }],
            Self::Memory { id, size, seed, .. } => vec![Self::Memory {
                id,
                kind: MemoryKind::Buffer { flags: 0 },
                size,
                seed,
            }],
            Self::OnComplete { id, event, .. } => vec![Self::OnComplete {
                id,
                event,
                drops: None,
            }],
            Self::Record {
                id,
                queue,
                ref commands,
            } => each_without_one(commands)
                .map(|commands| Self::Record {
                    id,
                    queue,
                    commands,
                })
                .collect(),
            Self::Odd(OddCall::Programs(ref calls)) => each_without_one(calls)
                .map(|calls| Self::Odd(OddCall::Programs(calls)))
                .collect(),
            _ => Vec::new(),
        };
        let changes: [fn(&mut On); 2] = [|on| on.after.clear(), |on| on.event = None];
        for change in changes {
            let mut changed = self.clone();
            changed.on_mut().map(change);
            simpler.push(changed);
        }
        simpler.retain(|other| other != self);
        simpler
    }

    fn on_mut(&mut self) -> Option<&mut On> {
        match self {
            Self::Enqueue(on, _)
            | Self::Duplicate { on, .. }
            | Self::Write { on, .. }
            | Self::Read { on, .. }
            | Self::Map { on, .. } => Some(on),
            _ => None,
        }
    }
}
