// Real nginx with the module, as `make nginx-module` builds it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "smol-toml";
import { until } from "../../tools/filter/envoy.ts";
import { news } from "../proxies/news.mjs";
import { freePort, launch, nginxProgram, send } from "../proxies/servers.mjs";
import { program, root, scratch, skipUnless } from "../support/environment.mjs";

export const modulePath = join(root, "dist/ngx_http_sailcheck_module.so");

export const skipWithoutModule = () =>
  skipUnless(nginxProgram, "nginx") ||
  skipUnless(existsSync(modulePath), "the nginx module") ||
  skipUnless(VALGRIND.length === 0 || program("valgrind"), "valgrind");

export const NO_BUNDLE = 'indeterminate;reasons="no-bundle"';

/** What the application saw, or the header of a rejection. */
export const verdictOf = ({ status, headers, body }) =>
  status === 200 ? JSON.parse(body).verdict : headers["sailcheck-verdict"];

/** With VALGRIND set, every nginx runs under it. */
export const VALGRIND = process.env.VALGRIND
  ? ["valgrind", "--quiet", "--leak-check=full", "--show-leak-kinds=definite", "--vgdb=no", "--log-file=valgrind.%p"]
  : [];

/** nginx leaves a few blocks of its own behind, so a leak counts only if the module made it. */
const valgrindReports = (folder) =>
  readdirSync(folder)
    .filter((name) => name.startsWith("valgrind."))
    .flatMap((name) => readFileSync(join(folder, name), "utf8").split(/^==\d+== \n/m))
    .filter((report) => report && (!report.includes("definitely lost") || report.includes("sailcheck_module")));

const ARGUMENTS = ["-p", ".", "-c", "nginx.conf", "-e", "stderr"];

function writeConfiguration(folder, http, { workers = 1, connections = 4096, library = modulePath }) {
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const text = `${library ? `load_module ${library};` : ""}
    daemon off; pid nginx.pid; error_log stderr notice; worker_processes ${workers};
    events { worker_connections ${connections}; }
    http { access_log off; ${temporary.join(" ")}
      ${http}
    }`;
  writeFileSync(join(folder, "nginx.conf"), text);
}

/** What `nginx -t` says of an `http` block. */
export function checkConfiguration(http, options = {}) {
  const cwd = scratch();
  writeConfiguration(cwd, http, options);
  return spawnSync(nginxProgram, [...ARGUMENTS, "-t"], { cwd, encoding: "utf8" });
}

/**
 * Runs an `http` block. In it, `LISTEN` stands for a listener that takes a client's address from the PROXY protocol,
 * and `PORT` for its port. Stopping fails if a worker crashed or raised an alert, or if valgrind complained.
 * @param {string} http
 * @param {{ workers?: number, connections?: number, library?: string | null }} options
 */
export async function startNginx(http, options = {}) {
  const [folder, port] = [scratch(), await freePort()];
  // nginx's workers give up root.
  chmodSync(folder, 0o755);
  const listen = "listen 127.0.0.1:PORT proxy_protocol; set_real_ip_from 127.0.0.1; real_ip_header proxy_protocol;";
  writeConfiguration(folder, http.replaceAll("LISTEN", listen).replaceAll("PORT", port), options);
  const [file, ...args] = [...VALGRIND, nginxProgram, ...ARGUMENTS];
  const nginx = await launch(file, args, { cwd: folder, isReady: async () => existsSync(join(folder, "nginx.pid")) });
  const count = (text) => nginx.log().split(text).length - 1;
  const logged = (text, times = 1) =>
    until(text, () => count(text) >= times).catch(() => assert.fail(`"${text}" is not in the log:\n${nginx.log()}`));
  const workers = options.workers ?? 1;
  await logged("start worker process ", workers);

  /** Resolves once the old workers have ended. */
  async function reload() {
    const pids = workerPids();
    nginx.child.kill("SIGHUP");
    for (const pid of pids) await logged(`worker process ${pid} exited`);
  }

  const workerPids = () =>
    [...nginx.log().matchAll(/start worker process (\d+)/g)].slice(-workers).map(([, pid]) => Number(pid));

  async function stop() {
    await nginx.stop();
    assert.deepEqual(nginx.log().match(/.*(\[(alert|crit|emerg)\]|panicked).*/g), null);
    assert.deepEqual(valgrindReports(folder), []);
  }

  const read = (name) => readFileSync(join(folder, name), "utf8");
  return {
    ...nginx,
    folder,
    port,
    ask: (request) => send(port, request),
    count,
    logged,
    read,
    reload,
    stop,
    workerPids,
  };
}

/** A site that only passes every request to an application. */
export const plainSite = (serve, application) =>
  `sailcheck ${serve}; server { LISTEN location / { proxy_pass http://127.0.0.1:${application}; } }`;

/** The sum of the verdicts in the metrics of `serve` whose labels hold that text. */
export async function verdictCount(serve, labels = "") {
  const lines = (await serve.get("/metrics")).body.split("\n");
  const samples = lines.filter((line) => line.startsWith("sailcheck_requests_total{") && line.includes(labels));
  return samples.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

/** The news site, with a change to its configuration. */
export const newsWith = (change) => ({
  writeSite(folder) {
    const path = news.writeSite(folder);
    const config = parse(readFileSync(path, "utf8"));
    change(config, folder);
    writeFileSync(path, stringify(config));
    return path;
  },
});
