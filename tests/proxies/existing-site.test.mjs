// Each recipe in front of a site that exists already, with that site's own configuration left as it is.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { until } from "../../tools/filter/envoy.ts";
import { root, scratch } from "../support/environment.mjs";
import {
  callGrpc,
  openWebSocket,
  PASSWORD,
  skipWithoutExistingSite,
  startExistingSite,
  upload,
} from "../support/existing-site.mjs";
import { LOOKALIKES } from "../support/php.mjs";
import { browser, news, search, trainer } from "./news.mjs";
import { RECIPES, startProxy } from "./recipes/index.mjs";
import { freePort, nginxProgram, nginxWith, send, skipWithout, startIn, startServe } from "./servers.mjs";

const forging = { ...browser, headers: LOOKALIKES.map((name) => [name, "confirmed"]) };

/** The others have no cache. */
const CACHING = ["nginx", "haproxy", "apache", "envoy"];

/** The site's web server, for the proxies that serve no files. Caddy and Apache are that server themselves. */
async function startOrigin(site) {
  const port = await freePort();
  const server = `server {
    listen 127.0.0.1:${port};
    root ${site.documentRoot};
    location / { try_files $uri /index.php?$args; }
    location ~ \\.css$ { expires max; }
    location ~ \\.php$ {
      fastcgi_param SCRIPT_FILENAME $document_root$uri;
      fastcgi_param REQUEST_METHOD $request_method;
      fastcgi_param REQUEST_URI $request_uri;
      fastcgi_pass 127.0.0.1:${site.phpPort};
    }
    location ~ ^/(socket|upload)$ {
      client_max_body_size 0;
      proxy_request_buffering off;
      proxy_http_version 1.1;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection $http_connection;
      proxy_pass http://127.0.0.1:${site.httpPort};
    }
  }`;
  const lenient = "underscores_in_headers on; ignore_invalid_headers off;";
  return { port, ...(await startIn(nginxProgram, nginxWith(lenient + server), () => send(port, {}))) };
}

