//! A request's headers or trailers, read in one host call and used where they lie.
//!
//! The SDK copies each name and value, which costs more than a browser's verdict, and traps on a name that is not
//! UTF-8.

use std::ptr;

use proxy_wasm::types::{MapType, Status};

/// A map as the ABI writes it: the number of lines, the two sizes of each, and then each name and value with a NUL
/// after it. Numbers have four bytes, the lowest first.
///
/// Names are in lower case. Envoy has joined the lines of `User-Agent` and of `X-Forwarded-For` with commas.
pub struct Headers(Vec<u8>);

impl Headers {
    #[allow(unsafe_code)]
    pub fn read(map: MapType) -> Self {
        #[cfg_attr(target_family = "wasm", link(wasm_import_module = "env"))]
        unsafe extern "C" {
            fn proxy_get_header_map_pairs(map: MapType, data: *mut *mut u8, size: *mut usize) -> Status;
        }
        let (mut data, mut size) = (ptr::null_mut(), 0);
        // SAFETY: The host allocates exactly `size` bytes with this module's allocator, fills them, and passes
        // ownership to us.
        Self(unsafe {
            match proxy_get_header_map_pairs(map, &raw mut data, &raw mut size) {
                Status::Ok if !data.is_null() => Vec::from_raw_parts(data, size, size),
                _ => Vec::new(),
            }
        })
    }

    /// Each line's name and value.
    pub fn lines(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let (sizes, mut text) = self.parts().unwrap_or_default();
        let mut take = move |size| {
            let (taken, rest) = text.split_at_checked(u32::from_le_bytes(size) as usize)?;
            text = rest.get(1..)?;
            Some(taken)
        };
        sizes.iter().map_while(move |&[name, value]| Some((take(name)?, take(value)?)))
    }

    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.lines().find(|(sent, _)| *sent == name.as_bytes()).map(|(_, value)| value)
    }

    fn parts(&self) -> Option<(&[Sizes], &[u8])> {
        let (&count, rest) = self.0.split_first_chunk()?;
        let (sizes, text) =
            rest.split_at_checked((u32::from_le_bytes(count) as usize).checked_mul(size_of::<Sizes>())?)?;
        Some((sizes.as_chunks().0.as_chunks().0, text))
    }
}

type Sizes = [[u8; 4]; 2];

#[cfg(test)]
mod tests {
    use super::*;

    const MAP: &[u8] = b"\x02\0\0\0\x01\0\0\0\0\0\0\0\x02\0\0\0\x03\0\0\0a\0\0b\xff\0xyz\0";
    const LINES: [(&[u8], &[u8]); 2] = [(b"a", b""), (b"b\xff", b"xyz")];

    #[test]
    fn every_line_is_read() {
        assert_eq!(Headers(MAP.into()).lines().collect::<Vec<_>>(), LINES);
    }

    #[test]
    fn a_map_that_is_cut_short_gives_only_whole_lines() {
        for size in 0..MAP.len() {
            let whole = usize::from(size >= 23);
            assert_eq!(Headers(MAP[..size].into()).lines().collect::<Vec<_>>(), LINES[..whole]);
        }
    }
}
