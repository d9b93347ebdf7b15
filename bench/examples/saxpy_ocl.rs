//! clbind's saxpy example with ocl, for timing its build.

const SOURCE: &str = "
kernel void saxpy(global float *y, global const float *x, float a) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}";

fn main() -> ocl::Result<()> {
    let all = ocl::ProQue::builder().src(SOURCE).dims(3).build()?;
    let buffer = |data: &[f32]| all.buffer_builder().copy_host_slice(data).build();
    let (x, y) = (buffer(&[1.0, 2.0, 3.0])?, buffer(&[1.0; 3])?);
    let saxpy = all
        .kernel_builder("saxpy")
        .arg(&y)
        .arg(&x)
        .arg(2.0f32)
        .build()?;
    // SAFETY: saxpy touches one element of each buffer per work item.
    unsafe { saxpy.enq()? };
    let mut result = vec![0.0; 3];
    y.read(&mut result).enq()?;
    assert_eq!(result, [3.0, 5.0, 7.0]);
    println!("{result:?} on {}", all.device().name()?);
    Ok(())
}
