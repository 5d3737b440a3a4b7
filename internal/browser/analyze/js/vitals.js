/**
 * @typedef {PerformanceEntry & {
 *   value?: number, hadRecentInput?: boolean, interactionId?: number, element?: Element | null,
 * }} VitalEntry
 */

/**
 * @param {string} type
 * @returns {VitalEntry[]}
 */
function entriesSoFar(type) {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = observer.takeRecords();
  observer.disconnect();
  return entries;
}

/** Returns what the browser has measured of this document. */
export function readVitals() {
  const navigation = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  const resources = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType('resource'));
  const byType = Map.groupBy([...navigation, ...resources], (request) => request.initiatorType);
  const largest = entriesSoFar('largest-contentful-paint').at(-1);
  const element = largest?.element;
  /** @type {VitalEntry[]} */
  const watched = Reflect.get(globalThis, 'slowestEvents') ?? [];
  return {
    address: location.href,
    blank: !document.querySelector('img, svg, video, canvas') && !document.body?.textContent?.trim(),
    ttfb: navigation[0]?.responseStart || null,
    contentLoaded: navigation[0]?.domContentLoadedEventEnd || null,
    loaded: navigation[0]?.loadEventEnd || null,
    fcp: performance.getEntriesByName('first-contentful-paint', 'paint')[0]?.startTime,
    lcp: largest?.startTime,
    largestElement: element ? (element.localName + (element.id && `#${element.id}`)).slice(0, 100) : '',
    shifts: entriesSoFar('layout-shift').filter((shift) => !shift.hadRecentInput).map((shift) => ({ at: shift.startTime, value: shift.value })),
    events: [...watched, ...entriesSoFar('event'), ...entriesSoFar('first-input')]
      .filter((event) => event.interactionId)
      .map((event) => ({ interaction: event.interactionId, duration: event.duration })),
    interactions: Reflect.get(performance, 'interactionCount') ?? 0,
    elements: document.getElementsByTagName('*').length,
    resources: [...byType].map(([type, group]) => ({ type, count: group.length, bytes: group.reduce((sum, request) => sum + request.transferSize, 0) })),
  };
}
