// Usage: node main.mjs BROWSER RESOLVER_RULES. It prints the data-is of what each getter finds, then fills in the form.
import { chromium } from '@playwright/test';
import { SignUp } from './sign-up.js';

const [executablePath, rules] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, chromiumSandbox: process.getuid?.() !== 0, args: [`--host-resolver-rules=${rules}`, '--no-proxy-server'] });
try {
  const form = new SignUp(await browser.newPage());
  form.page.setDefaultTimeout(60_000);
  await form.open();
  for (const [name, { get }] of Object.entries(Object.getOwnPropertyDescriptors(SignUp.prototype))) {
    // Playwright refuses a locator that matches more than one element.
    if (get) console.log(await form[name].getAttribute('data-is'));
  }
  await form.emailTextbox.fill('ada@example.com');
  await form.signUpButton.click();
  console.log(await form.page.title());
} finally {
  await browser.close();
}
