//! C's rules for values and declarations, case by case.

use crate::{registry, tiny};
use clbind_registry::Value::{Float, Int};
use clbind_registry::c::PointerWidth::{Bits32, Bits64};
use clbind_registry::c::Scalar::{F32, F64, I32, I64, Isize, U8, U32, U64, Usize};
use clbind_registry::c::{parse_expr, parse_parameter, parse_type};
use clbind_registry::{Depends, Evaluator};

#[test]
fn expressions_have_the_value_and_type_that_c_gives_them() {
    let registry = registry(tiny());
    let evaluator = Evaluator::new(&registry, Bits64);
    let value = |text| evaluator.eval(&parse_expr(text).unwrap()).unwrap();
    for (text, expected) in [
        ("0x10DF", Int(0x10DF, I32)),
        ("0xff", Int(255, I32)),
        ("0x1e+1", Int(31, I32)),
        ("010", Int(8, I32)),
        ("+38", Int(38, I32)),
        ("0xffffffff", Int(0xffff_ffff, U32)),
        ("4294967295", Int(0xffff_ffff, I64)),
        ("(-2147483647-1)", Int(i32::MIN.into(), I32)),
        (
            "((int64_t) -0x7FFFFFFFFFFFFFFFLL - 1LL)",
            Int(i64::MIN.into(), I64),
        ),
        ("((cl_bitfield)0 - 1)", Int(u64::MAX.into(), U64)),
        ("(0xAA << 24)", Int(-0x5600_0000, I32)),
        ("1 << 4ULL", Int(16, I32)),
        ("-1 / 2U", Int(0x7fff_ffff, U32)),
        ("-1LL / 2U", Int(0, I64)),
        ("-7 % 3", Int(-1, I32)),
        ("(unsigned char) 257", Int(1, U8)),
        ("~(unsigned char) 1", Int(-2, I32)),
        ("(CL_ROW_BITS) - 1", Int(3, I32)),
        ("CL_CORNER", Int(0x23, I32)),
        ("CL_YARN_DYED_ACME", Int(1 << 40, U64)),
        ("CL_TENSION", Float(0.15f32.into(), F32)),
        ("1 / 4.", Float(0.25, F64)),
        ("((float) 1e50)", Float(f64::INFINITY, F32)),
    ] {
        assert_eq!(value(text), expected, "{text}");
    }
    assert!(matches!(value("1e500 - 1e500"), Float(nan, F64) if nan.is_nan()));
}

#[test]
fn some_values_depend_on_the_size_of_a_pointer() {
    let registry = registry(tiny());
    let values =
        |name| [Bits32, Bits64].map(|width| Evaluator::new(&registry, width).value(name).unwrap());
    assert_eq!(
        values("SIZE_MAX"),
        [Int(u32::MAX.into(), Usize), Int(u64::MAX.into(), Usize)]
    );
    assert_eq!(
        values("CL_LOOM_TAG"),
        [Int(0x1122_3344, Isize), Int(0x1122_3344_5566_7788, Isize)]
    );
}

#[test]
fn other_spellings_of_a_parameter_are_reduced_to_one() {
    for (written, reduced) in [
        ("void * pointers []", "void** pointers"),
        ("const size_t origin[3]", "const size_t* origin"),
        (
            "char const * const * restrict names",
            "const char* const* names",
        ),
        ("const unsigned count", "unsigned int count"),
        ("signed long long int n", "long long n"),
        ("float matrix[2][4]", "float(* matrix)[4]"),
        ("void(CL_CALLBACK*f)()", "void(CL_CALLBACK* f)(void)"),
    ] {
        assert_eq!(parse_parameter(written), parse_parameter(reduced));
        assert_eq!(
            parse_parameter(written)
                .unwrap()
                .to_string()
                .replace(" (", "("),
            reduced
        );
    }
    assert_eq!(
        parse_type("const char *[ ]").unwrap().to_string(),
        "const char*[]"
    );
}

#[test]
fn and_and_or_bind_equally_from_the_left() {
    let read = |text: &str| text.parse::<Depends>().unwrap().to_string();
    assert_eq!(
        [read("a,b+c"), read("a+b,c"), read("a,(b+c+d)")],
        ["(a,b)+c", "(a+b),c", "a,(b+c+d)"]
    );
}
