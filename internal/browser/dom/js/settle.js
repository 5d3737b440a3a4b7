// Waits until a page has shown the effect of an action.
import { watching } from './changes.js';

const SETTLE_TIMEOUT = 500;
const FRAME_TIMEOUT = 100;

// A document numbers its frame callbacks and timers in one series for all worlds, so a gap between two of ours shows
// that the page has asked for one.
let lastFrame = 0;
let lastTimer = 0;

/**
 * Asks for the next frame.
 * @returns {{drawn: Promise<unknown>, awaited: boolean}} awaited says that the page has asked for a frame or a timer since the last call
 */
function requestFrame() {
  const [frame, timer] = [lastFrame, lastTimer];
  const drawn = new Promise((resolve) => {
    lastFrame = requestAnimationFrame(() => afterQueuedTasks().then(resolve));
    lastTimer = setTimeout(resolve, FRAME_TIMEOUT);
  });
  return { drawn, awaited: lastFrame !== frame + 1 || lastTimer !== timer + 1 };
}

/** Resolves once the tasks that are now queued have run, and those that they queue. */
function afterQueuedTasks() {
  return Reflect.get(globalThis, 'scheduler').postTask(() => {}, { priority: 'background' });
}

function isMoving() {
  return document.getAnimations().some((animation) => !watching?.animations.has(animation) && animation.playState === 'running'
    && Number(animation.effect?.getComputedTiming().endTime) < SETTLE_TIMEOUT && affectsVisibility(animation));
}

/** @param {Animation} animation */
function affectsVisibility(animation) {
  return !(animation instanceof CSSTransition) || !/color|shadow|outline|border|background/.test(animation.transitionProperty);
}

/** Whether the page has reacted, and in a way that wakes no observer of sizes or scrolling at the next frame. */
function hasOnlyNewText() {
  return watching !== null && (watching.count > 0 || watching.edited) && !watching.reshaped && !watching.hasMoved() && !isMoving();
}

/**
 * Resolves at once if the page has reacted and has nothing pending, and else once a frame has passed with no change
 * and no new transition under way.
 * @param {number} timeout how long to wait for a first change, in milliseconds
 */
export async function awaitSettled(timeout) {
  const started = performance.now();
  await Promise.race([afterQueuedTasks(), Reflect.get(globalThis, 'scheduler').postTask(() => {}, { delay: FRAME_TIMEOUT })]);
  let frame = requestFrame();
  if (!frame.awaited && hasOnlyNewText()) return;
  for (;; frame = requestFrame()) {
    const seen = watching?.count;
    await frame.drawn;
    const waited = performance.now() - started;
    if (waited >= SETTLE_TIMEOUT || (watching?.count === seen && !isMoving() && (seen !== 0 || waited >= timeout))) return;
  }
}
