//! What the C API's values mean: groups, objects, records, property lists, queries and calls.

use super::gate::Gate;
use super::raw::Ty;
use crate::overlay::facts::Split;

/// An item's name in words joined by `_`, with and without the prefix that its siblings share.
#[derive(Clone, Debug)]
pub struct Stem {
    /// `TYPE` for `CL_DEVICE_TYPE`.
    pub short: String,
    /// `DEVICE_TYPE`, for when the short one will not do.
    pub full: String,
}

/// Constants that belong together.
#[derive(Clone, Debug)]
pub struct Group {
    /// Its name in snake case: `mem_flags`.
    pub name: String,
    /// The C type of its values.
    pub ty: Ty,
    /// What its values are.
    pub kind: GroupKind,
    /// Its constants. Where two have one value, the preferred name comes first.
    pub members: Vec<GroupMember>,
    /// When it exists.
    pub gate: Gate,
}

/// What a [`Group`]'s values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupKind {
    /// Alternatives.
    Enum,
    /// Bits that combine.
    Flags,
    /// Error codes.
    Errors,
}

/// A constant in a [`Group`].
#[derive(Clone, Debug)]
pub struct GroupMember {
    /// A key of [`super::Api::constants`].
    pub constant: String,
    /// Its name inside the group.
    pub stem: Stem,
    /// Its value.
    pub value: i128,
    /// Whether a core version has it.
    pub core: bool,
    /// What an error code means.
    pub description: Option<String>,
}

/// A kind of object.
#[derive(Clone, Debug)]
pub struct Handle {
    /// Its name in snake case: `queue`.
    pub name: String,
    /// The commands that retain and release it.
    pub counting: Option<[String; 2]>,
    /// Whether hand-written code keeps state beside each object.
    pub stateful: bool,
    /// When it exists.
    pub gate: Gate,
}

/// What one C value stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// Itself: a number.
    Number(Ty),
    /// Itself: an address, or something else that only its user can vouch for.
    Raw(Ty),
    /// True or false.
    Bool,
    /// A packed version.
    Version,
    /// A platform.
    Platform,
    /// A key of [`super::Api::groups`].
    Group(String),
    /// A key of [`super::Api::handles`].
    Handle(String),
    /// A key of [`super::Api::records`].
    Record(String),
}

/// A struct, by what its fields mean.
#[derive(Clone, Debug)]
pub struct Record {
    /// Its name in snake case: `image_description`.
    pub name: String,
    /// One for each field of the struct, in order.
    pub fields: Vec<Field>,
    /// When it exists.
    pub gate: Gate,
}

impl Record {
    /// The shapes of the fields that hold one value.
    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.fields.iter().filter_map(|field| match &field.content {
            Content::One(shape) => Some(shape),
            _ => None,
        })
    }

    /// Whether it refers to objects or arrays that something else must keep alive.
    pub fn borrows(&self) -> bool {
        let borrows = |field: &Field| {
            matches!(
                field.content,
                Content::One(Shape::Handle(_)) | Content::Slice(..)
            )
        };
        self.fields.iter().any(borrows)
    }
}

/// A field of a [`Record`].
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name. The full one is the C name.
    pub stem: Stem,
    /// What it holds.
    pub content: Content,
}

/// What a [`Field`] holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// One value. A handle may be null.
    One(Shape),
    /// Terminated text in an array of characters.
    Text,
    /// A pointer to elements, which the field at this position counts.
    Slice(Ty, usize),
    /// The length of the fields at these positions.
    Count(Vec<usize>),
}

/// A terminated list of keys and values.
#[derive(Clone, Debug)]
pub struct List {
    /// Its name in snake case: `queue_properties`.
    pub name: String,
    /// The keys whose value type is known.
    pub keys: Vec<Key>,
    /// When it exists.
    pub gate: Gate,
}

impl List {
    /// The key that names a platform, if it has one.
    pub fn platform_key(&self) -> Option<&Key> {
        self.keys.iter().find(|key| key.shape == Shape::Platform)
    }
}

/// A key of a [`List`].
#[derive(Clone, Debug)]
pub struct Key {
    /// A key of [`super::Api::constants`].
    pub constant: String,
    /// Its name inside the list.
    pub stem: Stem,
    /// What its value, or each of its values, stands for.
    pub shape: Shape,
    /// The constant that ends its values, if it has several.
    pub until: Option<String>,
    /// When it exists.
    pub gate: Gate,
}

