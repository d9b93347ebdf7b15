//! Structs, unions and enums.

use super::of_kind;
use super::types::{Odd, Types, scalar, tagged_name};
use crate::clang::Cursor;
use crate::model::{Body, Data, Definition, DefinitionId, Enumerator, Field, Scalar};
use clang_sys::*;

impl<'u> Types<'u, '_> {
    pub(super) fn definition(
        &mut self,
        declaration: Cursor<'u>,
        fallback_name: &str,
    ) -> Result<DefinitionId, Odd> {
        if let Some(outcome) = self.outcomes.get(&declaration) {
            return outcome.clone();
        }
        let outcome = self.read(declaration, fallback_name);
        let outcome = outcome.map(|definition| self.definitions.add(definition));
        if let Ok(id) = outcome {
            self.reached.push((declaration, id));
            if tagged_name(declaration).is_some() {
                self.add_alias(declaration.name(), &Data::Defined(id));
            }
        }
        self.outcomes.insert(declaration, outcome.clone());
        outcome
    }

    fn read(&mut self, declaration: Cursor<'u>, fallback_name: &str) -> Result<Definition, Odd> {
        let typedef = self.typedefs.get(&declaration).copied();
        let tag = || tagged_name(declaration).map(|_| declaration.name());
        let name = typedef
            .map(Cursor::name)
            .or_else(tag)
            .unwrap_or(fallback_name.to_owned());
        let ty = declaration.ty();
        let (size, own_alignment) =
            (ty.size().zip(ty.alignment())).ok_or(format!("`{name}` is only declared"))?;
        // `aligned` can be on the typedef alone, and then does not round the size up.
        let alignment = typedef.and_then(|typedef| typedef.ty().alignment());
        let alignment =
            alignment.filter(|alignment| *alignment > own_alignment && size % alignment == 0);
        let body = match declaration.kind() {
            CXCursor_EnumDecl => {
                let (integer, members) = self
                    .enumerators(declaration)
                    .ok_or(format!("`{name}` is too wide"))?;
                Body::Enum(integer, members)
            }
            CXCursor_UnionDecl => Body::Union(self.fields(declaration, &name, true)?),
            _ => Body::Struct(self.fields(declaration, &name, false)?),
        };
        Ok(Definition {
            comment: self.comments.of(typedef
                .filter(|typedef| typedef.children().contains(&declaration))
                .unwrap_or(declaration)),
            alignment: alignment
                .filter(|_| declaration.kind() != CXCursor_EnumDecl)
                .unwrap_or(own_alignment),
            name,
            size,
            body,
        })
    }

    /// The fields of `record`, and those of its anonymous members. Only where fields cannot overlap
    /// does an anonymous union stay one field, which has the name of its first member.
    fn fields(
        &mut self,
        record: Cursor<'u>,
        owner: &str,
        may_overlap: bool,
    ) -> Result<Vec<Field>, Odd> {
        let mut fields = Vec::new();
        for cursor in record.ty().fields() {
            if cursor.is_bit_field() {
                return Err(format!(
                    "`{owner}` has a bit-field, whose layout differs between devices"
                ));
            }
            let offset = cursor
                .field_offset()
                .ok_or(format!("`{owner}` has no layout"))?;
            let member = anonymous_member(cursor);
            if let Some(member) =
                member.filter(|member| may_overlap || member.kind() == CXCursor_StructDecl)
            {
                let inner = self.fields(member, owner, may_overlap)?;
                fields.extend(inner.into_iter().map(|field| Field {
                    offset: offset + field.offset,
                    ..field
                }));
                continue;
            }
            let name = first_name(cursor);
            let data = self.data(cursor.ty(), &format!("{owner}_{name}"));
            fields.push(Field {
                data: data
                    .map_err(|cause| format!("in the field `{name}` of `{owner}`, {cause}"))?,
                comment: self.comments.of(member.unwrap_or(cursor)),
                name,
                offset,
            });
        }
        Ok(fields)
    }

    /// An enum's integer type, and its members.
    pub(super) fn enumerators(&self, declaration: Cursor) -> Option<(Scalar, Vec<Enumerator>)> {
        let integer = scalar(declaration.enum_integer())?;
        let is_signed = matches!(
            integer,
            Scalar::Char | Scalar::Short | Scalar::Int | Scalar::Long
        );
        let children = declaration.children();
        let members = of_kind(&children, CXCursor_EnumConstantDecl).map(|member| Enumerator {
            name: member.name(),
            comment: self.comments.of(member),
            value: match is_signed {
                true => member.signed_enum_value().into(),
                false => member.unsigned_enum_value().into(),
            },
        });
        Some((integer, members.collect()))
    }
}

/// The struct or union of a field that has no name.
pub fn anonymous_member(field: Cursor<'_>) -> Option<Cursor<'_>> {
    Some(field.ty().canonical().declaration()).filter(|record| record.is_anonymous_member())
}

/// The name of `field`, or if it has none then of the first field inside it.
fn first_name(field: Cursor) -> String {
    match anonymous_member(field) {
        Some(record) => record
            .ty()
            .fields()
            .first()
            .map_or("empty".to_owned(), |first| first_name(*first)),
        None => field.name(),
    }
}
