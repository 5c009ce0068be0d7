// What the manual points to is there.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { root } from "../support/environment.mjs";

const files = (pattern) =>
  execFileSync("git", ["ls-files", pattern], { cwd: root, encoding: "utf8" }).trim().split("\n");
const read = (file) => readFileSync(join(root, file), "utf8");
const prose = (file) => read(file).replaceAll(/^ *```[\s\S]*?^ *```/gm, "");

const anchors = (file) =>
  [...prose(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("each link leads to a file and a heading", () => {
  const broken = files("*.md").flatMap((page) =>
    [...prose(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(root, target)) || (anchor && !anchors(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});

test("the README leads to every page", () => {
  assert.deepEqual(
    files("docs/*.md").filter((page) => !read("README.md").includes(`(${page})`)),
    [],
  );
});

test("each test that the list of requirements names exists", () => {
  const sources = files("*.rs").map(read).join("");
  const named = [...read("tests/conformance/requirements.md").matchAll(/`([a-z0-9]+(?:_[a-z0-9]+){3,})`/g)].map(
    ([, name]) => name,
  );
  assert.ok(named.length > 20);
  assert.deepEqual(
    named.filter((name) => !sources.includes(`fn ${name}(`)),
    [],
  );
});

test("each ruling that the conformance table cites is in the manual", () => {
  const cited = [
    ...files("tests/conformance/*.toml")
      .filter((file) => !file.includes("/dns/"))
      .map(read)
      .join("")
      .matchAll(/rule = "([a-z ]+)"/g),
  ];
  assert.ok(cited.length > 100);
  // Lists, rules and robots.txt have pages of their own.
  const rulings = `${read("docs/reference/conformance.md")}${read("docs/reference/verdicts.md")}| lists | rules | robots |`;
  assert.deepEqual(
    cited.map(([, rule]) => rule).filter((rule) => !rulings.includes(`| ${rule} |`)),
    [],
  );
});
