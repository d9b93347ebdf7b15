//! Runs the generated call of every extension wrapper, on each of two platforms.

use std::any::{Any, type_name};
use std::ptr::{null, null_mut};
use std::sync::mpsc;

use clbind::*;
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::generated::{EXTENSIONS, WRAPPERS};

pub const TESTS: &[MockTest] = tests![every_argument_arrives_in_its_place_on_its_platform];

/// A code that nothing but the test's hook gives.
const PLANTED: i32 = -4321;

fn every_argument_arrives_in_its_place_on_its_platform(mock: Mock) -> TestResult {
    advertise_everything(mock);
    for (index, platform) in Platform::all()?.into_iter().enumerate() {
        mock.configure(|config| config.record_only = false);
        let fixture = Fixture::new(mock, platform, index)?;
        mock.configure(|config| config.record_only = true);
        WRAPPERS.iter().try_for_each(|test| test(&fixture))?;
    }
    assert_eq!(mock.count("clTerminateContextKHR"), 2);
    Ok(())
}

pub fn advertise_everything(mock: Mock) {
    // A loader would take the mock for one that dispatches through the newer cl_khr_icd.
    let others = EXTENSIONS.iter().filter(|(name, _)| *name != "cl_khr_icd");
    mock.configure(|config| others.for_each(|&(name, revision)| config.advertise(name, revision)));
}

/// What the driver must find in an argument.
#[derive(Debug, PartialEq)]
pub enum Expected {
    Bits(u64),
    /// A pointer to these handles.
    Handles(Vec<u64>),
    /// Any pointer but null.
    Pointer,
}

pub fn address<T>(pointer: *const T) -> u64 {
    pointer.addr() as u64
}

/// A number, constant or pointer with these bits.
pub fn made_up<T: Copy>(bits: u64) -> T {
    assert!(size_of::<T>() <= size_of::<u64>() && cfg!(target_endian = "little"));
    // SAFETY: the generated tests ask only for types of which any bits are a value.
    unsafe { std::mem::transmute_copy(&bits) }
}

/// Several objects of every kind, on one platform.
pub struct Fixture {
    mock: Mock,
    pub platform: Platform,
    index: usize,
    objects: Vec<Box<dyn Any>>,
}

impl Fixture {
    pub fn new(mock: Mock, platform: Platform, index: usize) -> TestResult<Self> {
        let (cl, devices) = (platform.functions(), platform.devices(DeviceType::ALL)?);
        let raw_devices = [devices[0].as_raw(), devices[1].as_raw()];
        let mut objects: Vec<Box<dyn Any>> = Vec::new();
        // SAFETY: each call gets live objects of the platform, and each reference is released once.
        unsafe {
            macro_rules! keep {
                ($kind:ident, $release:ident, $raw:expr) => {{
                    let raw = $raw;
                    objects.push(Box::new($kind::from_raw(platform, raw)?));
                    cl.$release(raw)?;
                    raw
                }};
            }
            let context = keep!(
                Context,
                clReleaseContext,
                cl.clCreateContext(null(), 2, raw_devices.as_ptr(), None, null_mut())?
            );
            let mut source = c"kernel void nothing() {}".as_ptr();
            let program = keep!(
                Program,
                clReleaseProgram,
                cl.clCreateProgramWithSource(context, 1, &mut source, null())?
            );
            cl.clBuildProgram(program, 0, null(), null(), None, null_mut())?;
            for nth in 1..=3 {
                let queue = keep!(
                    Queue,
                    clReleaseCommandQueue,
                    cl.clCreateCommandQueue(context, raw_devices[0], 0)?
                );
                keep!(
                    MemObject,
                    clReleaseMemObject,
                    cl.clCreateBuffer(context, 0, 64, null_mut())?
                );
                keep!(
                    KernelHandle,
                    clReleaseKernel,
                    cl.clCreateKernel(program, c"nothing".as_ptr())?
                );
                keep!(
                    SemaphoreKhr,
                    clReleaseSemaphoreKHR,
                    cl.clCreateSemaphoreWithPropertiesKHR(context, null())?
                );
                keep!(
                    AcceleratorIntel,
                    clReleaseAcceleratorINTEL,
                    cl.clCreateAcceleratorINTEL(context, 0, 0, null())?
                );
                keep!(
                    CommandBufferKhr,
                    clReleaseCommandBufferKHR,
                    cl.clCreateCommandBufferKHR(1, &queue, null())?
                );
                let mut event = null_mut();
                cl.clEnqueueMarker(queue, &mut event)?;
                keep!(Event, clReleaseEvent, event);
                objects.push(Box::new(MutableCommandKhr::from_raw(
                    platform,
                    made_up(nth),
                )?));
            }
        }
        objects.extend(devices.into_iter().map(|device| Box::new(device) as _));
        Ok(Self {
            mock,
            platform,
            index,
            objects,
        })
    }

