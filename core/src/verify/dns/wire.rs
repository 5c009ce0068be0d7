//! The wire format of DNS (RFC 1035, Section 4).

use alloc::{string::String, vec::Vec};
use core::net::{Ipv4Addr, Ipv6Addr};

use simple_dns::rdata::RData;
use simple_dns::{CLASS, Name, OPCODE, Packet, PacketFlag, RCODE, ResourceRecord, TYPE, header_buffer};

use super::message::{Data, Message, Record};
use super::pattern::folded;
use super::question::Question;

/// The largest datagram that is not fragmented on any usual path (RFC 9715).
const UDP_PAYLOAD_SIZE: u16 = 1232;

/// The EDNS option of RFC 8914.
const EXTENDED_ERROR: u16 = 15;

/// Why a packet gives no message.
pub(super) enum Unusable {
    /// It is no reply to the question. Anyone can send such a packet.
    Unrelated,
    /// The reply did not fit.
    Truncated,
}

impl Question<'_> {
    /// The query as a packet. It has EDNS, without which no server sends an extended error.
    pub fn to_wire(&self) -> Vec<u8> {
        // The library's writer knows every type of record. Compiling that would slow each cold start at the edge.
        let header = [self.id, PacketFlag::RECURSION_DESIRED.bits(), 1, 0, 0, 1];
        let mut packet: Vec<_> = header.into_iter().flat_map(u16::to_be_bytes).collect();
        // The final dot gives the empty label that ends a name.
        for label in self.name.split('.') {
            packet.push(label.len() as u8);
            packet.extend(label.bytes());
        }
        packet.extend([self.kind.code(), CLASS::IN as u16].into_iter().flat_map(u16::to_be_bytes));
        // The OPT record (RFC 6891, Section 6.1.2): an empty name, its type, the payload size, no flags and no options.
        packet.push(0);
        packet.extend([TYPE::OPT.into(), UDP_PAYLOAD_SIZE, 0, 0, 0].into_iter().flat_map(u16::to_be_bytes));
        packet
    }
}

pub(super) fn decode(bytes: &[u8], question: &Question<'_>) -> Result<Message, Unusable> {
    let has_flag = |flag| header_buffer::has_flags(bytes, flag) == Ok(true);
    let is_reply = has_flag(PacketFlag::RESPONSE) && header_buffer::opcode(bytes) == Ok(OPCODE::StandardQuery);
    if !is_reply || header_buffer::id(bytes) != Ok(question.id) {
        return Err(Unusable::Unrelated);
    } else if has_flag(PacketFlag::TRUNCATION) {
        // It may end within a record, so it is not parsed.
        return Err(Unusable::Truncated);
    }
    let packet = Packet::parse(bytes).map_err(|_| Unusable::Unrelated)?;
    if !replies_to(&packet, question) {
        return Err(Unusable::Unrelated);
    }
    let options = packet.opt().into_iter().flat_map(|opt| &opt.opt_codes);
    let errors = options.filter(|option| option.code == EXTENDED_ERROR).filter_map(|option| option.data.first_chunk());
    Ok(Message {
        code: packet.rcode() as u16,
        is_recursive_or_authoritative: has_flag(PacketFlag::RECURSION_AVAILABLE)
            || has_flag(PacketFlag::AUTHORITATIVE_ANSWER),
        extended_errors: errors.copied().map(u16::from_be_bytes).collect(),
        answers: packet.answers.iter().map(record).collect(),
        authorities: packet.name_servers.iter().map(record).collect(),
    })
}

fn replies_to(packet: &Packet<'_>, question: &Question<'_>) -> bool {
    match packet.questions.as_slice() {
        [echo] => echo.qname == Name::new_unchecked(question.name) && u16::from(echo.qtype) == question.kind.code(),
        // A server that refuses a query need not repeat it.
        [] => !matches!(packet.rcode(), RCODE::NoError | RCODE::NameError),
        _ => false,
    }
}

fn record(record: &ResourceRecord<'_>) -> Record {
    let data = match &record.rdata {
        RData::PTR(name) => Data::Name(text(name)),
        RData::CNAME(name) => Data::Name(text(name)),
        RData::A(a) => Data::Address(Ipv4Addr::from_bits(a.address).into()),
        RData::AAAA(aaaa) => Data::Address(Ipv6Addr::from_bits(aaaa.address).into()),
        RData::SOA(soa) => Data::NegativeTtl(soa.minimum),
        _ => Data::Other,
    };
    Record { owner: text(&record.name), ttl: Some(record.ttl), kind: record.rdata.type_code().into(), data }
}

/// A dot within a label gets a backslash, as in a zone file, so that the name matches no pattern.
fn text(name: &Name<'_>) -> String {
    let labels: Vec<_> = name.as_bytes().map(|label| folded(label).replace('.', "\\.")).collect();
    folded(labels.join(".").as_bytes())
}
