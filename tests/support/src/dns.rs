//! A real DNS server on loopback: NSD, behind a relay that counts the queries and can misbehave.
//!
//! NSD is the root of its own small DNS, and asks nobody. `tests/support/dns.mjs` is the same for Node.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;
use std::{fs, thread};

/// For `SAILCHECK_RESOLVER` in tests that start no DNS server. No server can have port 0, so each lookup fails at once.
pub const NO_RESOLVER: &str = "127.0.0.1:0";

const ANY_PORT: &str = "127.0.0.1:0";
const HEADER: usize = 12;
const HEALTH_TESTS: [&str; 2] = ["8.8.8.8.in-addr.arpa", "1.1.1.1.in-addr.arpa"];
const ROOT_SOA_QUERY: &[u8] = b"\0\x01\0\0\0\x01\0\0\0\0\0\0\0\0\x06\0\x01";

/// How the server treats a query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Behaviour {
    /// It answers from the records.
    #[default]
    Honest,
    /// It never answers.
    Dead,
    /// It holds its answers back until it is given another behaviour.
    Slow,
    /// It answers SERVFAIL.
    ServFail,
    /// It answers REFUSED.
    Refused,
    /// It sends forged denials, with another ID and for another question, and then bytes that are no message.
    Lying,
}

/// The server. It ends when this is dropped.
pub struct Dns {
    address: SocketAddr,
    relay: Arc<Relay>,
    nsd: Child,
    _folder: tempfile::TempDir,
}

struct Relay {
    nsd: SocketAddr,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    behaviour: Behaviour,
    queries: Vec<String>,
    seen: BTreeSet<Vec<u8>>,
}

impl Dns {
    /// Serves records such as `192.0.2.1 PTR crawl.example.org` and `crawl.example.org A 192.0.2.1`. An address as the
    /// owner stands for its reverse name. Without NSD this says that the test is skipped, and in CI it fails.
    pub fn start(records: &[impl AsRef<str>]) -> Option<Self> {
        let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap_or_default());
        let nsd = std::env::split_paths(&path).map(|folder| folder.join("nsd")).find(|file| file.exists());
        let program = nsd.or_else(|| crate::shared::skip("NSD"))?;

        let folder = tempfile::tempdir().unwrap();
        let lines: String = records.iter().map(|record| zone_line(record.as_ref())).collect();
        fs::write(folder.path().join("root.zone"), include_str!("../dns/root.zone").to_owned() + &lines).unwrap();
        let (udp, tcp) = bind_both();
        let behind = bind_both().0.local_addr().unwrap();
        let mut nsd = Command::new("sh")
            .args(["-c", include_str!("../dns/run.sh")])
            .args([program.as_os_str(), behind.port().to_string().as_ref()])
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/dns/nsd.conf"))
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let serves =
            || exchange(behind, ROOT_SOA_QUERY, Duration::from_millis(50)).is_ok_and(|reply| reply[3] & 15 == 0);
        if !(0..600).any(|_| serves()) {
            drop(nsd.stdin.take());
            panic!("NSD did not start: {:?}", fs::read_to_string(folder.path().join("nsd.log")));
        }

        let relay = Arc::new(Relay { nsd: behind, state: Mutex::default(), changed: Condvar::new() });
        let address = udp.local_addr().unwrap();
        let [for_udp, for_tcp] = [&relay; 2].map(Arc::clone);
        thread::spawn(move || for_udp.serve_udp(udp));
        thread::spawn(move || for_tcp.serve_tcp(&tcp));
        Some(Self { address, relay, nsd, _folder: folder })
    }

    /// For `--resolver` or `SAILCHECK_RESOLVER`.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The names that were asked for since the last call, in order. A query that was sent again counts once,
    /// and those that test the resolver do not count.
    pub fn take_queries(&self) -> Vec<String> {
        std::mem::take(&mut self.relay.state.lock().unwrap().queries)
    }

    /// Sets how queries over UDP are treated from now on.
    pub fn behave(&self, behaviour: Behaviour) {
        self.relay.state.lock().unwrap().behaviour = behaviour;
        self.relay.changed.notify_all();
    }
}

