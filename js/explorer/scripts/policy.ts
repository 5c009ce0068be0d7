/**
 * The content security policy, which the page carries in a meta tag and `serve.ts` sends as a header.
 * `https:` is for loading a document by its origin, which happens only on request.
 */
export const policy = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "img-src 'self'",
  "font-src 'self'",
  "connect-src 'self' https:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");
