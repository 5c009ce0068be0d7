// The progress bar, on the terminal that util-linux's `script` provides.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { command, program, skipUnless } from "../support/environment.mjs";
import { folder } from "./site.mjs";

const LINE = '192.0.2.1 - - [01/Dec/2026:10:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "ExampleBot"\n';

const skip = skipUnless(process.platform === "linux" && program("script"), "util-linux's script");

test("long work shows its progress, and clears it before the report", { skip, timeout: 120_000 }, async (t) => {
  execFileSync("mkfifo", [join(folder, "pipe")]);
  const terminal = spawn("script", ["-qec", '"$SAILCHECK" audit pipe --bundle bundle', "/dev/null"], {
    cwd: folder,
    env: { ...process.env, SAILCHECK: command, SHELL: "/bin/sh", TERM: "xterm", NO_COLOR: "" },
    signal: t.signal,
  });
  let screen = "";
  terminal.stdout.on("data", (chunk) => {
    screen += chunk;
  });
  const closed = once(terminal, "close");

  const pipe = await open(join(folder, "pipe"), "w");
  while (!screen.includes("B read")) {
    await pipe.write(LINE);
    await setTimeout(20, null, { signal: t.signal });
  }
  await pipe.close();

  assert.deepEqual(await closed, [0, null]);
  const afterLastClearing = screen.split("\x1b[2K").at(-1);
  assert.match(afterLastClearing, /pipe \(combined\)/);
  assert.doesNotMatch(afterLastClearing, /B read/);
});
