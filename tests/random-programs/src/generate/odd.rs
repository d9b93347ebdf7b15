//! Proposes calls with arbitrary values.

use super::Generator;
use crate::operation::Operation;
use crate::operation::odd::{OddCall, ProgramCall};
use clbind::sys;

const BUILD_OPTIONS: [&str; 8] = [
    "",
    "",
    "",
    "-cl-opt-disable",
    "-cl-std=CL9.9",
    "-D",
    "-create-library",
    "--no-such-option",
];
const LINK_OPTIONS: [&str; 6] = [
    "",
    "",
    "-create-library",
    "-create-library",
    "-enable-link-options",
    "-D X",
];

impl Generator<'_> {
    /// Mostly a few of the lowest `known_bits`, which are those that have a meaning.
    fn flags(&mut self, known_bits: u32) -> u64 {
        match self.rng.u8(..10) {
            0 => self.rng.u64(..),
            1 => 1 << self.rng.u32(..64),
            _ => (0..self.rng.u8(..4)).fold(0, |flags, _| flags | 1 << self.rng.u32(..known_bits)),
        }
    }

    /// Mostly one of the `count` values from `first` on, or a neighbour of theirs.
    fn enum_value(&mut self, first: u32, count: u32) -> u32 {
        match self.rng.u8(..20) {
            0 => self.rng.u32(..),
            1 => self.rng.u32(..0x5000),
            2 => 0,
            _ => self.rng.u32(first - 1..=first + count),
        }
    }

    /// Small, or too large for any device: a size in between would only use up the memory.
    fn odd_size(&mut self) -> usize {
        match self.rng.u8(..12) {
            0 => 0,
            1 => usize::MAX >> self.rng.u32(..usize::BITS / 4),
            2 => 1 << (usize::BITS - self.rng.u32(1..usize::BITS / 4)),
            _ => self.rng.usize(1..20),
        }
    }

    pub(super) fn odd_call(&mut self) -> Option<()> {
        let flags = self.flags(13);
        let object_type = self.enum_value(sys::CL_MEM_OBJECT_BUFFER, 8);
        let call = match self.rng.u8(..15) {
            0 => OddCall::Queue {
                flags: self.flags(5),
            },
            1 => OddCall::Buffer {
                flags,
                size: self.odd_size(),
            },
            2 => OddCall::BufferIn {
                flags: self.choose(&[0, flags]),
                offset: 1 << self.rng.u32(..13),
            },
            3 => OddCall::Svm {
                flags,
                size: self.odd_size(),
            },
            4 => OddCall::Pipe {
                packets: if self.one_in(4) {
                    u32::MAX as usize >> self.rng.u32(..2)
                } else {
                    self.odd_size()
                },
            },
            5 => OddCall::ImageFormats { flags, object_type },
            6 => OddCall::Sampler {
                normalized: self.rng.bool(),
                addressing: self.enum_value(sys::CL_ADDRESS_NONE, 5),
                filter: self.enum_value(sys::CL_FILTER_NEAREST, 2),
            },
            7 => OddCall::Migrate {
                flags: self.flags(3),
            },
            8 => OddCall::Devices {
                device_type: self.flags(6),
            },
            9 => OddCall::UserEvent {
                callback_status: self.rng.i32(-2..6),
                code: self.choose(&[i32::MIN, -9999, -1, 0, 1, 3]),
            },
            10 => OddCall::Partition {
                units: self.choose(&[0, 1, 1, 2, 3, u32::MAX]),
            },
            _ => OddCall::Image {
                flags: self.choose(&[0, 0, flags]),
                object_type,
                format: [
                    self.enum_value(sys::CL_R, 20),
                    self.enum_value(sys::CL_SNORM_INT8, 17),
                ],
                extent: std::array::from_fn(|_| self.odd_size()),
                pitches: std::array::from_fn(|_| if self.one_in(8) { self.odd_size() } else { 0 }),
            },
        };
        self.emit(Operation::Odd(call))
    }

    pub(super) fn odd_programs(&mut self) -> Option<()> {
        let calls = (0..self.rng.usize(2..10))
            .map(|_| self.program_call())
            .collect();
        self.emit(Operation::Odd(OddCall::Programs(calls)))
    }

    /// Prefers the latest program.
    fn program_index(&mut self) -> usize {
        self.choose(&[0, 0, 0, 1, 1, 2, 3, 4])
    }

    fn program_call(&mut self) -> ProgramCall {
        let program = self.program_index();
        let options = self.choose(&BUILD_OPTIONS).into();
        match self.rng.u8(..12) {
            0..2 => ProgramCall::Build { program, options },
            2..5 => ProgramCall::Compile {
                program,
                options,
                header: self
                    .one_in(3)
                    .then(|| (self.program_index(), self.choose(&[0, 8, 8, 300, 5000]))),
            },
            5..8 => ProgramCall::Link {
                programs: (0..self.choose(&[0, 1, 1, 1, 2, 2]))
                    .map(|_| self.program_index())
                    .collect(),
                options: self.choose(&LINK_OPTIONS).into(),
            },
            8 => ProgramCall::CloneThroughBinaries { program },
            9 => ProgramCall::Kernels { program },
            10 => ProgramCall::Describe { program },
            _ => ProgramCall::Drop { program },
        }
    }
}
