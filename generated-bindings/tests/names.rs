//! Constants, their newtypes and their names. None of this needs a driver.

use clbind::*;

#[test]
fn constants_have_their_c_types_and_values() {
    let (query, flag, error): (u32, u64, i32) = (
        sys::CL_DEVICE_NAME,
        sys::CL_MEM_READ_ONLY,
        sys::CL_INVALID_VALUE,
    );
    assert_eq!((query, flag, error), (0x102B, 4, -30));
    let (key, wide_bit): (isize, u64) = (sys::CL_CONTEXT_PLATFORM, sys::CL_MEM_RESERVED0_ARM);
    assert_eq!((key, wide_bit), (0x1084, 1 << 32));
    assert_eq!((sys::CL_LONG_MIN, sys::CL_UINT_MAX), (i64::MIN, u32::MAX));
    assert_eq!(
        (sys::CL_FLT_EPSILON, sys::CL_DBL_MAX),
        (f32::EPSILON, f64::MAX)
    );
    assert!(sys::CL_NAN.is_nan() && sys::CL_HUGE_VAL == f64::INFINITY);
    assert_eq!(
        (size_of::<sys::cl_float3>(), align_of::<sys::cl_double16>()),
        (16, 128)
    );
}

#[test]
#[cfg(feature = "cl30")]
fn version_macros_pack_as_version_does() {
    let packed = sys::CL_MAKE_VERSION(3, 1, 4);
    assert_eq!(packed, Version::new(3, 1, 4).as_raw());
    assert_eq!(
        [
            sys::CL_VERSION_MAJOR(packed),
            sys::CL_VERSION_MINOR(packed),
            sys::CL_VERSION_PATCH(packed)
        ],
        [3, 1, 4]
    );
}

#[test]
fn an_enum_prints_and_parses_by_both_names() -> Result<()> {
    assert_eq!(ChannelOrder::RGBA.name(), Some("CL_RGBA"));
    assert_eq!(
        format!("{0} {0:?}", ChannelDataType::SNORM_INT8),
        "SNormInt8 CL_SNORM_INT8"
    );
    assert_eq!(
        format!("{:>6}|{:?}", BuildStatus::NONE, ExecutionStatus::COMPLETE),
        "  None|CL_COMPLETE"
    );
    assert_eq!(
        "HalfFloat".parse::<ChannelDataType>()?,
        ChannelDataType::HALF_FLOAT
    );
    assert_eq!(
        "CL_HALF_FLOAT".parse::<ChannelDataType>()?,
        ChannelDataType::HALF_FLOAT
    );
    Ok(())
}

#[test]
fn every_value_survives_printing_and_parsing() -> Result<()> {
    for order in (0..0x4200).chain([u32::MAX]).map(ChannelOrder::from_raw) {
        assert_eq!(
            (order.to_string().parse()?, format!("{order:?}").parse()?),
            (order, order)
        );
    }
    for code in (-1200..1)
        .chain([i32::MIN, 0x40D4])
        .map(ErrorCode::from_raw)
    {
        assert_eq!(
            (code.to_string().parse()?, format!("{code:?}").parse()?),
            (code, code)
        );
        assert_eq!(
            code.name().is_some(),
            code.description().is_some(),
            "{code:?}"
        );
    }
    for flags in (0..0x2000)
        .chain([u64::MAX, 1 << 63])
        .map(MemFlags::from_raw)
    {
        assert_eq!(
            (flags.to_string().parse()?, format!("{flags:?}").parse()?),
            (flags, flags)
        );
    }
    Ok(())
}

#[test]
fn unknown_values_are_kept_and_printed() {
    let order = ChannelOrder::from_raw(7);
    assert_eq!(
        (order.name(), order.as_raw(), order.to_string()),
        (None, 7, "0x7".into())
    );
    assert_eq!(ErrorCode::from_raw(-9999).to_string(), "-9999");
    let flags = MemFlags::READ_ONLY | MemFlags::from_raw(3 << 60);
    assert_eq!(
        format!("{flags:?}"),
        "CL_MEM_READ_ONLY | 0x3000000000000000"
    );
}

#[test]
fn text_that_is_no_value_is_refused() {
    for text in ["", "rgba", "CL_FLOAT", "0x100000000", "-1", "RGBA | R"] {
        let error = text.parse::<ChannelOrder>().unwrap_err();
        assert_eq!(
            (error.kind(), error.code()),
            (ErrorKind::InvalidInput, None),
            "{text:?}"
        );
        assert!(error.to_string().contains("ChannelOrder"), "{error}");
    }
    assert!("ReadOnly |".parse::<MemFlags>().is_err());
}

#[test]
fn flags_print_as_a_union_unless_the_set_has_a_name() {
    let flags = MemFlags::READ_ONLY | MemFlags::COPY_HOST_PTR;
    assert_eq!(flags.to_string(), "ReadOnly | CopyHostPtr");
    assert_eq!(flags.name(), None);
    assert_eq!(MemFlags::empty().to_string(), "0");
    assert_eq!(format!("{:?}", DeviceType::ALL), "CL_DEVICE_TYPE_ALL");
}

