// Tells when a page has stopped moving.

const STILL_FOR = 150;

/**
 * @param {number} patience in milliseconds
 * @returns {Promise<boolean>} whether nothing was animated, changed or scrolled for a moment
 */
export async function awaitStillness(patience) {
  const began = performance.now();
  let moved = began;
  const stir = () => { moved = performance.now(); };
  const observer = new MutationObserver(stir);
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  addEventListener('scroll', stir, true);
  while (performance.now() - moved < STILL_FOR && performance.now() - began < patience) {
    await new Promise((resolve) => { setTimeout(resolve, 25); });
    if (document.getAnimations().some(({ playState }) => playState === 'running')) stir();
  }
  observer.disconnect();
  removeEventListener('scroll', stir, true);
  return performance.now() - moved >= STILL_FOR;
}
