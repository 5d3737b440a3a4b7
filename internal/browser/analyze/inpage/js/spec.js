// This runs in the page's own world, so it imports nothing.

/**
 * @param {string} limit characters
 * @returns {Promise<string>} the page's MCPUI spec as JSON or Markdown, or ''
 */
export async function specInPage(limit) {
  try {
    const spec = await Reflect.get(window, '__MCPUI__')?.getSpec();
    return (typeof spec === 'string' ? spec : JSON.stringify(spec) ?? '').slice(0, Number(limit) + 1);
  } catch {
    return '';
  }
}