#[test]
fn flags_are_sets() {
    let [a, b, c] = [
        MemFlags::READ_ONLY,
        MemFlags::USE_HOST_PTR,
        MemFlags::COPY_HOST_PTR,
    ];
    assert!((a | b).contains(a) && !a.contains(a | b));
    assert!((a | b).intersects(b | c) && !a.intersects(b));
    assert_eq!(
        [(a | b) & (b | c), (a | b) - a, (a | b) ^ a, (a | b) & !a],
        [b; 4]
    );
    assert_eq!(
        [a.union(b).intersection(b), a.union(b).difference(a)],
        [b; 2]
    );
    let mut flags = MemFlags::default();
    assert!(flags.is_empty());
    flags |= a | b | c;
    flags -= a;
    flags &= a | b;
    flags ^= c;
    assert_eq!(flags, b | c);
}

#[test]
fn errors_of_extensions_are_named_whatever_the_features() {
    assert_eq!(
        ErrorCode::from_raw(-1001).name(),
        Some("CL_PLATFORM_NOT_FOUND_KHR")
    );
    assert_eq!(
        ErrorCode::from_raw(0x40D4).name(),
        Some("CL_GRALLOC_RESOURCE_NOT_ACQUIRED_IMG")
    );
    // Intel has a name for this one too.
    assert_eq!(
        ErrorCode::from_raw(-1010).name(),
        Some("CL_INVALID_DX9_MEDIA_ADAPTER_KHR")
    );
    assert_eq!(
        ErrorCode::from_raw(-3).description(),
        Some("the device has no compiler")
    );
}

#[test]
fn enum_name_prefers_core_names_and_leaves_out_flags() {
    assert_eq!(enum_name(0x102B), Some("CL_DEVICE_NAME"));
    assert_eq!(
        enum_name(0x106A),
        Some(if cfg!(feature = "cl31") {
            "CL_DEVICE_UUID"
        } else {
            "CL_DEVICE_UUID_KHR"
        })
    );
    assert_eq!(
        enum_name(0x4000),
        Some("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV")
    );
    assert_eq!(enum_name(0xFFFF_FFFF), None);
}

#[test]
fn every_extension_has_a_constant() {
    assert_eq!(Extension::KHR_FP64.name(), "cl_khr_fp64");
    assert_eq!(
        Extension::APPLE_SET_MEM_OBJECT_DESTRUCTOR.to_string(),
        "cl_APPLE_SetMemObjectDestructor"
    );
    assert!(
        Extension::ALL.len() >= 146 && Extension::ALL.contains(&Extension::KHR_3D_IMAGE_WRITES)
    );
}

#[test]
#[cfg(feature = "cl12")]
fn cl12_has_its_constants() {
    assert_eq!(sys::CL_DEPTH_STENCIL, 0x10BE);
    assert_eq!(
        [ChannelOrder::DEPTH, ChannelOrder::DEPTH_STENCIL].map(ChannelOrder::as_raw),
        [0x10BD, 0x10BE]
    );
    assert_eq!(ChannelDataType::UNORM_INT24.as_raw(), 0x10DF);
    let host = MemFlags::HOST_WRITE_ONLY | MemFlags::HOST_READ_ONLY | MemFlags::HOST_NO_ACCESS;
    assert_eq!(
        (host.as_raw(), MapFlags::WRITE_INVALIDATE_REGION.as_raw()),
        (0x380, 4)
    );
    let images = [
        MemObjectType::IMAGE2D_ARRAY,
        MemObjectType::IMAGE1D,
        MemObjectType::IMAGE1D_ARRAY,
        MemObjectType::IMAGE1D_BUFFER,
    ];
    assert_eq!(
        images.map(MemObjectType::as_raw),
        [0x10F3, 0x10F4, 0x10F5, 0x10F6]
    );
    assert_eq!(
        ErrorCode::COMPILE_PROGRAM_FAILURE.name(),
        Some("CL_COMPILE_PROGRAM_FAILURE")
    );
}

#[test]
fn the_names_of_cl12_come_with_cl12_and_not_before() {
    let shown = [0x10BD, 0x10BE].map(|raw| ChannelOrder::from_raw(raw).to_string());
    let data_type = ChannelDataType::from_raw(0x10DF).to_string();
    let expected = match cfg!(any(feature = "cl12", feature = "cl_khr_gl_depth_images")) {
        true => ("DepthStencil", "UNormInt24"),
        false => ("0x10BE", "0x10DF"),
    };
    assert_eq!((&*shown[1], &*data_type), expected);
    assert_eq!(
        shown[0] == "Depth",
        cfg!(any(feature = "cl12", feature = "cl_khr_depth_images"))
    );
    for code in [-15, -16, -17, -18, -19, -65, -66, -67, -68] {
        assert_eq!(
            ErrorCode::from_raw(code).name().is_some(),
            cfg!(feature = "cl12"),
            "{code}"
        );
    }
}
