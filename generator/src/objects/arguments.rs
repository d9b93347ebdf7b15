//! From typed parameters to a command's C arguments, and from its C results back.

use super::{records, values};
use crate::context::{Context, Kind, locals};
use clbind_registry::api::{Argument, Content, Role, Shape, Ty};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

/// The pieces of a function that calls a command. They need `driver` in scope.
#[derive(Default)]
pub(super) struct Call {
    /// The function's parameters, by name and type.
    pub params: Vec<(Ident, TokenStream)>,
    /// Statements that check and convert them.
    pub prepare: TokenStream,
    /// Statements that refuse values which no version or extension defines. An `unsafe` function leaves
    /// them out, so that it can pass values that are newer than the registry.
    pub check_values: TokenStream,
    /// The command's arguments.
    pub arguments: Vec<TokenStream>,
    /// What the command writes through pointers, by type and by the expression that yields it.
    pub results: Vec<(TokenStream, TokenStream)>,
}

impl Call {
    pub fn new(cx: &Context, arguments: &[Argument]) -> Self {
        let names = locals(arguments.iter().map(|argument| &argument.name));
        let mut call = Self::default();
        for (argument, name) in arguments.iter().zip(&names) {
            let passed = call.pass(cx, argument, name, &names);
            call.arguments.push(passed);
        }
        call
    }

