//! The types that kernels reach.

use super::comments::Comments;
use super::of_kind;
use crate::clang::{Cursor, Type};
use crate::model::{Data, DefinitionId, Definitions, Scalar};
use clang_sys::*;
use std::collections::{HashMap, HashSet};

/// Why a type has no counterpart on the host.
pub type Odd = String;

/// Reads the types of one program, each when it is first reached.
pub struct Types<'u, 'r> {
    pub comments: &'r Comments,
    pub definitions: &'r mut Definitions,
    /// The declaration of each struct, union and enum that has been read.
    pub reached: Vec<(Cursor<'u>, DefinitionId)>,
    pub aliases: Vec<(String, Data)>,
    alias_names: HashSet<String>,
    pub(super) outcomes: HashMap<Cursor<'u>, Result<DefinitionId, Odd>>,
    /// The typedef that gives a struct, union or enum its name.
    pub(super) typedefs: HashMap<Cursor<'u>, Cursor<'u>>,
    /// What stored pointers point to, which is read last because it may hold those pointers.
    pointees: Vec<Type<'u>>,
    declarations: Vec<Cursor<'u>>,
}

impl<'u, 'r> Types<'u, 'r> {
    pub fn new(
        users: &[Cursor<'u>],
        clangs: &[Cursor<'u>],
        comments: &'r Comments,
        definitions: &'r mut Definitions,
    ) -> Self {
        let mut typedefs = HashMap::new();
        for typedef in
            of_kind(users, CXCursor_TypedefDecl).chain(of_kind(clangs, CXCursor_TypedefDecl))
        {
            let target = typedef.ty().canonical();
            if matches!(target.kind(), CXType_Record | CXType_Enum) {
                let declaration = target.declaration();
                // `typedef struct node node_t;` on a line of its own only adds an alias.
                if tagged_name(declaration).is_none() || typedef.children().contains(&declaration) {
                    typedefs.entry(declaration).or_insert(typedef);
                }
            }
        }
        Self {
            comments,
            definitions,
            reached: Vec::new(),
            aliases: Vec::new(),
            alias_names: HashSet::new(),
            outcomes: HashMap::new(),
            typedefs,
            pointees: Vec::new(),
            declarations: [clangs, users].concat(),
        }
    }

    /// What a parameter points to, or `None` if that is `void` or only declared.
    pub fn pointee(&mut self, ty: Type<'u>) -> Result<Option<Data>, Odd> {
        match ty.canonical().kind() {
            CXType_Void => Ok(None),
            CXType_Record if ty.size().is_none() => Ok(None),
            _ => self.sized(ty).map(Some),
        }
    }

    /// A type that can be an argument or a buffer's element.
    pub fn sized(&mut self, ty: Type<'u>) -> Result<Data, Odd> {
        let data = self.data(ty, "unnamed")?;
        match self.definitions.size(&data) {
            0 => Err(format!("`{}` has no bytes", unqualified(ty))),
            _ => Ok(data),
        }
    }

    /// `fallback_name` goes to a struct, union or enum that has no name.
    pub(super) fn data(&mut self, ty: Type<'u>, fallback_name: &str) -> Result<Data, Odd> {
        let (plain, typedefs) = without_typedefs(ty);
        // Clang's own typedefs, such as `float4`, have nothing more to tell.
        let plain = if plain.kind() == CXType_Typedef {
            plain.canonical()
        } else {
            plain
        };
        let unknown = || format!("`{}` has no counterpart on the host", unqualified(ty));
        let data = match plain.kind() {
            CXType_ExtVector => {
                let lanes = plain
                    .element_count()
                    .filter(|lanes| matches!(lanes, 2 | 3 | 4 | 8 | 16));
                let lane = scalar(plain.element()).filter(|lane| *lane != Scalar::Bool);
                Data::Vector(lane.ok_or_else(unknown)?, lanes.ok_or_else(unknown)?)
            }
            CXType_ConstantArray | CXType_IncompleteArray => Data::Array(
                Box::new(self.data(plain.element(), fallback_name)?),
                plain.element_count().unwrap_or(0),
            ),
            CXType_Pointer => {
                self.pointees.push(plain.pointee());
                Data::Address
            }
            CXType_Atomic => self.data(plain.atomic_value(), fallback_name)?,
            CXType_Record | CXType_Enum => {
                Data::Defined(self.definition(plain.declaration(), fallback_name)?)
            }
            _ => Data::Scalar(scalar(plain).ok_or_else(unknown)?),
        };
        // An array of a typedef that is aligned beyond its size has gaps.
        if ty
            .size()
            .is_some_and(|size| size != self.definitions.size(&data))
        {
            return Err(unknown());
        }
        for name in typedefs {
            self.add_alias(name, &data);
        }
        Ok(data)
    }

    pub(super) fn add_alias(&mut self, name: String, data: &Data) {
        if self.alias_names.insert(name.clone()) {
            self.aliases.push((name, data.clone()));
        }
    }

    /// Reads the types behind stored pointers. One that is odd harms no kernel, and is passed over.
    pub fn follow_stored_pointers(&mut self) {
        while let Some(pointee) = self.pointees.pop() {
            let _ = self.pointee(pointee);
        }
    }

    /// The type of a pipe's packets.
    pub fn packet(&mut self, pipe: Type<'u>) -> Result<Data, Odd> {
        match self.packet_type(pipe) {
            Ok(ty) => self.sized(ty),
            Err(name) => (SIGNED_SCALARS
                .into_iter()
                .find(|scalar| scalar.name() == name))
            .map(Data::Scalar)
            .ok_or(format!("`{name}` has no counterpart on the host")),
        }
    }

    /// Libclang only spells a pipe's packet, so this looks for a declaration of the type with that
    /// spelling. If there is none, as for `int`, the error is the spelling.
    pub(super) fn packet_type(&self, pipe: Type<'u>) -> Result<Type<'u>, String> {
        let spelling = unqualified(pipe);
        let packet = spelling
            .split_once("pipe ")
            .map_or(&*spelling, |(_, packet)| packet);
        let kinds = [
            CXCursor_TypedefDecl,
            CXCursor_StructDecl,
            CXCursor_UnionDecl,
            CXCursor_EnumDecl,
        ];
        (self.declarations.iter())
            .filter(|cursor| kinds.contains(&cursor.kind()))
            .map(|cursor| cursor.ty().canonical())
            .find(|ty| ty.spelling() == packet)
            .ok_or_else(|| packet.to_owned())
    }
}

/// The scalars for which clang's header has no typedef.
const SIGNED_SCALARS: [Scalar; 7] = {
    use Scalar::*;
    [Char, Short, Int, Long, Half, Float, Double]
};

pub fn scalar(ty: Type) -> Option<Scalar> {
    Some(match ty.canonical().kind() {
        CXType_Bool => Scalar::Bool,
        CXType_Char_S | CXType_SChar => Scalar::Char,
        CXType_Char_U | CXType_UChar => Scalar::Uchar,
        CXType_Short => Scalar::Short,
        CXType_UShort => Scalar::Ushort,
        CXType_Int => Scalar::Int,
        CXType_UInt => Scalar::Uint,
        CXType_Long => Scalar::Long,
        CXType_ULong => Scalar::Ulong,
        CXType_Half => Scalar::Half,
        CXType_Float => Scalar::Float,
        CXType_Double => Scalar::Double,
        _ => return None,
    })
}

/// `ty` without the user's typedefs around it, and their names. Its qualifiers may be lost.
pub fn without_typedefs(mut ty: Type<'_>) -> (Type<'_>, Vec<String>) {
    let mut names = Vec::new();
    loop {
        ty = match ty.kind() {
            CXType_Elaborated => ty.named(),
            CXType_Typedef if ty.declaration().is_users() => {
                names.push(ty.declaration().name());
                ty.declaration().typedef_target()
            }
            CXType_Typedef => return (ty, names),
            kind if kind == ty.canonical().kind() => return (ty, names),
            // `typeof` and the like.
            _ => ty.canonical(),
        };
    }
}

/// `struct node`, unless the declaration has no tag.
pub fn tagged_name(declaration: Cursor) -> Option<String> {
    let spelling = declaration.ty().canonical().spelling();
    // Clang spells a type without a tag as its typedef, or as its place between parentheses.
    (spelling.contains(' ') && !spelling.contains('(')).then_some(spelling)
}

/// The type as clang spells it once resolved, without `const`, `volatile` and address spaces.
pub fn unqualified(ty: Type) -> String {
    let qualifiers = [
        "const",
        "volatile",
        "__private",
        "__generic",
        "__global",
        "__local",
        "__constant",
    ];
    let spelling = ty.canonical().spelling();
    Vec::from_iter(
        spelling
            .split(' ')
            .filter(|word| !qualifiers.contains(word)),
    )
    .join(" ")
}
