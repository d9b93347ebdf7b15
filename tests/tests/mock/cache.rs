//! The program cache: never stale, never trusting a damaged file, and private.

use std::fs;
use std::path::{Path, PathBuf};

use clbind::{CacheOutcome, Context, Device, DeviceType, ErrorKind, Platform, ProgramCache, sys};
use clbind_tests::{Mock, MockTest, TestResult, tests};

pub const TESTS: &[MockTest] = tests![
    loads_without_compiling_and_still_checks_arguments,
    misses_when_any_input_changes,
    misses_when_a_variable_or_a_settings_file_changes,
    keeps_only_the_latest_environments,
    a_hit_answers_and_is_built_again_as_a_miss_is,
    never_caches_a_source_with_an_include,
    rebuilds_a_damaged_entry,
    rebuilds_a_binary_that_the_driver_rejects,
    serves_many_writers_at_once,
    survives_the_loss_of_its_folder,
    keeps_its_folder_private,
];

const SOURCE: &str = "kernel void scale(global float *values, float factor) {}";

fn two_devices() -> clbind::Result<Context> {
    Context::new(&Platform::all()?[0].devices(DeviceType::ALL)?)
}

fn outcome(folder: &Path, context: &Context, source: &str, options: &str) -> String {
    let cache = ProgramCache::open(folder).unwrap();
    let (program, outcome) = cache.build_with_outcome(context, source, options).unwrap();
    program.kernel("scale").unwrap();
    format!("{outcome:?}")
}

fn only_entry(folder: &Path) -> PathBuf {
    let files: Vec<_> = fs::read_dir(folder).unwrap().collect();
    assert_eq!(files.len(), 1);
    files[0].as_ref().unwrap().path()
}

fn loads_without_compiling_and_still_checks_arguments(mock: Mock) -> TestResult {
    let (folder, context) = (tempfile::tempdir()?, two_devices()?);
    assert_eq!(outcome(folder.path(), &context, SOURCE, ""), "Stored");
    mock.clear();
    let program = ProgramCache::open(folder.path())?.build(&context, SOURCE, "")?;
    assert_eq!(mock.count("clCreateProgramWithSource"), 0);

    let (queue, kernel) = (context.queue()?, program.kernel("scale")?);
    assert_eq!(kernel.arg_name(0)?, "values");
    assert_eq!(
        mock.count("clGetKernelArgInfo"),
        0,
        "the driver has lost it"
    );
    let mut integers = context.buffer_zeroed::<i32>(1)?;
    // SAFETY: the kernel does nothing.
    let error = unsafe { queue.launch(&kernel, 1, (&mut integers, 2f32)) }.unwrap_err();
    assert_eq!(
        error.to_string(),
        "kernel `scale`: argument 0 (`values`) is `global float*`, but got a buffer of `i32`"
    );
    // SAFETY: as above.
    unsafe { queue.launch(&kernel, 1, (&mut integers.cast::<f32>()?, 2f32))? };
    Ok(queue.finish()?)
}

fn misses_when_any_input_changes(mock: Mock) -> TestResult {
    let (folder, context) = (tempfile::tempdir()?, two_devices()?);
    let twice = |context: &Context, source: &str, options| {
        assert_eq!(
            [(); 2].map(|()| outcome(folder.path(), context, source, options)),
            ["Stored", "Loaded"]
        );
    };
    twice(&context, SOURCE, "");
    twice(&context, &format!("{SOURCE} "), "");
    twice(&context, SOURCE, "-DFAST");
    for device in Device::all()? {
        twice(&Context::new(&[device])?, SOURCE, "");
    }
    mock.reply(sys::CL_DRIVER_VERSION, b"99.1\0");
    twice(&context, SOURCE, "");
    Ok(())
}

fn set_variable(name: &str, value: impl AsRef<std::ffi::OsStr>) {
    // SAFETY: the test has a process of its own, in which no other thread uses the environment.
    unsafe { std::env::set_var(name, value) };
}

fn misses_when_a_variable_or_a_settings_file_changes(_: Mock) -> TestResult {
    let folder = tempfile::tempdir()?;
    let context = two_devices()?;
    let twice = || [(); 2].map(|()| outcome(folder.path(), &context, SOURCE, ""));
    for name in [
        "AMD_OCL_LINK_OPTIONS",
        "AMD_OCL_LINK_OPTIONS_APPEND",
        "CLVK_CLSPV_OPTIONS",
        "A_FUTURE_DRIVERS",
    ] {
        for value in ["-DSECRET=1", "-DSECRET=2"] {
            set_variable(name, value);
            assert_eq!(twice(), ["Stored", "Loaded"], "{name}={value}");
        }
    }
    let settings = tempfile::NamedTempFile::new()?;
    set_variable("CLVK_CONFIG_FILE", settings.path());
    for content in ["clspv_options = -O0", "clspv_options = -O3"] {
        fs::write(&settings, content)?;
        assert_eq!(twice(), ["Stored", "Loaded"], "{content}");
    }
    set_variable("SSH_CONNECTION", "another terminal");
    assert_eq!(twice(), ["Loaded", "Loaded"]);
    set_variable("AMD_OCL_BUILD_OPTIONS", "-include settings.h");
    assert_eq!(twice(), ["Uncacheable", "Uncacheable"]);
    for file in fs::read_dir(&folder)? {
        assert!(!String::from_utf8_lossy(&fs::read(file?.path())?).contains("SECRET"));
    }
    Ok(())
}

