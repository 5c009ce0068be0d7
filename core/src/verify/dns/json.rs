//! The JSON form of DNS over HTTPS, as Cloudflare and Google serve it.

use alloc::{string::String, vec::Vec};

use serde::Deserialize;

use super::message::{CNAME, Data, Message, Record, SOA};
use super::pattern::{folded, without_final_dot};
use super::question::RecordType;

const PTR: u16 = RecordType::Ptr.code();

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct JsonReply {
    status: u16,
    #[serde(rename = "TC")]
    is_truncated: Option<bool>,
    #[serde(rename = "RA")]
    is_recursive: Option<bool>,
    answer: Option<Vec<JsonRecord>>,
    authority: Option<Vec<JsonRecord>>,
    /// Google lists extended errors here.
    #[serde(default, rename = "extended_dns_errors")]
    extended_errors: Vec<ExtendedError>,
}

/// Cloudflare lists extended errors here, as in `["EDE(17): Filtered"]`. It is read apart, since Google's is no list.
#[derive(Default, Deserialize)]
struct Comments {
    #[serde(rename = "Comment")]
    list: Vec<String>,
}

#[derive(Deserialize)]
struct JsonRecord {
    name: String,
    #[serde(rename = "type")]
    kind: u16,
    #[serde(rename = "TTL")]
    ttl: Option<u32>,
    data: String,
}

#[derive(Deserialize)]
struct ExtendedError {
    info_code: u16,
}

pub(super) fn decode(bytes: &[u8]) -> Option<Message> {
    let reply = serde_json::from_slice(bytes).ok().filter(|reply: &JsonReply| reply.is_truncated != Some(true))?;
    let comments = serde_json::from_slice::<Comments>(bytes).unwrap_or_default().list;
    let in_comments =
        comments.iter().filter_map(|comment| comment.strip_prefix("EDE(")?.split_once(')')?.0.parse().ok());
    Some(Message {
        code: reply.status,
        // The form has no flag AA. Only resolvers serve it, so a missing RA is no refusal to resolve.
        is_recursive_or_authoritative: reply.is_recursive != Some(false),
        extended_errors: reply.extended_errors.iter().map(|error| error.info_code).chain(in_comments).collect(),
        answers: reply.answer.iter().flatten().map(record).collect(),
        authorities: reply.authority.iter().flatten().map(record).collect(),
    })
}

fn record(record: &JsonRecord) -> Record {
    let name = |text: &str| folded(without_final_dot(text.as_bytes()));
    let data = match record.kind {
        PTR | CNAME => Some(Data::Name(name(&record.data))),
        SOA => record.data.rsplit(' ').next().and_then(|last| last.parse().ok()).map(Data::NegativeTtl),
        _ => record.data.parse().ok().map(Data::Address),
    };
    Record { owner: name(&record.name), ttl: record.ttl, kind: record.kind, data: data.unwrap_or(Data::Other) }
}
