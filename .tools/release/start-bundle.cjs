// Usage: start-bundle.cjs NODE_MODULES BUNDLE_DIR
// Starts an unpacked bundle from its manifest, as a client does, and prints the server's tools.
const { execFileSync } = require("node:child_process");

const [modules, dir] = process.argv.slice(2);
const requests = [
  { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "check", version: "1" } } },
  { method: "notifications/initialized" },
  { id: 2, method: "tools/list" },
];

import(`${modules}/@anthropic-ai/mcpb/dist/index.js`).then(async ({ getMcpConfigForManifest }) => {
  const { command, args, env } = await getMcpConfigForManifest({
    manifest: require(`${dir}/manifest.json`),
    extensionPath: dir,
    systemDirs: {},
    userConfig: { tools: "page" },
    pathSeparator: "/",
  });
  const input = requests.map((request) => JSON.stringify({ jsonrpc: "2.0", ...request }) + "\n").join("");
  process.stdout.write(execFileSync(command, [...args, "--loopback-only"], { env: { ...process.env, ...env }, input }));
});
