// Stands in for Electron's binary with its real parts: this Node is the main process, and a Chromium has the windows.
// Usage: node --inspect=… standin.cjs CHROMIUM [--flag…] PROJECT
const { spawn } = require('node:child_process');
const Module = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');

const [program, ...given] = process.argv.slice(2);
const flags = given.filter((arg) => arg.startsWith('--') && !arg.startsWith('--inspect'));
const project = path.resolve(given.find((arg) => !arg.startsWith('--')));
const userData = flags.find((flag) => flag.startsWith('--user-data-dir=')).slice('--user-data-dir='.length);

// The pipe opens windows, and takes Chromium along when this process dies.
const chromium = spawn(program, [
  '--headless', '--no-startup-window', '--remote-debugging-pipe', '--no-first-run', '--password-store=basic',
  '--disable-background-networking', '--disable-component-update', '--disable-breakpad',
  '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup', ...flags,
], { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
chromium.on('exit', () => process.exit(0));
process.on('SIGTERM', () => chromium.kill());

/** @type {((result: any) => void)[]} */
const waiting = [];
let unread = '';
chromium.stdio[4].on('data', (data) => {
  const messages = (unread + data).split('\0');
  unread = messages.pop();
  for (const { id, result } of messages.map((message) => JSON.parse(message))) waiting[id]?.(result);
});

/**
 * @param {string} method
 * @param {object} [params]
 * @param {string} [sessionId]
 */
function send(method, params, sessionId) {
  return new Promise((resolve) => chromium.stdio[3].write(`${JSON.stringify({ id: waiting.push(resolve) - 1, method, params, sessionId })}\0`));
}

/** @type {BrowserWindow[]} */
const windows = [];

class BrowserWindow {
  static getAllWindows() {
    return windows;
  }

  webContents = {
    forcefullyCrashRenderer: () => void send('Page.crash', {}, this.session),
    reload: () => void send('Page.reload', {}, this.session),
  };

  /** @param {string} url */
  async loadURL(url) {
    windows.push(this);
    const { targetId } = await send('Target.createTarget', { url, newWindow: true });
    this.session = (await send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
  }

  /** @param {string} file */
  loadFile(file) {
    return this.loadURL(pathToFileURL(path.resolve(project, file)).href);
  }
}

const manifest = require(path.join(project, 'package.json'));
const electron = {
  BrowserWindow,
  app: { whenReady: () => send('Browser.getVersion'), getName: () => manifest.name, getPath: () => userData, quit: () => chromium.kill() },
};
const load = Module._load;
Module._load = (name, ...rest) => (name === 'electron' ? electron : load(name, ...rest));
require(path.join(project, manifest.main));
