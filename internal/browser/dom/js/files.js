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

/** @typedef {{key: string, name: string, type: string, lastModified: number}} Arrived */

/** @param {Arrived[]} files */
function transferOf(files) {
  const transfer = new DataTransfer();
  for (const { key, name, ...details } of files) transfer.items.add(new File(arrivingFiles.get(key) ?? [], name, details));
  arrivingFiles.clear();
  return transfer;
}

/**
 * @param {number} handle
 * @param {Arrived[]} files
 * @returns {boolean} whether the page took the drop, which it says by cancelling both events
 */
export function dropFiles(handle, files) {
  const [zone, dataTransfer] = [elementOf(handle), transferOf(files)];
  if (!zone) return false;
  const { x, y, width, height } = zone.getBoundingClientRect();
  const details = { dataTransfer, bubbles: true, cancelable: true, composed: true, clientX: x + width / 2, clientY: y + height / 2 };
  const cancels = (/** @type {string} */ type) => !zone.dispatchEvent(new DragEvent(type, details));
  cancels('dragenter');
  if (cancels('dragover')) return cancels('drop');
  cancels('dragleave');
  return false;
}

/**
 * @param {number} handle of a file input
 * @param {Arrived[]} files
 * @returns {boolean} whether the input had them all
 */
export function fillFileInput(handle, files) {
  const input = chooser?.handle === handle ? chooser.input : elementOf(handle);
  chooser = undefined;
  const transfer = transferOf(files);
  if (!(input instanceof HTMLInputElement)) return false;
  input.files = transfer.files;
  const taken = input.files.length === files.length;
  dispatchChange(input);
  return taken;
}
