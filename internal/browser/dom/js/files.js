// Gives files to an input by their contents, so that the page gets the very bytes that were admitted.
import { dispatchChange } from './fields.js';
import { elementOf, handleOf } from './handles.js';

/** @type {Map<string, BlobPart[]>} */
const arrivingFiles = new Map();

/**
 * @param {string} key names one file of one upload
 * @param {string} base64 its next piece
 */
export function addFileChunk(key, base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  arrivingFiles.set(key, [...(arrivingFiles.get(key) ?? []), bytes]);
}

/** @type {{handle: number, input: Element} | undefined} */
let chooser;

/**
 * Keeps a reference to the input that opened a file chooser, because a page may never put it in its document.
 * @param {Element} input
 */
export function keepFileInput(input) {
  chooser = { handle: handleOf(input), input };
  return chooser.handle;
}

/**
 * @param {number} handle of a file input
 * @param {{key: string, name: string, type: string, lastModified: number}[]} files
 * @returns {boolean} whether the input had them all
 */
export function fillFileInput(handle, files) {
  const input = chooser?.handle === handle ? chooser.input : elementOf(handle);
  chooser = undefined;
  const transfer = new DataTransfer();
  for (const { key, name, ...details } of files) transfer.items.add(new File(arrivingFiles.get(key) ?? [], name, details));
  arrivingFiles.clear();
  if (!(input instanceof HTMLInputElement)) return false;
  input.files = transfer.files;
  const taken = input.files.length === files.length;
  dispatchChange(input);
  return taken;
}
