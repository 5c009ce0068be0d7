/**
 * The result of `work`, or `undefined` after the timeout. `work` must not reject.
 *
 * `work` may belong to another request. In workerd, only a promise created here resumes in the context that owns our
 * timer.
 *
 * @internal
 */
export function within<Result>(limitMs: number, work: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(undefined), limitMs);
    new Promise<Result>((settle) => work.then(settle)).then((result) => {
      clearTimeout(timer);
      resolve(result);
    });
  });
}
