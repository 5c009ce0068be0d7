// Real Redis and Valkey, on a free port of 127.0.0.1.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { freePort, launch } from "../proxies/servers.mjs";
import { program, scratch, skipUnless } from "../support/environment.mjs";

export const skipWithout = (name) => skipUnless(program(`${name}-server`), `${name}-server`);

/**
 * `name` is `redis` or `valkey`. `flags` go to the server.
 * @param {{ after(stop: () => unknown): void }} t
 * @param {string} name
 * @param {{ port?: number, flags?: string[] }} options
 */
export async function startStore(t, name, { port, flags = [] } = {}) {
  port ??= await freePort();
  const ask = async (...words) => (await promisify(execFile)(`${name}-cli`, ["-p", port, ...words])).stdout.trim();
  const args = ["--bind", "127.0.0.1", "--port", port, "--save", "", ...flags];
  const server = await launch(`${name}-server`, args, { cwd: scratch(), isReady: () => ask("ping") });
  t.after(server.stop);
  const signal = (name) => () => server.child.kill(name);
  return { ...server, port, url: `redis://127.0.0.1:${port}`, ask, hang: signal("SIGSTOP"), wake: signal("SIGCONT") };
}