    pub fn declarations(&self) -> TokenStream {
        self.params
            .iter()
            .map(|(name, ty)| quote!(#name: #ty,))
            .collect()
    }

    /// Declares and prepares one argument, and gives the expression to pass.
    fn pass(
        &mut self,
        cx: &Context,
        argument: &Argument,
        name: &Ident,
        names: &[Ident],
    ) -> TokenStream {
        let (label, optional) = (&argument.name, argument.optional);
        let mut declare = |ty: TokenStream| {
            self.params.push((
                name.clone(),
                if optional { quote!(Option<#ty>) } else { ty },
            ))
        };
        // The registry leaves `const` off some arrays that are only read.
        let exact = |element: &Ty| matches!(&argument.ty, Ty::Pointer { to, to_const: true } if **to == *element);
        match &argument.role {
            Role::Value(shape @ (Shape::Handle(_) | Shape::Platform)) => {
                declare(values::borrowed(cx, shape));
                self.prepare
                    .extend(same_platform(quote!(#name), optional, label));
                let object = values::owned(cx, shape);
                if optional {
                    quote!(#name.map_or(core::ptr::null_mut(), #object::as_raw))
                } else {
                    quote!(#name.as_raw())
                }
            }
            Role::Value(shape) => {
                declare(values::owned(cx, shape));
                if matches!(shape, Shape::Group(_)) {
                    self.check_values
                        .extend(check_defined(quote!(#name), label));
                }
                values::to_raw(shape, quote!(#name))
            }
            Role::Text => {
                declare(quote!(&core::ffi::CStr));
                quote!(#name.as_ptr())
            }
            Role::List(key) => {
                let list = cx.root(Kind::List, key);
                declare(quote!(&crate::#list));
                self.check_values.extend(quote!(#name.0.check()?;));
                // A loader sends the call to the platform that the list names.
                if let Some(key) = cx.api.lists[key].platform_key() {
                    let key = cx.sys(&key.constant);
                    self.prepare.extend(quote! {
                        let mut #name = #name.clone();
                        #name.0.set(sys::#key as _, &[driver.as_raw() as _]);
                    });
                }
                if matches!(argument.ty, Ty::Pointer { to_const: true, .. }) {
                    quote!(#name.as_ptr())
                } else {
                    quote!(#name.as_ptr().cast_mut())
                }
            }
            Role::Record(key) => {
                let record = cx.root(Kind::Record, key);
                declare(quote!(&crate::#record));
                self.convert_record(cx, key, name, optional);
                if optional {
                    quote!(#name.as_ref().map_or(core::ptr::null(), core::ptr::from_ref))
                } else {
                    quote!(&#name)
                }
            }
            Role::Fixed(element, len) => {
                let (element, len) = (cx.plain(element), Literal::usize_unsuffixed(*len));
                declare(quote!(&[#element; #len]));
                if optional {
                    quote!(#name.map_or(core::ptr::null(), |it| it.as_ptr()))
                } else {
                    quote!(#name.as_ptr())
                }
            }
            Role::Slice(shape) => {
                let element = values::borrowed(cx, shape);
                declare(quote!(&[#element]));
                let (slice, exact) = match shape {
                    Shape::Handle(key) => {
                        self.prepare.extend(match argument.awaited {
                            true => quote!(let #name = crate::objects::event::WaitList::for_extension(driver, #name, #label)?;),
                            false => quote!(let #name = marshal::handles(driver, #name, #label, |it| (it.cached_platform(), it.as_raw()))?;),
                        });
                        (quote!(&#name), exact(&Ty::Named(key.clone())))
                    }
                    Shape::Number(ty) | Shape::Raw(ty) => (quote!(#name), exact(ty)),
                    _ => (quote!(#name), false),
                };
                if exact {
                    quote!(marshal::pointer(#slice))
                } else {
                    quote!(marshal::pointer(#slice) as _)
                }
            }
            Role::SliceOut(element) => {
                let element = cx.plain(element);
                declare(quote!(&mut [#element]));
                quote!(marshal::pointer_mut(#name))
            }
            Role::Count(counted) => {
                let counted = counted.iter().map(|at| &names[*at]);
                self.prepare
                    .extend(quote!(let #name = marshal::count(&[#(#counted.len()),*], #label)?;));
                quote!(#name)
            }
            Role::Out(_) if optional => {
                let Ty::Pointer { to, .. } = &argument.ty else {
                    unreachable!("a result is written through a pointer")
                };
                let raw = cx.ty(to);
                declare(quote!(&mut #raw));
                quote!(#name.map_or(core::ptr::null_mut(), core::ptr::from_mut))
            }
            Role::Out(shape) => {
                self.prepare
                    .extend(quote!(let mut #name = core::mem::MaybeUninit::zeroed();));
                self.results.push((
                    values::owned(cx, shape),
                    result(cx, shape, quote!(#name.assume_init())),
                ));
                quote!(#name.as_mut_ptr())
            }
            Role::Capacity | Role::Filled(_) | Role::Found => quote!(#name),
        }
    }

    fn convert_record(&mut self, cx: &Context, key: &str, name: &Ident, optional: bool) {
        let record = &cx.api.records[key];
        for (field, member) in record.fields.iter().zip(records::names(record)) {
            if let Content::One(Shape::Group(_)) = field.content {
                let check = |record| check_defined(quote!(#record.#member), &field.stem.short);
                self.check_values.extend(if optional {
                    let check = check(quote!(it));
                    quote!(if let Some(it) = #name { #check })
                } else {
                    check(quote!(#name))
                });
            }
            if let Content::One(Shape::Handle(_)) = field.content {
                let object = if optional {
                    quote!(#name.and_then(|it| it.#member))
                } else {
                    quote!(#name.#member)
                };
                self.prepare
                    .extend(same_platform(object, true, &field.stem.short));
            }
        }
        let ty = cx.root(Kind::Record, key);
        self.prepare
            .extend(match (optional, records::is_fallible(record)) {
                (false, false) => quote!(let #name = #name.to_raw();),
                (false, true) => quote!(let #name = #name.to_raw()?;),
                (true, false) => quote!(let #name = #name.map(crate::#ty::to_raw);),
                (true, true) => quote!(let #name = #name.map(crate::#ty::to_raw).transpose()?;),
            });
    }
}

fn check_defined(value: TokenStream, label: &str) -> TokenStream {
    let what = format!("`{label}`");
    quote!(marshal::check_defined(#value.is_defined(), &#value, #what)?;)
}

fn same_platform(object: TokenStream, optional: bool, label: &str) -> TokenStream {
    if optional {
        quote!(if let Some(it) = #object { marshal::same_platform(driver, it.cached_platform(), #label)?; })
    } else {
        quote!(marshal::same_platform(driver, #object.cached_platform(), #label)?;)
    }
}

/// The value of a command's result. The caller of a command owns the objects that it gives.
pub(super) fn result(cx: &Context, shape: &Shape, raw: TokenStream) -> TokenStream {
    match shape {
        Shape::Handle(_) => quote!(marshal::own(driver, #raw as *mut c_void)?),
        _ => values::from_raw(cx, shape, raw),
    }
}

/// Whether only the caller can vouch for one of the arguments.
pub(super) fn any_raw(arguments: &[Argument]) -> bool {
    arguments
        .iter()
        .any(|argument| matches!(argument.role, Role::Value(Shape::Raw(_))))
}
