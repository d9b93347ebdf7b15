//! Reads, writes and maps.

use super::objects::{Memory, Object, object, with_storage};
use super::{Block, Executor, check};
use crate::model::Step;
use crate::operation::{Host, MapMode, On, Operation, Region, TransferMode};
use clbind::{Borrows, Commands, Event, MappedImage, PinnedVec, Rect, Result};

pub enum HostMemory {
    Plain(Vec<u8>),
    Pinned(PinnedVec<u8>),
}

impl AsRef<[u8]> for HostMemory {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Plain(bytes) => bytes,
            Self::Pinned(bytes) => bytes,
        }
    }
}

impl AsMut<[u8]> for HostMemory {
    fn as_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Plain(bytes) => bytes,
            Self::Pinned(bytes) => bytes,
        }
    }
}

fn is_write(step: &Step) -> bool {
    matches!(step.operation, Operation::Write { .. })
}

/// Passes on the result of a call that opens a block, once it is known to be the expected one.
fn opened<T>(step: &Step, result: Result<T>, data: impl Fn(&T) -> Vec<u8>) -> Result<T> {
    check(
        step,
        result.as_ref().map(data).as_deref().map_err(|error| *error),
    );
    result
}

fn pixels_of(map: &MappedImage<'_, u8>) -> Vec<u8> {
    map.rows().collect::<Vec<_>>().concat()
}

impl Executor<'_> {
    pub(super) fn transfer(
        &mut self,
        step: &Step,
        on: &On,
        region: Region,
        host: Host,
        block: Option<Block<'_>>,
    ) -> Result<Vec<u8>> {
        let mut memory = match host.pinned {
            true => HostMemory::Pinned(self.setup.context.pinned_from(&step.input)?),
            false => HostMemory::Plain(step.input.clone()),
        };
        let events = self.wait_list(on);
        let commands = object!(self, on.queue, Queue).after(&events);
        match (host.mode, on.event) {
            (TransferMode::IntoVec, _) => {
                return match region {
                    Region::Pixels { image, .. } => {
                        commands.read_image_vec(&self.image(image), region.pixels())
                    }
                    _ => with_storage!(object!(self, region.object(), Memory), |&source| commands
                        .read_vec(source)),
                };
            }
            (TransferMode::Async, id) => {
                let device = object!(self, region.object(), Memory);
                let offset = region.bytes().start;
                let transfer = match is_write(step) {
                    true => with_storage!(device, |&mut target| commands
                        .write_async(target, offset, memory))?,
                    false => with_storage!(device, |&source| commands
                        .read_async(source, offset, memory))?,
                };
                self.objects
                    .extend(id.map(|id| (id, Object::Transfer(transfer))));
                return Ok(Vec::new());
            }
            (TransferMode::Blocking, None) => {
                self.copy(&commands, step, region, host, memory.as_mut())?
            }
            (TransferMode::Blocking, Some(_)) => {
                let event =
                    self.copy(&commands.with_event(), step, region, host, memory.as_mut())?;
                self.keep_event(on, event);
            }
            (TransferMode::Scoped, _) => clbind::scope(|scope| {
                let started =
                    self.copy(&commands.within(scope), step, region, host, memory.as_mut());
                self.keep_event(on, opened(step, started, |_| Vec::new())?);
                self.run_body(block);
                Ok(())
            })?,
        }
        Ok(memory.as_ref().to_vec())
    }

    fn copy<'host, O: Borrows<'host>>(
        &self,
        commands: &Commands<O>,
        step: &Step,
        region: Region,
        host: Host,
        bytes: &'host mut [u8],
    ) -> Result<O::Output> {
        let [row_pitch, slice_pitch] = host.pitches;
        match region {
            Region::Bytes { memory, offset, .. } => match is_write(step) {
                true => with_storage!(object!(self, memory, Memory), |&mut target| commands
                    .write(target, offset, bytes)),
                false => with_storage!(object!(self, memory, Memory), |&source| commands
                    .read(source, offset, bytes)),
            },
            Region::Rect { buffer, size, .. } => {
                let on_host = Rect {
                    row_pitch,
                    slice_pitch,
                    ..Rect::PACKED
                };
                match is_write(step) {
                    true => commands.write_rect(
                        &mut self.buffer(buffer),
                        region.rect(),
                        bytes,
                        on_host,
                        size,
                    ),
                    false => commands.read_rect(
                        &self.buffer(buffer),
                        region.rect(),
                        bytes,
                        on_host,
                        size,
                    ),
                }
            }
            Region::Pixels { image, .. } => {
                let pixels = region.pixels().host_pitches(row_pitch, slice_pitch);
                match is_write(step) {
                    true => commands.write_image(&mut self.image(image), pixels, bytes),
                    false => commands.read_image(&self.image(image), pixels, bytes),
                }
            }
        }
    }

    fn run_body(&mut self, block: Option<Block<'_>>) {
        self.run(block.expect("the model expects this call to succeed").body);
    }

    /// The result is what the mapped memory holds just before it is unmapped.
    pub(super) fn map(
        &mut self,
        step: &Step,
        on: &On,
        region: Region,
        mode: MapMode,
        block: Option<Block<'_>>,
    ) -> Result<Vec<u8>> {
        let events = self.wait_list(on);
        let commands = object!(self, on.queue, Queue).after(&events);
        // The guards have no trait in common.
        macro_rules! hold {
            ($call:expr, $read:expr $(, $write:expr)?) => {{
                let guard = opened(step, $call, |guard| $read(guard))?;
                $(
                    let mut guard = guard;
                    $write(&mut guard);
                )?
                self.run_body(block);
                let data = $read(&guard);
                let event: Option<Event> = on.event.map(|_| guard.unmap()).transpose()?;
                (data, event)
            }};
        }
        let (data, event) = match (self.objects[&region.object()].share(), mode) {
            (Some(Object::Image((image, _))), MapMode::Read) => {
                hold!(commands.map_image(&image, region.pixels()), pixels_of)
            }
            (Some(Object::Image((mut image, _))), _) => {
                let write = |map: &mut clbind::MappedImageMut<'_, u8>| {
                    let mut rest = &step.input[..];
                    for row in map.rows_mut() {
                        row.copy_from_slice(rest.split_off(..row.len()).unwrap());
                    }
                };
                hold!(
                    commands.map_image_mut(&mut image, region.pixels()),
                    pixels_of,
                    write
                )
            }
            (Some(Object::Memory(memory)), MapMode::Read) => {
                with_storage!(&memory, |&source| hold!(
                    commands.map(source, region.bytes()),
                    <[u8]>::to_vec
                ))
            }
            (Some(Object::Memory(memory)), _) => with_storage!(&memory, |&mut target| {
                let mapped = match mode {
                    MapMode::Zeroed { .. } => commands.map_zeroed(target, region.bytes()),
                    _ => commands.map_mut(target, region.bytes()),
                };
                let write = |map: &mut [u8]| map.copy_from_slice(&step.input);
                hold!(mapped, <[u8]>::to_vec, write)
            }),
            _ => panic!("{step} maps no memory"),
        };
        if let Some(event) = event {
            self.keep_event(on, event);
        }
        Ok(data)
    }
}
