// Signed requests and their verdicts, for every front end. They are signed on import, and last an hour.

import { headerOf } from "../table.mjs";
import { makeSigner } from "./signer.mjs";
import { IN, OUT, services, signers, site } from "./site.mjs";

const BROWSER = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";

const { agent, scraper, listed, sail } = signers;
const stranger = makeSigner("https://stranger.example");

const by = (signer, options) => (request) => signer.byHand(request, options);
const byPackage = (signer, components) => (request) => signer.byPackage(request, components);
const covering = (...covers) => by(agent, { covers });
/** Signs another request than the one that is sent. */
const other = (change, sign) => (request) => sign({ ...request, ...change });
const both = (first, second) => (request) => [first, second].flatMap((sign) => sign(request));

const naming = (value) => () => [["signature-agent", value]];
/** The last letter of a signature has four bits to spare, and the next in the alphabet sets one of them. */
const withPaddingBit = (sign) => (request) =>
  sign(request).map(([name, value]) => [
    name,
    value.replace(/.(?===:$)/, (last) => String.fromCharCode(last.charCodeAt(0) + 1)),
  ]);

const signedBy = (service) => ({ signature: "verified", signer: services[service].origin });
const signedAs = (service) => ({ outcome: "confirmed", service, evidence: "signature", ...signedBy(service) });
const AGENT = signedAs("Example-Agent");
const NAMED_AGENT = { outcome: "unconfirmed", service: "Example-Agent" };
const INVALID = { signature: "invalid" };
const UNVERIFIED = { signature: "unverified" };
const SCRAPER_REJECTED = { outcome: "unconfirmed", service: "Scrapey", rule: "no-training", action: "reject" };
const LISTED = { outcome: "confirmed", service: "ListedBot", evidence: "address" };
const UNLISTED = { outcome: "refuted", service: "ListedBot", reasons: ["assumed-exhaustive"], action: "reject" };

const listedBot = { userAgent: "ListedBot/1.0" };
const sailBot = { userAgent: "SailBot/1.0" };
const article = { path: "/articles/1" };

/** A name, the way of signing, the verdict, and how the request differs from a browser's `GET /` from OUT. */
const rows = [
  ["no signature", () => [], {}],
  ["Cloudflare's package", byPackage(agent), AGENT],
  [
    "Cloudflare's package, over the method and the path",
    byPackage(agent, ["@authority", "@method", "@path", "signature-agent"]),
    AGENT,
    { method: "POST", path: "/a/b?c=d" },
  ],
  ["the agent in a dictionary", by(agent), AGENT],
  ["the agent as a string", by(agent, { spelling: "string" }), AGENT],
  ["the agent without quotes", by(agent, { spelling: "bare" }), AGENT],
  ["a key by its kid", by(agent, { keyid: "short" }), AGENT],
  ["the target as sent", covering("@target-uri", "@scheme", "@path", "@query"), AGENT, { path: "/%7Ea//b?c=%2f&d" }],
  ["an empty query", covering("@target-uri"), AGENT, { path: "/a?" }],
  [
    "a field of two lines",
    covering("@authority", "x-part"),
    AGENT,
    {
      headers: [
        ["x-part", "a"],
        ["x-part", "b"],
      ],
    },
  ],
  ["a host below a wildcard", by(agent), AGENT, { host: "www.example.com" }],
  ["a proxy rewrote Host", other({ url: "https://example.com/" }, by(agent)), AGENT, { host: "app.internal:8080" }],

  ["its second service is claimed", by(agent), signedAs("Example-Reader"), { userAgent: "Example-Reader/1.0" }],
  ["it outweighs a list", byPackage(listed), signedAs("ListedBot"), listedBot],
  [
    "it does not outweigh a SAIL document",
    by(sail),
    { outcome: "refuted", service: "SailBot", reasons: ["exhaustive"], action: "reject", ...signedBy("SailBot") },
    sailBot,
  ],
  ["another signer leaves a refutation", by(agent), { ...UNLISTED, ...signedBy("Example-Agent") }, listedBot],
  [
    "another signer leaves a confirmation",
    by(agent),
    { ...LISTED, ...signedBy("Example-Agent") },
    { ...listedBot, ip: IN },
  ],
  ["a bad one leaves a confirmation", by(listed, { age: 7200 }), { ...LISTED, ...INVALID }, { ...listedBot, ip: IN }],
  ["a bad one leaves a refutation", by(listed, { age: 7200 }), { ...UNLISTED, ...INVALID }, listedBot],
  ["a good one after a bad one", both(by(stranger), by(agent, { label: "b" })), AGENT],
  ["the claimed service's among two", both(by(agent), by(listed, { label: "b" })), signedAs("ListedBot"), listedBot],

  ["only its name in Signature-Agent", naming(`"${agent.agent}"`), NAMED_AGENT, article],
  ["a malformed Signature-Agent", naming(`a=1, B=("${scraper.agent.toUpperCase()}:443/";x`), SCRAPER_REJECTED],
  ["a rejected agent beside a confirmed name", naming(scraper.agent), SCRAPER_REJECTED, { ...listedBot, ip: IN }],
  ["a named agent leaves a confirmation", naming(agent.agent), LISTED, { ...listedBot, ip: IN }],
  ["padding bits in the signature", withPaddingBit(by(agent)), AGENT],

  ["a rule grants", byPackage(agent), { ...AGENT, rule: "full-text" }, article],
  [
    "a rule rejects a path",
    byPackage(agent),
    { ...AGENT, rule: "no-checkout", action: "reject" },
    { path: "/checkout" },
  ],
  ["a rule rejects a category", by(scraper), { ...signedAs("Scrapey"), rule: "no-training", action: "reject" }],
];

