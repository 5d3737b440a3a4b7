// Waits until a page has shown the effect of an action.
import { watching } from './changes.js';

const SETTLE_TIMEOUT = 500;
const FRAME_TIMEOUT = 100;

// A document numbers its frame callbacks and timers in one series for all worlds, so a gap between two of ours shows
// that the page has asked for one.
let lastFrame = 0;
let lastTimer = 0;
/** Whether there was such a gap since the last action had settled. */
const asked = { frame: false, timer: false };

/** Resolves after the next frame has been drawn, or soon if none is. */
function requestFrame() {
  const [frame, timer] = [lastFrame, lastTimer];
  const drawn = new Promise((resolve) => {
    lastFrame = requestAnimationFrame(() => afterQueuedTasks().then(resolve));
    lastTimer = setTimeout(resolve, FRAME_TIMEOUT);
  });
  asked.frame ||= lastFrame !== frame + 1;
  asked.timer ||= lastTimer !== timer + 1;
  return drawn;
}

/** Brings `asked` up to date, and leaves nothing for the browser to do. */
function probe() {
  void requestFrame();
  cancelAnimationFrame(lastFrame);
  clearTimeout(lastTimer);
}

/** Whether nothing on the page can be in another place after the next frame. */
export function isStill() {
  probe();
  return !asked.frame && !document.getAnimations().some((animation) => animation.playState === 'running' && affectsVisibility(animation));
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
  probe();
  for (let settled = !asked.frame && !asked.timer && hasOnlyNewText(); !settled;) {
    const seen = watching?.count;
    await requestFrame();
    const waited = performance.now() - started;
    settled = waited >= SETTLE_TIMEOUT || (watching?.count === seen && !isMoving() && (seen !== 0 || waited >= timeout));
  }
  Object.assign(asked, { frame: false, timer: false });
}
