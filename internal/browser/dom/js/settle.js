// Waits until a page has shown the effect of an action.
import { watching } from './changes.js';
import { FRAME_TIMEOUT, afterDelay, afterQueuedTasks, awaitIdle, requestFrame, scheduledSoFar } from './scheduling.js';

const SETTLE_TIMEOUT = 500;
// Apps batch their rendering with timers of up to 50 ms, which may run a little late.
const SHORT_TIMER = 60;
// An effect is often put off by two frames, while a drawing loop never ends.
const CHAINED_FRAMES = 3;

/** What the page had scheduled when the last action settled. */
let atRest = { frames: 0, timers: 0 };

/** Whether nothing on the page can be in another place after the next frame. */
export function isStill() {
  return scheduledSoFar().frames === atRest.frames && !document.getAnimations().some((animation) => animation.playState === 'running' && affectsVisibility(animation));
}

/** @param {number} [longest] how long an animation may last and still count */
function isMoving(longest = SETTLE_TIMEOUT) {
  return document.getAnimations().some((animation) => !watching?.animations.has(animation) && animation.playState === 'running'
    && Number(animation.effect?.getComputedTiming().endTime) < longest && affectsVisibility(animation));
}

/** @param {Animation} animation */
function affectsVisibility(animation) {
  return !(animation instanceof CSSTransition) || !/color|shadow|outline|border|background/.test(animation.transitionProperty);
}

/** Whether the page has reacted, and in a way that wakes no observer of sizes or scrolling at the next frame. */
function hasOnlyNewText() {
  return watching !== null && (watching.count > 0 || watching.edited) && !watching.reshaped && !watching.hasMoved() && !isMoving();
}

function hasSetTimer() {
  return watching !== null && scheduledSoFar().timers > watching.timers;
}

/**
 * Resolves at once if the page has reacted and has nothing pending, and else once its short timers have run and a frame
 * has passed with no change and no new transition under way.
 * @param {number} timeout how long to wait for a first change, in milliseconds
 * @param {boolean} quiet whether to wait for that only if the page has set a timer or begun a slow transition
 * @returns {Promise<boolean>} whether the page has set a timer since the action began
 */
export async function awaitSettled(timeout, quiet) {
  const started = performance.now();
  await Promise.race([afterQueuedTasks(), afterDelay(FRAME_TIMEOUT)]);
  const timersDue = performance.now() + SHORT_TIMER;
  const { frames, timers } = scheduledSoFar();
  for (let drawn = 1, settled = frames === atRest.frames && timers === atRest.timers && hasOnlyNewText(); !settled; drawn++) {
    const [seen, asked] = [watching?.count, scheduledSoFar().frames];
    await requestFrame();
    if (drawn < CHAINED_FRAMES && scheduledSoFar().frames > asked) continue;
    const timed = hasSetTimer();
    if (timed && watching?.count === seen) await awaitIdle(timersDue);
    const waited = performance.now() - started;
    settled = waited >= SETTLE_TIMEOUT || (watching?.count === seen && !isMoving() && (seen !== 0 || waited >= timeout || (quiet && !timed && !isMoving(Infinity))));
  }
  atRest = scheduledSoFar();
  return hasSetTimer();
}
