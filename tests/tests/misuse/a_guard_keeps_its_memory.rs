//! Dropping memory under a map, or using a slice after its unmap.

fn buffer(queue: clbind::Queue, buffer: clbind::Buffer<u8>) {
    let _guard = queue.map(&buffer, ..).unwrap();
    drop(buffer);
}

fn image(queue: clbind::Queue, image: clbind::Image) {
    let _guard = queue.map_image::<u8>(&image, ..).unwrap();
    drop(image);
}

fn slice(queue: clbind::Queue, buffer: clbind::Buffer<u8>) -> u8 {
    let guard = queue.map(&buffer, ..).unwrap();
    let slice = &*guard;
    drop(guard);
    slice[0]
}

fn main() {}
