//! Blurs a PNG with images and a sampler: `cargo run --example blur -- IN.png OUT.png`.
//!
//! Without arguments it draws a test card, and blurs that.

mod kernels;

use clbind::{AddressingMode, ChannelDataType, ChannelOrder, FilterMode, ImageFormat, Queue};
use kernels::blur::{BlurArgs, Kernels};
use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const RADIUS: usize = 2;
const WEIGHTS: [f32; 2 * RADIUS + 1] = [0.0625, 0.25, 0.375, 0.25, 0.0625];

struct Picture {
    size: [usize; 2],
    pixels: Vec<[u8; 4]>,
}

fn main() -> Result<()> {
    match &Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from))[..] {
        [input, output] => blur_file(input, output),
        [] => blur_test_card(&tempfile::tempdir()?.keep(), [320, 200]),
        _ => Err("usage: blur [IN.png OUT.png]".into()),
    }
}

/// Writes `card.png` and `blurred.png` into `folder`.
pub fn blur_test_card(folder: &Path, size: [usize; 2]) -> Result<()> {
    let mut pixels = Vec::new();
    for y in 0..size[1] {
        for x in 0..size[0] {
            let square = [0, 255][(x / 10 + y / 10) % 2];
            pixels.push([
                square,
                (255 * x / size[0]) as u8,
                (255 * y / size[1]) as u8,
                255,
            ]);
        }
    }
    let card = folder.join("card.png");
    write_png(&card, &Picture { size, pixels })?;
    blur_file(&card, &folder.join("blurred.png"))
}

fn blur_file(input: &Path, output: &Path) -> Result<()> {
    let named = |path: &Path, error| format!("{}: {error}", path.display());
    let sharp = read_png(input).map_err(|error| named(input, error))?;
    let blurred = blur(&sharp)?;
    check(&sharp, &blurred);
    write_png(output, &blurred).map_err(|error| named(output, error))?;
    println!("blurred {} into {}", input.display(), output.display());
    Ok(())
}

fn blur(&Picture { size, ref pixels }: &Picture) -> clbind::Result<Picture> {
    let queue = Queue::preferred()?;
    let context = queue.context()?;
    let kernels = Kernels::build(&context)?;

    let format = ImageFormat::new(ChannelOrder::RGBA, ChannelDataType::UNORM_INT8);
    let sharp = context.image_from(format, size, pixels)?;
    let mut blurred = context.image(format, size)?;
    let sampler = context.sampler(false, AddressingMode::CLAMP_TO_EDGE, FilterMode::NEAREST)?;
    let weights = context.buffer_from(&WEIGHTS)?;

    let arguments = BlurArgs {
        out: &mut blurred,
        r#in: &sharp,
        sampler: &sampler,
        weights: &weights,
        radius: RADIUS as i32,
    };
    // SAFETY: the sampler keeps reads inside the image, and each work item writes its own pixel.
    unsafe { queue.launch(&kernels.blur, size, arguments)? };
    let pixels = queue.read_image_vec(&blurred, ..)?;
    Ok(Picture { size, pixels })
}

/// Blurs about ten thousand of the pixels on the host, and compares.
fn check(sharp: &Picture, blurred: &Picture) {
    let [width, height] = sharp.size;
    for index in (0..width * height).step_by(1 + width * height / 10_000) {
        let mut sums = [0.0; 4];
        for (dy, y_weight) in WEIGHTS.iter().enumerate() {
            for (dx, x_weight) in WEIGHTS.iter().enumerate() {
                let x = (index % width + dx).saturating_sub(RADIUS).min(width - 1);
                let y = (index / width + dy).saturating_sub(RADIUS).min(height - 1);
                for (sum, channel) in sums.iter_mut().zip(sharp.pixels[y * width + x]) {
                    *sum += x_weight * y_weight * f32::from(channel);
                }
            }
        }
        for (sum, channel) in sums.into_iter().zip(blurred.pixels[index]) {
            assert!((sum - f32::from(channel)).abs() <= 1.0, "pixel {index}");
        }
    }
}

fn read_png(path: &Path) -> Result<Picture> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
    let mut reader = decoder.read_info()?;
    let mut bytes = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut bytes)?;
    let pixels = match frame.color_type {
        png::ColorType::GrayscaleAlpha => {
            let pairs = bytes.as_chunks().0.iter();
            pairs
                .map(|&[grey, alpha]| [grey, grey, grey, alpha])
                .collect()
        }
        _ => bytes.as_chunks().0.to_vec(),
    };
    let size = [frame.width as usize, frame.height as usize];
    Ok(Picture { size, pixels })
}

fn write_png(path: &Path, picture: &Picture) -> Result<()> {
    let [width, height] = picture.size.map(|length| length as u32);
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(picture.pixels.as_flattened())?;
    Ok(writer.finish()?)
}
