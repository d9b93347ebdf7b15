//! The `timeline` feature: records when the device ran each command, if `CLBIND_TIMELINE` names a file.
//!
//! Every queue is then created with profiling, and every command with an event. The times are read once
//! the command has ended, and never waited for, so the program's commands overlap as they otherwise would.

mod summary;
mod trace_file;

use crate::objects::quirks::{Quirks, ticks_to_nanoseconds};
use crate::objects::support::functions_ref::FunctionsRef;
use crate::objects::support::handle::Reference;
use crate::objects::support::sync::lock;
use crate::raw::library::reply;
use crate::{CommandType, Error, Result, sys};
use std::collections::HashMap;
use std::ffi::c_int;
use std::path::PathBuf;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Instant;
use summary::Summary;
use trace_file::TraceFile;

/// The profiler first looks for commands that have ended when it holds this many events.
const FIRST_SWEEP: usize = 256;

static PROFILER: LazyLock<Result<Option<Mutex<Profiler>>>> = LazyLock::new(Profiler::start);

static HAS_STARTED: AtomicBool = AtomicBool::new(false);

/// What a command works on.
pub(crate) enum Subject {
    None,
    Bytes(usize),
    Kernel(String),
}

/// The queue whose commands are being recorded. Tracks are numbered from zero.
#[derive(Clone, Copy)]
pub(crate) struct Track(usize);

struct Profiler {
    start: Instant,
    queues: Vec<Arc<QueueInfo>>,
    /// The address of each device that has a queue, with its name.
    devices: Vec<(usize, String)>,
    /// For each device, the nanoseconds from its own clock's zero to the profiler's start.
    clock_offsets: HashMap<usize, i128>,
    pending: Vec<Pending>,
    sweep_at: usize,
    file: TraceFile,
    summary: Summary,
}

struct QueueInfo {
    track: usize,
    name: String,
    /// The device's position in the profiler's list, and its name.
    device: usize,
    device_name: String,
    counts_ticks: bool,
}

/// A command that has yet to be seen to end.
struct Pending {
    event: Reference,
    queue: Arc<QueueInfo>,
    subject: Subject,
    enqueued: Instant,
}

/// A command that has completed. Its times are nanoseconds since the profiler's start.
struct Span {
    queue: Arc<QueueInfo>,
    command: CommandType,
    subject: Subject,
    queued: i128,
    start: i128,
    end: i128,
}

/// Whether commands are being recorded. It is an error if the file cannot be written.
pub(crate) fn is_on() -> Result<bool> {
    PROFILER.as_ref().map(Option::is_some).map_err(Error::clone)
}

fn with_profiler<T>(action: impl FnOnce(&mut Profiler) -> T) -> Option<T> {
    Some(action(&mut lock(PROFILER.as_ref().ok()?.as_ref()?)))
}

/// Records the commands that have ended, and releases their events.
pub(crate) fn collect() {
    // A process that has made no queue must leave the file of an earlier run alone.
    if HAS_STARTED.load(Relaxed) {
        with_profiler(Profiler::sweep);
    }
}

impl Track {
    /// A track for a new queue, if commands are being recorded.
    ///
    /// # Safety
    /// `device` must be a live device of the platform that `cl` belongs to.
    pub(crate) unsafe fn new(
        cl: FunctionsRef,
        device: sys::cl_device_id,
        quirks: &Quirks,
    ) -> Option<Self> {
        with_profiler(|profiler| {
            let devices = &mut profiler.devices;
            let known = devices.iter().position(|(raw, _)| *raw == device.addr());
            let position = known.unwrap_or_else(|| {
                // SAFETY: the device is live, and the driver gets the room that it is told of.
                let name = unsafe {
                    reply::text(&|room, place, size| {
                        cl.clGetDeviceInfo(device, sys::CL_DEVICE_NAME, room, place, size)
                    })
                };
                devices.push((device.addr(), name.unwrap_or_default().trim().to_owned()));
                devices.len() - 1
            });
            let track = profiler.queues.len();

            profiler.queues.push(Arc::new(QueueInfo {
                track,
                name: format!("Queue {}", track + 1),
                device: position,
                device_name: devices[position].1.clone(),
                counts_ticks: quirks.profiling_counts_ticks,
            }));
            Self(track)
        })
    }

