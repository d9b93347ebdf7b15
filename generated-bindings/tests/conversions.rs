//! Struct conversions and property lists. None of this needs a driver.
#![cfg(feature = "cl30")]

use clbind::*;

#[test]
fn an_image_description_converts_field_by_field() -> Result<()> {
    let description = ImageDescription {
        image_type: MemObjectType::IMAGE2D_ARRAY,
        width: 1,
        height: 2,
        depth: 3,
        array_size: 4,
        row_pitch: 5,
        slice_pitch: 6,
        num_mip_levels: 7,
        num_samples: 8,
        buffer: None,
    };
    let raw = sys::cl_image_desc {
        image_type: 0x10F3,
        image_width: 1,
        image_height: 2,
        image_depth: 3,
        image_array_size: 4,
        image_row_pitch: 5,
        image_slice_pitch: 6,
        num_mip_levels: 7,
        num_samples: 8,
        buffer: std::ptr::null_mut(),
    };
    assert_eq!(description.to_raw(), raw);
    assert_eq!(ImageDescription::from_raw(raw, None)?, description);

    let with_buffer = sys::cl_image_desc {
        buffer: std::ptr::dangling_mut(),
        ..raw
    };
    assert_eq!(
        ImageDescription::from_raw(with_buffer, None)
            .unwrap_err()
            .kind(),
        ErrorKind::InvalidInput
    );
    Ok(())
}

#[test]
fn formats_and_regions_convert_both_ways() {
    let format = ImageFormat {
        channel_order: ChannelOrder::RGBA,
        channel_data_type: ChannelDataType::from_raw(7),
    };
    let raw = sys::cl_image_format {
        image_channel_order: 0x10B5,
        image_channel_data_type: 7,
    };
    assert_eq!((format.to_raw(), ImageFormat::from_raw(raw)), (raw, format));
    let (region, raw) = (
        BufferRegion { origin: 1, size: 2 },
        sys::cl_buffer_region { origin: 1, size: 2 },
    );
    assert_eq!(
        (region.to_raw(), BufferRegion::from_raw(raw)),
        (raw, region)
    );
}

#[test]
fn a_name_must_fit_its_array_and_need_not_be_terminated_in_it() -> Result<()> {
    let named = |name: &str| NameVersion {
        version: Version::new(1, 2, 3),
        name: name.into(),
    };
    let longest = named(&"x".repeat(63));
    assert_eq!(NameVersion::from_raw(longest.to_raw()?), longest);
    assert_eq!(longest.to_raw()?.version, 0x0040_2003);
    for name in ["x".repeat(64), "a\0b".into()] {
        assert_eq!(
            named(&name).to_raw().unwrap_err().kind(),
            ErrorKind::InvalidInput
        );
    }
    let full = sys::cl_name_version {
        version: 0,
        name: [b'y' as _; 64],
    };
    assert_eq!(NameVersion::from_raw(full).name, "y".repeat(64));
    Ok(())
}

#[test]
#[cfg(feature = "cl_khr_command_buffer_mutable_dispatch")]
fn arrays_in_a_struct_set_their_count() -> Result<()> {
    let config = MutableDispatchConfigKhr {
        global_work_size: &[8, 4],
        local_work_size: &[2, 2],
        ..Default::default()
    };
    let raw = config.to_raw()?;
    assert_eq!((raw.work_dim, raw.num_args), (2, 0));
    assert!(raw.global_work_offset.is_null() && raw.arg_list.is_null());
    // SAFETY: the pointers are into `config`'s arrays.
    let back = unsafe { MutableDispatchConfigKhr::from_raw(raw, None)? };
    assert_eq!(back, config);
    let uneven = MutableDispatchConfigKhr {
        local_work_size: &[2],
        ..config
    };
    assert_eq!(uneven.to_raw().unwrap_err().kind(), ErrorKind::InvalidInput);
    Ok(())
}

#[test]
fn an_empty_list_is_null() {
    assert!(ContextProperties::new().as_ptr().is_null());
    assert!(MemProperties::new().as_raw().is_empty());
}

#[test]
fn a_list_is_terminated_and_has_each_key_once() {
    let list = QueueProperties::new()
        .size(1)
        .properties(CommandQueueProperties::PROFILING_ENABLE)
        .size(64);
    assert_eq!(list.as_raw(), [0x1093, 2, 0x1094, 64, 0]);
    assert_eq!(list.as_ptr(), list.as_raw().as_ptr());
    let sampler = SamplerProperties::new()
        .normalized_coords(false)
        .filter_mode(FilterMode::LINEAR);
    assert_eq!(sampler.as_raw(), [0x1152, 0, 0x1154, 0x1141, 0]);
    assert_eq!(
        ContextProperties::new().interop_user_sync(true).as_raw(),
        [0x1085, 1, 0]
    );
}

#[test]
fn an_inner_list_has_its_own_end_and_cannot_end_early() -> Result<()> {
    assert_eq!(
        PartitionProperties::new().equally(2).as_raw(),
        [0x1086, 2, 0]
    );
    assert_eq!(
        PartitionProperties::new().by_counts(&[3, 1])?.as_raw(),
        [0x1087, 3, 1, 0, 0]
    );
    assert_eq!(
        PartitionProperties::new()
            .by_counts(&[3, 0, 1])
            .unwrap_err()
            .kind(),
        ErrorKind::InvalidInput
    );
    Ok(())
}

#[test]
#[cfg(feature = "cl_khr_mipmap_image")]
fn a_float_property_keeps_its_bits() {
    assert_eq!(
        SamplerProperties::new().lod_max_khr(1.5).as_raw(),
        [0x1157, 0x3FC0_0000, 0]
    );
}
