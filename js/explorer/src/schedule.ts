import { byId, fill } from "./dom.ts";

/**
 * Runs named tasks when they are asked for, one at a time and in the order of their definition.
 * However often a task is asked for while another runs, it runs once.
 */
export function schedule<Name extends string>(tasks: Record<Name, () => Promise<void>>) {
  const due = new Set<Name>();
  const next = () => (Object.keys(tasks) as Name[]).find((name) => due.has(name));
  const main = document.querySelector("main");
  let isRunning = false;

  async function run(): Promise<void> {
    for (let name = next(); name; name = next()) {
      due.delete(name);
      await tasks[name]().catch(fail);
    }
    isRunning = false;
    main?.setAttribute("aria-busy", "false");
  }

  return (...names: Name[]): void => {
    for (const name of names) due.add(name);
    if (isRunning) return;
    isRunning = true;
    main?.setAttribute("aria-busy", "true");
    queueMicrotask(run);
  };
}

function fail(error: Error): void {
  byId("failure").hidden = false;
  fill(
    byId("failure"),
    `The explorer has stopped working: ${error.message}. Download your text, then reload the page.`,
  );
}
