// The conformance table through Envoy: one proxy, with a listener and a plug-in for each site.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { suites } from "../conformance/table.mjs";
import { scratch } from "../support/environment.mjs";
import { listener, sailcheckFilter, skipWithoutEnvoy, startEnvoy } from "../support/envoy.mjs";
import { compile, inline } from "./bundles.mjs";

/** A balancer writes a bare address, and Envoy adds the brackets and the port. Malformed text is sent as it is. */
const forwarded = (ip) => ip.replace(/:443$/, "").replace(/^\[(.*:.*)\]$/, "$1");

describe("the conformance table", { skip: skipWithoutEnvoy() }, () => {
  let envoy;
  before(async () => {
    const plugin = (suite) => inline(compile(suite.writeSite(scratch(), Date.now())));
    const present = suites.filter((suite) => !suite.skip);
    envoy = await startEnvoy({ listeners: present.map((it) => listener(it.name, [sailcheckFilter(plugin(it))])) });
  });
  after(() => envoy?.stop());

  for (const suite of suites) {
    test(suite.name, { skip: suite.skip }, async () => {
      for (const { name, ip, userAgent, path, header, verdict } of suite.cases) {
        const request = { to: suite.name, ip: forwarded(ip), userAgent: Buffer.from(userAgent, "latin1"), path };
        const answer = await envoy.request(request);
        assert.deepEqual(
          [name, answer.verdict, answer.status],
          [name, header, verdict.action === "reject" ? 403 : 200],
        );
      }
    });
  }
});
