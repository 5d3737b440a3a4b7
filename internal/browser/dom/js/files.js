// Gives files to an input by their contents, for a browser that may not share our disk.

/** @type {Map<string, BlobPart[]>} */
const arrivingFiles = new Map();

/**
 * @param {string} key names one file of one upload
 * @param {string} base64 its next piece
 */
export function takeFilePiece(key, base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  arrivingFiles.set(key, [...(arrivingFiles.get(key) ?? []), bytes]);
}

/**
 * @param {HTMLInputElement} input
 * @param {{key: string, name: string, type: string, lastModified: number}[]} files
 */
export function fillFileInput(input, files) {
  const transfer = new DataTransfer();
  for (const { key, name, ...details } of files) transfer.items.add(new File(arrivingFiles.get(key) ?? [], name, details));
  arrivingFiles.clear();
  input.files = transfer.files;
  input.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  input.dispatchEvent(new Event('change', { bubbles: true }));
}
