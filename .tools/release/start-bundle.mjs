// Usage: start-bundle.mjs NODE_MODULES BUNDLE_DIR
// Starts an unpacked bundle from its manifest, as a client does, and prints the server's tools.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const [modules, dir] = process.argv.slice(2);
const { getMcpConfigForManifest } = await import(`${modules}/@anthropic-ai/mcpb/dist/index.js`);
const { command, args, env } = await getMcpConfigForManifest({
  manifest: JSON.parse(readFileSync(`${dir}/manifest.json`, 'utf8')),
  extensionPath: dir,
  systemDirs: {},
  userConfig: { tools: 'page' },
  pathSeparator: '/',
});

const input = [
  { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'check', version: '1' } } },
  { method: 'notifications/initialized' },
  { id: 2, method: 'tools/list' },
].map((request) => JSON.stringify({ jsonrpc: '2.0', ...request }) + '\n').join('');
process.stdout.write(execFileSync(command, [...args, '--loopback-only'], { env: { ...process.env, ...env }, input }));
