// Calls the server with both generations of the TypeScript SDK, and prints what each was told.
// Usage: node sdk.mjs PACKAGES PAGE URL TOKEN COMMAND...
import { createRequire } from 'node:module';

const [packages, page, url, token, command, ...args] = process.argv.slice(2);
const load = createRequire(packages + '/');
const first = {
  ...load('@modelcontextprotocol/sdk/client/index.js'),
  ...load('@modelcontextprotocol/sdk/client/stdio.js'),
  ...load('@modelcontextprotocol/sdk/client/streamableHttp.js'),
};
const second = { ...load('@modelcontextprotocol/client'), ...load('@modelcontextprotocol/client/stdio') };

const results = {};
for (const [name, sdk, options] of [
  ['1', first, {}],
  ['2', second, { versionNegotiation: { mode: { pin: '2026-07-28' } } }],
]) {
  for (const [over, transport] of Object.entries({
    stdio: new sdk.StdioClientTransport({ command, args, env: process.env }),
    http: new sdk.StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } }),
  })) {
    const client = new sdk.Client({ name: 'typescript', version: name }, options);
    await client.connect(transport);
    const call = (tool, given) => client.callTool({ name: `webpuppet_${tool}`, arguments: given });
    const { tools } = await client.listTools();
    const { session_id } = (await call('session_open', {})).structuredContent;
    const shot = await call('screenshot', { url: page, session_id });
    const denied = await call('navigate', { url: 'file:///', session_id });
    results[`${name} over ${over}`] = [
      tools.length,
      /Title: .*/.exec(shot.content[0].text)?.[0],
      shot.content[1].mimeType,
      denied.isError && denied.structuredContent.error.code,
    ].join(', ');
    await client.close();
  }
}
console.log(JSON.stringify(results));
