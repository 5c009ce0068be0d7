// Seeded random sequences of actions on the explorer's state. No setting may pass from one operator to another,
// and none may be lost between two versions of one operator's document.

import assert from "node:assert/strict";
import { test } from "node:test";
import { examples, stateOf } from "../../js/explorer/src/examples.ts";
import { serviceNames } from "../../js/explorer/src/services.ts";
import { loadSession, saveSession } from "../../js/explorer/src/session.ts";
import * as actions from "../../js/explorer/src/state.ts";

const encode = (text) => new TextEncoder().encode(text);
const decode = (bytes) => new TextDecoder().decode(bytes);

/** The operator whose text this is, or `undefined` for an example or a blank text. */
const operatorOf = (bytes) => decode(bytes).match(/# operator (\w+)/)?.[1];

/** Every operator uses the same set name and prefix, so only the service tells them apart. */
const layouts = [
  (name) => `[[prefix_sets]]\nname = "crawl"\nipv4_prefixes = ["11.0.0.0/8"]\n[[services]]\nname = "${name}"\n`,
  (name) =>
    `services = [\n  # name = "crawl"\n  { name = '${name.toUpperCase()}' }]\nprefix_sets = [{ name = "crawl" }]`,
  (name) => `[[ "services" ]]\r\nprefix_sets = ["crawl"]\r\n"name"="${name}"\r\nnot TOML [`,
];

function randomFrom(seed) {
  let value = seed;
  return (choices) => {
    value = (Math.imul(value, 1_664_525) + 1_013_904_223) >>> 0;
    return choices[Math.floor((value / 2 ** 32) * choices.length)];
  };
}

/**
 * What the user would expect, written without the state's own fields. `draft` has the settings that the user made for
 * the last operator's document. `nextOrigin` was typed while there was no such document in the editor.
 */
const nothingExpected = { draft: undefined, nextOrigin: undefined };

function run(seed) {
  const pick = randomFrom(seed);
  let [state, expected, serial] = [stateOf(examples[0]), nothingExpected, 0];
  const history = [];
  const textOf = (operator) => encode(`# operator ${operator} ${serial++}\n${pick(layouts)(`${operator}-bot`)}`);
  const anyOperator = () => pick(["alpha", "beta", "gamma"]);
  const hasDraft = () => operatorOf(state.document) !== undefined;
  const expectDraft = (settings) => {
    expected = { ...expected, draft: { ...expected.draft, ...settings } };
  };
  const arrive = (next, given = {}) => {
    const [operator, { draft, nextOrigin }] = [operatorOf(next.document), expected];
    const kept = draft?.operator === operator ? draft : { operator, origin: "", exampleMode: false };
    expected = { draft: { ...kept, origin: nextOrigin ?? kept.origin, ...given } };
    assert.equal(operatorOf(next.old.text), operator, "the old version is this operator's");
    assert.deepEqual([decode(next.converter.list), next.converter.services], ["", ""], "the converter is empty");
    return next;
  };

  const steps = {
    paste() {
      const next = arrive(actions.replaceDocument(state, textOf(anyOperator()), "pasted"));
      const isNewVersion = state.old && operatorOf(state.old.text) === operatorOf(next.document);
      if (isNewVersion) assert.equal(next.old, state.old, "the old version stays");
      return next;
    },
    load() {
      const operator = anyOperator();
      const origin = `https://${operator}.example`;
      const next = arrive(actions.loadDocument(state, textOf(operator), origin), { origin, exampleMode: false });
      assert.ok(next.old.isChosen || next.old.text === next.document);
      return next;
    },
    convert() {
      const next = actions.finishConversion(state, textOf(anyOperator()));
      return arrive(next, state.converter.exampleMode ? { exampleMode: true } : {});
    },
    clear: () => actions.replaceDocument(state, encode(pick(["", "x"]))),
    example() {
      expected = nothingExpected;
      return stateOf(pick(examples));
    },
    edit: () => (hasDraft() ? actions.editDocument(state, textOf(operatorOf(state.document))) : undefined),
    typeOrigin() {
      const origin = `https://${serial++}.example`;
      if (hasDraft()) expectDraft({ origin });
      else expected = { ...expected, nextOrigin: origin };
      return actions.choose(state, { origin });
    },
    toggleExampleMode() {
      if (hasDraft()) expectDraft({ exampleMode: !state.exampleMode });
      return actions.choose(state, { exampleMode: !state.exampleMode });
    },
    chooseOld: () => actions.chooseOld(state, textOf(anyOperator()), "chosen"),
    dropInvalidOld: () => (state.old?.isChosen ? undefined : actions.dropOld(state)),
    typeRequest: () => actions.choose(state, { request: { address: `11.0.0.${serial++}`, userAgent: "typed" } }),
    sample: () => actions.trySample(state, { address: `11.0.0.${serial++}`, userAgent: "sample" }),
    moveClock: () => ({ ...state, timeStep: 50 }),
    switchTab: () => actions.choose(state, { tab: pick(["diagrams", "comparison"]) }),
    giveList() {
      const next = actions.replaceList(state, encode(`11.0.0.${serial++}`));
      const { services, labels, exhaustive, exampleMode } = next.converter;
      const isTypedAhead = state.converter.isOpen && state.converter.list.length === 0;
      if (!isTypedAhead) assert.deepEqual([services, labels, exhaustive, exampleMode], ["", "", false, false]);
      return next;
    },
    fillConverter: () =>
      actions.editForm(state, {
        isOpen: true,
        services: "Bot",
        labels: "*",
        exhaustive: true,
        exampleMode: pick([true, false]),
      }),
    cancelConverter: () => actions.editForm(state, { isOpen: false }),
  };

  const taken = [];
  try {
    for (let count = 0; count < 40; count++) {
      const name = pick([...Object.keys(steps), "paste", "clear", "undo", "reload"]);
      taken.push(name);
      if (name === "undo") {
        [state, expected] = history.pop() ?? [state, expected];
      } else if (name === "reload") {
        assert.ok(saveSession({ states: [state], position: 0 }, ""));
        const [restored] = loadSession().states;
        assert.equal(JSON.stringify(restored), JSON.stringify(state));
        state = restored;
      } else {
        history.push([state, expected]);
        const before = state;
        state = steps[name]() ?? state;
        const isSameTest = state.document === before.document && state.request === before.request;
        if (!isSameTest) assert.equal(state.timeStep, undefined, "the clock is back at now");
        if (state.documentId !== before.documentId && name !== "example") {
          assert.equal(state.request, before.request?.userAgent === "typed" ? before.request : undefined);
        }
      }
      if (hasDraft()) {
        const { origin, exampleMode } = state;
        assert.deepEqual({ operator: operatorOf(state.document), origin, exampleMode }, expected.draft);
      }
    }
  } catch (cause) {
    throw new Error(`seed ${seed}: ${taken.join(", ")}`, { cause });
  }
}

test("settings stay with their document, in any order of actions", () => {
  const stored = new Map();
  const sessionStorage = {
    getItem: (key) => stored.get(key),
    setItem: stored.set.bind(stored),
    removeItem: stored.delete.bind(stored),
  };
  Object.defineProperty(globalThis, "sessionStorage", { value: sessionStorage });
  // Node.js 22 lacks these two.
  Uint8Array.prototype.toBase64 ??= function () {
    return Buffer.from(this).toString("base64");
  };
  Uint8Array.fromBase64 ??= (text) => new Uint8Array(Buffer.from(text, "base64"));
  for (let seed = 1; seed <= 2000; seed++) run(seed);
});

test("service names are found in each way of writing them, and set names are not", () => {
  assert.deepEqual(
    layouts.map((layout) => serviceNames(encode(layout("a#b")))),
    [["a#b"], ["A#B"], ["a#b"]],
  );
});
