// The app under test, for real Electron and its stand-in alike.
const { app, BrowserWindow } = require('electron');

/** @param {string} file */
globalThis.openWindow = (file) => new BrowserWindow({ width: 800, height: 600 }).loadFile(file);

app.whenReady().then(async () => {
  await globalThis.openWindow('index.html');
  console.log('\x1b[32mnotes is ready\x1b[0m');
});
