//! The constants and macros of `sys`.

use crate::context::{Context, doc, locals, primitive};
use clbind_registry::api::{Constant, Formula, Macro, Notation, Number};
use clbind_registry::c::{BinaryOp, PointerWidth, Scalar, UnaryOp};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};

pub(super) fn constant(
    cx: &Context,
    name: &str,
    constant: &Constant,
    cfg: TokenStream,
) -> TokenStream {
    let provenance = doc(&cx.provenance(name, constant.owner, constant.deprecated));
    let value = match constant.value {
        Number::Int {
            value,
            narrow,
            notation,
        } if value == narrow => integer(value, notation),
        Number::Int { value, narrow, .. } => {
            let [wide, narrow] = [value, narrow].map(|value| integer(value, Notation::Hex(1)));
            quote!({
                #[cfg(target_pointer_width = "32")] { #narrow }
                #[cfg(not(target_pointer_width = "32"))] { #wide }
            })
        }
        Number::Float(value) => float(value, cx.api.scalar(&constant.ty) == Some(Scalar::F32)),
    };
    let (name, ty) = (cx.sys(name), cx.ty(&constant.ty));
    quote!(#provenance #cfg pub const #name: #ty = #value;)
}

pub(super) fn integer(value: i128, notation: Notation) -> TokenStream {
    let sign = (value < 0).then(|| quote!(-));
    let digits = match notation {
        Notation::Bit(position) if value == 1 << position => {
            let position = Literal::u32_unsuffixed(position);
            return quote!(1 << #position);
        }
        Notation::Decimal => literal(&value.unsigned_abs().to_string()),
        Notation::Hex(digits) => literal(&format!("0x{:0digits$X}", value.unsigned_abs())),
        Notation::Bit(_) => return integer(value, Notation::Hex(1)),
    };
    quote!(#sign #digits)
}

fn float(value: f64, single: bool) -> TokenStream {
    let ty = primitive(if single { Scalar::F32 } else { Scalar::F64 });
    let sign = (value < 0.0).then(|| quote!(-));
    let digits = match value.abs() {
        value if value.is_nan() => quote!(#ty::NAN),
        value if value.is_infinite() => quote!(#ty::INFINITY),
        value if single => literal(&format!("{:?}", value as f32)),
        value => literal(&format!("{value:?}")),
    };
    quote!(#sign #digits)
}

fn literal(number: &str) -> TokenStream {
    number
        .parse::<Literal>()
        .expect("a formatted number is a literal")
        .into_token_stream()
}

pub(super) fn function(
    cx: &Context,
    name: &str,
    definition: &Macro,
    cfg: TokenStream,
) -> TokenStream {
    let (name, ty, params) = (
        cx.sys(name),
        primitive(definition.ty),
        locals(&definition.params),
    );
    let body = formula(cx, &definition.body, definition.ty, &params);
    quote! {
        /// The C macro of this name.
        #cfg
        #[inline]
        #[allow(unused_variables)]
        pub const fn #name(#(#params: #ty),*) -> #ty { #body }
    }
}

/// Arithmetic wraps, as it does for C's unsigned types.
fn formula(cx: &Context, body: &Formula, scalar: Scalar, params: &[Ident]) -> TokenStream {
    let ty = primitive(scalar);
    let bare = |inner| formula(cx, inner, scalar, params);
    let operand = |inner| {
        let tokens = bare(inner);
        if matches!(inner, Formula::Number(_) | Formula::Param(_)) {
            tokens
        } else {
            quote!((#tokens))
        }
    };
    match body {
        Formula::Number(value) => integer(
            *value,
            if *value < 64 {
                Notation::Decimal
            } else {
                Notation::Hex(1)
            },
        ),
        Formula::Param(position) => params[*position].to_token_stream(),
        Formula::Call(name, callee, arguments) => {
            let (name, callee, arguments) = (
                cx.sys(name),
                primitive(*callee),
                arguments.iter().map(operand),
            );
            quote!(sys::#name(#(#arguments as #ty as #callee),*) as #ty)
        }
        Formula::Cast(to, inner) => {
            let (to, inner) = (primitive(*to), operand(inner));
            quote!(#inner as #to as #ty)
        }
        Formula::Unary(op, inner) => {
            let inner = operand(inner);
            match op {
                UnaryOp::Plus => inner,
                UnaryOp::Neg => quote!(#ty::wrapping_neg(#inner)),
                UnaryOp::Not => quote!(!#inner),
            }
        }
        Formula::Binary(op, left, right) => {
            let in_range = matches!(**right, Formula::Number(bits) if bits < scalar.bits(PointerWidth::Bits64).into());
            let (a, b) = (operand(left), operand(right));
            match op {
                BinaryOp::And => quote!(#a & #b),
                BinaryOp::Or => quote!(#a | #b),
                BinaryOp::Xor => quote!(#a ^ #b),
                BinaryOp::Shl if in_range => quote!(#a << #b),
                BinaryOp::Shr if in_range => quote!(#a >> #b),
                BinaryOp::Shl => quote!(#ty::wrapping_shl(#a, #b as #ty as u32)),
                BinaryOp::Shr => quote!(#ty::wrapping_shr(#a, #b as #ty as u32)),
                BinaryOp::Add => quote!(#ty::wrapping_add(#a, #b)),
                BinaryOp::Sub => quote!(#ty::wrapping_sub(#a, #b)),
                BinaryOp::Mul => quote!(#ty::wrapping_mul(#a, #b)),
                BinaryOp::Div => quote!(#ty::wrapping_div(#a, #b)),
                BinaryOp::Rem => quote!(#ty::wrapping_rem(#a, #b)),
            }
        }
    }
}
