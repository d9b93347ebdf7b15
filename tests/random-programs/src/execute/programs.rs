//! The ways from the kernels' source to an executable.

use super::objects::{Object, object};
use super::{Executor, Setup};
use crate::operation::{Id, Route};
use clbind::{Program, ProgramCache, Result, Sources};

const SOURCE: &str = include_str!("kernels.cl");

/// What the kernel `print` prints.
pub const PRINTED_LINE: &str = "a kernel has run";

impl Setup {
    fn options(&self, for_images: bool, factor: u8) -> String {
        let mut options = format!("-D FACTOR={factor}");
        if for_images {
            options += " -D IMAGES";
        }
        if self.capabilities.writes_3d_images {
            options += " -D WRITES_3D_IMAGES";
        }
        options
    }

    pub(super) fn program(&self, for_images: bool, factor: u8, route: Route) -> Result<Program> {
        let context = &self.context;
        let options = self.options(for_images, factor);
        let build = || context.build(SOURCE, &options);
        match route {
            Route::Shared => self.programs[usize::from(for_images)]
                .get_or_init(build)
                .clone(),
            Route::Build => build(),
            Route::Sources => {
                let sources = Sources::new()
                    .file("main.cl", "#include \"kernels.h\"")
                    .header("kernels.h", SOURCE);
                context.build_sources(&sources, &options)
            }
            Route::Binaries => Ok(build()?.clone_through_binaries()?.0),
            Route::Link | Route::LinkLibrary => {
                let mut input = context.program(SOURCE)?;
                input.compile(&[], &options, &[])?;
                if route == Route::LinkLibrary {
                    input = context.link(&[], "-create-library", &[&input])?;
                }
                context.link(&[], "", &[&input])
            }
            Route::CacheMiss | Route::CacheHit => {
                let folder = tempfile::tempdir().expect("a folder for the cache");
                let cache = ProgramCache::open(folder.path().join("cache"))?;
                if route == Route::CacheHit {
                    cache.build(context, SOURCE, &options)?;
                }
                cache.build(context, SOURCE, &options)
            }
        }
    }
}

impl Executor<'_> {
    pub(super) fn rebuild(&mut self, id: Id, factor: u8) -> Result<()> {
        let &(ref program, for_images) = object!(self, id, Program);
        let result = program.build(&[], &self.setup.options(for_images, factor));
        if result.is_err() {
            let program = self.setup.program(for_images, factor, Route::Build)?;
            self.objects
                .insert(id, Object::Program((program, for_images)));
        }
        result
    }
}