impl Drop for Dns {
    fn drop(&mut self) {
        self.behave(Behaviour::Dead);
        // This closes its standard input first, which is what ends it.
        let _ = self.nsd.wait();
    }
}

impl Relay {
    fn serve_udp(self: Arc<Self>, socket: UdpSocket) {
        let (socket, mut buffer) = (Arc::new(socket), [0; 512]);
        while let Ok((length, client)) = socket.recv_from(&mut buffer) {
            let (relay, socket, query) = (Arc::clone(&self), Arc::clone(&socket), buffer[..length].to_vec());
            thread::spawn(move || {
                relay.replies(&query).iter().try_for_each(|reply| socket.send_to(reply, client).map(drop))
            });
        }
    }

    fn replies(&self, query: &[u8]) -> Vec<Vec<u8>> {
        let (name, end) = question(query);
        let mut state = self.state.lock().unwrap();
        if state.seen.insert(query[..end].to_vec()) && !HEALTH_TESTS.contains(&name.as_str()) {
            state.queries.push(name);
        }
        let behaviour = self.changed.wait_while(state, |state| state.behaviour == Behaviour::Slow).unwrap().behaviour;
        let empty =
            |code: u8| [&query[..2], &[0x81, 0x80 | code, 0, 1, 0, 0, 0, 0, 0, 0], &query[HEADER..end]].concat();
        match behaviour {
            Behaviour::Honest => exchange(self.nsd, query, Duration::from_secs(5)).into_iter().collect(),
            Behaviour::Dead | Behaviour::Slow => Vec::new(),
            Behaviour::ServFail => vec![empty(2)],
            Behaviour::Refused => vec![empty(5)],
            Behaviour::Lying => {
                let [mut other_id, mut other_question] = [empty(3), empty(3)];
                other_id[0] ^= 1;
                other_question[HEADER + 1] = b'_';
                vec![other_id, other_question, [&query[..2], &[0xff; 30]].concat()]
            }
        }
    }

    /// Clients come here for an answer that was too large for UDP.
    fn serve_tcp(&self, listener: &TcpListener) {
        for client in listener.incoming().flatten() {
            let Ok(server) = TcpStream::connect(self.nsd) else { return };
            pipe(client.try_clone().unwrap(), server.try_clone().unwrap());
            pipe(server, client);
        }
    }
}

fn pipe(mut from: impl Read + Send + 'static, mut to: impl Write + Send + 'static) {
    thread::spawn(move || io::copy(&mut from, &mut to));
}

/// The name that a query asks for, and where its question ends.
fn question(query: &[u8]) -> (String, usize) {
    let (mut labels, mut at) = (Vec::new(), HEADER);
    while let length @ 1.. = usize::from(query[at]) {
        labels.push(String::from_utf8_lossy(&query[at + 1..][..length]));
        at += 1 + length;
    }
    (labels.join("."), at + 5)
}

fn exchange(server: SocketAddr, query: &[u8], patience: Duration) -> io::Result<Vec<u8>> {
    let (socket, mut buffer) = (UdpSocket::bind(ANY_PORT)?, [0; 4096]);
    socket.set_read_timeout(Some(patience))?;
    socket.send_to(query, server)?;
    let length = socket.recv(&mut buffer)?;
    Ok(buffer[..length].to_vec())
}

fn bind_both() -> (UdpSocket, TcpListener) {
    loop {
        let tcp = TcpListener::bind(ANY_PORT).unwrap();
        if let Ok(udp) = UdpSocket::bind(tcp.local_addr().unwrap()) {
            return (udp, tcp);
        }
    }
}

fn zone_line(record: &str) -> String {
    let (owner, rest) = record.split_once(' ').unwrap();
    let owner = match owner.parse() {
        Ok(IpAddr::V4(address)) => {
            address.octets().iter().rev().map(|octet| format!("{octet}.")).collect::<String>() + "in-addr.arpa"
        }
        Ok(IpAddr::V6(address)) => {
            format!("{:032x}", address.to_bits()).chars().rev().flat_map(|digit| [digit, '.']).collect::<String>()
                + "ip6.arpa"
        }
        Err(_) => owner.to_owned(),
    };
    format!("{owner} {rest}\n")
}
