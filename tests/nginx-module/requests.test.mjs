// Where and when a request is judged, and what the variables show.

import assert from "node:assert/strict";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { after, before, describe, test } from "node:test";
import { until } from "../../tools/filter/envoy.ts";
import { assistant, browser, impostor, news, search, startApplication, trainer } from "../proxies/news.mjs";
import { startServe } from "../proxies/servers.mjs";
import { LOOKALIKES } from "../support/php.mjs";
import { checkConfiguration, skipWithoutModule, startNginx, VALGRIND, verdictCount, verdictOf } from "./nginx.mjs";

const FORGED = LOOKALIKES.map((name) => [name, 'confirmed;rule="full-text"']);

describe("requests", { skip: skipWithoutModule() }, () => {
  let application, serve, nginx;
  before(async () => {
    [application, serve] = await Promise.all([startApplication(), startServe(news)]);
    const pass = `proxy_pass http://127.0.0.1:${application.port};`;
    const keepOut = 'if ($sailcheck_category = "ai-user") { return 451; }';
    nginx = await startNginx(`
      sailcheck 127.0.0.1:${serve.port};
      underscores_in_headers on; ignore_invalid_headers off;
      log_format verdicts escape=none
        '$request_uri|$status|$sailcheck_outcome|$sailcheck_service|$sailcheck_category|$sailcheck_rule|$sailcheck_grant|$sailcheck_verdict';
      server {
        LISTEN server_name example.com; access_log verdicts.log verdicts;
        error_page 400 414 = /malformed; error_page 403 /403.html;
        location / { ${pass} }
        location /malformed { proxy_method GET; ${pass} }
        location /return { return 200 "text"; }
      }
      server { listen 127.0.0.1:PORT; server_name redirect.test; return 301 https://example.com; }
      server { LISTEN server_name after.test;
        location / { post_action /after; }
        location = /after { sailcheck off; access_log after.log; return 204; }
      }
      server { LISTEN server_name if.test; ${keepOut} location / { ${pass} } }
      server { LISTEN server_name off.test; sailcheck off;
        location / { ${pass} }
        location /on { sailcheck 127.0.0.1:${serve.port}; ${pass} }
      }
      server { LISTEN server_name partly.test; ${keepOut}
        location / { ${pass} }
        location /off { sailcheck off; ${pass} }
        location /lost { sailcheck off; error_page 404 /found; return 404; }
      }
      server { listen 127.0.0.1:PORT; server_name realip.test;
        location / { set_real_ip_from 127.0.0.1; real_ip_header X-Client; set $early $remote_addr;
          add_header X-Early $early; deny 127.0.0.1; ${pass} }
      }`);
  });
  after(() => Promise.all([nginx?.stop(), serve?.stop(), application?.stop()]));

  async function raw(peer, request) {
    const socket = connect(nginx.port, "127.0.0.1");
    socket.write(`PROXY TCP4 ${peer} 127.0.0.1 1024 80\r\n${request}`, "latin1");
    return text(socket);
  }

  test("the first request after a start is judged", async () => {
    // Under valgrind, a worker needs longer to start than a request may wait.
    if (VALGRIND.length > 0) await nginx.logged("took a bundle");
    assert.equal((await nginx.ask(trainer)).status, 403);
  });

  test("a browser's request never reaches serve, and each claim reaches it once", async () => {
    const before = await verdictCount(serve, "SearchBot");
    for (const who of [browser, search, browser, impostor, browser]) await nginx.ask(who);
    await until("the claims", async () => (await verdictCount(serve, "SearchBot")) === before + 2);
    assert.equal(await verdictCount(serve, "no-claim"), 0);
  });

  test("a rejection keeps its reason and its headers, whatever error_page says", async () => {
    const { status, headers, body } = await nginx.ask({ ...trainer, method: "POST", body: "x".repeat(50_000) });
    assert.equal(body, 'Refused: this site does not admit TrainerBot here, by its rule "no-training".\n');
    const names = [
      "cache-control",
      "connection",
      "content-length",
      "content-type",
      "date",
      "sailcheck-verdict",
      "server",
    ];
    assert.deepEqual(Object.keys(headers).sort(), names);
    assert.deepEqual(
      [status, headers["cache-control"], headers["content-type"]],
      [403, "no-store", "text/plain; charset=utf-8"],
    );
  });

  test("pipelined requests each get their own verdict", async () => {
    const head = (method, { userAgent }, more = "") =>
      `${method} / HTTP/1.1\r\nHost: example.com\r\nUser-Agent: ${userAgent}\r\n${more}\r\n`;
    const requests = [
      head("HEAD", trainer),
      `${head("POST", trainer, "Content-Length: 3\r\n")}abc`,
      head("GET", browser, "Connection: close\r\n"),
    ];
    const answers = await raw(trainer.peer, requests.join(""));
    assert.deepEqual(answers.match(/HTTP\/1.1 \d+|Refused/g), [
      "HTTP/1.1 403",
      "HTTP/1.1 403",
      "Refused",
      "HTTP/1.1 200",
    ]);
  });

  test("`return` answers no rejected crawler, in a location or in a server", async () => {
    for (const [where, status] of [
      [{ path: "/return" }, 200],
      [{ host: "redirect.test" }, 301],
    ]) {
      assert.equal((await nginx.ask({ ...browser, ...where })).status, status);
      assert.equal((await nginx.ask({ ...trainer, ...where })).status, 403);
    }
  });

  test("a post_action runs after a rejection too", async () => {
    assert.equal((await nginx.ask({ ...trainer, host: "after.test" })).status, 403);
    await until("the post_action", () => nginx.read("after.log"));
    assert.doesNotMatch(nginx.log(), /redirection cycle/);
  });

  test("no forged verdict reaches the application, wherever it stands among the headers", async () => {
    const filler = Array.from({ length: 45 }, (_, index) => [`X-${index}`, "x"]);
    for (const headers of [FORGED, [...FORGED, ...filler], [...filler, ...FORGED, ...filler, ...FORGED]]) {
      assert.equal(verdictOf(await nginx.ask({ ...browser, headers })), "no-claim");
    }
    assert.match(
      await raw(browser.peer, "GET / HTTP/1.0\r\nSailcheck-Verdict: confirmed\r\n\r\n"),
      /"verdict":"no-claim"/,
    );
  });

  test("the application gets Sailcheck-Grant for a granted request, and never the client's", async () => {
    const headers = ["Sailcheck-Grant", "sailcheck_grant", "Sailcheck.Grant"].map((name) => [name, "forged"]);
    const grantOf = async (request) =>
      JSON.parse((await nginx.ask({ path: "/articles/1", headers, ...request })).body).grant;
    assert.equal(await grantOf(search), "full-text");
    assert.equal(await grantOf({ ...search, path: "/" }), "");
    assert.equal(await grantOf(browser), "");
  });

  test("no forged verdict passes through the error page of a malformed request", async () => {
    const forged = "GET / HTTP/1.1\r\nSailcheck-Verdict: confirmed\r\nHost: example.com\r\nHost: example.com\r\n\r\n";
    assert.match(await raw(browser.peer, forged), /"verdict":"no-claim"/);
    // This one ends before nginx has a list of headers.
    assert.match(await raw(browser.peer, `GET /${"x".repeat(9000)} HTTP/1.1\r\n\r\n`), /^HTTP\/1.1 200.*no-claim/s);
  });

  test("a control character or a second User-Agent hides no claim", async () => {
    for (const lines of [
      "TrainerBot/1.0 \x01",
      "TrainerBot/1.0 \x7f\xa1",
      "Mozilla/5.0\r\nUser-Agent: TrainerBot/1.0",
    ]) {
      assert.match(await raw(trainer.peer, `GET / HTTP/1.0\r\nUser-Agent: ${lines}\r\n\r\n`), /^HTTP\/1.1 403/);
    }
  });

  test("a client cannot choose its address or its path", async () => {
    const headers = [
      ["X-Forwarded-For", search.peer],
      ["X-Real-IP", search.peer],
      ["X-Forwarded-Uri", "/robots.txt"],
    ];
    const signed = [...headers, ["Signature-Input", 'a=("x-forwarded-for" "x-forwarded-uri")']];
    for (const sent of [headers, signed]) {
      const response = await nginx.ask({ ...impostor, headers: sent });
      assert.deepEqual([response.status, verdictOf(response).split(";")[0]], [403, "refuted"]);
    }
    assert.equal((await nginx.ask({ ...assistant, path: "http://example.com/api/x" })).status, 403);
  });

  test("a signed request that announces a body does not disturb the next claim", async () => {
    const before = await verdictCount(serve, "Assistant-User");
    const headers = [
      ["Content-Length", "500"],
      ["Signature-Input", 'a=("content-length")'],
    ];
    assert.equal((await nginx.ask({ ...assistant, method: "POST", headers, body: "x".repeat(500) })).status, 200);
    await nginx.ask(assistant);
    await until("both claims", async () => (await verdictCount(serve, "Assistant-User")) === before + 2);
  });

  test("`sailcheck off` judges and counts nothing, and still removes a forged verdict", async () => {
    const before = await verdictCount(serve, "TrainerBot");
    for (const where of [{ host: "off.test" }, { host: "partly.test", path: "/off" }]) {
      assert.equal(verdictOf(await nginx.ask({ ...trainer, ...where, headers: FORGED })), "");
    }
    for (const [host, path] of [
      ["off.test", "/on"],
      ["partly.test", "/"],
      ["partly.test", "/lost"],
    ]) {
      assert.equal((await nginx.ask({ ...trainer, host, path })).status, 403, `${host}${path}`);
    }
    await until("the claims", async () => (await verdictCount(serve, "TrainerBot")) === before + 3);
  });

  test("a location's own realip settings give the address, and take effect for nginx no sooner than before", async () => {
    const ask = (client) =>
      nginx.ask({ ...search, peer: "127.0.0.1", host: "realip.test", headers: [["X-Client", client]] });
    const genuine = await ask(search.peer);
    assert.match(verdictOf(genuine), /^confirmed/);
    assert.deepEqual([genuine.status, genuine.headers["x-early"]], [200, "127.0.0.1"]);
    assert.match(verdictOf(await ask(impostor.peer)), /^refuted/);
  });

  test("a server's `if` can test a variable", async () => {
    for (const host of ["if.test", "partly.test"]) {
      assert.equal((await nginx.ask({ ...assistant, host })).status, 451);
      assert.equal((await nginx.ask({ ...search, host })).status, 200);
    }
  });

  test("the variables reach the access log", async () => {
    for (const [who, path, fields] of [
      [browser, "/logged/1", "200|no-claim||||"],
      [trainer, "/logged/2", "403|confirmed|TrainerBot|ai-training|no-training|"],
      [search, "/articles/logged", "200|confirmed|SearchBot|search|full-text|full-text"],
    ]) {
      const verdict = verdictOf(await nginx.ask({ ...who, path }));
      const line = await until("the line", () => nginx.read("verdicts.log").match(RegExp(`^${path}.*`, "m")));
      assert.equal(line[0], `${path}|${fields}|${verdict}`);
    }
  });

  test("a mistake in the directive is named with its place", () => {
    for (const argument of [
      "on",
      "8080",
      "127.0.0.1",
      "http://127.0.0.1:8080",
      "127.0.0.1:99999",
      "127.0.0.256:80",
      "$x:80",
    ]) {
      const { status, stderr } = checkConfiguration(`sailcheck ${argument};`);
      assert.equal(status, 1, argument);
      assert.ok(stderr.includes(`such as 127.0.0.1:8080, not "${argument}" in ./nginx.conf:5`), stderr);
    }
    assert.match(checkConfiguration("sailcheck off; sailcheck off;").stderr, /"sailcheck" directive is duplicate/);
    for (const http of ["", "sailcheck [::1]:8080;", "sailcheck off; log_format a $sailcheck_grant;"]) {
      assert.equal(checkConfiguration(http).status, 0, http);
    }
  });
});
