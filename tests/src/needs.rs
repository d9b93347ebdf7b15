//! What a test may need of a real driver. A module can define further needs in the same way.

use clbind::sys::*;

use crate::Driver;

/// Something that not every driver has.
#[derive(Clone, Copy)]
pub struct Need {
    pub(crate) name: &'static str,
    pub(crate) is_met: fn(&Driver) -> bool,
}

impl Need {
    /// `name` completes the words "ignored, needs".
    pub const fn new(name: &'static str, is_met: fn(&Driver) -> bool) -> Self {
        Self { name, is_met }
    }
}

macro_rules! needs {
    ($($constant:ident: $name:literal, $is_met:expr;)*) => {$(
        #[doc = concat!("Needs ", $name, ".")]
        pub const $constant: Need = Need::new($name, $is_met);
    )*};
}

fn has_flag(driver: &Driver, query: cl_device_info, flag: u64) -> bool {
    driver.number(query) & flag != 0
}

fn has_svm(driver: &Driver, kind: cl_device_svm_capabilities) -> bool {
    driver.is_at_least(2, 0) && has_flag(driver, CL_DEVICE_SVM_CAPABILITIES, kind)
}

needs! {
    CL12: "OpenCL 1.2", |driver| driver.is_at_least(1, 2);
    CL20: "OpenCL 2.0", |driver| driver.is_at_least(2, 0);
    CL21: "OpenCL 2.1", |driver| driver.is_at_least(2, 1);
    CL30: "OpenCL 3.0", |driver| driver.is_at_least(3, 0);
    CL31: "OpenCL 3.1", |driver| driver.is_at_least(3, 1);
    THREADS: "a thread-safe driver", |driver| !driver.text(CL_DEVICE_VERSION).contains("Oclgrind");
    IMAGES: "images", |driver| driver.number(CL_DEVICE_IMAGE_SUPPORT) != 0;
    DOUBLES: "double precision", |driver| driver.advertises("cl_khr_fp64");
    HALVES: "half precision", |driver| driver.advertises("cl_khr_fp16");
    SVM: "SVM", |driver| has_svm(driver, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    FINE_SVM: "fine-grained SVM", |driver| has_svm(driver, CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
    SYSTEM_SVM: "system SVM", |driver| has_svm(driver, CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
    PIPES: "pipes", |driver| driver.is_at_least(3, 0) && driver.number(CL_DEVICE_PIPE_SUPPORT) != 0;
    IL: "SPIR-V", |driver| driver.is_at_least(2, 1) && driver.text(CL_DEVICE_IL_VERSION).contains("SPIR-V");
    SUB_DEVICES: "sub-devices", |driver| driver.number(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 1;
    SUB_GROUPS: "sub-groups", |driver| driver.is_at_least(2, 1) && driver.number(CL_DEVICE_MAX_NUM_SUB_GROUPS) > 0;
    DEVICE_QUEUES: "on-device queues", |driver| driver.is_at_least(2, 0) && driver.number(CL_DEVICE_MAX_ON_DEVICE_QUEUES) > 0;
    OUT_OF_ORDER: "out-of-order queues", |driver| has_flag(driver, CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    NATIVE_KERNELS: "native kernels", |driver| has_flag(driver, CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_NATIVE_KERNEL);
}
