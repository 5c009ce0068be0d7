// Sends each count by itself, since a Worker's request may not wait for the I/O of another request.
// The build for Node takes batch.node.ts instead.

/**
 * Counts one request on each counter, and gives their waits in the same order.
 *
 * @internal
 */
export type CountAll = (counters: string[]) => Promise<number[]>;

/** @internal */
export const inBatches = (countAll: CountAll) => async (counter: string) => (await countAll([counter]))[0] as number;
