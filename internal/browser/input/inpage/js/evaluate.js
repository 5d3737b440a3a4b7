// This runs in the page's own world, so it imports nothing and exposes nothing but its own result.

/**
 * @this {Element}
 * @param {string} source
 * @returns {Promise<string>} JSON
 */
export async function evaluateInPage(source) {
  const MAX_LENGTH = 70_000;
  const compile = (/** @type {string} */ body) => new (/** @type {FunctionConstructor} */ ((async () => {}).constructor))(body);
  /** @param {string} body */
  function compiles(body) {
    try {
      return Boolean(compile(body));
    } catch {
      return false;
    }
  }
  /** @param {string} body statements, of which the last may be an expression */
  function returningLast(body) {
    for (const { index } of [...body.matchAll(/[;}]|\n(?!\s*[([`+/-])/g)].reverse().slice(0, 50)) {
      const [head, tail] = [body.slice(0, index + 1), body.slice(index + 1)];
      const whole = `${head}\nreturn (${tail}\n)`;
      const inComment = compiles(`${head})`);
      if (!inComment && compiles(head) && compiles(whole) && !(head.endsWith('}') && /^\s*[([`+/-]/.test(tail))) return whole;
    }
    return body;
  }
  /** @type {unknown[]} */
  const path = [];
  /**
   * @this {unknown}
   * @param {string} _
   * @param {unknown} value
   */
  function plain(_, value) {
    if (typeof value === 'bigint' || typeof value === 'symbol' || (typeof value === 'number' && !Number.isFinite(value))) return String(value);
    if (typeof value === 'function') return `[function ${value.name}]`;
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof Node || value instanceof Window) return `[${value instanceof Node ? value.nodeName.toLowerCase() : 'window'}]`;
    if (value instanceof Error || value instanceof RegExp) return String(value);
    if (value instanceof Set || value instanceof Map || value instanceof NodeList || value instanceof HTMLCollection) return [.../** @type {Iterable<unknown>} */ (value)];
    if (path.includes(this)) path.length = path.indexOf(this) + 1;
    if (path.includes(value)) return '[circular]';
    path.push(value);
    return value;
  }
  try {
    const expression = `return (${source.replace(/[\s;]+$/, '')}\n)`;
    // Statements give their last value, which eval does by itself for those that neither await nor return.
    const needsFunction = () => /\b(await|return)\b/.test(source.replace(/\{[^]*\}/, '')) || !compiles(`(() => {${source}\n})`);
    const run = compiles(expression) ? compile(expression) : needsFunction() ? compile(returningLast(source.replace(/[\s;]+$/, ''))) : null;
    // eslint-disable-next-line no-eval -- running the agent's script is the job
    let result = await (run ? run() : (0, eval)(source));
    if (typeof result === 'function') result = await result(this);
    const encoded = JSON.stringify({ result: result ?? null }, plain);
    return encoded.length > MAX_LENGTH ? JSON.stringify({ tooLarge: encoded.length }) : encoded;
  } catch (error) {
    return JSON.stringify({ thrown: String(error).slice(0, 2000) });
  }
}
