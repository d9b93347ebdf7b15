//! `fetch`, against a server of the test's own on loopback.

use crate::scratch::{LOCK, Scratch};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

const BODY: &str = "<registry></registry>";
/// From `sha256sum`.
const BODY_SHA256: &str = "89a4249a760c2f6cb82adab6766fc82d88d84ca8dc328fc7b513f9c3c08e2856";
const COMMIT: &str = "1111111111111111111111111111111111111111";
const TAG_OBJECT: &str = "2222222222222222222222222222222222222222";

fn reply(body: &str) -> String {
    format!(
        "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

/// Serves a repository with the tag v9.0, and `file` as the whole reply for its cl.xml.
/// Returns the start of a command that fetches from it.
pub fn serve(file: String) -> String {
    serve_with_references_in("/docs.git", file)
}

/// Likewise, with the list of tags only in the folder `repository`.
fn serve_with_references_in(repository: &str, file: String) -> String {
    let references = format!("{repository}/info/refs?service=git-upload-pack");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = stream.unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let answer = match request[0].split(' ').nth(1).unwrap() {
                path if path == references => reply(&format!(
                    "001e# service=git-upload-pack\n0000003c{TAG_OBJECT} refs/tags/v9.0\n003f{COMMIT} refs/tags/v9.0^{{}}\n0000"
                )),
                path if path == format!("/docs/raw/{COMMIT}/xml/cl.xml") => {
                    "HTTP/1.1 302 Found\r\nConnection: close\r\nLocation: /content\r\n\r\n"
                        .to_owned()
                }
                "/content" => file.clone(),
                _ => "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n".to_owned(),
            };
            stream.write_all(answer.as_bytes()).unwrap();
        }
    });
    format!("fetch --from http://{address}/docs")
}

/// Serves `body` as v9.0.
pub fn serve_release(body: &str) -> String {
    serve(reply(body))
}

/// A checkout that pins `BODY` as v8.0, at `commit`.
fn pinning(commit: &str) -> Scratch {
    let scratch = Scratch::new();
    let lock = scratch.read(LOCK);
    let pin = lock.lines().find(|line| line.starts_with("pin ")).unwrap();
    scratch.edit(LOCK, pin, &format!("pin {BODY_SHA256} v8.0 {commit}"));
    scratch
}

#[test]
#[ignore = "needs curl"]
fn the_pinned_release_is_saved() {
    let scratch = pinning(COMMIT);
    scratch.succeeds(&serve_release(BODY));
    assert_eq!(scratch.read("downloads/v8.0.xml"), BODY);
}

#[test]
#[ignore = "needs curl"]
fn another_release_is_saved_with_its_commit_and_held_to_its_hash() {
    let scratch = pinning(COMMIT);
    let lock = scratch.read(LOCK);
    scratch.succeeds(&format!("{} v9.0", serve_release(BODY)));
    assert_eq!(
        scratch.read("downloads/v9.0.pin"),
        format!("clbind-pin 1 {BODY_SHA256} v9.0 {COMMIT}\n")
    );
    assert_eq!(
        (scratch.read("downloads/v9.0.xml"), scratch.read(LOCK)),
        (BODY.to_owned(), lock)
    );
    scratch.refuses(
        &format!("{} v9.0", serve_release("<registry> </registry>")),
        "is pinned to",
    );
}

#[test]
#[ignore = "needs curl"]
fn a_mirror_may_list_its_tags_without_dot_git() {
    let scratch = pinning(COMMIT);
    scratch.succeeds(&format!(
        "{} v9.0",
        serve_with_references_in("/docs", reply(BODY))
    ));
    assert_eq!(scratch.read("downloads/v9.0.xml"), BODY);
}

#[test]
#[ignore = "needs curl"]
fn a_failed_download_leaves_nothing_behind() {
    pinning(TAG_OBJECT).refuses(&serve_release(BODY), "error: 404");
    let scratch = pinning(COMMIT);
    let cut = reply(BODY).replace("</registry>", "");
    scratch.refuses(&serve(cut.clone()), "cannot download");
    scratch.refuses(
        &serve_release("<registry> </registry>"),
        &format!("is pinned to {BODY_SHA256}"),
    );
    let cut_with_no_length = cut.replace("Content-Length", "X");
    scratch.refuses(
        &format!("{} v9.0", serve(cut_with_no_length)),
        "not a whole registry",
    );
    scratch.refuses(
        &format!("{} v9.1", serve_release(BODY)),
        "no tag `v9.1`; the nearest is `v9.0`",
    );
    scratch.refuses(&format!("{} ../v9.0", serve_release(BODY)), "is not a tag");
}
