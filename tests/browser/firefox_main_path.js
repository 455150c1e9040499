// Takes two coders through a study in Firefox, from the first page to the agreed table.
// Usage: node firefox_main_path.js FIREFOX INDEX_URL DOWNLOAD_DIRECTORY. See test_review_in_firefox.py.

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import puppeteer from "puppeteer-core";

const TIMEOUT_MS = 60_000;
const [executablePath, indexUrl, downloadDirectory] = process.argv.slice(2);
const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath,
  timeout: TIMEOUT_MS,
  defaultViewport: { width: 1366, height: 700 },
  extraPrefsFirefox: {
    "browser.download.folderList": 2,
    "browser.download.dir": downloadDirectory,
    "security.fileuri.strict_origin_policy": true, // as users have it: automation turns it off
  },
});
const page = await browser.newPage();
const errors = [];
page.on("pageerror", (error) => errors.push(error.message));

/** Poll `isDone`, which may fail while the page navigates. */
async function waitUntil(description, isDone) {
  for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await setTimeout(100)) {
    if (await Promise.try(isDone).catch(() => false)) return;
  }
  throw new Error(`Timeout while waiting for ${description}. Page errors: ${errors}`);
}

const waitForText = (selector, text) =>
  waitUntil(`“${text}” in ${selector}`, async () =>
    (await page.$eval(selector, (element) => element.textContent)).includes(text),
  );

async function pressKeys(keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function reviewStudy(keysByRecording) {
  await page.click(".name a");
  for (const [name, keys] of Object.entries(keysByRecording)) {
    await waitForText("h1", name);
    await waitForText("#progress", "0 of");
    // The remark explains any frame that is not a decoded clip.
    await waitUntil("a decoded frame", () => page.$("#loop[data-time] ~ #remark:empty"));
    await pressKeys(keys);
    await page.keyboard.down("Shift");
    await pressKeys("W");
    await page.keyboard.up("Shift");
    await waitForText("#progress.accepted", "100% watched");
    await page.click('a[href*="#after"]');
  }
  await waitUntil("a complete study", async () => (await page.$$("[data-progress] .accepted")).length === 2);
}

async function saveStudy(fileName) {
  const path = join(downloadDirectory, fileName);
  await page.click('[data-command="saveStudy"]');
  await waitUntil(fileName, () => existsSync(path) && statSync(path).size > 0);
}

async function enterName(name) {
  await waitForText("#coder-dialog[open]", "Who is coding");
  await pressKeys([...name, "Enter"]);
  await waitForText("#coder", name);
}

try {
  await page.goto(indexUrl);
  await enterName("ann");
  await reviewStudy({ first: "aar", second: "aaa" });
  await saveStudy("labels-ann.csv");
  await page.click("#coder");
  await enterName("ben");
  await reviewStudy({ first: "arr", second: "3...aaa" });
  await page.click("#coder");
  await page.click("#compare-form button");
  await waitForText("#agreement", "0.89");
  await reviewStudy({ first: "4", second: "5" });
  await saveStudy("labels-ann+ben.csv");
  if (errors.length) throw new Error(errors.join("\n"));
} finally {
  await browser.close();
}