/// A command that answers queries.
#[derive(Clone, Debug)]
pub struct QueryCommand {
    /// What is asked.
    pub receiver: Receiver,
    /// The parameters between the receiver and the query's name.
    pub arguments: Vec<Argument>,
    /// Whether a size and a pointer to an input follow the query's name.
    pub takes_input: bool,
    /// Whether the private method that makes the call is written by hand.
    pub call_by_hand: bool,
    /// The queries whose result type is known.
    pub queries: Vec<Query>,
    /// When it can be called.
    pub gate: Gate,
}

/// The object that a [`QueryCommand`] asks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Receiver {
    /// A platform, which is the first argument.
    Platform,
    /// A platform, which only supplies the function.
    Driver,
    /// A key of [`super::Api::handles`].
    Handle(String),
    /// A hand-written kind of object with this name, in snake case.
    View(String),
}

/// One query of a [`QueryCommand`].
#[derive(Clone, Debug)]
pub struct Query {
    /// A key of [`super::Api::constants`].
    pub constant: String,
    /// Its getter's name.
    pub stem: Stem,
    /// What it returns.
    pub reply: Reply,
    /// Whether its getter is written by hand, with the name and the type that a generated one would have.
    pub overridden: bool,
    /// The type of its input, and whether it takes several.
    pub input: Option<(Ty, bool)>,
    /// When it exists.
    pub gate: Gate,
}

/// What a [`Query`] returns.
#[derive(Clone, Debug)]
pub enum Reply {
    /// One value.
    One(Shape),
    /// A handle that may be null.
    Nullable(Shape),
    /// This many numbers.
    Fixed(Ty, usize),
    /// Any number of values.
    Many(Shape),
    /// A size for each of as many dimensions as the caller asks for.
    Sizes,
    /// A name or a short text, which may also be a list.
    Name(Option<Split>),
    /// Text to be kept as it is.
    Verbatim,
    /// Pointers to C strings.
    Strings,
    /// Something that needs a hand-written getter.
    ByHand,
}

/// An extension's command, by what its parameters mean.
#[derive(Clone, Debug)]
pub struct Wrapper {
    /// Its name in snake case, if the C name does not split into the right words.
    pub name: Option<String>,
    /// One for each of [`super::Command::inputs`].
    pub arguments: Vec<Argument>,
    /// What it returns besides its error code and its [`Role::Out`] arguments.
    pub returns: Option<Shape>,
    /// Why it is safe to call, if it is.
    pub safe: Option<String>,
    /// When it exists.
    pub gate: Gate,
}

/// A command's parameter.
#[derive(Clone, Debug)]
pub struct Argument {
    /// The C name.
    pub name: String,
    /// The C type.
    pub ty: Ty,
    /// What it is for.
    pub role: Role,
    /// Whether the caller may leave it out, which passes null.
    pub optional: bool,
    /// Whether it is the list of events that the command waits for.
    pub awaited: bool,
}

/// What an [`Argument`] is for.
#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// One value.
    Value(Shape),
    /// A pointer to a C string.
    Text,
    /// A pointer to a struct: a key of [`super::Api::records`].
    Record(String),
    /// A pointer to a property list: a key of [`super::Api::lists`].
    List(String),
    /// A pointer to this many numbers.
    Fixed(Ty, usize),
    /// A pointer to values that another argument counts. It is null when there are none.
    Slice(Shape),
    /// The same, for the command to write.
    SliceOut(Ty),
    /// The length of the arguments at these positions.
    Count(Vec<usize>),
    /// A pointer to one result.
    Out(Shape),
    /// The room in the [`Role::Filled`] that follows.
    Capacity,
    /// A pointer to results, or null to ask how many there are.
    Filled(Shape),
    /// A pointer to the number of results.
    Found,
}

/// Something that is bound only as raw C, because the overlay does not describe it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    /// A query with no typed getter.
    Query(String),
    /// A property with no typed setter.
    Key(String),
    /// A command with no typed wrapper.
    Command(String),
}

impl std::fmt::Display for Gap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Query(name) => write!(f, "{name} has no typed getter"),
            Self::Key(name) => write!(f, "{name} has no typed setter"),
            Self::Command(name) => write!(f, "{name} has no typed wrapper"),
        }
    }
}
