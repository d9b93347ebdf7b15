//! Random types, and their declarations in OpenCL C. Nothing here knows of sizes or offsets.

use fastrand::Rng;

/// Each scalar in OpenCL C, and in Rust.
const SCALARS: [(&str, &str); 9] = [
    ("char", "i8"),
    ("uchar", "u8"),
    ("short", "i16"),
    ("ushort", "u16"),
    ("int", "i32"),
    ("uint", "u32"),
    ("long", "i64"),
    ("ulong", "u64"),
    ("float", "f32"),
];

/// A struct with more values than this is not put into another.
const MOST_VALUES: usize = 40;

#[derive(Clone)]
pub enum Type {
    Scalar {
        c: &'static str,
        rust: &'static str,
    },
    Vector {
        c: &'static str,
        rust: &'static str,
        lanes: usize,
    },
    Bool,
    Enum,
    Array(Box<Type>, usize),
    /// One of the earlier structs.
    Named(usize),
    /// A struct or union that is declared in its field.
    Inline {
        is_union: bool,
        fields: Vec<Field>,
    },
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    /// Whether it is a struct or union without a field's name.
    pub is_anonymous: bool,
    alignment: Option<usize>,
}

pub struct Struct {
    pub fields: Vec<Field>,
    attribute: String,
}

struct Inventor<'r> {
    random: &'r mut Rng,
    structs: Vec<Struct>,
    names: usize,
}

pub fn invent(random: &mut Rng, count: usize) -> Vec<Struct> {
    let mut inventor = Inventor {
        random,
        structs: Vec::new(),
        names: 0,
    };
    for _ in 0..count {
        let (attribute, depth) = match inventor.random.usize(..6) {
            // With anything aligned inside, it would have methods in Rust, and not fields.
            0 => ("__attribute__((packed)) ".to_owned(), 0),
            1 => (
                format!("__attribute__((aligned({}))) ", inventor.alignment()),
                2,
            ),
            _ => (String::new(), 2),
        };
        let fields = inventor.fields(depth);
        inventor.structs.push(Struct { fields, attribute });
    }
    inventor.structs
}

impl Inventor<'_> {
    fn alignment(&mut self) -> usize {
        1 << self.random.usize(1..=6)
    }

    /// `depth` is how many more levels of structs and unions there may be.
    fn fields(&mut self, depth: usize) -> Vec<Field> {
        Vec::from_iter((0..self.random.usize(1..=5)).map(|_| {
            self.names += 1;
            let name = format!("f{}", self.names);
            let ty = self.any_type(depth);
            let is_anonymous = matches!(ty, Type::Inline { .. }) && self.random.bool();
            let is_aligned = depth > 0 && !is_anonymous && self.random.usize(..10) == 0;
            Field {
                name,
                ty,
                is_anonymous,
                alignment: is_aligned.then(|| self.alignment()),
            }
        }))
    }

    fn any_type(&mut self, depth: usize) -> Type {
        let (c, rust) = SCALARS[self.random.usize(..SCALARS.len())];
        let earlier = self.random.usize(..self.structs.len().max(1));
        match self.random.usize(..if depth > 0 { 16 } else { 11 }) {
            4..=6 => Type::Vector {
                c,
                rust,
                lanes: [2, 3, 4, 8, 16][self.random.usize(..5)],
            },
            7 => Type::Bool,
            8 => Type::Enum,
            9 | 10 => Type::Array(Box::new(self.any_type(depth)), self.random.usize(1..=3)),
            11..=13
                if self
                    .structs
                    .get(earlier)
                    .is_some_and(|it| self.count(&it.fields) <= MOST_VALUES) =>
            {
                Type::Named(earlier)
            }
            14 | 15 => Type::Inline {
                is_union: self.random.bool(),
                fields: self.fields(depth - 1),
            },
            _ => Type::Scalar { c, rust },
        }
    }

    fn count(&self, fields: &[Field]) -> usize {
        fields.iter().map(|field| self.count_in(&field.ty)).sum()
    }

    fn count_in(&self, ty: &Type) -> usize {
        match ty {
            Type::Array(element, len) => self.count_in(element) * len,
            Type::Named(index) => self.count(&self.structs[*index].fields),
            Type::Inline { fields, .. } => self.count(fields),
            _ => 1,
        }
    }
}

pub fn declarations(structs: &[Struct]) -> String {
    let mut text = String::from("typedef enum { LOW = -1, HIGH = 1000 } Level;\n");
    for (index, Struct { fields, attribute }) in structs.iter().enumerate() {
        text += &format!(
            "typedef struct {attribute}{{ {}}} S{index};\n",
            members(fields)
        );
    }
    text
}

fn members(fields: &[Field]) -> String {
    let member = |field: &Field| {
        let name = if field.is_anonymous { "" } else { &field.name };
        let attribute = field
            .alignment
            .map(|bytes| format!(" __attribute__((aligned({bytes})))"));
        format!(
            "{}{}; ",
            declaration(&field.ty, name),
            attribute.unwrap_or_default()
        )
    };
    fields.iter().map(member).collect()
}

fn declaration(ty: &Type, name: &str) -> String {
    match ty {
        Type::Scalar { c, .. } => format!("{c} {name}"),
        Type::Vector { c, lanes, .. } => format!("{c}{lanes} {name}"),
        Type::Bool => format!("bool {name}"),
        Type::Enum => format!("Level {name}"),
        Type::Array(element, len) => declaration(element, &format!("{name}[{len}]")),
        Type::Named(index) => format!("S{index} {name}"),
        Type::Inline { is_union, fields } => {
            format!(
                "{} {{ {}}} {name}",
                if *is_union { "union" } else { "struct" },
                members(fields)
            )
        }
    }
}
