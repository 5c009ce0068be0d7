// DNS over UDP and TCP, for Node and Bun. `node:dns` hides the flags, TTLs and records that tell a denial from a failure.

import { createSocket } from "node:dgram";
import { on, once } from "node:events";
import { connect, isIPv6 } from "node:net";
import { type ServerAddress, serverAddress } from "./server-address.ts";
import type { Servers } from "./servers.ts";

/** @internal */
export function overSockets(names: string[]): Servers {
  const addresses = names.map(serverAddress);
  return {
    kind: "udp",
    names,
    ask({ server, transport, packet }, signal) {
      const address = addresses[server];
      if (!address) throw new Error(`${names[server]} is not the address of a DNS server`);
      return (transport === "tcp" ? overTcp : overUdp)(address, Buffer.from(packet), signal);
    },
  };
}

async function* overUdp({ host, port }: ServerAddress, query: Buffer, signal: AbortSignal): AsyncIterable<Uint8Array> {
  // An error that comes while nobody waits for the socket must not end the process.
  const socket = createSocket(isIPv6(host) ? "udp6" : "udp4").on("error", () => {});
  try {
    // Once connected, the socket takes only the server's datagrams, and learns at once of a closed port.
    socket.connect(port, host);
    await once(socket, "connect", { signal });
    const datagrams = on(socket, "message", { signal });
    socket.send(query);
    for await (const [datagram] of datagrams) yield datagram;
  } finally {
    socket.close();
  }
}

/** Each message follows its length in two bytes. */
async function* overTcp(address: ServerAddress, query: Buffer, signal: AbortSignal): AsyncIterable<Uint8Array> {
  const socket = connect(address).on("error", () => {});
  signal.addEventListener("abort", () => socket.destroy());
  socket.write(Buffer.concat([Buffer.of(query.length >> 8, query.length & 0xff), query]));
  let received = Buffer.alloc(0);
  for await (const chunk of socket) {
    received = Buffer.concat([received, chunk]);
    const end = received.length < 2 ? Number.POSITIVE_INFINITY : 2 + received.readUInt16BE(0);
    if (received.length >= end) return yield received.subarray(2, end);
  }
}
