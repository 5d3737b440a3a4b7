// A captcha or a sign-in stands until a click or the test clears it on the server.
const address = (provider, kind) => `/_/obstacle?provider=${provider}&kind=${kind}`;

export const clear = (provider, kind) => fetch(address(provider, kind), { method: 'POST' });

export async function cleared(provider, kind) {
  while (await (await fetch(address(provider, kind))).json()) {
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}
