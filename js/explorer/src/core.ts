// The page's side of the worker.

import type { Answer, Call, Methods } from "./worker.ts";

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });

/** The worker answers in the order of the calls. */
const waiting: ((answer: Answer) => void)[] = [];
worker.addEventListener("message", ({ data }: MessageEvent<Answer>) => waiting.shift()?.(data));

let broken: Answer | undefined;
worker.addEventListener("error", () => {
  broken = { failure: "worker.js did not start" };
  for (const settle of waiting.splice(0)) settle(broken);
});

export async function ask<M extends keyof Methods>(
  method: M,
  ...parameters: Parameters<Methods[M]>
): Promise<ReturnType<Methods[M]>> {
  worker.postMessage({ method, parameters } satisfies Call);
  const answer = broken ?? (await new Promise<Answer>((settle) => waiting.push(settle)));
  if ("failure" in answer) throw new Error(answer.failure);
  return answer.value as ReturnType<Methods[M]>;
}
