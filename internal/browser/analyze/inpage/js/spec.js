// Runs in the page's own world, so it stands alone.

/**
 * @param {string} most characters
 * @returns {Promise<string>} the page's MCPUI spec as JSON or Markdown, or ''
 */
export async function specInPage(most) {
  try {
    const spec = await Reflect.get(window, '__MCPUI__')?.getSpec();
    return (typeof spec === 'string' ? spec : JSON.stringify(spec) ?? '').slice(0, Number(most) + 1);
  } catch {
    return '';
  }
}
