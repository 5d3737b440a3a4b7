// A dev loop: it starts Electron again when the page changes, and ends when that does by itself.
const { spawn } = require('node:child_process');
const fs = require('node:fs');

const { MCP_ELECTRON_CDP_PORT: cdp, MCP_ELECTRON_INSPECT_PORT: inspect, MCP_ELECTRON_USER_DATA_DIR: data } = process.env;

function start() {
  const flags = [`--remote-debugging-port=${cdp}`, `--inspect=127.0.0.1:${inspect}`, `--user-data-dir=${data}`, '--no-proxy-server'];
  const electron = spawn('node_modules/electron/dist/electron', [...flags, '.'], { stdio: 'inherit' });
  const watcher = fs.watch('index.html', () => {
    watcher.close();
    electron.kill();
  });
  electron.on('exit', (code) => (electron.killed ? start() : process.exit(code ?? 1)));
}

start();
