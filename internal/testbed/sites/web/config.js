// The server's pageConfig.
const source = document.getElementById('config');
export const config = JSON.parse(source.textContent);
source.remove();

/** The Script at the time the page loaded. */
export const page = config.Script;

/** Runs work now, or in the next animation frame on a page that does everything there. */
export const soon = (work) => (page.OnFrames ? requestAnimationFrame(work) : work());

/** Converts a Go duration. */
export const ms = (nanoseconds) => nanoseconds / 1e6;
