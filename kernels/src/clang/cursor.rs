//! Declarations, macros and includes.

use super::{Type, take};
use clang_sys::*;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ptr::null_mut;

/// A node of a parsed program.
#[derive(Clone, Copy)]
pub struct Cursor<'u>(CXCursor, PhantomData<&'u ()>);

/// A place in a file. For what a macro makes, it is where the macro is used.
pub struct Place {
    pub file: String,
    /// In bytes from the start of the file.
    pub offset: usize,
}

/// The value of a constant expression.
#[derive(Clone, Copy)]
pub enum Number {
    Integer(i128),
    Float(f64),
}

/// Defines methods that each make one call on `self.0`, bound to the name between the bars.
macro_rules! queries {
    ($($(#[$doc:meta])* fn $name:ident -> $output:ty = |$raw:ident| $call:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(self) -> $output {
            let $raw = self.0;
            // SAFETY: `self` borrows its unit, and libclang answers a query that does not fit a
            // cursor or type with an invalid value. A string that it returns is the caller's.
            unsafe { $call }
        }
    )*};
}
pub(super) use queries;

impl<'u> Cursor<'u> {
    /// # Safety
    /// The unit of `raw` must live for `'u`.
    pub(super) unsafe fn new(raw: CXCursor) -> Self {
        Self(raw, PhantomData)
    }

    queries! {
        fn kind -> CXCursorKind = |raw| clang_getCursorKind(raw);
        fn name -> String = |raw| take(clang_getCursorSpelling(raw));
        fn ty -> Type<'u> = |raw| Type::new(clang_getCursorType(raw));
        fn start -> Option<Place> = |raw| Place::of(clang_getRangeStart(clang_getCursorExtent(raw)));
        fn end -> Option<Place> = |raw| Place::of(clang_getRangeEnd(clang_getCursorExtent(raw)));
        fn is_definition -> bool = |raw| clang_isCursorDefinition(raw) != 0;
        fn is_function_like_macro -> bool = |raw| clang_Cursor_isMacroFunctionLike(raw) != 0;
        /// Whether it is a struct or union whose fields count as those of the one around it.
        fn is_anonymous_member -> bool = |raw| clang_Cursor_isAnonymousRecordDecl(raw) != 0;
        fn is_bit_field -> bool = |raw| clang_Cursor_isBitField(raw) != 0;
        fn field_offset -> Option<u64> = |raw| u64::try_from(clang_Cursor_getOffsetOfField(raw)).ok().map(|bits| bits / 8);
        fn typedef_target -> Type<'u> = |raw| Type::new(clang_getTypedefDeclUnderlyingType(raw));
        fn enum_integer -> Type<'u> = |raw| Type::new(clang_getEnumDeclIntegerType(raw));
        fn signed_enum_value -> i64 = |raw| clang_getEnumConstantDeclValue(raw);
        fn unsigned_enum_value -> u64 = |raw| clang_getEnumConstantDeclUnsignedValue(raw);
        fn included_file -> String = |raw| take(clang_getFileName(clang_getIncludedFile(raw)));
        fn is_in_system_header -> bool = |raw| clang_Location_isInSystemHeader(clang_getCursorLocation(raw)) != 0;
        fn parameters -> Vec<Self> = |raw| (0..clang_Cursor_getNumArguments(raw))
            .map(|index| Self::new(clang_Cursor_getArgument(raw, index as _)))
            .collect();
    }

    /// Whether it comes from the user's files or options, and not from clang.
    pub fn is_users(self) -> bool {
        !self.is_in_system_header() && self.start().is_some()
    }

    pub fn children(self) -> Vec<Self> {
        extern "C" fn push(child: CXCursor, _: CXCursor, list: CXClientData) -> CXChildVisitResult {
            // SAFETY: `list` is the vector below, which nothing else uses during the visit.
            unsafe { (*list.cast::<Vec<Cursor>>()).push(Cursor::new(child)) };
            CXChildVisit_Continue
        }
        let mut children = Vec::<Self>::new();
        // SAFETY: the unit is live, and `push` gets the vector that it expects.
        unsafe { clang_visitChildren(self.0, push, (&raw mut children).cast()) };
        children
    }

    /// A declaration as clang prints it: with its attributes, and without its body.
    pub fn printed(self) -> String {
        // SAFETY: the unit is live, and the policy is freed after its last use.
        unsafe {
            let policy = clang_getCursorPrintingPolicy(self.0);
            clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
            let text = take(clang_getCursorPrettyPrinted(self.0, policy));
            clang_PrintingPolicy_dispose(policy);
            text
        }
    }

    /// The text of each token that it covers, but for comments.
    pub fn tokens(self) -> Vec<String> {
        let mut tokens = null_mut();
        let mut count = 0;
        // SAFETY: the unit is live, and libclang gives `count` tokens, which are freed after use.
        unsafe {
            let unit = clang_Cursor_getTranslationUnit(self.0);
            clang_tokenize(unit, clang_getCursorExtent(self.0), &mut tokens, &mut count);
            let texts = (0..count as usize)
                .map(|index| *tokens.add(index))
                .filter(|token| clang_getTokenKind(*token) != CXToken_Comment)
                .map(|token| take(clang_getTokenSpelling(unit, token)))
                // A token that starts a continued line has the backslash in its text.
                .map(|text| text.replace("\\\r\n", "").replace("\\\n", ""))
                .collect();
            clang_disposeTokens(unit, tokens, count);
            texts
        }
    }

    /// The value of a variable's initialiser, if that is a constant number.
    pub fn evaluate(self) -> Option<Number> {
        // SAFETY: the unit is live. The result is read as the kind that it is, and then freed.
        unsafe {
            let result = clang_Cursor_Evaluate(self.0);
            if result.is_null() {
                return None;
            }
            let number = match clang_EvalResult_getKind(result) {
                CXEval_Int if clang_EvalResult_isUnsignedInt(result) != 0 => Some(Number::Integer(
                    clang_EvalResult_getAsUnsigned(result).into(),
                )),
                CXEval_Int => Some(Number::Integer(
                    clang_EvalResult_getAsLongLong(result).into(),
                )),
                CXEval_Float => Some(Number::Float(clang_EvalResult_getAsDouble(result))),
                _ => None,
            };
            clang_EvalResult_dispose(result);
            number
        }
    }
}

impl PartialEq for Cursor<'_> {
    fn eq(&self, other: &Self) -> bool {
        // SAFETY: both cursors borrow their units.
        unsafe { clang_equalCursors(self.0, other.0) != 0 }
    }
}

impl Eq for Cursor<'_> {}

impl Hash for Cursor<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // SAFETY: the cursor borrows its unit.
        unsafe { clang_hashCursor(self.0) }.hash(state);
    }
}

impl Place {
    /// # Safety
    /// The unit of `location` must be live.
    pub(super) unsafe fn of(location: CXSourceLocation) -> Option<Self> {
        let mut file = null_mut();
        let mut offset = 0;
        // SAFETY: the unit is live, libclang skips null outputs, and the file's name is ours.
        unsafe {
            clang_getExpansionLocation(location, &mut file, null_mut(), null_mut(), &mut offset);
            (!file.is_null()).then(|| Self {
                file: take(clang_getFileName(file)),
                offset: offset as usize,
            })
        }
    }
}