    /// An object of a kind. Neighbouring numbers give different ones, where there are several.
    pub fn object<T: Any>(&self, nth: usize) -> &T {
        let of_kind = self
            .objects
            .iter()
            .filter_map(|object| object.downcast_ref());
        of_kind
            .cycle()
            .nth(nth)
            .unwrap_or_else(|| panic!("the fixture has no {}", type_name::<T>()))
    }

    /// Makes `call` again, and lets the driver give the object that it asks for.
    pub fn succeed(&self, command: &str, call: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        // clbind asks about a new queue or program, which the mock must therefore really make.
        // It makes no program of made-up bytes.
        if command.contains("CreateProgram") {
            return Ok(());
        }
        let in_earnest = command.contains("CreateCommandQueue");
        self.mock
            .configure(|config| config.record_only = !in_earnest);
        let outcome = call();
        self.mock.configure(|config| config.record_only = true);
        outcome
    }

    /// Makes `call`, fails it in the driver, and compares what arrived there and what came back.
    pub fn check(
        &self,
        command: &'static str,
        can_fail: bool,
        expected: Vec<(&'static str, Expected)>,
        call: &mut dyn FnMut() -> Result<()>,
    ) {
        let (sender, arrivals) = mpsc::channel();
        let lengths: Vec<_> = expected
            .iter()
            .map(|(_, value)| match value {
                Expected::Handles(handles) => Some(handles.len()),
                _ => None,
            })
            .collect();
        let vague: Vec<_> = expected
            .iter()
            .map(|(_, value)| *value == Expected::Pointer)
            .collect();
        self.mock.intercept(move |call| {
            if call.command != command {
                return None;
            }
            let arguments = call
                .arguments
                .iter()
                .filter(|argument| argument.name != "errcode_ret");
            let found = arguments.enumerate().map(|(at, argument)| {
                match (argument.value, lengths.get(at)) {
                    (1.., Some(&Some(len))) => {
                        // SAFETY: the wrapper passes an array of handles here, and is still running.
                        let handles = unsafe {
                            std::slice::from_raw_parts(argument.value as *const *const u8, len)
                        };
                        (
                            argument.name,
                            Expected::Handles(handles.iter().copied().map(address).collect()),
                        )
                    }
                    (1.., Some(None)) if vague[at] => (argument.name, Expected::Pointer),
                    (bits, _) => (argument.name, Expected::Bits(bits)),
                }
            });
            sender
                .send((call.platform, found.collect::<Vec<_>>()))
                .ok()
                .map(|()| PLANTED)
        });
        let outcome = call().map_err(|error| (error.command(), error.code()));
        self.mock.behave();
        assert_eq!(
            arrivals.try_iter().collect::<Vec<_>>(),
            [(self.index, expected)],
            "{command}: {outcome:?}"
        );
        let failure = Err((Some(command), Some(ErrorCode::from_raw(PLANTED))));
        assert_eq!(
            outcome,
            if can_fail { failure } else { Ok(()) },
            "{command}"
        );
    }
}
