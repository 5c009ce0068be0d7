// What a rate limit costs through `/verify`, and what a flood of networks takes. wrk and the servers share the cores.

import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { serving } from "../../tests/limits/site.mjs";
import { skipWithout, startStore } from "../../tests/limits/stores.mjs";
import { program, scratch, skipUnless } from "../../tests/support/environment.mjs";
import { atLeast, atMost, printHead, printRow, quick, race, ratio, show } from "../js/report.ts";
import { asCrawler, CONFIG, CpuTimes, Servers, wrk } from "./limited.ts";

const ROUNDS = 7;

/** Each request comes from another /48. It ends when that many have been answered. */
const floodScript = (networks: number) => `
  local sent, answered = 0, 0
  function request()
    sent = sent + 1
    wrk.headers["X-Forwarded-For"] = string.format("2a00:%x:%x::1", math.floor(sent / 65536), sent % 65536)
    return wrk.format()
  end
  function response()
    answered = answered + 1
    if answered == ${networks} then os.exit(0) end
  end`;

async function main(file: string): Promise<void> {
  const servers = new Servers();
  const alone = await serving(servers, { config: CONFIG, file });
  const shared = await serving(servers, { config: CONFIG, file, store: await startStore(servers, "redis") });
  const url = ({ port }: { port: number }) => `http://127.0.0.1:${port}/verify`;
  const cpu = new CpuTimes();
  const { free, memory, redis } = await race(ROUNDS, {
    free: () => cpu.measure("free", alone.child.pid, url(alone), asCrawler("FreeBot")),
    memory: () => cpu.measure("memory", alone.child.pid, url(alone), asCrawler("LimitedBot")),
    redis: () => cpu.measure("redis", shared.child.pid, url(shared), asCrawler("LimitedBot")),
  });
  const late = `${await shared.fallbacks()} of ${await shared.metric(/counts_total/)} fell back`;
  const columns = ["Crawler", "CPU µs in serve", "Requests a second", "Against no limit", "Target"];
  printHead("A rate limit through /verify", columns);
  printRow("Without a limit", show(cpu.of("free"), 1), show(free), "", "");
  printRow("Counted in memory", show(cpu.of("memory"), 1), show(memory), ...atLeast(ratio(memory, free).median, 0.9));
  printRow(`Counted in Redis (${late})`, show(cpu.of("redis"), 1), show(redis), show(ratio(redis, free), 2), "");

  const megabytes = () =>
    Number(readFileSync(`/proc/${alone.child.pid}/status`, "utf8").match(/VmHWM:\s+(\d+)/)?.[1]) * 1.024e-3;
  const [before, networks, script] = [megabytes(), quick ? 1000 : 1e6, join(scratch(), "flood.lua")];
  writeFileSync(script, floodScript(networks));
  await wrk(url(alone), asCrawler("FloodBot"), ["-d600s", "-s", script]);
  if ((await alone.metric(/requests_total.*FloodBot/)) < networks) throw new Error("the flood ended early");
  printHead("The memory of serve's counters", ["Networks", "Added to its peak, in MB", "Target"]);
  printRow(String(networks), ...atMost(megabytes() - before, 20));
  await servers.stop();
}

const skip = skipWithout("redis") || skipUnless(program("wrk"), "wrk");
if (skip) console.error(`The benchmark of limits is skipped: ${skip}.`);
else await main(resolve(String(process.argv[2])));
