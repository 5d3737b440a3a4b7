// A trace has no event of its own for a same-document navigation, which may be to a denied path.
if (window === window.top) {
  /** @type {EventTarget | undefined} */
  const moves = Reflect.get(window, 'navigation');
  moves?.addEventListener('currententrychange', () => console.timeStamp(`webpuppet moved ${location.href}`));
}
