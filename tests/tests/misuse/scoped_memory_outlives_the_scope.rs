//! Freeing or touching the host side of a scoped transfer.

fn freed(queue: clbind::Queue, buffer: clbind::Buffer<u8>) -> clbind::Result<()> {
    clbind::scope(|scope| {
        let mut out = vec![0; 4];
        queue.within(scope).read(&buffer, 0, &mut out)?;
        Ok(())
    })
}

fn touched(queue: clbind::Queue, mut buffer: clbind::Buffer<u8>, data: &mut [u8]) -> clbind::Result<()> {
    clbind::scope(|scope| {
        queue.within(scope).write(&mut buffer, 0, data)?;
        data[0] = 1;
        Ok(())
    })
}

fn main() {}
