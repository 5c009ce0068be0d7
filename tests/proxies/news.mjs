// The news publisher of examples/serve, enforcing, with three crawlers in place of the catalogue's.

import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { parse, stringify } from "smol-toml";
import { root } from "../support/environment.mjs";

export const search = { peer: "11.0.1.9", userAgent: "SearchBot/2.1" };
export const trainer = { peer: "11.0.2.9", userAgent: "TrainerBot/1.0" };
export const assistant = { peer: "11.0.3.9", userAgent: "Assistant-User/1.0" };
export const impostor = { ...search, peer: "12.0.0.9" };
export const browser = { peer: "12.0.0.10", userAgent: "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Firefox/140.0" };

export const news = {
  writeSite(folder) {
    const { policy, rules } = parse(readFileSync(join(root, "examples/serve/sailcheck.toml"), "utf8"));
    const crawlers = { search, "ai-training": trainer, "ai-user": assistant };
    const lists = Object.entries(crawlers).map(([category, { peer, userAgent }]) => {
      writeFileSync(join(folder, category), peer.replace(/9$/, "0/24"));
      const services = [userAgent.split("/")[0]];
      return { origin: "example.net", services, category, files: [category], received: "mtime", exhaustive: true };
    });
    const names = [{ origin: "example.net", services: ["Some-Agent"], category: "ai-agent" }];
    const publishers = [{ origin: "example.org", services: ["UnfetchedBot"] }];
    const path = join(folder, "sailcheck.toml");
    writeFileSync(path, stringify({ policy: { ...policy, mode: "enforce" }, lists, names, publishers, rules }));
    return path;
  },
};

export const LICENCE = {
  status: 402,
  message: "Training needs a licence, at 100% of 5 € & more.",
  headers: { Link: '<https://example.com/licence>; rel="license"' },
};

/** The same crawlers, under rules that answer in their own way. */
export const licensing = {
  writeSite(folder) {
    const path = news.writeSite(folder);
    const rules = [
      { name: "licence", categories: ["ai-training"], hosts: ["news.example.com"], ...LICENCE },
      {
        name: "agents",
        categories: ["ai-user"],
        hosts: ["example.com"],
        status: 307,
        redirect: "https://agents.example.net{path}",
      },
      { name: "closed", categories: ["search"], paths: ["/closed"], status: 502 },
    ].map((rule) => ({ ...rule, action: "reject" }));
    rules.push({ name: "slow", categories: ["search"], paths: ["/slow"], action: "limit", rate: "1/hour" });
    writeFileSync(path, stringify({ ...parse(readFileSync(path, "utf8")), rules }));
    return path;
  },
};

/** The headers besides `Cache-Control` that some cache obeys, as the core lists them. */
export const CACHING_HEADERS = readFileSync(join(root, "core/src/verify/response.rs"), "utf8")
  .match(/const CACHE_HEADERS.* = &\[\n([^\]]+)\]/)[1]
  .match(/[a-z-]+/g);

/**
 * Answers with what reached it, and carelessly lets any cache keep /articles/cached.
 * `verdict` joins all that a server would give an application under our name. It drops the connection for /broken.
 */
export async function startApplication() {
  let served = 0;
  const server = createServer({ insecureHTTPParser: true }, async (request, response) => {
    const body = await text(request);
    const fields = [...request.rawHeaders, ...request.rawTrailers];
    const valuesOf = (name) => fields.filter((_, at) => at % 2 && name.test(fields[at - 1])).join("\n");
    const [verdict, grant] = [/^sailcheck[\W_]verdict$/i, /^sailcheck[\W_]grant$/i].map(valuesOf);
    served++;
    if (request.url === "/broken") return request.socket.destroy();
    if (request.url.startsWith("/articles/cached")) {
      for (const name of CACHING_HEADERS) response.setHeader(name, name === "x-accel-expires" ? 600 : "max-age=600");
      response.setHeader("cache-control", "public, max-age=600").setHeader("expires", "Fri, 01 Jan 2100 00:00:00 GMT");
    }
    response.end(JSON.stringify({ verdict, grant, method: request.method, url: request.url, body, served }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: server.address().port, served: () => served, stop: () => server.close().closeAllConnections() };
}
