// The manifests in examples/istio and the filter's image. No cluster runs here: docs/platforms/istio.md says what this shows.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { BlockList, isIPv6 } from "node:net";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gunzipSync } from "node:zlib";
import Ajv from "ajv/dist/2020.js";
import { parseAllDocuments } from "yaml";
import { command, root, scratch, skipUnless } from "../support/environment.mjs";
import {
  cluster,
  filterModule,
  listener,
  sailcheckFilter,
  skipWithoutEnvoy,
  startEnvoy,
  until,
} from "../support/envoy.mjs";
import { BROWSER, CONFIRMED, compile, GENUINE, makeBundle, plainly, startBundleServer } from "./bundles.mjs";
import { FORGED, sendOverHttp2 } from "./clients.mjs";
import { startServe } from "./serve.mjs";

const folder = join(root, "examples/istio");
const manifests = readdirSync(folder)
  .filter((name) => name.endsWith(".yaml"))
  .flatMap((name) => parseAllDocuments(readFileSync(join(folder, name), "utf8")).map((document) => document.toJS()));
const isValkeys = ({ metadata }) => metadata.name === "valkey";
const byKind = (some) => Object.fromEntries(some.map((manifest) => [manifest.kind, manifest]));
const [resources, valkey] = [byKind(manifests.filter((it) => !isValkeys(it))), byKind(manifests.filter(isValkeys))];
const { WasmPlugin, TrafficExtension, EnvoyFilter, Service, StatefulSet, ConfigMap, NetworkPolicy } = resources;

const schemas = process.env.ISTIO_SCHEMAS ?? "";

describe("the schemas", {
  skip: skipUnless(existsSync(schemas), "The file of schemas that `make test-envoy` writes"),
}, () => {
  /** A cluster would drop a misspelt key, so here it is a fault. */
  const closed = (_, value) =>
    value?.type === "object" && value.properties ? { additionalProperties: false, ...value } : value;
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const all = existsSync(schemas) && JSON.parse(readFileSync(schemas, "utf8"), closed);
  const faults = (manifest) => (ajv.validate(all[manifest.kind], manifest) ? [] : ajv.errors);

  for (const manifest of manifests) test(`admit the ${manifest.kind}`, () => assert.deepEqual(faults(manifest), []));

  test("refuse a wrong key and a wrong value", () => {
    for (const manifest of [WasmPlugin, TrafficExtension]) {
      for (const [right, wrong] of [
        ["failStrategy", "failurePolicy"],
        ["FAIL_OPEN", "FAIL_CLOSED"],
      ]) {
        assert.notDeepEqual(faults(JSON.parse(JSON.stringify(manifest).replace(right, wrong))), []);
      }
    }
  });
});

test("both resources say the same, and fail open", () => {
  const { wasm, ...placement } = TrafficExtension.spec;
  assert.deepEqual({ ...placement, ...wasm }, WasmPlugin.spec);
  assert.equal(wasm.failStrategy, "FAIL_OPEN");
  assert.deepEqual(EnvoyFilter.spec.workloadSelector.labels, placement.selector.matchLabels);
});

test("in Envoy, the plug-in polls the Service's cluster, and the patch strips a forged verdict without it", {
  skip: skipWithoutEnvoy(),
}, async (t) => {
  const server = await startBundleServer(plainly(makeBundle()));
  t.after(server.stop);
  const { name, namespace } = Service.metadata;
  const [{ typed_config: patch }, first] = EnvoyFilter.spec.configPatches.map((it) => it.patch.value);
  const envoy = await startEnvoy({
    clusters: [cluster(`outbound|${Service.spec.ports[0].port}||${name}.${namespace}.svc.cluster.local`, server.port)],
    listeners: [
      listener("whole", [first, sailcheckFilter(WasmPlugin.spec.pluginConfig)], patch),
      listener("patched", [first], patch),
      listener("bare", []),
    ],
  });
  t.after(envoy.stop);

  await envoy.untilVerdict({ ...GENUINE, to: "whole" }, CONFIRMED);
  for (const forged of [{ headers: FORGED }, { trailers: FORGED }]) {
    const seen = async (to) => (await sendOverHttp2(envoy.ports[to], { ...BROWSER, ...forged })).verdict;
    assert.deepEqual([await seen("whole"), await seen("patched")], ["no-claim", ""]);
    assert.match(await seen("bare"), /^confirmed/);
  }
});

test("the probes ask for paths that `serve` answers", async (t) => {
  const [{ readinessProbe, livenessProbe }] = StatefulSet.spec.template.spec.containers;
  assert.equal(readinessProbe.httpGet.path, "/readyz");
  const config = join(scratch(), "sailcheck.toml");
  writeFileSync(config, 'names = [{ origin = "https://example.com", services = ["ExampleBot"] }]');
  const server = await startServe(config);
  t.after(server.stop);
  for (const { httpGet } of [readinessProbe, livenessProbe]) {
    await until(httpGet.path, async () => (await server.status(httpGet.path)) === 200);
  }
});

