// Keeps a socket to the tab open, and keeps what the human does while there is none.

const MAX_KEPT = 2000;
const LONGEST_DELAY = 5000;

export class Connection {
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {string[]} */
  #kept = [];
  #delay = 250;
  #timer = 0;
  #stopped = false;

  /**
   * @param {{opened(): void, message(data: string | Blob): void, dropped(): void, ended(): void}} on
   * ended says that the server no longer knows the link
   */
  constructor(on) {
    this.on = on;
  }

  open() {
    clearTimeout(this.#timer);
    this.#stopped = false;
    if (this.#socket && this.#socket.readyState <= WebSocket.OPEN) return;
    const socket = (this.#socket = new WebSocket(new URL('socket', location.href.replace(/^http/, 'ws'))));
    socket.addEventListener('open', () => {
      this.#delay = 250;
      this.on.opened();
      for (const message of this.#kept.splice(0)) socket.send(message);
    });
    socket.addEventListener('message', ({ data }) => this.on.message(data));
    socket.addEventListener('close', () => this.#retry(socket));
  }

  /** Tries no more, until open is called. */
  stop() {
    this.#stopped = true;
    this.#kept = [];
    this.#socket?.close();
  }

  /** @param {{type: string} & Record<string, unknown>} message */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
    // A press on a picture that is out of date could land anywhere.
    else if (/^(key|text|paste)/.test(message.type) && this.#kept.length < MAX_KEPT) this.#kept.push(JSON.stringify(message));
  }

  /** @param {WebSocket} closed */
  async #retry(closed) {
    if (this.#stopped || closed !== this.#socket) return;
    this.on.dropped();
    const response = await fetch('', { method: 'HEAD' }).catch(() => null);
    if (response?.status === 404) return this.on.ended();
    this.#timer = setTimeout(() => this.open(), this.#delay);
    this.#delay = Math.min(2 * this.#delay, LONGEST_DELAY);
  }
}
