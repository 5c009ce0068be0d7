// As much of the DNS message format (RFC 1035, Section 4) as the relay in ../dns.mjs needs.

import { isIPv4 } from "node:net";

export const TYPES = { A: 1, NS: 2, CNAME: 5, SOA: 6, PTR: 12, AAAA: 28 };
const HEADER = 12;
const COUNTS = { Answer: 6, Authority: 8 };
const ADDITIONAL_COUNT = 10;

export function reverseName(address) {
  if (isIPv4(address)) return `${address.split(".").reverse().join(".")}.in-addr.arpa`;
  const [before, after = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...before, ...Array(8 - before.length - after.length).fill("0"), ...after];
  const digits = groups.flatMap((group) => [...group.toLowerCase().padStart(4, "0")]);
  return `${digits.reverse().join(".")}.ip6.arpa`;
}

function spell(name) {
  const labels = name.split(".").filter(Boolean);
  return [...labels.flatMap((label) => [label.length, ...Buffer.from(label)]), 0];
}

/** The record of EDNS, with these bytes as its options. */
const opt = (options) => [0, 0, 41, 4, 208, 0, 0, 0, 0, 0, options.length, ...options];

export function query(name, type) {
  return Buffer.from([0, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1, ...spell(name), 0, type, 0, 1, ...opt([])]);
}

/** A reply to a query, with a response code and no record. */
export function emptyReply(message, code, { truncated = false, recursive = true } = {}) {
  const flags = [truncated ? 0x83 : 0x81, (recursive ? 0x80 : 0) | code];
  const header = [message[0], message[1], ...flags, 0, 1, 0, 0, 0, 0, 0, 0];
  return Buffer.from([...header, ...message.subarray(HEADER, readName(message, HEADER).end + 4)]);
}

/** Adds a record for the name that was asked. `count` is the offset of its section's count in the header. */
function withRecord(empty, count, type, data) {
  const reply = Buffer.from([...empty, 0xc0, HEADER, 0, type, 0, 1, 0, 0, 0, 60, 0, data.length, ...data]);
  reply.writeUInt16BE(1, count);
  return reply;
}

/** A reply to a query for A or AAAA, with the unspecified address. */
export function sinkholeReply(message) {
  const { type } = readMessage(message).question;
  return withRecord(emptyReply(message, 0), COUNTS.Answer, type, Buffer.alloc(type === TYPES.A ? 4 : 16));
}

export const referralReply = (message) =>
  withRecord(emptyReply(message, 0), COUNTS.Authority, TYPES.NS, spell("ns.test"));

export const aliasReply = (message, target) =>
  withRecord(emptyReply(message, 0), COUNTS.Answer, TYPES.CNAME, spell(target));

/** NXDOMAIN with the extended error "Blocked" of RFC 8914. A server may send that only to a query with EDNS. */
export function filteredReply(message) {
  if (message.readUInt16BE(ADDITIONAL_COUNT) === 0) return emptyReply(message, 3);
  const reply = Buffer.from([...emptyReply(message, 3), ...opt([0, 15, 0, 2, 0, 15])]);
  reply.writeUInt16BE(1, ADDITIONAL_COUNT);
  return reply;
}

/** The question, and the rest as the JSON form of DNS over HTTPS has it. Empty sections are left out there. */
export function readMessage(message) {
  let { name, end: at } = readName(message, HEADER);
  const read = { question: { name, type: message.readUInt16BE(at) }, Status: message[3] & 15 };
  // NSD sets AA, where the resolver that it stands for would set RA.
  read.RA = Boolean(message[3] & 0x80 || message[2] & 0x04);
  at += 4;
  for (const [section, count] of Object.entries(COUNTS)) {
    for (let left = message.readUInt16BE(count); left > 0; left--) {
      ({ name, end: at } = readName(message, at));
      const [type, TTL] = [message.readUInt16BE(at), message.readUInt32BE(at + 4)];
      read[section] ??= [];
      read[section].push({ name, type, TTL, data: readData(message, at + 10, type) });
      at += 10 + message.readUInt16BE(at + 8);
    }
  }
  return read;
}

function readData(message, at, type) {
  if (type === TYPES.A) return message.subarray(at, at + 4).join(".");
  if (type === TYPES.AAAA)
    return Array.from({ length: 8 }, (_, i) => message.readUInt16BE(at + 2 * i).toString(16)).join(":");
  const first = readName(message, at);
  if (type !== TYPES.SOA) return `${first.name}.`;
  const second = readName(message, first.end);
  const numbers = Array.from({ length: 5 }, (_, i) => message.readUInt32BE(second.end + 4 * i));
  return `${first.name}. ${second.name}. ${numbers.join(" ")}`;
}

/** A name without its final dot, escaped as in a zone file, and where it ends. */
function readName(message, at) {
  const length = message[at];
  if (length === 0) return { name: "", end: at + 1 };
  if (length >= 0xc0) return { name: readName(message, message.readUInt16BE(at) & 0x3fff).name, end: at + 2 };
  const label = message
    .toString("latin1", at + 1, at + 1 + length)
    .replace(/[.\\]/g, "\\$&")
    .replace(/[^!-~]/g, (odd) => `\\${String(odd.charCodeAt(0)).padStart(3, "0")}`);
  const rest = readName(message, at + 1 + length);
  return { name: rest.name ? `${label}.${rest.name}` : label, end: rest.end };
}
