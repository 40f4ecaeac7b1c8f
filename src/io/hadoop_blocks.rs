//! The frame that Hadoop puts around snappy and LZ4 data.
//!
//! A block is its unpacked length, then chunks that each are a length and that many packed bytes. A length is four
//! bytes, the highest first.

use std::io::{BufRead, Cursor, Error, ErrorKind, Read, Result};

use rdd_core::message;

/// Hadoop's own buffers are 256 KiB.
const MAX_BLOCK_BYTES: usize = 256 << 20;

/// Unpacks a chunk into a buffer, and says how much of that it filled.
pub type Unpack = fn(&[u8], &mut [u8]) -> Result<usize>;

pub struct Blocks<R> {
    packed: R,
    unpack: Unpack,
    block: Cursor<Vec<u8>>,
}

impl<R: BufRead> Blocks<R> {
    pub fn new(packed: R, unpack: Unpack) -> Blocks<R> {
        Blocks { packed, unpack, block: Cursor::default() }
    }

    fn length(&mut self) -> Result<usize> {
        let mut bytes = [0; 4];
        self.packed.read_exact(&mut bytes)?;
        let len = u32::from_be_bytes(bytes) as usize;
        if len > MAX_BLOCK_BYTES {
            Err(Error::other(message!("it is damaged, or is not what its name says").english()))
        } else {
            Ok(len)
        }
    }

    fn next_block(&mut self) -> Result<Vec<u8>> {
        let mut block = vec![0; self.length()?];
        let mut filled = 0;
        while filled < block.len() {
            let len = self.length()?;
            let mut chunk = Vec::new();
            if self.packed.by_ref().take(len as u64).read_to_end(&mut chunk)? < len {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            filled += (self.unpack)(&chunk, &mut block[filled..])?;
        }
        Ok(block)
    }
}

impl<R: BufRead> Read for Blocks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        while self.block.fill_buf()?.is_empty() && !self.packed.fill_buf()?.is_empty() {
            self.block = Cursor::new(self.next_block()?);
        }
        self.block.read(buffer)
    }
}