/** Whether one of a policy's rules admits a peer, by the meaning that the Kubernetes API gives them. Nothing is dialled. */
function admits(rules, { address, namespace, labels, port, protocol = "TCP" }) {
  const family = (text) => (isIPv6(text) ? "ipv6" : "ipv4");
  function holds(prefix) {
    const [[network, length], list] = [prefix.split("/"), new BlockList()];
    list.addSubnet(network, Number(length), family(network));
    return list.check(address, family(address));
  }
  const selects = ({ matchLabels = {} } = {}, all) => Object.entries(matchLabels).every(([key, it]) => all[key] === it);
  const isPeer = ({ ipBlock, namespaceSelector, podSelector }) =>
    ipBlock
      ? address && holds(ipBlock.cidr) && !ipBlock.except?.some(holds)
      : namespace &&
        selects(namespaceSelector, { "kubernetes.io/metadata.name": namespace }) &&
        selects(podSelector, labels);
  const isPort = (rule) => rule.port === port && (rule.protocol ?? "TCP") === protocol;
  return rules.some(({ from, to, ports }) => ports.some(isPort) && ((from ?? to)?.some(isPeer) ?? true));
}

test("the network policy lets DNS, NAT64 and Prometheus through, and no private address", () => {
  const { ingress, egress } = NetworkPolicy.spec;
  const pod = (namespace, labels) => ({ namespace, labels, port: 8080 });
  for (const [rules, peer, expected] of [
    [ingress, pod("istio-system", WasmPlugin.spec.selector.matchLabels), true],
    [ingress, pod("monitoring", { "app.kubernetes.io/name": "prometheus" }), true],
    [ingress, pod("shop", { istio: "ingressgateway" }), false],
    [egress, { ...pod("kube-system", { "k8s-app": "kube-dns" }), port: 53, protocol: "UDP" }, true],
    [egress, { address: "169.254.20.10", port: 53, protocol: "UDP" }, true],
    [egress, { address: "10.96.0.10", port: 53 }, true],
    [egress, { address: "2001:db8::1", port: 443 }, true],
    [egress, { address: "192.0.2.1", port: 22 }, false],
  ]) {
    assert.equal(admits(rules, peer), expected, JSON.stringify(peer));
  }
  const open = ["9.255.255.255", "11.0.0.0", "100.128.0.0", "169.255.0.0", "172.32.0.0", "192.169.0.0"];
  const closed = ["10.255.255.255", "100.127.255.255", "169.254.255.255", "172.31.255.255", "192.168.255.255"];
  for (const address of [...open, ...closed]) {
    for (const prefix of ["", "64:ff9b::"]) {
      assert.equal(admits(egress, { address: prefix + address, port: 443 }), open.includes(address), prefix + address);
    }
  }
});

test("the replicas reach Valkey by its Service, and nobody else does", () => {
  const [{ metadata, spec }, { template, replicas }] = [valkey.Service, StatefulSet.spec];
  const [{ port }] = spec.ports;
  const url = `redis://${metadata.name}.${metadata.namespace}.svc.cluster.local:${port}`;
  assert.ok(replicas > 1 && template.spec.containers[0].args.includes(`--redis=${url}`));
  assert.deepEqual(spec.selector, valkey.Deployment.spec.template.metadata.labels);
  const pod = (labels) => ({ namespace: "sailcheck", labels, port });
  assert.ok(admits(NetworkPolicy.spec.egress, pod(spec.selector)));
  assert.ok(admits(valkey.NetworkPolicy.spec.ingress, pod(template.metadata.labels)));
  assert.ok(!admits(valkey.NetworkPolicy.spec.ingress, pod(WasmPlugin.spec.selector.matchLabels)));
});

test("the command takes the StatefulSet's arguments and the ConfigMap's configuration", () => {
  const [{ args }] = StatefulSet.spec.template.spec.containers;
  assert.match(execFileSync(command, [...args, "--help"], { encoding: "utf8" }), /--listen/);

  const config = join(scratch(), "sailcheck.toml");
  writeFileSync(config, ConfigMap.data["sailcheck.toml"]);
  assert.match(compile(config).toString("latin1"), /Googlebot/);
});

test("the image's one layer holds the module as plugin.wasm, and equal modules give equal images", {
  skip: skipUnless(existsSync(filterModule), filterModule),
}, () => {
  const [image, again] = [scratch(), scratch()];
  for (const out of [image, again])
    execFileSync(process.execPath, [join(root, "tools/filter/image.ts"), filterModule, out]);
  const digestOf = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
  function blob({ digest, size }) {
    const bytes = readFileSync(join(image, "blobs", ...digest.split(":")));
    assert.deepEqual([digestOf(bytes), bytes.length], [digest, size]);
    return bytes;
  }
  const [index, indexAgain] = [image, again].map((out) => JSON.parse(readFileSync(join(out, "index.json"))));
  assert.deepEqual(index, indexAgain);
  assert.ok(WasmPlugin.spec.url.endsWith(`:${index.manifests[0].annotations["org.opencontainers.image.ref.name"]}`));

  const { config, layers } = JSON.parse(blob(index.manifests[0]));
  assert.deepEqual(
    layers.map((layer) => layer.mediaType),
    ["application/vnd.oci.image.layer.v1.tar+gzip"],
  );
  const input = blob(layers[0]);
  assert.deepEqual(JSON.parse(blob(config)).rootfs.diff_ids, [digestOf(gunzipSync(input))]);
  assert.ok(execFileSync("tar", ["-xzOf", "-", "plugin.wasm"], { input }).equals(readFileSync(filterModule)));
});
