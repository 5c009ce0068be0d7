// The Debian package, packed as `make deb` does but with the tests' build of the command.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import manifest from "../../package.json" with { type: "json" };
import { command, program, root, scratch, skipUnless } from "../support/environment.mjs";
import { checkConfiguration, modulePath, skipWithoutModule } from "./nginx.mjs";

const skip = skipWithoutModule() || skipUnless(program("dpkg-shlibdeps"), "dpkg-dev");

test("the package holds the command, the unit and the module, and depends on this nginx", { skip }, () => {
  const env = { ...process.env, DPKG_DEB_COMPRESSOR_TYPE: "none" };
  const run = (file, ...args) => execFileSync(file, args, { encoding: "utf8", env }).trim();
  const [folder, headers] = [scratch(), resolve(command, "../../nginx/source")];
  const file = run(join(root, "tools/deb/build.sh"), command, modulePath, headers, folder);
  run("dpkg-deb", "--extract", file, folder);

  assert.equal(run(join(folder, "usr/bin/sailcheck"), "--version"), `sailcheck ${manifest.version}`);
  const unit = readFileSync(join(folder, "usr/lib/systemd/system/sailcheck.service"), "utf8");
  assert.match(unit, /^ExecStart=\/usr\/bin\/sailcheck serve /m);
  const library = join(folder, "usr/lib/nginx/modules/ngx_http_sailcheck_module.so");
  assert.equal(checkConfiguration("sailcheck off;", { library }).status, 0);

  const bounds = [...run("dpkg-deb", "--field", file, "Depends").matchAll(/nginx \((\S+) (\S+)\)/g)];
  const admits = (version) =>
    bounds.every(([, relation, bound]) => {
      try {
        return run("dpkg", "--compare-versions", version, relation, bound) === "";
      } catch {
        return false;
      }
    });
  const installed = run("dpkg-query", "--show", "nginx").split("\t")[1];
  const next = installed.replace(/\d+(?=-)/, (patch) => Number(patch) + 1);
  assert.deepEqual([installed, `${installed}+security1`, next, "1.18.0-1"].map(admits), [true, true, false, false]);
});
