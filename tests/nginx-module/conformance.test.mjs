// The conformance table through the module: one nginx, with a server and a `serve` for each site.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { answered, stalled, startResolver } from "../conformance/dns/cases.mjs";
import { signed } from "../conformance/signatures/cases.mjs";
import { assertResponse, suites } from "../conformance/table.mjs";
import { startApplication } from "../proxies/news.mjs";
import { freePort, send, startServe } from "../proxies/servers.mjs";
import { skipWithoutModule, startNginx, verdictOf } from "./nginx.mjs";

// Each server adds a listener that stops it.
process.setMaxListeners(50);

describe("the conformance table", { skip: skipWithoutModule() }, () => {
  const withoutDns = [...suites, signed];
  const sites = new Map();
  let application, dns, nginx;

  before(async () => {
    application = await startApplication();
    dns = answered.skip ? undefined : await startResolver();
    for (const suite of [...withoutDns, answered, stalled].filter(({ skip }) => !skip)) {
      const flags = withoutDns.includes(suite) ? [] : ["--resolver", dns.address];
      sites.set(suite, { serve: await startServe(suite, { flags }) });
    }
    const [servers, ports] = [[], new Set()];
    for (const site of sites.values()) {
      // A port stays free until nginx starts, so it may be offered twice.
      do site.port = await freePort();
      while (ports.has(site.port));
      ports.add(site.port);
      servers.push(`server { listen 127.0.0.1:${site.port}; sailcheck 127.0.0.1:${site.serve.port};
        location / { proxy_pass http://127.0.0.1:${application.port}; } }`);
    }
    nginx = await startNginx(`set_real_ip_from 127.0.0.1; real_ip_header X-Client; ${servers.join("\n")}`);
    await nginx.logged("took a bundle", sites.size);
  });
  after(() =>
    Promise.all([nginx?.stop(), dns?.stop(), application?.stop(), ...sites.values().map(({ serve }) => serve.stop())]),
  );

  async function assertCases(suite) {
    for (const row of suite.cases) {
      const { name, ip, header, verdict, headers = [], ...request } = row;
      // nginx reads the address itself. It takes a leading zero, and its versions differ on brackets.
      const address = ip.replace(/^\[(.*:.*)\]$/, "$1").replace(/^\[[\d.]+\]$|.*\.0\d+$/, "unknown");
      const response = await send(sites.get(suite).port, { ...request, headers: [...headers, ["X-Client", address]] });
      assert.deepEqual([name, response.status, verdictOf(response)], [name, verdict.status ?? 200, header]);
      assertResponse(response, row);
    }
  }

  for (const suite of withoutDns) {
    test(`${suite.name}, with serve and then without it`, { skip: suite.skip }, async () => {
      await assertCases(suite);
      await sites.get(suite).serve.stop();
      await assertCases(suite);
    });
  }

  for (const suite of [answered, stalled]) test(suite.name, { skip: suite.skip }, () => assertCases(suite));
});
