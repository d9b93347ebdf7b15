//! Reads `cl.xml`.

mod definitions;
mod hint;
mod owners;
mod schema;
mod tree;

use crate::error::{Cause, Error};
use crate::input::decode;
use crate::model::Registry;
use tree::Element;

/// A registry, and what was passed over in reading it.
#[derive(Debug)]
pub struct Parsed {
    /// The validated registry.
    pub registry: Registry,
    /// Unknown elements and attributes that cannot change the ABI, and placeholder constants.
    pub warnings: Vec<Error>,
}

impl Registry {
    /// Parses and validates the contents of a `cl.xml`. `file` names it in messages.
    pub fn from_xml(file: &str, bytes: &[u8]) -> Result<Parsed, Error> {
        let root = tree::parse(file, &decode(file, bytes)?)?;
        let mut reader = Reader {
            file,
            registry: Self::default(),
            warnings: Vec::new(),
        };
        reader.check_api(&root)?;
        schema::check(file, "", &root, &mut reader.warnings)?;
        reader.definitions(&root)?;
        reader.owners(&root)?;
        Ok(Parsed {
            registry: reader.registry.finish(file)?,
            warnings: reader.warnings,
        })
    }
}

struct Reader<'a> {
    file: &'a str,
    registry: Registry,
    warnings: Vec<Error>,
}

/// Places a cause at an element.
fn at<'a>(file: &'a str, element: &'a Element) -> impl Fn(Cause) -> Error + 'a {
    move |cause| Error::new(file, element.line, cause)
}

impl Reader<'_> {
    /// OpenGL's and Vulkan's registries have the same root, and are told apart by their features.
    fn check_api(&self, root: &Element) -> Result<(), Error> {
        let Some(first) = root.named("feature").next() else {
            return Err(at(self.file, root)(
                "this is not an OpenCL registry: it has no <feature>".to_owned(),
            ));
        };
        match first.get("api") {
            Some(api) if !is_for_opencl(api) => Err(at(self.file, first)(format!(
                "this is the registry of `{api}`, not of OpenCL"
            ))),
            _ => Ok(()),
        }
    }
}

fn is_for_opencl(apis: &str) -> bool {
    apis.split([',', '|']).any(|api| api.trim() == "opencl")
}
