//! Reads, writes and maps.

use super::blocks::Block;
use super::memory::{Rows, bytes, gather, rows_of_box, scatter};
use super::order::{Access, Mode};
use super::{EventKind, Expected, Model, SUCCESS, Stop, Verdict, require};
use crate::operation::{Host, MapMode, On, Region, TransferMode};
use clbind::MemFlags;

/// What the host's memory holds before a read, so that a byte that is skipped or overrun shows.
const UNREAD: u8 = 0xA5;

/// Drivers need not enforce the flags for the host's access, so a call that breaks them is left out.
fn require_host_access(rows: &Rows, reads: bool, writes: bool) -> Verdict {
    let forbids = |flag| rows.view.has_any(flag | MemFlags::HOST_NO_ACCESS);
    require(
        !(reads && forbids(MemFlags::HOST_WRITE_ONLY)
            || writes && forbids(MemFlags::HOST_READ_ONLY)),
    )
}

impl Model {
    /// A write has the seed of its data.
    pub(super) fn transfer(
        &mut self,
        on: &On,
        region: Region,
        host: Host,
        seed: Option<u16>,
        input: &mut Vec<u8>,
    ) -> Verdict<Expected> {
        let view = self.view(region.object());
        require(match host.mode {
            TransferMode::Blocking | TransferMode::Scoped => true,
            TransferMode::Async => matches!(region, Region::Bytes { .. }) && on.event.is_some(),
            TransferMode::IntoVec => {
                let is_whole = view.image.is_some() || region == view.whole(region.object());
                is_whole && seed.is_none() && on.event.is_none() && host.pitches == [0; 2]
            }
        })?;
        let host_rows =
            rows_of_box([0; 3], view.size_of(region), host.pitches).ok_or(Stop::LeftOut)?;
        let len = host_rows.last().ok_or(Stop::LeftOut)?.end;
        *input = seed.map_or_else(|| vec![UNREAD; len], |seed| bytes(seed, len));

        let rows = self.rows(region)?;
        require_host_access(&rows, seed.is_none(), seed.is_some())?;
        let mode = if seed.is_some() {
            Mode::Write
        } else {
            Mode::Read
        };
        let accesses = self.accesses(&[(&rows, mode)])?;
        // Even an empty transfer blocks, if it has to wait for something.
        let blocks = matches!(host.mode, TransferMode::Blocking | TransferMode::IntoVec);
        let mut event = self.check_command(on, &accesses, blocks)?;

        let mut data = input.clone();
        match seed {
            Some(_) => rows.write(&gather(input, &host_rows)),
            None => scatter(&mut data, &host_rows, &rows.read()),
        }
        if host.mode == TransferMode::Async {
            event.kind = EventKind::Transfer(data[..].into());
        }
        self.note_command(
            &self.queue_of(on.queue).clone(),
            &accesses,
            &event,
            on.event,
        );
        if blocks {
            return Ok(Expected::Data(data));
        }
        if host.mode == TransferMode::Scoped {
            self.blocks.push(Block::Scope { event, data });
        }
        SUCCESS
    }

    pub(super) fn map(
        &mut self,
        on: &On,
        region: Region,
        mode: MapMode,
        input: &mut Vec<u8>,
    ) -> Verdict<Expected> {
        let is_zeroed = matches!(mode, MapMode::Zeroed { .. });
        require(match region {
            Region::Bytes { .. } => true,
            Region::Rect { .. } => false,
            Region::Pixels { .. } => !is_zeroed,
        })?;
        let rows = self.rows(region)?;
        // A map of no bytes locks nothing, but it borrows shared memory all the same.
        require(rows.len() > 0 || !rows.view.is_pointer())?;
        require_host_access(&rows, !is_zeroed, mode != MapMode::Read)?;
        // Even a map for reading keeps commands away from unified shared memory.
        let is_shared = mode == MapMode::Read && !rows.view.is_usm();
        let access = Access {
            is_map: true,
            ..Access::new(&rows, if is_shared { Mode::Read } else { Mode::Write })
        };
        let accesses = Vec::from_iter((rows.len() > 0).then_some(access));
        let event = self.check_command(on, &accesses, true)?;

        let data = if is_zeroed {
            vec![0; rows.len()]
        } else {
            rows.read()
        };
        if let MapMode::Write { seed } | MapMode::Zeroed { seed } = mode {
            // The second half stays as it was mapped.
            *input = [
                &bytes(seed, data.len().div_ceil(2)),
                &data[data.len().div_ceil(2)..],
            ]
            .concat();
            rows.write(input);
        }
        let queue = self.queue_of(on.queue).clone();
        self.note_command(&queue, &accesses, &event, None);
        self.blocks.push(Block::Map {
            accesses,
            queue,
            event: on.event,
            data: rows.read(),
        });
        Ok(Expected::Data(data))
    }
}
