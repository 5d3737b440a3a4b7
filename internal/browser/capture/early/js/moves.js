// A trace has no event of its own for a move within the document, which may be to a closed path.
if (window === window.top) {
  /** @type {EventTarget | undefined} */
  const moves = Reflect.get(window, 'navigation');
  moves?.addEventListener('currententrychange', () => console.timeStamp(`webpuppet moved ${location.href}`));
}
