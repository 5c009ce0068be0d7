// Runs commands where the only network is a stand-in for the internet. internet.mjs is that stand-in.

import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { command, program, skipUnless, skipWithoutShared } from "../support/environment.mjs";

const NAMESPACES = ["--map-root-user", "--net", "--mount"];

export function skipWithoutStandIn() {
  const canIsolate = program("ip") && program("openssl") && spawnSync("unshare", [...NAMESPACES, "true"]).status === 0;
  return skipWithoutShared() || skipUnless(canIsolate, "unshare with ip and openssl");
}

/** The program and arguments that run a shell script there. The stand-in has the catalogue's URLs, and any others given. */
export function withStandIn(script, { otherUrls = /** @type {string[]} */ ([]), sailcheck = command } = {}) {
  const urls = execFileSync(sailcheck, ["catalogue", "--urls"], { encoding: "utf8" }).trim().split("\n");
  const standIn = [process.execPath, join(import.meta.dirname, "internet.mjs"), script, ...urls, ...otherUrls];
  return ["unshare", ...NAMESPACES, ...standIn];
}
