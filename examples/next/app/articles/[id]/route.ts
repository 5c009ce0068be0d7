/** A page reads the same header with `(await headers()).get(…)`, which also keeps it out of Next.js's own cache. */
export function GET(request: Request): Response {
  const isGranted = request.headers.get("sailcheck-verdict")?.includes(';rule="full-text"');
  const headers = { "cache-control": "public, max-age=300" };
  // The guard makes a granted response private, and overrides this Cache-Control header.
  return new Response(isGranted ? "The whole article.\n" : "The first paragraph.\n", { headers });
}
