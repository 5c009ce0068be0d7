/**
 * Throws on an unknown option. A misspelt name would otherwise be ignored silently.
 *
 * @internal
 */
export function checkOptionNames(of: string, options: object, names: readonly string[]): void {
  if (typeof options !== "object" || options === null) {
    throw new TypeError(`sailcheck: ${of} takes its options as an object`);
  }
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new TypeError(`sailcheck: ${of} has no option \`${unknown}\`; it takes ${names.join(", ")}`);
  }
}
