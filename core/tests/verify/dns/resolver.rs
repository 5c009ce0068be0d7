//! A recursive resolver in memory. It takes the records and the behaviours of `tests/support/dns.mjs`.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use sailcheck_core::{DnsReply, DnsServers, Handled, HostPattern, Hosts, Lookup, Timestamp, Transport};
use simple_dns::rdata::{OPTCode, RData, SOA};
use simple_dns::{CLASS, Name, Packet, PacketFlag, QTYPE, RCODE, ResourceRecord, TYPE};

pub const HEALTH_TESTS: [&str; 2] = ["8.8.8.8.in-addr.arpa", "1.1.1.1.in-addr.arpa"];

#[derive(Clone)]
pub struct Resolver {
    records: Vec<ResourceRecord<'static>>,
    /// By name. That of the empty name is for all others.
    behaviours: BTreeMap<String, String>,
    /// The SOA record's own TTL, and its last field.
    pub negative_ttls: (u32, u32),
}

/// How a lookup went.
pub struct Run {
    pub hosts: Hosts,
    /// The server, the name and the timeout of each packet that was sent.
    pub sent: Vec<(usize, String, u32)>,
    pub warnings: usize,
}

pub fn look_up(
    address: IpAddr,
    patterns: &[HostPattern],
    resolvers: &[Resolver],
    servers: &mut DnsServers,
    now: Timestamp,
) -> Run {
    let (mut lookup, mut sent, mut warnings) = (Lookup::new(address, 0x1234, servers), Vec::new(), 0);
    while let Some(question) = lookup.poll() {
        assert!(sent.len() < 50, "the lookup does not end: {sent:?}");
        sent.push((question.server, question.name.strip_suffix('.').unwrap().into(), question.timeout_ms));
        let packets = resolvers[question.server].replies(&question.to_wire(), question.transport);
        let replies = packets.iter().map(|packet| DnsReply::Bytes(packet)).chain([DnsReply::Timeout]);
        let mut handled = replies.map(|reply| lookup.handle(reply, servers, patterns, now));
        warnings += usize::from(handled.find(|&handled| handled != Handled::Ignored).unwrap() != Handled::Taken);
    }
    Run { hosts: lookup.finish(), sent, warnings }
}

/// An address stands for its reverse name.
pub fn owner_name(owner: &str) -> String {
    match owner.parse() {
        Ok(IpAddr::V4(address)) => {
            address.octets().iter().fold("in-addr.arpa".into(), |name, octet| format!("{octet}.{name}"))
        }
        Ok(IpAddr::V6(address)) => format!("{:032x}", address.to_bits())
            .chars()
            .fold("ip6.arpa".into(), |name, digit| format!("{digit}.{name}")),
        Err(_) => owner.into(),
    }
}

impl Resolver {
    pub fn new(records: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let well_known = HEALTH_TESTS.map(|name| record(&format!("{name} PTR well-known.test")));
        let records = records.into_iter().map(|text| record(text.as_ref())).chain(well_known).collect();
        Self { records, behaviours: BTreeMap::new(), negative_ttls: (3600, 600) }
    }

    pub fn empty() -> Self {
        Self::new([""; 0])
    }

    pub fn behaving(mut self, behaviour: &str, owner: &str) -> Self {
        self.behaviours.insert(owner_name(owner), behaviour.into());
        self
    }