/** None of these earns a grant. Those that name the agent are still its claims, so a rule that rejects it holds. */
const elsewhere = { url: "https://other.example/" };
const worthless = [
  ["another site's, under its Host", by(agent), UNVERIFIED, { host: "other.example" }],
  ["another site's, under our Host", other(elsewhere, by(agent)), INVALID],
  [
    "another site's, with a forwarded host",
    other(elsewhere, by(agent)),
    INVALID,
    { headers: [["forwarded", "host=other.example"]] },
  ],
  ["another path's", other({ url: "https://example.com/other" }, covering("@authority", "@path")), INVALID],
  ["another method's", other({ method: "POST" }, covering("@authority", "@method")), INVALID],
  ["expired", by(agent, { age: 7200 }), INVALID],
  ["created in the future", by(agent, { age: -7200 }), INVALID],
  ["lasting over a day", by(agent, { lifetime: 86401 }), INVALID],
  ["for no site", covering("@method"), INVALID],
  ["an unknown key", by(stranger, { as: agent.agent }), UNVERIFIED],
  ["an unknown signer", byPackage(stranger), UNVERIFIED],
  ["one operator's under another's name", by(scraper, { as: agent.agent }), UNVERIFIED],
  ["one operator's under another's name and kid", by(scraper, { as: agent.agent, keyid: "short" }), INVALID],
  ["for another purpose", by(agent, { tag: "payment" }), {}],
  ["unparsable", () => [["signature-input", 'sig1=(;tag="web-bot-auth"']], INVALID],
].flatMap(([name, sign, verdict, request]) =>
  [article.path, "/checkout"].map((path) => {
    const rejection = path === "/checkout" && { rule: "no-checkout", action: "reject" };
    const claim = !["an unknown signer", "unparsable"].includes(name) && { ...NAMED_AGENT, ...rejection };
    return [`${name}, for ${path}`, sign, { ...claim, ...verdict }, { ...request, path }];
  }),
);

const NO_CLAIM = {
  outcome: "no-claim",
  origin: null,
  service: null,
  category: null,
  reasons: [],
  mention: false,
  action: "allow",
  evidence: null,
  rule: null,
  signature: null,
  signer: null,
  observed: null,
};

async function makeCase([name, sign, expected, request = {}]) {
  const { ip = OUT, userAgent = BROWSER, method = "GET", host = "example.com", path = "/", headers = [] } = request;
  const url = `https://${host}${path}`;
  const verdict = { ...NO_CLAIM, ...services[expected.service], ...expected, status: expected.action ? 403 : null };
  return {
    name,
    ip,
    userAgent,
    method,
    url,
    host,
    path,
    headers: [...headers, ...(await sign({ method, url, headers }))],
    verdict,
    header: headerOf(verdict),
    granted: verdict.rule === "full-text",
  };
}

/** The site, with its `cases`. A case's `headers` are pairs, and hold neither `Host` nor `User-Agent`. */
export const signed = { ...site, cases: await Promise.all([...rows, ...worthless].map(makeCase)) };
