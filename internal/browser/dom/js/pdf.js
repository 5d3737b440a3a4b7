// Gets the bytes of the PDF that the tab shows in a viewer.

/**
 * Follows no redirect, so the bytes are those of the address that was admitted.
 * @param {string} address
 * @param {number} limit in bytes, after which the rest is left
 * @returns {Promise<Blob | null>} null if the site would not give it again
 */
export async function shownPDF(address, limit) {
  try {
    const response = await fetch(address, { cache: 'force-cache', redirect: 'error', signal: AbortSignal.timeout(20_000) });
    if (!response.ok || /html/i.test(response.headers.get('content-type') ?? '')) return null;
    const parts = [];
    let size = 0;
    for await (const part of response.body ?? []) {
      parts.push(part);
      if ((size += part.length) > limit) break;
    }
    return new Blob(parts);
  } catch {
    return null;
  }
}
