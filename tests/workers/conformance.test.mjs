// The conformance table through the packed package, in Node and in workerd.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { signed } from "../conformance/signatures/cases.mjs";
import { describeClaim, documents, suites } from "../conformance/table.mjs";
import { asCloudflare, assertAnswer, fitsHttp, sendCase } from "../support/cases.mjs";
import { importInstalled } from "../support/package.mjs";
import { startWorkers } from "../support/workerd.mjs";
import { BROWSER, until } from "./site.mjs";

/** Runs on both runtimes, so it uses nothing but its arguments. */
function answer({ compile, lint, Verifier, verdictHeader }, { config, copies, cases, documents }) {
  if (documents) return documents.map(({ text, example }) => lint(text, { example }));
  const held = copies.map((copy) => ({ ...copy, body: Uint8Array.from(copy.body) }));
  const verifier = Verifier.fromBundle(compile(config, held).bundle);
  return cases.map(({ ip, userAgent, path, method, url, headers }) => {
    const options = url ? { method, url, headers } : { path };
    const verdict = verifier.verify(ip, userAgent, options);
    return { verdict, header: verdictHeader(verdict), explanation: verifier.explain(ip, userAgent, options) };
  });
}

const api = { ...(await importInstalled("sailcheck")), ...(await importInstalled("sailcheck/compile")) };

const site = await startWorkers({
  script: `import * as small from "sailcheck";
    import * as full from "sailcheck/compile";
    import { guard } from "sailcheck/workers";
    const echo = (request) => new Response(request.headers.get("sailcheck-verdict"));
    let guarded;
    export default { async fetch(request, env, context) {
      if (request.method !== "PUT") return guarded(request, env, context);
      guarded = guard(echo);
      return Response.json((${answer})({ ...small, ...full }, await request.json()));
    } };`,
});
after(site.stop);

const inWorkerd = async (task) => (await site.fetch("/", { method: "PUT", body: JSON.stringify(task) })).json();

const taskOf = ({ config, sources, cases }) => ({
  config,
  cases,
  copies: sources(Date.now()).map((copy) => ({ ...copy, body: [...copy.body] })),
});

for (const [runtime, run] of Object.entries({ Node: (task) => answer(api, task), workerd: inWorkerd })) {
  for (const suite of [...suites, signed]) {
    test(`Verifier in ${runtime}: ${suite.name}`, { skip: suite.skip }, async () => {
      const answers = await run(taskOf(suite));
      for (const [index, { name, verdict, header, claims }] of suite.cases.entries()) {
        const { explanation, ...found } = answers[index];
        const { claims: explained, ...explainedVerdict } = explanation;
        assert.deepEqual({ name, ...found }, { name, verdict, header });
        assert.deepEqual(explainedVerdict, verdict, name);
        if (claims) assert.deepEqual(explained.map(describeClaim), claims, name);
      }
    });
  }

  test(`lint in ${runtime}: documents`, async () => {
    const reports = await run({ documents });
    for (const [index, { name, valid, codes }] of documents.entries()) {
      assert.equal(reports[index].valid, valid, name);
      const found = reports[index].diagnostics.map(({ code }) => code);
      for (const code of codes) assert.ok(found.includes(code), `${name}: ${code} is not among ${found}`);
    }
  });
}

for (const suite of [...suites, signed]) {
  test(`guard in workerd: ${suite.name}`, { skip: suite.skip }, async () => {
    await site.kv.put("bundle", api.compile(suite.config, suite.sources(Date.now())).bundle);
    await inWorkerd({ documents: [] });
    // A loaded machine may need more time for the first read than a request waits.
    await until(
      async () => (await (await site.fetch("/", { headers: { "user-agent": BROWSER } })).text()) === "no-claim",
    );

    for (const each of suite.cases.filter(fitsHttp))
      assertAnswer(await sendCase(site.url.port, each, asCloudflare), each);
  });
}
