//! Types, as they are written and with their typedefs resolved.

use super::cursor::queries;
use super::{Cursor, take};
use clang_sys::*;
use std::marker::PhantomData;

/// A type with its qualifiers.
#[derive(Clone, Copy)]
pub struct Type<'u>(CXType, PhantomData<&'u ()>);

impl<'u> Type<'u> {
    /// # Safety
    /// The unit of `raw` must live for `'u`.
    pub(super) unsafe fn new(raw: CXType) -> Self {
        Self(raw, PhantomData)
    }

    pub fn kind(self) -> CXTypeKind {
        self.0.kind
    }

    queries! {
        fn spelling -> String = |raw| take(clang_getTypeSpelling(raw));
        fn canonical -> Self = |raw| Self::new(clang_getCanonicalType(raw));
        fn declaration -> Cursor<'u> = |raw| Cursor::new(clang_getTypeDeclaration(raw));
        /// The type that `struct name` and the like refer to.
        fn named -> Self = |raw| Self::new(clang_Type_getNamedType(raw));
        fn pointee -> Self = |raw| Self::new(clang_getPointeeType(raw));
        /// The element of an array or a vector.
        fn element -> Self = |raw| Self::new(clang_getElementType(raw));
        fn atomic_value -> Self = |raw| Self::new(clang_Type_getValueType(raw));
        fn element_count -> Option<u64> = |raw| clang_getNumElements(raw).try_into().ok();
        fn size -> Option<u64> = |raw| clang_Type_getSizeOf(raw).try_into().ok();
        fn alignment -> Option<u64> = |raw| clang_Type_getAlignOf(raw).try_into().ok();
        fn is_const -> bool = |raw| clang_isConstQualifiedType(raw) != 0;
        fn is_volatile -> bool = |raw| clang_isVolatileQualifiedType(raw) != 0;
        /// Clang's own number for the address space.
        fn address_space -> u32 = |raw| if raw.kind == CXType_Invalid { 0 } else { clang_getAddressSpace(raw) };
    }

    /// The fields of a struct or union. An anonymous member is one field.
    pub fn fields(self) -> Vec<Cursor<'u>> {
        extern "C" fn push(field: CXCursor, list: CXClientData) -> CXVisitorResult {
            // SAFETY: `list` is the vector below, which nothing else uses during the visit.
            unsafe { (*list.cast::<Vec<Cursor>>()).push(Cursor::new(field)) };
            CXVisit_Continue
        }
        let mut fields = Vec::<Cursor>::new();
        // SAFETY: the unit is live, and `push` gets the vector that it expects.
        unsafe { clang_Type_visitFields(self.0, push, (&raw mut fields).cast()) };
        fields
    }
}
