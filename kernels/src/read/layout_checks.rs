//! What a driver has to confirm about each struct, union and enum.

use super::records::anonymous_member;
use super::spelling::is_array;
use super::types::Types;
use crate::clang::{Cursor, Type};
use crate::model::{Body, LayoutCheck};
use clang_sys::*;

pub fn of(types: &Types) -> Vec<LayoutCheck> {
    let mut checks = Vec::new();
    for (declaration, id) in &types.reached {
        let definition = &types.definitions[*id];
        if let Body::Enum(_, members) = &definition.body {
            checks.extend(members.iter().map(|member| LayoutCheck::Enumerator {
                name: member.name.clone(),
                value: member.value,
            }));
        }
        // A type that has no name is checked through the field that holds it.
        let Some(owner) = types.spell_definition(*declaration) else {
            continue;
        };
        add_fields(types, &owner, declaration.ty(), "", 0, &mut checks);
        if let Body::Struct(_) = definition.body
            && let Some(values) = values(types, *declaration)
        {
            checks.push(LayoutCheck::Fields {
                owner: owner.clone(),
                values,
            });
        }
        checks.push(LayoutCheck::Size {
            owner,
            size: definition.size,
        });
    }
    checks
}

/// Adds the fields of `record`, which lies in `owner` behind `prefix`, `start` bytes in.
fn add_fields<'u>(
    types: &Types<'u, '_>,
    owner: &str,
    record: Type<'u>,
    prefix: &str,
    start: u64,
    checks: &mut Vec<LayoutCheck>,
) {
    for field in record.canonical().fields() {
        let mut offset = start + field.field_offset().unwrap_or(0);
        let mut path = format!("{prefix}{}", field.name());
        if anonymous_member(field).is_some() {
            add_fields(types, owner, field.ty(), prefix, offset, checks);
        } else if let Some(c_type) = types.spell_type(field.ty()) {
            let owner = owner.to_owned();
            checks.push(LayoutCheck::Field {
                owner,
                path,
                c_type,
                offset,
            });
        } else {
            // The place of an array's last element also confirms the size of each.
            let mut ty = field.ty().canonical();
            while is_array(ty) {
                let last = ty.element_count().unwrap_or(0).saturating_sub(1);
                ty = ty.element();
                path += &format!("[{last}]");
                offset += last * ty.size().unwrap_or(0);
            }
            add_fields(types, owner, ty, &format!("{path}."), offset, checks);
        }
    }
}

/// An initialiser for each field. With it a driver notices a new field that fits into the padding.
fn values<'u>(types: &Types<'u, '_>, record: Cursor<'u>) -> Option<String> {
    let value = |field: Cursor<'u>| match field.ty().canonical().kind() {
        CXType_Atomic | CXType_IncompleteArray => None,
        CXType_Record | CXType_ConstantArray => {
            Some(aggregate_value(types, field.ty().canonical()))
        }
        CXType_ExtVector => Some(format!("({})(1)", types.spell_type(field.ty())?)),
        CXType_Pointer => Some("0".to_owned()),
        // Clang takes a lone 0 to stand for any number of fields.
        _ => Some("1".to_owned()),
    };
    let values: Option<Vec<_>> = record.ty().fields().into_iter().map(value).collect();
    values
        .filter(|values| !values.is_empty())
        .map(|values| values.join(", "))
}

/// The initialiser of a record or an array. It spells out only a struct that has no check of its own.
fn aggregate_value<'u>(types: &Types<'u, '_>, ty: Type<'u>) -> String {
    let declaration = ty.declaration();
    let inside = match ty.kind() {
        _ if types.spell_type(ty).is_some() => None,
        CXType_ConstantArray
            if ty.element_count() > Some(0) && ty.element().kind() != CXType_Pointer =>
        {
            Some(aggregate_value(types, ty.element()))
        }
        CXType_Record if declaration.kind() == CXCursor_StructDecl => values(types, declaration),
        _ => None,
    };
    format!("{{{}}}", inside.unwrap_or_default())
}
