// The examples for the proxies that ask `serve`, each on the real server.

import assert from "node:assert/strict";
import { connect, isIP } from "node:net";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { until } from "../../tools/filter/envoy.ts";
import { signed } from "../conformance/signatures/cases.mjs";
import { assertResponse, suites } from "../conformance/table.mjs";
import { serve as serveHttp } from "../support/envoy.mjs";
import { LOOKALIKES, skipWithoutPhp, startPhp } from "../support/php.mjs";
import {
  assistant,
  browser,
  CACHING_HEADERS,
  impostor,
  LICENCE,
  licensing,
  news,
  search,
  startApplication,
  trainer,
} from "./news.mjs";
import { RECIPES, startProxy } from "./recipes/index.mjs";
import { BALANCER, skipWithout, startServe } from "./servers.mjs";

const UNJUDGED = 'indeterminate;reasons="no-bundle"';

const FORGED = [...LOOKALIKES, "Sailcheck-Grant"].map((name) => [name, 'confirmed;rule="full-text"']);

/** What the application saw, or the header of a rejection. */
const verdictOf = ({ status, headers, body }) =>
  status === 200 ? JSON.parse(body).verdict : headers["sailcheck-verdict"];

for (const name of Object.keys(RECIPES)) {
  describe(name, { skip: skipWithout(name) }, () => {
    let application, serve, proxy;
    before(async () => {
      [application, serve] = await Promise.all([startApplication(), startServe(news)]);
      proxy = await startProxy(name, { serve: serve.port, application: application.port });
    });
    after(() => Promise.all([proxy?.stop(), serve?.stop(), application?.stop()]));

    async function another(t, options) {
      const other = await startProxy(name, { serve: serve.port, application: application.port, ...options });
      t.after(other.stop);
      return other;
    }

    test("the news publisher's policy holds", async () => {
      for (const [who, path, status, verdict] of [
        [browser, "/api/x", 200, /^no-claim$/],
        [trainer, "/", 403, /^confirmed;.*rule="no-training"/],
        [trainer, "/robots.txt", 200, /^confirmed/],
        [assistant, "/articles/policy", 200, /^confirmed;.*category="ai-user"$/],
        [assistant, "/api/x", 403, /rule="no-agents-in-checkout"/],
        [assistant, "/subscribe?plan=1", 403, /rule="no-agents-in-checkout"/],
        [search, "/articles/policy", 200, /^confirmed;.*rule="full-text"/],
        [search, "/", 200, /^confirmed;.*category="search"$/],
        [impostor, "/articles/policy", 403, /^refuted/],
      ]) {
        const response = await proxy.ask({ ...who, path });
        assert.equal(response.status, status, `${who.userAgent} for ${path}`);
        assert.match(verdictOf(response), verdict);
      }
    });

    test("a rejection gives its reason as text, and no cache may keep it", async () => {
      const { headers, body } = await proxy.ask({ ...trainer, method: "POST", path: "/a.html", body: "x" });
      assert.equal(body, 'Refused: this site does not admit TrainerBot here, by its rule "no-training".\n');
      assert.deepEqual([headers["cache-control"], headers["content-type"]], ["no-store", "text/plain; charset=utf-8"]);
    });

    const upload = { method: "POST", path: "/a%20b?c=d", body: "x".repeat(200_000) };
    async function assertUpload(who, verdict) {
      const { served: _served, grant: _grant, ...seen } = JSON.parse((await proxy.ask({ ...who, ...upload })).body);
      assert.deepEqual(seen, { method: "POST", url: upload.path, body: upload.body, verdict });
    }

    test("a request reaches the application whole, and only once", async () => {
      await assertUpload(browser, "no-claim");
      const before = application.served();
      assert.equal(
        (await proxy.ask({ ...browser, method: "POST", path: "/broken" })).status,
        name === "envoy" ? 503 : 502,
      );
      assert.equal(application.served(), before + 1);
    });

    test("a control character lets nobody in, and keeps out nobody whom the proxy admits", async () => {
      const statusOf = async ({ peer, userAgent }) => {
        const head = `GET / HTTP/1.1\r\nHost: example.com\r\nConnection: close\r\nUser-Agent: ${userAgent}\r\n\r\n`;
        const socket = connect(proxy.port, "127.0.0.1");
        socket.write(`PROXY TCP4 ${peer} 127.0.0.1 1024 80\r\n${head}`);
        return (await text(socket)).split(" ")[1];
      };
      for (const byte of ["\x01", "\x7f"]) {
        const statuses = [];
        for (const who of [browser, trainer])
          statuses.push(await statusOf({ ...who, userAgent: who.userAgent + byte }));
        // The others refuse such a request themselves.
        assert.deepEqual(statuses, ["nginx", "haproxy"].includes(name) ? ["200", "403"] : ["400", "400"]);
      }
    });

    test("a client cannot choose its address or its path, with or without a load balancer", async (t) => {
      const balanced = await another(t, { balanced: true });
      const routes = [
        (request) => proxy.ask(request),
        ({ peer, headers = [], ...request }) =>
          balanced.ask({ ...request, peer: BALANCER, headers: [...headers, ["X-Forwarded-For", peer]] }),
      ];
      const naming = (value, ...names) => names.map((header) => [header, value]);
      const headers = naming(search.peer, "X-Forwarded-For", "X-Real-IP", "CF-Connecting-IP", "X_Forwarded_For");
      for (const ask of routes) {
        assert.match(verdictOf(await ask(search)), /^confirmed/);
        for (const path of ["/", "/?hops=2", "/?hops=x"]) {
          assert.match(verdictOf(await ask({ ...impostor, headers, path })), /^refuted/, path);
        }
        const hidden = naming("X-Forwarded-For, X-Forwarded-Uri", "Connection");
        // Envoy refuses that header itself.
        for (const request of [impostor, { ...assistant, path: "/api/x" }]) {
          assert.equal((await ask({ ...request, headers: hidden })).status, name === "envoy" ? 400 : 403);
        }
        const exempt = naming("/robots.txt", "X-Forwarded-Uri");
        assert.equal((await ask({ ...assistant, path: "/api/x", headers: exempt })).status, 403);
        assert.doesNotMatch(
          verdictOf(await ask({ ...search, headers: naming("/articles/1", "X-Forwarded-Uri") })),
          /rule/,
        );
      }
    });

    test("a client cannot choose its verdict, by a header or a trailer", async () => {
      const response = await proxy.ask({ ...browser, path: "/articles/cached-too", headers: [...FORGED, ...FORGED] });
      assert.deepEqual([verdictOf(response), response.headers["cache-control"]], ["no-claim", "public, max-age=600"]);
      const headers = [
        ["Transfer-Encoding", "chunked"],
        ["Trailer", "Sailcheck-Verdict"],
      ];
      const trailing = await proxy.ask({ ...browser, method: "POST", body: "x", headers, trailers: FORGED });
      // HAProxy before 3.2 cannot drop a trailer, as its page says.
      assert.match(verdictOf(trailing), name === "haproxy" ? /^no-claim$/m : /^no-claim$/);
      const hiding = { ...impostor, path: "/robots.txt", headers: [["Connection", "Sailcheck-Verdict"]] };
      assert.match(verdictOf(await proxy.ask(hiding)), /^refuted/);
    });

    test("PHP sees no lookalike, also while serve is down", { skip: skipWithoutPhp() }, async (t) => {
      const [php, own] = await Promise.all([startPhp(), startServe(news)]);
      t.after(php.close);
      t.after(own.stop);
      const before = await another(t, { application: php.port, serve: own.port });
      for (const expected of ["no-claim", UNJUDGED]) {
        for (const headers of [FORGED, ...FORGED.map((header) => [header])]) {
          assert.equal(verdictOf(await before.ask({ ...browser, headers })), expected);
        }
        await own.stop();
      }
    });

    test("odd spellings of a path neither slip past a rejection nor earn a grant", async () => {
      for (const path of ["/API/x", "/%61pi/x", "//api/x", "/api%2Fx", "/x/../api/x", "/x/..%2Fapi/x", "/api;a/x"]) {
        assert.equal((await proxy.ask({ ...assistant, path })).status, 403, path);
      }
      assert.equal((await proxy.ask({ ...assistant, path: "http://example.com/api/x" })).status, 403);
      for (const path of ["/ARTICLES/a", "/articles%2Fa", "/articles/../a", "/articles/..%2Fa", "/articles/%2e%2e/a"]) {
        assert.match(verdictOf(await proxy.ask({ ...search, path })), /^confirmed;.*category="search"$/, path);
      }
    });

    test("a granted page reaches no browser, and a browser's page no granted crawler", async () => {
      const seen = [];
      for (const who of [search, browser, search, browser]) {
        const { headers, body } = await proxy.ask({ ...who, path: "/articles/cached" });
        const caching = [headers["cache-control"], CACHING_HEADERS.filter((header) => header in headers).length > 0];
        assert.deepEqual(caching, who === search ? ["private, no-store", false] : ["public, max-age=600", true]);
        assert.match(JSON.parse(body).verdict, who === search ? /full-text/ : /^no-claim$/);
        seen.push(JSON.parse(body).served);
      }
      assert.equal(
        seen[3] === seen[1],
        ["nginx", "haproxy"].includes(name),
        "the example's cache answers the second browser",
      );
    });

    if (name === "caddy") {
      test("the placeholder that an old Caddy copies for a missing header is no grant", async (t) => {
        const headers = {
          "sailcheck-verdict": "no-claim",
          "sailcheck-grant": "{http.reverse_proxy.header.Sailcheck-Grant}",
        };
        const standIn = await serveHttp((_, response) => response.writeHead(200, headers).end());
        t.after(standIn.stop);
        const old = await another(t, { serve: standIn.port });
        const response = await old.ask({ ...browser, path: "/articles/cached" });
        assert.deepEqual([verdictOf(response), response.headers["cache-control"]], ["no-claim", "public, max-age=600"]);
      });
    }

    if (name === "haproxy") {
      test("a Host that HAProxy would route by one of its parts is refused", async () => {
        assert.equal((await proxy.ask({ ...assistant, host: "other.test,example.com" })).status, 400);
      });
    }

    // The other examples have no rate limit.
    if (name === "nginx" || name === "traefik") {
      test("a granted crawler skips the rate limit that others meet", async () => {
        const statuses = async (request) => {
          const all = await Promise.all(
            Array.from({ length: 110 }, () => proxy.ask({ ...request, path: "/articles/2" })),
          );
          return [...new Set(all.map(({ status }) => status))].sort();
        };
        assert.deepEqual(await statuses({ ...search, peer: "11.0.1.50" }), [200]);
        assert.deepEqual(await statuses({ ...browser, peer: "12.0.0.50", headers: FORGED }), [200, 429]);
      });
    }

    test("the site stays up while serve hangs or is down, and is judged again once it is back", async () => {
      await serve.hang();
      await assertUpload({ ...trainer, headers: FORGED }, UNJUDGED);
      await serve.stop();
      await assertUpload({ ...trainer, headers: FORGED }, UNJUDGED);
      serve = await startServe(news, { port: serve.port });
      await until("a rejection", async () => (await proxy.ask(trainer)).status === 403);
    });

    test("a rule's own status, headers and body are relayed, and its hosts are those that the proxy routes by", async (t) => {
      const own = await startServe(licensing);
      t.after(own.stop);
      const { ask } = await another(t, { serve: own.port, patient: true });
      const evading = [["X-Forwarded-Host", "example.com"]];
      const paid = await ask({ ...trainer, method: "POST", body: "x", host: "news.example.com", headers: evading });
      assert.deepEqual([paid.status, paid.body.trimEnd()], [402, LICENCE.message]);
      assert.deepEqual([paid.headers.link, paid.headers["cache-control"]], [LICENCE.headers.Link, "no-store"]);
      assert.match(paid.headers["sailcheck-verdict"], /rule="licence"/);
      assert.equal((await ask({ ...trainer, headers: [["X-Forwarded-Host", "news.example.com"]] })).status, 200);

      for (const method of ["GET", "HEAD"]) {
        const { status, headers } = await ask({ ...assistant, method, path: "/a%20b?c=d&e" });
        assert.deepEqual([status, headers.location], [307, "https://agents.example.net/a%20b?c=d&e"]);
      }
      assert.equal((await ask({ ...assistant, path: `/${"a".repeat(6000)}` })).status, 307);

      assert.equal((await ask({ ...search, path: "/slow" })).status, 200);
      const limited = await ask({ ...search, path: "/slow" });
      assert.equal(limited.status, 429);
      assert.ok(limited.headers["retry-after"] > 3000 && limited.headers["retry-after"] <= 3600);

      // No status may pass for a failure of serve.
      const { status } = await ask({ ...search, path: "/closed" });
      assert.equal(status, { traefik: 503, envoy: 403 }[name] ?? 502);
      const counts = (await own.get("/metrics")).body.match(/(?<=^sailcheck_rejections_total\S+ )\d+/gm);
      assert.deepEqual(counts, ["3", "1", "1", "1"], "each is judged once");
    });

    for (const suite of [...suites, signed]) {
      test(`conformance: ${suite.name}`, { skip: suite.skip }, async () => {
        await serve.stop();
        serve = await startServe(suite, { port: serve.port });
        for (const { name: row, ip, header, verdict, ...request } of suite.cases) {
          // No connection has such an address.
          if (!isIP(ip) || ip.startsWith("224.")) continue;
          // ext_authz joins a header's lines without the space that a signature needs.
          if (name === "envoy" && row === "a field of two lines") continue;
          const response = await proxy.ask({ ...request, peer: ip });
          // Traefik rewrites some paths first. The application then gets the one that was judged.
          if (name === "traefik" && response.status === 200 && JSON.parse(response.body).url !== request.path) continue;
          assert.deepEqual([row, verdictOf(response)], [row, header]);
          const status = name === "envoy" && verdict.status >= 500 ? 403 : (verdict.status ?? 200);
          assert.deepEqual([row, response.status], [row, status]);
          // A redirect repeats the path as Traefik has rewritten it.
          if (name === "traefik" && request.path.startsWith("//")) continue;
          assertResponse(response, { name: row, response: request.response });
        }
      });
    }
  });
}
