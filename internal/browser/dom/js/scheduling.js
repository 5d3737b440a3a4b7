// Tells whether the page has asked for a frame or a timer. A document numbers each in one series for all worlds, so a
// gap between two of ours shows that. So our other scripts must ask for theirs here.

export const FRAME_TIMEOUT = 100;

let lastFrame = 0;
let lastTimer = 0;
const gaps = { frames: 0, timers: 0 };

/** Resolves after the next frame has been drawn, or soon if none is. */
export function requestFrame() {
  const [frame, timer] = [lastFrame, lastTimer];
  const drawn = new Promise((resolve) => {
    const timeout = (lastTimer = setTimeout(resolve, FRAME_TIMEOUT));
    lastFrame = requestAnimationFrame(() => afterQueuedTasks().then(resolve).then(() => clearTimeout(timeout)));
  });
  gaps.frames += Number(lastFrame !== frame + 1);
  gaps.timers += Number(lastTimer !== timer + 1);
  return drawn;
}

/** Returns counts that grow when the page has asked for either, and leaves nothing for the browser to do. */
export function scheduledSoFar() {
  void requestFrame();
  cancelAnimationFrame(lastFrame);
  clearTimeout(lastTimer);
  return { ...gaps };
}

/** Resolves once the tasks that are now queued have run, and those that they queue. */
export function afterQueuedTasks() {
  return Reflect.get(globalThis, 'scheduler').postTask(() => {}, { priority: 'background' });
}

/** @param {number} delay in milliseconds */
export function afterDelay(delay) {
  return Reflect.get(globalThis, 'scheduler').postTask(() => {}, { delay });
}

/**
 * Resolves at a deadline, or as soon as no timer is due before it. An idle period shows that, as it ends at the next one.
 * @param {number} deadline
 */
export async function awaitIdle(deadline) {
  for (let left; (left = deadline - performance.now()) > 0;) {
    /** @type {number} */
    const idle = await new Promise((resolve) => { requestIdleCallback((period) => resolve(period.timeRemaining()), { timeout: Math.ceil(left) + 1 }); });
    if (performance.now() + idle >= deadline) return;
  }
}
