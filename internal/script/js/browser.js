// What a script is given. It runs in goja, where `host` is the only way out.

/**
 * @typedef {{text: string, data?: Record<string, any>, value?: any, image?: string, error?: {code: string, message: string}}} Reply
 * @typedef {object} Host
 * @property {(tool: string, args: string) => Promise<string>} call gives a Reply as JSON
 * @property {(line: string) => void} log
 * @property {(ms: number) => [Promise<void>, () => void]} sleep also gives a way to cancel
 */

/** @param {Host} host */
export function prepare(host) {
  const { stringify, parse } = JSON;
  /** @type {string[]} */
  let lines = [];

  /** @param {unknown} value */
  const encode = (value) =>
    stringify(value ?? null, (_, item) => {
      if (item instanceof Map || item instanceof Set) return [...item];
      if (item instanceof Error) return { ...item, name: item.name, message: item.message };
      if (item instanceof Promise) return '[a promise that was not awaited]';
      return typeof item === 'bigint' || (typeof item === 'number' && !Number.isFinite(item)) ? String(item) : item;
    }) ?? 'null';

  /**
   * @param {string} tool
   * @param {object} [args]
   * @returns {Promise<Reply>}
   */
  async function ask(tool, args) {
    const failure = new Error(); // made now, while the stack still has the script's line
    const reply = parse(await host.call(String(tool), encode(args ?? {})));
    if (reply.error) throw Object.assign(failure, reply.error, { tool, data: reply.data });
    return reply;
  }
  /**
   * @param {string} tool
   * @param {object} [args]
   */
  const text = async (tool, args) => (await ask(tool, args)).text;
  /**
   * @param {string} tool
   * @param {object} [args]
   */
  const value = async (tool, args) => (await ask(tool, args)).value;
  /**
   * Lets a method take its tool's arguments whole, in place of its first one.
   * @param {string} name
   * @param {unknown} first
   */
  const named = (name, first) => (typeof first === 'object' && first !== null ? first : { [name]: first });

  /** @param {unknown[]} words */
  function debugLog(...words) {
    if (words.length > 0 && lines.length < 200) {
      lines.push(words.map((word) => (typeof word === 'string' ? word : encode(word))).join(' ').slice(0, 500));
      host.log(lines[lines.length - 1]);
    }
    return [...lines];
  }

  /** @type {Record<string, (...args: any[]) => unknown>} */
  const browser = {
    navigate: (url) => text('navigate', named('url', url)),
    reload: () => text('navigate', { action: 'reload' }),
    async evaluate(code, ...args) {
      const expression = typeof code === 'function' || args.length > 0 ? `(${code}\n)(...${encode(args)})` : code;
      return (await ask('evaluate', named('expression', expression))).data?.result;
    },
    title: async () => (await value('page_info')).title,
    url: async () => (await value('page_info')).url,
    content: (selector) => value('extract', named('selector', selector)),
    snapshot: (options) => text('snapshot', named('find', options)),
    screenshot: async (options) => (await ask('screenshot', options)).image,
    screenshotPng: async (options) => (await ask('screenshot', { ...options, format: 'png' })).image,
    click: (target, options) => text('click', { ...named('target', target), ...options }),
    type: (target, typed, options) => text('type', { text: typed, ...named('target', target), ...options }),
    prompt: async (provider, message, options) => (await ask('prompt', { message, ...named('provider', provider), ...options })).data,
    close: () => text('session_close'),
    connected: () => value('connected'),
    debugLog,
    async send(method, params) {
      const reply = await ask('send', { method, params });
      return reply.image ? { data: reply.image } : reply.value;
    },
    sendBrowser: (method, params) => value('send_browser', { method, params }),
    async call(tool, args) {
      const reply = await ask(tool, args);
      return { text: reply.text, image: reply.image, ...reply.data };
    },
  };

  /** @type {Map<number, () => void>} */
  const timers = new Map();
  let lastTimer = 0;
  Object.assign(globalThis, {
    console: { log: debugLog, info: debugLog, warn: debugLog, error: debugLog, debug: debugLog },
    /**
     * @param {(...args: unknown[]) => void} callback
     * @param {number} ms
     * @param {unknown[]} args
     */
    setTimeout(callback, ms, ...args) {
      const [id, [slept, cancel]] = [++lastTimer, host.sleep(Number(ms) || 0)];
      timers.set(id, cancel);
      slept.then(() => timers.delete(id) && callback(...args));
      return id;
    },
    /** @param {number} id */
    clearTimeout(id) {
      timers.get(id)?.();
      timers.delete(id);
    },
  });

  return {
    /** @param {(browser: object) => Promise<unknown>} script whose value may be the function to call */
    async run(script) {
      lines = [];
      timers.clear();
      const given = { ...browser };
      const result = await script(given);
      return encode(typeof result === 'function' ? await result(given) : result);
    },
    /** @param {any} thrown */
    describe(thrown) {
      const line = /\bscript:(\d+)/.exec(thrown?.stack)?.[1];
      const message = thrown instanceof Error ? String(thrown).replace(/^(SyntaxError: )+/, '$1') : encode(thrown);
      return stringify({ message: message.slice(0, 2000), line: Number(line ?? 0), call: Number(thrown?.call) || 0 });
    },
  };
}
