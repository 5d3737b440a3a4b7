// Runs in an app's main process, so it imports nothing.

/**
 * Runs a script in one go: a promise that it rejected with nothing yet awaiting it would end the app.
 * @param {(name: string) => any} require
 * @param {string} source
 * @param {number} longest
 * @returns {Promise<string>} JSON
 */
export async function evaluateInMain(require, source, longest) {
  const AsyncFunction = /** @type {FunctionConstructor} */ ((async () => {}).constructor);
  /** @param {() => unknown} compile */
  function compiles(compile) {
    try {
      return Boolean(compile());
    } catch {
      return false;
    }
  }
  /** Gives a function's body that returns the script's last value. */
  function body() {
    const code = source.replace(/[\s;]+$/, '');
    const isBody = (/** @type {string} */ text) => compiles(() => new AsyncFunction(text));
    const returningFrom = (/** @type {number} */ at) => `${code.slice(0, at)}return (${code.slice(at)}\n)`;
    if (isBody(returningFrom(0))) return returningFrom(0);
    if (compiles(() => new (require('vm').Script)(code))) return 'return eval(arguments[1])';
    // eval can neither await nor return. A cut inside a block, a string or a comment does not compile.
    const cuts = [...code.matchAll(/;|[}\n](?!\s*[([`+/-])/g)].map((end) => end.index + 1).slice(-50);
    const last = cuts.findLast((at) => isBody(code.slice(0, at)) && isBody(returningFrom(at)));
    return last ? returningFrom(last) : code;
  }
  /** @type {unknown[]} */
  const ancestors = [];
  /**
   * @this {unknown}
   * @param {string} _
   * @param {unknown} item
   */
  function plain(_, item) {
    if (typeof item === 'function') return `[function ${item.name}]`;
    if (['bigint', 'symbol'].includes(typeof item) || (typeof item === 'number' && !Number.isFinite(item))) return String(item);
    if (typeof item !== 'object' || item === null) return item;
    if (item instanceof Error || item instanceof RegExp) return String(item);
    while (ancestors.length > 0 && ancestors.at(-1) !== this) ancestors.pop();
    if (ancestors.includes(item)) return '[circular]';
    const shown = item instanceof Set || item instanceof Map ? [...item] : item;
    ancestors.push(item, shown);
    return shown;
  }
  try {
    let result = await new AsyncFunction('require', body())(require, source);
    if (typeof result === 'function') result = await result(require('electron'));
    const encoded = JSON.stringify({ result: result ?? null }, plain);
    return encoded.length > longest ? JSON.stringify({ tooLarge: encoded.length }) : encoded;
  } catch (error) {
    return JSON.stringify({ thrown: String(error).slice(0, 2000) });
  }
}
