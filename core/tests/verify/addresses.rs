//! Reading a client's address.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use fastrand::Rng;
use sailcheck_core::client_address;

#[test]
fn addresses_are_read_as_the_standard_library_reads_them() {
    let rng = &mut Rng::with_seed(1);
    let mut read = 0;
    for _ in 0..60_000 {
        let mut group = || if rng.bool() { 0 } else { rng.u16(..) >> rng.u8(..16) };
        let ipv6 = Ipv6Addr::from([(); 8].map(|()| group()));
        let ipv4 = Ipv4Addr::from([(); 4].map(|()| rng.u8(..) >> rng.u8(..8)));
        let mut text = match rng.u8(..6) {
            0 => format!("{:x}::{ipv4}", rng.u16(..)),
            1 => format!("0:0:0:0:0:ffff:{ipv4}"),
            2 => ipv6.segments().map(|group| format!("{group:04X}")).join(":"),
            3 => ipv6.to_string(),
            _ => ipv4.to_string(),
        };
        for _ in 0..rng.u8(..3) {
            let at = rng.usize(..=text.len());
            let end = text.len().min(at + rng.usize(..2));
            text.replace_range(
                at..end,
                rng.choice(["", "0", "2", "5", "6", "9", ".", ":", "::", "f", "F", "g", "/", "+", "`", "@"]).unwrap(),
            );
        }
        let with_port = text.parse::<std::net::SocketAddrV4>().map(|socket| IpAddr::V4(*socket.ip()));
        let expected = text.parse().or(with_port).ok().map(|address| address.to_canonical());
        assert_eq!(client_address(text.as_bytes()), expected, "{text}");
        read += usize::from(expected.is_some());
    }
    assert!((20_000..50_000).contains(&read));
    for too_long in ["1:2:3:4:5:6:7:8::", "1:2:3:4:5:6:7:8:9::", "1:2:3:4:5:6:7:8:9"] {
        assert_eq!(client_address(too_long.as_bytes()), None, "{too_long}");
    }
}

#[test]
fn no_byte_outside_ascii_passes_for_part_of_an_address() {
    for address in ["8.8.8.8", "2600::1"] {
        for (at, byte) in (0..address.len()).flat_map(|at| (0x80..=0xff).map(move |byte| (at, byte))) {
            let mut text = address.as_bytes().to_vec();
            text[at] = byte;
            assert_eq!(client_address(&text), None, "{}", text.escape_ascii());
        }
    }
}
