// The browser itself keeps only the events that took over 100 ms.
if (window === window.top) {
  /** @type {PerformanceEntry[]} */
  const slowest = [];
  Object.assign(globalThis, { slowestEvents: slowest });
  new PerformanceObserver((list) => {
    slowest.push(...list.getEntries().filter((entry) => 'interactionId' in entry && entry.interactionId));
    slowest.sort((a, b) => b.duration - a.duration).splice(200);
  }).observe(/** @type {PerformanceObserverInit} */ ({ type: 'event', durationThreshold: 16 }));
}
