// Usage: node drive.js CHROMIUM URL FIX [SCREENSHOT]
// Opens store.go in code-server, waits for the findings, takes the first
// quick-fix for rootwrite, which must be titled FIX, and saves.
import assert from "node:assert/strict";
import { chromium, type Page } from "playwright-core";

async function command(page: Page, name: string): Promise<void> {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(`>${name}`);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: name }).first().click();
}

async function openQuickFixes(page: Page): Promise<void> {
  // The first press can come before the server has answered.
  for (let attempt = 1; ; attempt++) {
    await page.keyboard.press("Control+Period");
    try {
      return await page.locator(".action-widget .monaco-list-row.action").first().waitFor({ timeout: 5000 });
    } catch (error) {
      if (attempt === 20) {
        throw error;
      }
    }
  }
}

async function drive(page: Page, fix: string, screenshot?: string): Promise<void> {
  await page.locator(".explorer-item", { hasText: "store.go" }).click();
  await page.locator(".squiggly-warning").first().waitFor();
  await page.keyboard.press("Control+b");
  await command(page, "View: Focus Problems");
  const problem = (source: string) => page.locator(".markers-panel .monaco-list-row", { hasText: source }).first();
  await problem("rootstrict").waitFor();
  assert.deepEqual(await page.locator(".notification-list-item-message").allInnerTexts(), []);
  await problem("rootwrite").dblclick();
  await page.mouse.move(0, 0);
  await page.keyboard.press("ArrowLeft");
  await openQuickFixes(page);

  const first = page.locator(".action-widget .monaco-list-row.action").first();
  assert.equal(await first.locator(".title").innerText(), fix);
  if (screenshot) {
    await page.screenshot({ path: screenshot });
  }
  await page.keyboard.press("Enter");
  await page.locator(".tab.dirty").waitFor();
  await page.keyboard.press("Control+s");
  await page.locator(".tab.dirty").waitFor({ state: "detached" });
}

async function main([executablePath, url, fix, screenshot]: string[]): Promise<void> {
  assert.ok(executablePath && url && fix, "usage: node drive.js CHROMIUM URL FIX [SCREENSHOT]");
  const browser = await chromium.launch({ executablePath });
  try {
    const page = await browser.newPage({ viewport: { width: 1000, height: 790 } });
    page.setDefaultTimeout(120_000);
    await page.route((target) => target.host !== new URL(url).host, (route) => route.abort());
    await page.goto(url);
    try {
      await drive(page, fix, screenshot);
    } catch (error) {
      console.error("The window shows:\n" + (await page.locator("body").innerText()));
      throw error;
    }
  } finally {
    await browser.close();
  }
}

void main(process.argv.slice(2));
