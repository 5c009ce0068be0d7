// A resolver with the methods of `node:dns/promises`, where sailcheck cannot send packets to its servers.

import type { Servers } from "./servers.ts";

/**
 * A `Resolver` of `node:dns/promises`. On Node and Bun, sailcheck queries the servers that `getServers` returns.
 *
 * Otherwise sailcheck calls the other methods, and "name not found" then refutes no claim. The reason is that those
 * methods report the same error for a referral, for a blocked query and, on some platforms, for an outage.
 */
export interface NodeResolver {
  getServers?(): string[];
  resolvePtr(name: string): Promise<string[]>;
  resolve4(name: string): Promise<string[]>;
  resolve6(name: string): Promise<string[]>;
}

const TYPES = { PTR: [12, "resolvePtr"], A: [1, "resolve4"], AAAA: [28, "resolve6"] } as const;

/**
 * Gives the core what the methods find, in the JSON form of DNS over HTTPS.
 *
 * @internal
 */
export function overMethods(resolver: NodeResolver): Servers {
  return {
    kind: "json",
    names: ["in `resolver`"],
    async *ask(question) {
      const { name } = question;
      const [type, method] = TYPES[question.type];
      const Answer = (await resolver[method](name)).map((data) => ({ name, type, data }));
      if (Answer.length > 0) yield new TextEncoder().encode(JSON.stringify({ Status: 0, Answer }));
    },
  };
}
