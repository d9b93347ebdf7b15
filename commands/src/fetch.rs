//! The `fetch` command. It runs curl, so that no command has to build an HTTP client.

use crate::Result;
use crate::files::{sha256, write};
use crate::project::{PIN_FORMAT, Project, fetched_pin};
use clbind_registry::{MAX_BYTES, Pin, Release, nearest};
use std::collections::BTreeMap;
use std::io::Read;
use std::process::{Command, Stdio};

/// Download a release of cl.xml
///
/// The file goes to downloads/TAG.xml, or to the folder in CLBIND_REGISTRY_DIR. The pinned release
/// must have the pinned SHA-256, and any other the one that it had when it was last fetched.
/// This needs curl.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Options {
    /// A tag of the OpenCL-Docs repository [default: the pinned one]
    tag: Option<String>,
    /// The repository, or a mirror with the same addresses
    #[arg(
        long,
        value_name = "URL",
        default_value = "https://github.com/KhronosGroup/OpenCL-Docs"
    )]
    from: String,
}

const EXAMPLES: &str = "\
Examples:
  cargo xtask fetch              The pinned release
  cargo xtask fetch v3.1.0       Another one, for `diff` or `regen --registry v3.1.0`";

/// Downloads a release, and notes its commit and SHA-256 beside it.
pub fn run(project: &Project, options: &Options) -> Result {
    let pinned = project.lock()?.map(|lock| lock.pin);
    let pinned_tag = pinned
        .as_ref()
        .and_then(|pin| pin.release.as_ref())
        .map(|release| release.tag.clone());
    let tag = options
        .tag
        .as_ref()
        .or(pinned_tag.as_ref())
        .ok_or("the lock pins no release: name a tag")?;
    if !Release::is_tag(tag) {
        return Err(format!("`{tag}` is not a tag").into());
    }
    let is_pinned = Some(tag) == pinned_tag.as_ref();
    let known = if is_pinned {
        pinned
    } else {
        fetched_pin(&project.download(tag))?
    };
    let repository = options.from.trim_end_matches('/');
    let release = match known.as_ref().and_then(|pin| pin.release.clone()) {
        Some(release) => release,
        None => look_up(repository, tag)?,
    };

    let url = format!("{repository}/raw/{}/xml/cl.xml", release.commit);
    let bytes = download(&url)?;
    let pin = Pin {
        sha256: sha256(&bytes),
        release: Some(release),
    };
    if let Some(known) = known.filter(|known| known.sha256 != pin.sha256) {
        return Err(format!(
            "{url} has the SHA-256 {}, but {tag} is pinned to {}",
            pin.sha256, known.sha256
        )
        .into());
    }
    // With no hash to go by, this catches a login page, and a reply that ends early with no error.
    if !String::from_utf8_lossy(&bytes).contains("</registry>") {
        return Err(format!("{url} is not a whole registry: it has no </registry>").into());
    }
    write(
        &project.downloads,
        &format!("{tag}.pin"),
        format!("{PIN_FORMAT} {pin}\n"),
    )?;
    write(&project.downloads, &format!("{tag}.xml"), &bytes)?;
    eprintln!(
        "Saved {} (SHA-256 {})",
        project.download(tag).display(),
        pin.sha256
    );
    if !is_pinned {
        eprintln!(
            "`{program} diff lock {tag}` lists the changes, and `{program} regen --registry {tag}` generates from it.",
            program = project.program()
        );
    }
    Ok(())
}

/// Finds a tag's commit in the list of references that a git server gives over HTTP.
fn look_up(repository: &str, tag: &str) -> Result<Release> {
    let bare = repository.strip_suffix(".git").unwrap_or(repository);
    let list = |ending| download(&format!("{bare}{ending}/info/refs?service=git-upload-pack"));
    // GitHub serves this address without `.git` only to git itself, and a mirror may have only that form.
    let references = list(".git").or_else(|_| list(""))?;
    let references = String::from_utf8_lossy(&references);
    // An annotated tag is followed by `TAG^{}` with its commit, which replaces the tag's own id.
    let commits: BTreeMap<&str, &str> = (references.lines())
        .filter_map(|line| {
            let (id, name) = line.split_once(" refs/tags/")?;
            Some((
                name.trim_end_matches("^{}"),
                id.get(id.len().checked_sub(40)?..)?,
            ))
        })
        .collect();
    match (
        commits.get(tag),
        nearest(
            tag,
            commits.keys().copied().filter(|name| Release::is_tag(name)),
        ),
    ) {
        (Some(commit), _) => Ok(Release::new(tag, commit)?),
        (None, Some(nearest)) => {
            Err(format!("{repository} has no tag `{tag}`; the nearest is `{nearest}`").into())
        }
        (None, None) => Err(format!("{repository} lists no tags").into()),
    }
}

fn download(url: &str) -> Result<Vec<u8>> {
    eprintln!("Downloading {url}");
    let mut curl = Command::new("curl")
        .args([
            "--fail",
            "--silent",
            "--show-error",
            "--location",
            "--globoff",
            "--proto",
            "=http,https",
        ])
        .args([
            "--connect-timeout",
            "30",
            "--speed-time",
            "60",
            "--url",
            url,
        ])
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| format!("cannot run curl: {error}"))?;
    let mut bytes = Vec::new();
    let read = curl
        .stdout
        .take()
        .map(|body| body.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    let status = curl.wait()?;
    read.transpose()?;
    if bytes.len() > MAX_BYTES {
        return Err(format!("{url} is over the limit of {} MiB", MAX_BYTES >> 20).into());
    }
    if !status.success() {
        return Err(format!("cannot download {url}: curl ended with {status}").into());
    }
    Ok(bytes)
}
