// A site that exists already. Its configuration knows nothing of sailcheck, apart from the one directive.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect as connectHttp2 } from "node:http2";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { until } from "../../tools/filter/envoy.ts";
import { browser, news, search, trainer } from "../proxies/news.mjs";
import { freePort, startServe } from "../proxies/servers.mjs";
import {
  callGrpc,
  openWebSocket,
  PASSWORD,
  skipWithoutExistingSite,
  startExistingSite,
  upload,
} from "../support/existing-site.mjs";
import { LOOKALIKES } from "../support/php.mjs";
import { skipWithoutModule, startNginx, verdictCount, verdictOf } from "./nginx.mjs";

const FORGED = LOOKALIKES.map((name) => [name, 'confirmed;rule="full-text"']);
const GRANTED = /^confirmed;.*rule="full-text"$/;

const configuration = ({ documentRoot, passwords, phpPort, httpPort, grpcPort }, ports) => `
  root ${documentRoot};
  underscores_in_headers on; ignore_invalid_headers off;
  fastcgi_cache_path php-cache keys_zone=php:1m;
  proxy_cache_path page-cache keys_zone=pages:1m;
  upstream pages { server 127.0.0.1:${httpPort}; keepalive 16; }

  server {
    listen 127.0.0.1:PORT proxy_protocol backlog=4096; set_real_ip_from 127.0.0.1; real_ip_header proxy_protocol;
    server_name example.com other.example;
    index index.php;
    location / { try_files $uri $uri/ /index.php?$args; }
    location ~ \\.php$ {
      fastcgi_param SCRIPT_FILENAME $document_root$fastcgi_script_name;
      fastcgi_param REQUEST_METHOD $request_method;
      fastcgi_param REQUEST_URI $request_uri;
      fastcgi_cache php;
      fastcgi_cache_key $host$request_uri;
      fastcgi_cache_bypass $cookie_session;
      fastcgi_pass 127.0.0.1:${phpPort};
    }
    location ~ \\.css$ { expires max; }
    location /private/ { satisfy any; allow 12.0.9.0/24; deny all; auth_basic site; auth_basic_user_file ${passwords}; }
    location /articles/members { satisfy any; deny all; auth_basic site; auth_basic_user_file ${passwords}; proxy_pass http://pages; }
    location /articles/subscribers { auth_request /session; proxy_pass http://pages; }
    location = /session { internal; if ($http_x_session) { return 204; } return 401; }
    location /articles/internal { internal; proxy_pass http://pages; }
    location /socket {
      proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;
      proxy_pass http://pages;
    }
    location /upload { client_max_body_size 200m; proxy_pass http://pages; }
  }

  server {
    LISTEN server_name app.example.com;
    proxy_cache pages; proxy_cache_valid 10m; proxy_ignore_headers Cache-Control;
    location / {
      proxy_set_header X-Site own; add_header X-Frame-Options DENY always;
      add_header Cache-Control public always; add_header CDN-Cache-Control max-age=600 always; expires 1h;
      proxy_intercept_errors on; error_page 403 404 /style.css; client_max_body_size 1k;
      proxy_pass http://pages;
    }
    location = /style.css {}
    location /articles/included { ssi on; ssi_types *; return 200 '<!--# include virtual="/articles/part" -->'; }
    location /articles/stored { proxy_cache off; proxy_store proxy$uri; proxy_pass http://pages; }
  }

  server {
    listen 127.0.0.1:${ports.grpc} http2 proxy_protocol; set_real_ip_from 127.0.0.1; real_ip_header proxy_protocol;
    location / { grpc_pass 127.0.0.1:${grpcPort}; }
  }
  server { listen 127.0.0.1:${ports.http2} http2; location / { proxy_pass http://pages; } }`;

