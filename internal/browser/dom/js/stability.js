// Waits for a page to draw, or to stop changing.
import { afterDelay, requestFrame } from './scheduling.js';

const STABLE_FOR = 150;

/** Resolves once the page has drawn twice, or soon if it is not drawing. */
export async function rendered() {
  await requestFrame();
  await requestFrame();
}

/**
 * @param {number} timeout in milliseconds
 * @returns {Promise<boolean>} whether nothing was animated, changed or scrolled for a moment
 */
export async function awaitStable(timeout) {
  const began = performance.now();
  let moved = began;
  const markChange = () => { moved = performance.now(); };
  const observer = new MutationObserver(markChange);
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  addEventListener('scroll', markChange, true);
  while (performance.now() - moved < STABLE_FOR && performance.now() - began < timeout) {
    await afterDelay(25);
    if (document.getAnimations().some(({ playState }) => playState === 'running')) markChange();
  }
  observer.disconnect();
  removeEventListener('scroll', markChange, true);
  return performance.now() - moved >= STABLE_FOR;
}

/** Whether an empty page may yet be filled. */
export function hasScripts() {
  return document.scripts.length > 0 || document.readyState !== 'complete';
}
