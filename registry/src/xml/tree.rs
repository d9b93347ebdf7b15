//! Reads XML into a tree of elements that know their lines. Expands no declared entity.

use crate::error::{Cause, Error};
use crate::input::within_depth;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

pub(super) struct Element {
    pub name: String,
    /// Sorted by name, with trimmed values.
    pub attributes: Vec<(String, String)>,
    /// Each child, with the length that `text` had when the child began.
    pub children: Vec<(usize, Element)>,
    /// The text directly inside it.
    pub text: String,
    pub line: usize,
}

impl Element {
    pub fn get(&self, attribute: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|(name, _)| name == attribute);
        found.map(|(_, value)| value.as_str())
    }

    pub fn required(&self, attribute: &str) -> Result<&str, Cause> {
        self.get(attribute)
            .ok_or_else(|| format!("<{}> has no `{attribute}` attribute", self.name))
    }

    /// The children, less the `<comment>`s.
    pub fn elements(&self) -> impl Iterator<Item = &Self> {
        self.children
            .iter()
            .map(|(_, child)| child)
            .filter(|child| child.name != "comment")
    }

    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.elements().filter(move |child| child.name == name)
    }

    /// The C text that the element and its children spell out together.
    pub fn c_text(&self) -> String {
        let (mut text, mut done) = (String::new(), 0);
        for (offset, child) in &self.children {
            text.extend([&self.text[done..*offset], " "]);
            done = *offset;
            if child.name != "comment" {
                text.push_str(child.text.trim());
            }
            // A space after a macro's name would make its parameters part of its body.
            if !self.text[done..].starts_with('(') {
                text.push(' ');
            }
        }
        text + &self.text[done..]
    }

    fn new(start: &BytesStart<'_>, line: usize) -> Result<Self, Cause> {
        let mut attributes = Vec::new();
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(malformed)?;
            let value = attribute
                .normalized_value(XmlVersion::Explicit1_0)
                .map_err(malformed)?;
            attributes.push((attribute.key.as_ref().to_owned(), value.trim().to_owned()));
        }
        attributes.sort();
        if let Some(pair) = attributes.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(format!(
                "the XML is malformed: the attribute `{}` appears twice",
                pair[0].0
            ));
        }
        let name = start.name().as_ref().to_owned();
        Ok(Self {
            name,
            attributes,
            children: Vec::new(),
            text: String::new(),
            line,
        })
    }
}

/// quick-xml keeps the particulars in an error's source.
fn malformed(error: impl std::error::Error) -> Cause {
    let chain = std::iter::successors(Some::<&dyn std::error::Error>(&error), |error| {
        error.source()
    });
    format!(
        "the XML is malformed or cut short: {}",
        chain.last().unwrap_or(&error)
    )
}

fn character(reference: &BytesRef<'_>) -> Result<String, Cause> {
    if let Some(character) = reference.resolve_char_ref().map_err(malformed)? {
        return Ok(character.to_string());
    }
    let name: &str = reference;
    let predefined = quick_xml::escape::resolve_xml_entity(name).map(str::to_owned);
    predefined.ok_or_else(|| {
        format!("`&{name};` is not one of XML's own entities, and no others are expanded")
    })
}

#[derive(Default)]
struct Tree {
    open: Vec<Element>,
    root: Option<Element>,
}

impl Tree {
    fn start(&mut self, start: &BytesStart<'_>, line: usize) -> Result<(), Cause> {
        let name = start.name().as_ref().to_owned();
        if self.root.is_some() {
            return Err(format!(
                "the XML is malformed: <{name}> comes after </registry>"
            ));
        }
        if self.open.is_empty() && name != "registry" {
            let kind = if name.eq_ignore_ascii_case("html") {
                "a web page"
            } else {
                "another kind of XML"
            };
            return Err(format!(
                "this is {kind}, not an OpenCL registry: it starts with <{name}>"
            ));
        }
        within_depth(self.open.len() + 1).map_err(|cause| format!("<{name}> is {cause}"))?;
        self.open.push(Element::new(start, line)?);
        Ok(())
    }

    fn end(&mut self) {
        match (self.open.pop(), self.open.last_mut()) {
            (Some(element), Some(parent)) => parent.children.push((parent.text.len(), element)),
            (root, _) => self.root = root,
        }
    }

    fn text(&mut self, text: &str) -> Result<(), Cause> {
        match self.open.last_mut() {
            Some(element) => element.text.push_str(text),
            None if text.trim().is_empty() => {}
            None => {
                let start: String = text.trim().chars().take(40).collect();
                return Err(format!(
                    "this is not an XML registry: it has `{start}` outside <registry>"
                ));
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<Element, Cause> {
        if let Some(open) = self.open.last() {
            return Err(format!(
                "the file is cut short: <{}> from line {} is not closed",
                open.name, open.line
            ));
        }
        self.root
            .take()
            .ok_or_else(|| "the file is empty: it has no <registry>".to_owned())
    }
}

/// Reads the `<registry>` element.
pub(super) fn parse(file: &str, text: &str) -> Result<Element, Error> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut tree = Tree::default();
    let (mut line, mut counted) = (1, 0);
    loop {
        let position = text.len().min(reader.buffer_position() as usize);
        line += text.as_bytes()[counted..position]
            .iter()
            .filter(|byte| **byte == b'\n')
            .count();
        counted = position;
        let step = match reader.read_event() {
            Ok(Event::Start(start)) => tree.start(&start, line),
            Ok(Event::End(_)) => {
                tree.end();
                Ok(())
            }
            Ok(Event::Text(text)) => tree.text(&text.xml10_content()),
            Ok(Event::CData(text)) => tree.text(&text.xml10_content()),
            Ok(Event::GeneralRef(reference)) => {
                character(&reference).and_then(|text| tree.text(&text))
            }
            Ok(Event::Eof) => return tree.finish().map_err(|cause| Error::new(file, line, cause)),
            Ok(_) => Ok(()),
            Err(error) => Err(malformed(error)),
        };
        step.map_err(|cause| Error::new(file, line, cause))?;
    }
}