    /// Makes `call` with a place for an event, and records the command. `event` is the caller's own place.
    ///
    /// # Safety
    /// `event` must be null or valid for writing, and `call` must enqueue one command of `cl`'s platform.
    pub(crate) unsafe fn record<T>(
        self,
        cl: FunctionsRef,
        event: *mut sys::cl_event,
        subject: Subject,
        call: impl FnOnce(*mut sys::cl_event) -> Result<T>,
    ) -> Result<T> {
        let enqueued = Instant::now();
        let mut raw = null_mut();
        let value = call(&raw mut raw)?;
        // SAFETY: the driver has given one reference to the event. It goes to the caller if they want it,
        // and the profiler then takes another.
        let event = unsafe {
            if !event.is_null() {
                event.write(raw);
                if cl.clRetainEvent(raw).is_err() {
                    return Ok(value);
                }
            }
            Reference::new(cl.get(), raw.cast(), |cl, raw| {
                cl.clReleaseEvent(raw.cast())
            })
        };
        with_profiler(|profiler| {
            profiler.pending.push(Pending {
                event,
                queue: profiler.queues[self.0].clone(),
                subject,
                enqueued,
            });
            if profiler.pending.len() >= profiler.sweep_at {
                profiler.sweep();
            }
        });
        Ok(value)
    }
}

impl Profiler {
    fn start() -> Result<Option<Mutex<Self>>> {
        unsafe extern "C" {
            safe fn atexit(handler: extern "C" fn()) -> c_int;
        }
        extern "C" fn report() {
            // The thread that ends the process may have interrupted one that holds the lock.
            if let Ok(Some(profiler)) = &*PROFILER
                && let Ok(mut profiler) = profiler.try_lock()
            {
                profiler.sweep();
                profiler.report();
            }
        }

        let Some(path) = std::env::var_os("CLBIND_TIMELINE").filter(|path| !path.is_empty()) else {
            return Ok(None);
        };
        let file = TraceFile::create(PathBuf::from(path))?;
        atexit(report);
        HAS_STARTED.store(true, Relaxed);
        Ok(Some(Mutex::new(Self {
            start: Instant::now(),
            queues: Vec::new(),
            devices: Vec::new(),
            clock_offsets: HashMap::new(),
            pending: Vec::new(),
            sweep_at: FIRST_SWEEP,
            file,
            summary: Summary::default(),
        })))
    }

    fn sweep(&mut self) {
        let mut spans = Vec::new();
        for command in std::mem::take(&mut self.pending) {
            match command.query::<i32>(sys::CL_EVENT_COMMAND_EXECUTION_STATUS) {
                Ok(1..) => self.pending.push(command),
                _ => match self.span_of(command) {
                    Ok(span) => spans.push(span),
                    Err(_) => self.summary.without_times += 1,
                },
            }
        }
        // Doubling keeps the total cost of sweeping linear.
        self.sweep_at = FIRST_SWEEP + 2 * self.pending.len();
        spans.sort_by_key(|span| span.start);
        spans.iter().for_each(|span| self.summary.add(span));
        self.file.append(&spans);
    }

    fn span_of(&mut self, command: Pending) -> Result<Span> {
        let queued = command.time(sys::CL_PROFILING_COMMAND_QUEUED)?;
        let start = command.time(sys::CL_PROFILING_COMMAND_START)?;
        let end = command.time(sys::CL_PROFILING_COMMAND_END)?;
        // Each device has a clock of its own. Its first command shows how that lies against the host's.
        let since_start = (command.enqueued - self.start).as_nanos() as i128;
        let offset = *self
            .clock_offsets
            .entry(command.queue.device)
            .or_insert(queued - since_start);
        Ok(Span {
            command: CommandType::from_raw(command.query(sys::CL_EVENT_COMMAND_TYPE)?),
            queue: command.queue,
            subject: command.subject,
            queued: queued - offset,
            start: start - offset,
            end: end.max(start) - offset,
        })
    }

    fn report(&self) {
        use std::io::Write;
        let unfinished = self.pending.len();
        // A closed standard error must not make the exit panic.
        let _ = write!(
            std::io::stderr(),
            "{}{}",
            self.summary.table(unfinished),
            self.file
        );
    }
}

impl Pending {
    fn query<T: bytemuck::Pod>(&self, query: sys::cl_event_info) -> Result<T> {
        let Reference { cl, raw, .. } = &self.event;
        let mut value = T::zeroed();
        // SAFETY: the event is live, and the driver is told the size of `value`.
        unsafe {
            cl.clGetEventInfo(
                raw.cast(),
                query,
                size_of::<T>(),
                (&raw mut value).cast(),
                null_mut(),
            )?
        };
        Ok(value)
    }

    fn time(&self, query: sys::cl_profiling_info) -> Result<i128> {
        let Reference { cl, raw, .. } = &self.event;
        let mut time = 0u64;
        // SAFETY: the event is live, and the driver is told the size of `time`.
        unsafe {
            cl.clGetEventProfilingInfo(
                raw.cast(),
                query,
                size_of::<u64>(),
                (&raw mut time).cast(),
                null_mut(),
            )?
        };
        Ok(if self.queue.counts_ticks {
            ticks_to_nanoseconds(time)
        } else {
            time
        }
        .into())
    }
}

impl Span {
    /// The kernel's name, or else the kind of command, such as `WriteBuffer`.
    fn name(&self) -> String {
        match &self.subject {
            Subject::Kernel(name) => name.clone(),
            _ => self.command.to_string(),
        }
    }
}
