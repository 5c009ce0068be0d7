/**
 * The options that make a Worker's `fetch` bypass Cloudflare's cache, given the request's `cf`. With a compatibility
 * date before 2024-11-11, `cache` throws, so a negative TTL is used instead.
 *
 * @internal
 */
export function uncached(cf: object = {}): object {
  return "cache" in Request.prototype ? { cache: "no-store" } : { cf: { ...cf, cacheTtlByStatus: { "100-599": -1 } } };
}
