// wrangler imports TOML files as text: see `rules` in wrangler.jsonc.
declare module "*.toml" {
  const text: string;
  export default text;
}
