/**
 * Puts a text on the browser's clipboard, and reports whether it did.
 * @param {string} text
 */
export function copy(text) {
  let copied = false;
  /** @param {ClipboardEvent} event */
  const fill = (event) => {
    event.stopImmediatePropagation();
    event.preventDefault();
    event.clipboardData?.setData('text/plain', text);
    copied = true;
  };
  addEventListener('copy', fill, true);
  document.execCommand('copy');
  removeEventListener('copy', fill, true);
  return copied;
}
