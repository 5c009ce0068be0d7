// A made-up week of a news site: its configuration and its log. Every address is one for documentation.

import { writeFileSync } from "node:fs";
import { join } from "node:path";

export const NOW = "2026-12-08T00:00:00Z";

const HOUR = 3_600_000;
const START = Date.parse(NOW) - 7 * 24 * HOUR;
const BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";

/** Name, origin, category, requests and impostors. Those with impostors have complete lists. */
const CRAWLERS = [
  ["Googlebot", "www.google.com", "search", 9400, 1900],
  ["bingbot", "www.bing.com", "search", 4100, 420],
  ["Applebot", "www.apple.com", "search", 1300, 35],
  ["GPTBot", "openai.com", "ai-training", 5200, 260],
  ["ClaudeBot", "www.anthropic.com", "ai-training", 3900, 0],
  ["CCBot", "commoncrawl.org", "ai-training", 800, 0],
  ["OAI-SearchBot", "openai.com", "ai-search", 1700, 0],
  ["PerplexityBot", "www.perplexity.ai", "ai-search", 1100, 0],
  ["ChatGPT-User", "openai.com", "ai-user", 2300, 90],
  ["AhrefsBot", "ahrefs.com", "seo", 2600, 0],
  ["TelegramBot", "telegram.org", "preview", 700, 0],
  ["UptimeRobot", "uptimerobot.com", "monitor", 670, 0],
];

const RULES = `
  [[robots]]
  file = "robots.txt"

  [[names]]
  origin = "www.bytedance.com"
  services = ["Bytespider"]
  category = "ai-training"

  [[rules]]
  name = "no-training"
  categories = ["ai-training"]
  action = "reject"

  [[rules]]
  name = "no-agents-in-checkout"
  categories = ["ai-user"]
  paths = ["/api/*", "/subscribe*"]
  action = "reject"

  [[rules]]
  name = "slow-down"
  categories = ["seo"]
  action = "limit"
  rate = "12/hour"

  [[rules]]
  name = "full-text"
  categories = ["search"]
  paths = ["/articles/*"]
  action = "grant"`;

/** Writes `sailcheck.toml`, its lists, `robots.txt` and `access.log`, the same each time. */
export function writeWeek(folder) {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const skewed = (count) => Math.floor(count * random() ** 3);
  const one = (choices) => choices[skewed(choices.length)];
  const anyTime = () => {
    const hours = random() * 7 * 24;
    return random() < 0.7 - 0.3 * Math.cos((hours / 12) * Math.PI) ? hours : anyTime();
  };
  const burst = (hour, share) => () => (random() < share ? hour + 9 * random() ** 2 : anyTime());
  const page = () =>
    one([
      `/articles/${4000 + skewed(900)}`,
      `/topics/${skewed(40)}`,
      "/",
      "/api/search",
      "/sitemap.xml",
      "/robots.txt",
    ]);
  const probe = () => one(["/wp-login.php", `/articles/${4000 + skewed(900)}`, "/.env", "/xmlrpc.php"]);
  const stranger = (networks) => () => `3fff:0:${skewed(networks).toString(16)}::1`;

  const lines = [];
  function visit(
    count,
    userAgent,
    address,
    { when = anyTime, path = page, bytes = 90_000, status = 200, referrer = "-" } = {},
  ) {
    for (let left = Math.round(count * (1 + random() / 20)); left > 0; left--) {
      const time = START + when() * HOUR;
      const [, day, month, year, clock] = new Date(time).toUTCString().split(" ");
      const request = `"GET ${path()} HTTP/1.1" ${status} ${Math.round(bytes * (0.5 + random()))}`;
      lines.push([
        time,
        `${address()} - - [${day}/${month}/${year}:${clock} +0000] ${request} "${referrer}" "${userAgent}"\n`,
      ]);
    }
  }
  const lists = CRAWLERS.map(([name, origin, category, requests, impostors], place) => {
    const header = `Mozilla/5.0 (compatible; ${name}/1.0)`;
    visit(requests, header, () => `2001:db8:${place}::${1 + skewed(99)}`, {
      when: burst(62, name === "GPTBot" ? 0.4 : 0),
    });
    visit(impostors, header, stranger(impostors / 3), { when: burst(122, 0.45), path: probe, bytes: 9000 });
    writeFileSync(join(folder, `${name}.txt`), `2001:db8:${place}::/48\n`);
    return `{ origin = "${origin}", services = ["${name}"], category = "${category}", files = ["${name}.txt"], received = ${NOW}, exhaustive = ${impostors > 0} }`;
  });
  visit(80_000, BROWSER, stranger(60_000));
  visit(2800, "Mozilla/5.0 (compatible; Bytespider)", stranger(12));
  visit(140, "Mozilla/5.0 (compatible; ClaudeBot/1.0)", stranger(30));
  visit(900, "Mozilla/5.0 (compatible; GoogleOther)", stranger(2));
  visit(1200, "Reader/1.0 (like Googlebot; +https://reader.example/)", stranger(900));
  visit(450, "NewsCrawler/0.3 (+https://crawler.example/about)", stranger(1));
  visit(700, "python-requests/2.32.3", stranger(5));
  visit(6000, BROWSER, stranger(60_000), { referrer: "https://www.google.com/" });
  visit(90, BROWSER, stranger(60_000), { referrer: "https://chatgpt.com/" });
  visit(40, "TelegramBot", () => "2001:db8:10::1", { when: burst(100, 1), status: 403, bytes: 200 });

  writeFileSync(join(folder, "robots.txt"), "User-agent: Bytespider\nUser-agent: AhrefsBot\nDisallow: /api/\n");
  const policy = 'policy.exempt_paths = ["/robots.txt"]';
  writeFileSync(join(folder, "sailcheck.toml"), `example = true\n${policy}\nlists = [${lists.join(",\n")}]\n${RULES}`);
  lines.sort(([one], [other]) => one - other);
  writeFileSync(join(folder, "access.log"), lines.map(([, line]) => line).join(""));
}