describe("a site that exists already", { skip: skipWithoutModule() || skipWithoutExistingSite() }, () => {
  let site, serve, nginx, ports;
  before(async () => {
    [site, serve] = await Promise.all([startExistingSite(), startServe(news)]);
    ports = { grpc: await freePort(), http2: await freePort() };
    nginx = await startNginx(`sailcheck 127.0.0.1:${serve.port}; ${configuration(site, ports)}`, { workers: 2 });
    await nginx.logged("took a bundle", 2);
  });
  after(() => Promise.all([nginx?.stop(), serve?.stop(), site?.stop()]));

  async function page(request) {
    const { headers, body } = await nginx.ask(request);
    return { ...JSON.parse(body), headers };
  }

  test("try_files, PHP and static files are all guarded, and each request counts once", async () => {
    const paths = ["/", "/2027/a-post/", "/index.php?p=1", "/style.css"];
    for (const path of paths) {
      const statuses = [];
      for (const who of [trainer, search, browser]) statuses.push((await nginx.ask({ ...who, path })).status);
      assert.deepEqual(statuses, [403, 200, 200], path);
    }
    await until("the claims", async () => (await verdictCount(serve)) >= 2 * paths.length);
    const counts = await Promise.all(["TrainerBot", "SearchBot", "no-claim"].map((name) => verdictCount(serve, name)));
    assert.deepEqual(counts, [paths.length, paths.length, 0]);
  });

  test("PHP sees only our verdict", async () => {
    assert.equal(verdictOf(await nginx.ask({ ...browser, path: "/a-post/", headers: FORGED })), "no-claim");
  });

  for (const [cache, host] of [
    ["fastcgi_cache", "example.com"],
    ["proxy_cache", "app.example.com"],
  ]) {
    test(`${cache} neither keeps a granted page nor answers a granted crawler`, async () => {
      const seen = [];
      for (const who of [search, browser, search, browser])
        seen.push(await page({ ...who, host, path: "/articles/1" }));
      for (const { verdict, headers } of [seen[0], seen[2]]) {
        assert.match(verdict, GRANTED);
        const caching = [headers["cache-control"], headers["cdn-cache-control"], headers.expires];
        assert.deepEqual(caching, ["private, no-store", undefined, undefined]);
      }
      assert.notEqual(seen[2].served, seen[0].served);
      assert.deepEqual([seen[1].verdict, seen[3].served], ["no-claim", seen[1].served]);
      assert.match(seen[3].headers["cache-control"], /public/);
    });
  }

  test("the site's own reasons to bypass its cache still count", async () => {
    const request = { ...browser, path: "/articles/2" };
    const { served } = await page(request);
    assert.equal((await page(request)).served, served);
    assert.notEqual((await page({ ...request, headers: [["Cookie", "session=1"]] })).served, served);
  });

  test("a granted page's subrequests stay out of the cache, and proxy_store saves no granted page", async () => {
    const host = "app.example.com";
    assert.match((await page({ ...search, host, path: "/articles/included" })).verdict, GRANTED);
    assert.equal((await page({ ...browser, host, path: "/articles/part" })).verdict, "no-claim");

    await page({ ...search, host, path: "/articles/stored-granted" });
    await page({ ...browser, host, path: "/articles/stored-public" });
    const isStored = (name) => existsSync(join(nginx.folder, "proxy/articles", name));
    await until("the public page", () => isStored("stored-public"));
    assert.ok(!isStored("stored-granted"));
  });

  test("a location's proxy_set_header, add_header, error_page and client_max_body_size still work", async () => {
    const request = { ...browser, host: "app.example.com", path: "/own", headers: FORGED };
    const { verdict, site, headers } = await page(request);
    assert.deepEqual([verdict, site, headers["x-frame-options"]], ["no-claim", "own", "DENY"]);
    const missing = await nginx.ask({ ...request, ...search, path: "/missing" });
    assert.deepEqual([missing.status, missing.body], [404, "body { margin: 0 }\n"]);
    assert.equal((await nginx.ask({ ...request, method: "POST", body: "x".repeat(2000) })).status, 413);
    const rejected = await nginx.ask({ ...request, ...trainer });
    assert.deepEqual([rejected.status, rejected.headers["cache-control"]], [403, "no-store"]);
    assert.match(rejected.body, /^Refused/);
  });

  for (const [name, call, status] of [
    ["a WebSocket", (who) => openWebSocket(nginx.port, who), 101],
    ["gRPC", (who) => callGrpc(ports.grpc, who), 200],
  ]) {
    test(`${name} works, and gets only our verdict`, async () => {
      for (const [who, verdict] of [
        [browser, /^no-claim$/],
        [search, /^confirmed;[^\n]*"search"$/],
      ]) {
        const answer = await call({ ...who, headers: FORGED });
        assert.deepEqual([answer.status, answer.seen.echo], [status, "hello"]);
        assert.match(answer.seen.verdict, verdict);
      }
      assert.equal((await call(trainer)).status, 403);
    });
  }

  test("an upload of 100 MB arrives whole", async () => {
    const { status, seen } = await upload(nginx.port, { ...search, headers: FORGED });
    assert.deepEqual([status, seen.size], [200, 100e6]);
    assert.match(seen.verdict, /^confirmed;[^\n]*"search"$/);
  });

  test("a password, an auth_request and an internal location stay as closed as they were", async () => {
    for (const who of [browser, search]) {
      const status = async (path, ...headers) => (await nginx.ask({ ...who, path, headers })).status;
      for (const path of ["/private/secret.txt", "/articles/members"]) {
        assert.deepEqual([await status(path), await status(path, PASSWORD)], [401, 200], path);
      }
      assert.equal(await status("/articles/subscribers"), 401);
      assert.equal(await status("/articles/subscribers", ["X-Session", "1"]), 200);
      assert.equal(await status("/articles/internal"), 404);
    }
    const office = { peer: "12.0.9.1", path: "/private/secret.txt", headers: [PASSWORD] };
    assert.equal((await nginx.ask({ ...trainer, ...office })).status, 403, "`satisfy any` overrules a rejection");
  });

  test("two hosts behind one cache get their own pages", async () => {
    for (const host of ["example.com", "other.example", "example.com"]) {
      const headers = [["X-Forwarded-Host", "other.example"]];
      assert.equal((await page({ ...browser, host, path: "/articles/3", headers })).host, host);
    }
  });

  test("with 1,000 connections at once, no request goes unjudged or uncounted", async () => {
    const before = await verdictCount(serve, "TrainerBot");
    const responses = await Promise.all(Array.from({ length: 1000 }, () => nginx.ask(trainer)));
    assert.deepEqual([...new Set(responses.map(({ status }) => status))], [403]);
    await until("the claims", async () => (await verdictCount(serve, "TrainerBot")) === before + 1000);
  });

  test("clients that leave while their claims wait, and a reload meanwhile, disturb nobody", async () => {
    serve.child.kill("SIGSTOP");
    const session = connectHttp2(`http://127.0.0.1:${ports.http2}`).on("error", () => {});
    const open = () => session.request({ "user-agent": trainer.userAgent }).on("error", () => {});
    const streams = Array.from({ length: 40 }, open);
    for (const stream of streams.slice(20)) stream.close(8);
    const statuses = await Promise.all(
      streams.slice(0, 20).map(async (stream) => (await once(stream, "response"))[0][":status"]),
    );
    assert.deepEqual([...new Set(statuses)], [403]);
    Array.from({ length: 20 }, open);
    await new Promise((resolve) => session.ping(resolve));
    session.destroy();
    const [{ status }] = await Promise.all([nginx.ask(trainer), nginx.reload()]);
    serve.child.kill("SIGCONT");
    assert.deepEqual([status, (await nginx.ask(browser)).status], [403, 200]);
  });
});