fn keeps_only_the_latest_environments(_: Mock) -> TestResult {
    let folder = tempfile::tempdir()?;
    let context = two_devices()?;
    outcome(folder.path(), &context, SOURCE, "-DOTHER");
    for run in 0..20 {
        set_variable("NEW_IN_EACH_RUN", run.to_string());
        outcome(folder.path(), &context, SOURCE, "");
    }
    assert_eq!(fs::read_dir(&folder)?.count(), 1 + 16);
    assert_eq!(outcome(folder.path(), &context, SOURCE, ""), "Loaded");
    Ok(())
}

fn a_hit_answers_and_is_built_again_as_a_miss_is(mock: Mock) -> TestResult {
    let folder = tempfile::tempdir()?;
    let context = two_devices()?;
    let cache = ProgramCache::open(&folder)?;
    mock.reply(sys::CL_PROGRAM_BUILD_LOG, b"warning: unused\0");
    cache.build(&context, SOURCE, "-DFIRST")?;
    mock.behave();
    let (program, outcome) = cache.build_with_outcome(&context, SOURCE, "-DFIRST")?;
    assert!(matches!(outcome, CacheOutcome::Loaded));
    assert_eq!(program.source()?, SOURCE);
    let device = &context.devices()?[1];
    assert_eq!(program.build_log(device)?, "warning: unused");

    mock.clear();
    program.build(&[], "-DSECOND")?;
    let from_source = mock.last("clCreateProgramWithSource").returned;
    assert_eq!(mock.last("clBuildProgram").get("program"), from_source);
    assert_eq!(program.build_log(device)?, "");
    Ok(())
}

fn never_caches_a_source_with_an_include(_: Mock) -> TestResult {
    let (folder, context) = (tempfile::tempdir()?, two_devices()?);
    let source = format!("#include \"settings.h\"\n{SOURCE}");
    assert_eq!(outcome(folder.path(), &context, &source, ""), "Uncacheable");
    assert_eq!(fs::read_dir(folder.path())?.count(), 0);
    Ok(())
}

fn rebuilds_a_damaged_entry(mock: Mock) -> TestResult {
    let (folder, context) = (tempfile::tempdir()?, two_devices()?);
    outcome(folder.path(), &context, SOURCE, "");
    let path = only_entry(folder.path());
    let whole = fs::read(&path)?;
    let mut flipped = whole.clone();
    flipped[whole.len() * 3 / 4] ^= 0x10;
    for damaged in [&whole[..whole.len() / 2], &[], &flipped] {
        fs::write(&path, damaged)?;
        mock.clear();
        assert_eq!(outcome(folder.path(), &context, SOURCE, ""), "Stored");
        assert_eq!(mock.count("clCreateProgramWithBinary"), 0);
        assert_eq!(fs::read(&path)?, whole);
    }
    Ok(())
}

fn rebuilds_a_binary_that_the_driver_rejects(mock: Mock) -> TestResult {
    let (folder, context) = (tempfile::tempdir()?, two_devices()?);
    outcome(folder.path(), &context, SOURCE, "");
    for command in ["clCreateProgramWithBinary", "clBuildProgram"] {
        mock.fail(command, 0, sys::CL_INVALID_BINARY);
        assert_eq!(outcome(folder.path(), &context, SOURCE, ""), "Stored");
    }
    Ok(())
}

fn serves_many_writers_at_once(_: Mock) -> TestResult {
    let (parent, context) = (tempfile::tempdir()?, two_devices()?);
    let folder = parent.path().join("not yet/thére");
    let start = std::sync::Barrier::new(8);
    std::thread::scope(|threads| {
        for _ in 0..8 {
            threads.spawn(|| {
                start.wait();
                let outcome = outcome(&folder, &context, SOURCE, "");
                assert!(["Stored", "Loaded"].contains(&&*outcome), "{outcome}");
            });
        }
    });
    only_entry(&folder);
    assert_eq!(outcome(&folder, &context, SOURCE, ""), "Loaded");
    Ok(())
}

fn survives_the_loss_of_its_folder(_: Mock) -> TestResult {
    let (parent, context) = (tempfile::tempdir()?, two_devices()?);
    let folder = parent.path().join("cache");
    let cache = ProgramCache::open(&folder)?;
    fs::remove_dir(&folder)?;
    assert!(matches!(
        cache.build_with_outcome(&context, SOURCE, "")?.1,
        CacheOutcome::Stored
    ));

    fs::remove_dir_all(&folder)?;
    fs::write(&folder, "a file in its place")?;
    let (program, outcome) = cache.build_with_outcome(&context, SOURCE, "")?;
    assert!(matches!(outcome, CacheOutcome::NotStored(error) if error.kind() == ErrorKind::System));
    program.kernel("scale")?;
    Ok(())
}

fn keeps_its_folder_private(_: Mock) -> TestResult {
    use std::os::unix::fs::PermissionsExt;
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let open_up = |path: &Path| fs::set_permissions(path, fs::Permissions::from_mode(0o777));
    let (parent, context) = (tempfile::tempdir()?, two_devices()?);
    let folder = parent.path().join("cache");
    outcome(&folder, &context, SOURCE, "");
    assert_eq!((mode(&folder), mode(&only_entry(&folder))), (0o700, 0o600));

    open_up(&folder)?;
    open_up(&only_entry(&folder))?;
    assert_eq!(
        outcome(&folder, &context, SOURCE, ""),
        "Stored",
        "anyone could have written that entry"
    );
    assert_eq!(mode(&folder), 0o700);

    open_up(parent.path())?;
    let error = ProgramCache::open(parent.path()).unwrap_err();
    assert!(error.to_string().contains("holds other files"), "{error}");
    assert_eq!(mode(parent.path()), 0o777);
    Ok(())
}
