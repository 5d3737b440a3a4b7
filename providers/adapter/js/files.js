// Gets the bytes of an answer's pictures and files, as the page itself could.
import { anyOf, contains, pathToRoot, queryAll } from '../../../internal/browser/dom/js/dom.js';
import { elementOf, handleOf } from '../../../internal/browser/dom/js/handles.js';
import { isRendered } from '../../../internal/browser/dom/js/visibility.js';
import { addressOf } from './extras.js';
import { watchedAnswer } from './watch.js';

/** @typedef {import('./site.js').Site} Site */

/** @type {Blob | null} */
let fetched = null;

/**
 * Fetches an address, or with none an element's own, and keeps what came for readFetched.
 * @param {number} handle
 * @param {string} address
 * @param {number} limit in bytes
 * @returns {Promise<{size?: number, from?: string, error?: string}>} from is where any redirect ended
 */
export async function fetchFile(handle, address, limit) {
  const element = elementOf(handle);
  const signal = AbortSignal.timeout(60_000);
  const wanted = address || (element ? addressOf(element) : '');
  try {
    const response = await fetch(wanted, { credentials: 'include', signal }).catch(() => fetch(wanted, { signal }));
    if (!response.ok) return { error: `the site answered HTTP ${response.status}` };
    const parts = [];
    let size = 0;
    for await (const part of response.body ?? []) {
      if ((size += part.length) > limit) return { size };
      parts.push(part);
    }
    fetched = new Blob(parts);
    return { size, from: response.redirected ? response.url : '' };
  } catch {
    return { error: 'the page could not fetch it' };
  }
}

/**
 * A part of what was fetched, in base64.
 * @param {number} start
 * @param {number} length
 * @returns {Promise<string>}
 */
export function readFetched(start, length) {
  const part = fetched?.slice(start, start + length) ?? new Blob();
  if (fetched && start + length >= fetched.size) fetched = null;
  const reader = new FileReader();
  reader.readAsDataURL(part);
  return new Promise((resolve) => reader.addEventListener('loadend', () => resolve(String(reader.result).split(',')[1] ?? '')));
}

/**
 * The buttons of the watched answer that show its other pictures.
 * @param {Site} site
 */
export function findMorePictures(site) {
  return (watchedAnswer()?.answer.rows ?? []).flatMap((row) => queryAll(anyOf(site.more_pictures), row)).filter(isRendered).map(handleOf);
}

/**
 * The button that saves a picture at its full size.
 * @param {Site} site
 * @param {number} handle
 */
export function findPictureDownload(site, handle) {
  const picture = elementOf(handle);
  const rows = watchedAnswer()?.answer.rows ?? [];
  const around = picture ? pathToRoot(picture).filter((box) => rows.some((row) => contains(row, box))) : [];
  const buttons = around.map((box) => queryAll(anyOf(site.picture_download), box)).find((found) => found.length) ?? [];
  return handleOf(buttons.length === 1 ? buttons[0] : null);
}
