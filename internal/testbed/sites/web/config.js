// The server's pageConfig.
const source = document.getElementById('config');
export const config = JSON.parse(source.textContent);
source.remove();

/** The Script at the time the page loaded. */
export const page = config.Script;

/** Converts a Go duration. */
export const ms = (nanoseconds) => nanoseconds / 1e6;