describe("a site that exists already", { skip: skipWithoutExistingSite() || skipWithout("nginx") }, () => {
  let site, origin;
  before(async () => {
    site = await startExistingSite();
    origin = await startOrigin(site);
  });
  after(() => Promise.all([origin?.stop(), site?.stop()]));

  for (const name of Object.keys(RECIPES)) {
    describe(name, { skip: skipWithout(name) }, () => {
      const log = join(scratch(), "decisions.log");
      let serve, proxy, inner, metrics;
      before(async () => {
        serve = await startServe(news, { flags: ["--log", log] });
        [inner, metrics] = [await freePort(), await freePort()];
        const options = { serve: serve.port, application: origin.port, site, inner, metrics, patient: true };
        proxy = await startProxy(name, options);
      });
      after(() => Promise.all([proxy?.stop(), serve?.stop()]));

      async function judged() {
        const counts = (await serve.get("/metrics")).body.match(/(?<=^sailcheck_requests_total\S+ )\d+/gm);
        return counts.reduce((sum, count) => sum + Number(count), 0);
      }
      const seenBy = async (request) => JSON.parse((await proxy.ask(request)).body);

      test("a rule holds for a permalink, a script and a file, and each request is judged once", async () => {
        const before = await judged();
        for (const path of ["/2026/a-post", "/index.php?p=1", "/style.css"]) {
          const [passed, refused] = [await proxy.ask({ ...forging, path }), await proxy.ask({ ...trainer, path })];
          assert.deepEqual([passed.status, refused.status], [200, 403], path);
          assert.match(passed.body, path === "/style.css" ? /^body/ : /"verdict":"no-claim"/);
        }
        assert.equal(await judged(), before + 6);
      });

      test("a granted page that PHP calls public is private, and passes the cache in both directions", async () => {
        // Apache reaches PHP by a rewrite, and the other page without one.
        for (const path of ["/articles/1", "/articles/proxied"]) {
          const served = [];
          for (const who of [search, browser, search, browser]) {
            const { headers, body } = await proxy.ask({ ...who, path });
            assert.match(headers["cache-control"], who === search ? /^private, no-store$/ : /^public/);
            assert.match(JSON.parse(body).verdict, who === search ? /rule="full-text"/ : /^no-claim$/);
            served.push(JSON.parse(body).served);
          }
          assert.equal(served[3] === served[1], CACHING.includes(name), "the cache answers the second browser");
          assert.equal((await proxy.ask({ ...trainer, path })).status, 403);
        }
      });

      test("two hosts get their own pages, and a client's X-Forwarded-Host changes nothing", async () => {
        const headers = [["X-Forwarded-Host", "evil.example"]];
        const hosts = ["a.example.com", "b.example.com"];
        for (const host of hosts) {
          const seen = await seenBy({ ...browser, host, path: "/articles/2", headers });
          assert.equal(seen.host, host);
          // The others leave that header to the site's own configuration.
          if (["nginx", "caddy", "traefik"].includes(name)) assert.equal(seen.forwardedHost, host);
          await proxy.ask({ ...trainer, host, path: "/hosts", headers });
        }
        const lines = () => readFileSync(log, "utf8").match(/.*"\/hosts".*\n/g) ?? [];
        await until("the log", () => lines().length === 2);
        assert.deepEqual(
          lines().map((line) => JSON.parse(line).host),
          hosts,
        );
      });

      test("a WebSocket, gRPC and an upload of 100 MB work, and get no forged verdict", async () => {
        const grpcPort = name === "nginx" ? inner : proxy.port;
        const socket = await openWebSocket(proxy.port, forging);
        assert.deepEqual([socket.seen?.verdict, socket.seen?.echo], ["no-claim", "hello"]);
        const call = await callGrpc(grpcPort, forging);
        assert.deepEqual([call.grpcStatus, call.seen?.verdict, call.seen?.echo], ["0", "no-claim", "hello"]);
        const { seen } = await upload(proxy.port, forging);
        assert.deepEqual([seen?.verdict, seen?.size], ["no-claim", 100e6]);

        assert.equal((await openWebSocket(proxy.port, trainer)).status, 403);
        // Envoy says it in gRPC's own way.
        const refused = await callGrpc(grpcPort, trainer);
        assert.ok(refused.status === 403 || refused.grpcStatus === "7", JSON.stringify(refused));
      });

      // The gateway has no configuration but its own.
      async function assertClosed() {
        if (name === "nginx") return;
        const path = "/private/secret.txt";
        for (const who of [forging, search]) assert.equal((await proxy.ask({ ...who, path })).status, 401);
        assert.equal((await proxy.ask({ ...browser, path, headers: [PASSWORD] })).body, "The secret.\n");
      }

      if (name !== "nginx") {
        test("the site's own headers and password still work", async () => {
          const { headers, body } = await proxy.ask({ ...forging, path: "/own" });
          const { site, verdict } = JSON.parse(body);
          assert.deepEqual([headers["x-frame-options"], site, verdict], ["DENY", "own", "no-claim"]);
          await assertClosed();
        });
      }

      if (name === "caddy" || name === "apache") {
        test("the site's own error page still works, and is not judged again", async () => {
          const before = await judged();
          const { status, body } = await proxy.ask({ ...forging, path: "/missing.css" });
          assert.equal(status, 404);
          assert.match(body, name === "caddy" ? /Our own error page/ : /"verdict":"no-claim"/);
          assert.equal(await judged(), before + 1);
        });
      }

      if (name === "caddy") {
        test("rules go by the path that the client sent, not by its rewrite", async () => {
          assert.match((await seenBy({ ...search, path: "/articles/moved" })).verdict, /rule="full-text"/);
        });
      }

      if (name === "traefik") {
        test("rules hold on a catch-all router, and Traefik's metrics keep their port", async () => {
          assert.equal((await proxy.ask({ ...trainer, host: "other.test" })).status, 403);
          assert.equal((await seenBy({ ...forging, host: "other.test" })).verdict, "no-claim");
          assert.match((await send(metrics, { path: "/metrics" })).body, /^traefik_/m);
          for (const file of ["traefik.yml", "sailcheck.yml"]) {
            assert.doesNotMatch(readFileSync(join(root, "examples/traefik", file), "utf8"), /:8080/);
          }
        });
      }

      test("of 1,000 connections at once, none goes unjudged", async () => {
        const before = await judged();
        const answers = await Promise.all(Array.from({ length: 1000 }, () => proxy.ask(trainer)));
        assert.deepEqual([...new Set(answers.map(({ status }) => status))], [403]);
        assert.equal(await judged(), before + 1000);
      });

      test("while serve is down, files and scripts are served, and what was closed stays closed", async () => {
        await serve.stop();
        const file = await proxy.ask({ ...forging, path: "/style.css?down" });
        assert.deepEqual([file.status, file.body], [200, "body { margin: 0 }\n"]);
        assert.equal((await seenBy({ ...forging, path: "/down" })).verdict, 'indeterminate;reasons="no-bundle"');
        await assertClosed();
      });
    });
  }
});
