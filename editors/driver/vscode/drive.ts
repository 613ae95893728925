// Usage: node drive.js CHROMIUM URL FIX [SCREENSHOT]
// Opens store.go in code-server, waits for the findings, takes the first
// quick-fix for rootwrite, which must be titled FIX, and saves.
import assert from "node:assert/strict";
import { chromium, type Page } from "playwright-core";

// A menu opened before the server has answered is missing, or lacks the fix.
async function openQuickFixes(page: Page, fix: string): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    await page.locator(".view-line", { hasText: "os.MkdirAll" }).getByText("Dir", { exact: true }).click();
    await page.keyboard.press("Control+Period");
    try {
      return await page.locator(".action-widget .monaco-list-row.focused", { hasText: fix }).waitFor({ timeout: 10_000 });
    } catch (error) {
      if (attempt === 12) {
        throw error;
      }
      await page.keyboard.press("Escape");
    }
  }
}

async function drive(page: Page, fix: string, screenshot?: string): Promise<void> {
  await page.locator(".explorer-item", { hasText: "store.go" }).click();
  await page.locator(".squiggly-warning").first().waitFor();
  await page.locator(".activitybar .codicon-explorer-view-icon").click();
  await page.locator("#status\\.problems").click();
  for (const source of ["rootwrite", "rootstrict"]) {
    await page.locator(".markers-panel .monaco-list-row", { hasText: source }).first().waitFor();
  }
  assert.deepEqual(await page.locator(".notification-list-item-message").allInnerTexts(), []);

  await openQuickFixes(page, fix);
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
    const page = await browser.newPage({ viewport: { width: 1000, height: 860 } });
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