    fn replies(&self, query: &[u8], transport: Transport) -> Vec<Vec<u8>> {
        let query = Packet::parse(query).unwrap();
        assert!(query.has_flags(PacketFlag::RECURSION_DESIRED));
        let (name, limit) = (query.questions[0].qname.to_string(), query.opt().unwrap().udp_packet_size);
        let mut reply = Packet::new_reply(query.id());
        (reply.questions, *reply.opt_mut()) = (query.questions.clone(), query.opt().cloned());
        reply.set_flags(PacketFlag::RECURSION_AVAILABLE);

        let behaviour = self.behaviours.get(&name).or(self.behaviours.get("")).map_or("honest", String::as_str);
        let (behaviour, argument) = behaviour.split_once(' ').unwrap_or((behaviour, ""));
        *reply.rcode_mut() = match behaviour {
            "servfail" => RCODE::ServerFailure,
            "refused" => RCODE::Refused,
            "denying" | "filtered" | "blocked-without-recursion" | "lying" => RCODE::NameError,
            _ => RCODE::NoError,
        };
        match behaviour {
            "dead" | "slow" => return Vec::new(),
            "lying" => return forgeries(&reply),
            "honest" => self.resolve(&mut reply),
            "no-recursion" | "blocked-without-recursion" => reply.remove_flags(PacketFlag::RECURSION_AVAILABLE),
            "referral" => reply.name_servers.push(record(&format!("{name} NS ns.test"))),
            "alias" => reply.answers.push(record(&format!("{name} CNAME {argument}"))),
            "blocking" => reply.answers.push(record(&format!("{name} A 0.0.0.0"))),
            "filtered" => {
                reply.opt_mut().as_mut().unwrap().opt_codes.push(OPTCode { code: 15, data: vec![0, 15].into() })
            }
            "servfail" | "refused" | "denying" | "empty" => {}
            _ => panic!("no behaviour {behaviour}"),
        }
        let mut bytes = reply.build_bytes_vec_compressed().unwrap();
        if transport == Transport::Udp && bytes.len() > limit.into() {
            reply.set_flags(PacketFlag::TRUNCATION);
            bytes = reply.build_bytes_vec_compressed().unwrap()[..limit.into()].to_vec();
        }
        vec![bytes]
    }

    fn resolve(&self, reply: &mut Packet<'_>) {
        let (mut name, kind) = (reply.questions[0].qname.clone(), reply.questions[0].qtype);
        let find = |name: &Name<'_>, kind: QTYPE| -> Vec<_> {
            self.records.iter().filter(|record| record.name == *name && record.match_qtype(kind)).cloned().collect()
        };
        while let Some(alias) = find(&name, TYPE::CNAME.into()).pop() {
            let RData::CNAME(target) = &alias.rdata else { unreachable!() };
            name = target.0.clone();
            reply.answers.push(alias);
        }
        reply.answers.extend(find(&name, kind));
        if find(&name, kind).is_empty() {
            let (ttl, minimum) = self.negative_ttls;
            let root = || Name::new_unchecked("");
            let soa = SOA { mname: root(), rname: root(), serial: 1, refresh: 2, retry: 3, expire: 4, minimum };
            reply.name_servers.push(ResourceRecord::new(root(), CLASS::IN, ttl, RData::SOA(soa)));
            *reply.rcode_mut() = if find(&name, QTYPE::ANY).is_empty() { RCODE::NameError } else { RCODE::NoError };
        }
    }
}

/// Denials that are each wrong in one way, and bytes that are no message.
fn forgeries(denial: &Packet<'_>) -> Vec<Vec<u8>> {
    let faults: [fn(&mut Packet<'_>); 6] = [
        |packet| packet.set_id(packet.id() ^ 1),
        |packet| packet.remove_flags(PacketFlag::RESPONSE),
        |packet| packet.questions[0].qname = Name::new_unchecked("other.example"),
        |packet| packet.questions[0].qtype = TYPE::TXT.into(),
        |packet| packet.questions.clear(),
        |packet| packet.questions.push(packet.questions[0].clone()),
    ];
    let forged = faults.map(|fault| {
        let mut packet = denial.clone();
        fault(&mut packet);
        packet.build_bytes_vec().unwrap()
    });
    forged.into_iter().chain([[&denial.id().to_be_bytes()[..], &[0xff; 30]].concat()]).collect()
}

/// Reads `OWNER [TTL] TYPE DATA`.
fn record(text: &str) -> ResourceRecord<'static> {
    let (owner, ttl, kind, data) = match *text.split(' ').collect::<Vec<_>>() {
        [owner, kind, data] => (owner, 3600, kind, data),
        [owner, ttl, kind, data] => (owner, ttl.parse().unwrap(), kind, data),
        _ => panic!("no record: {text}"),
    };
    let name = |text: &str| Name::new(text).unwrap().into_owned();
    let data = match kind {
        "A" => RData::A(data.parse::<Ipv4Addr>().unwrap().into()),
        "AAAA" => RData::AAAA(data.parse::<Ipv6Addr>().unwrap().into()),
        "PTR" => RData::PTR(name(data).into()),
        "CNAME" => RData::CNAME(name(data).into()),
        "NS" => RData::NS(name(data).into()),
        _ => panic!("no type: {text}"),
    };
    ResourceRecord::new(name(&owner_name(owner)), CLASS::IN, ttl, data)
}
