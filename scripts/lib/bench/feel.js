// Whether the page stays responsive with a large log open and its background work under way.
import assert from "node:assert/strict";
import { press } from "../../../tests/browser/harness.js";
import { inBrowser, jump, longestTask, open, pause } from "./browser.js";
import { log } from "./logs.js";
import { reportTask } from "./table.js";

/** @typedef {import("./browser.js").Page} Page */

/** Turns the wheel, then drags the bar about. @param {Page} page @returns {Promise<number[]>} Milliseconds for each jump. */
export async function scroll(page) {
  await page.mouse.move(700, 500);
  for (let turn = 0; turn < 40; turn++)
    await page.mouse.wheel({ deltaY: 240 }).then(() => pause(0.016));
  const waits = [];
  for (let place = 1; place <= 21; place++) waits.push(await jump(page, (place * 0.618) % 1));
  return waits;
}

/** @param {Page} page */
async function zoom(page) {
  await page.mouse.move(500, 100);
  await page.mouse.down();
  await page.mouse.move(900, 100, { steps: 12 });
  await page.mouse.up();
  await page.waitForFunction("location.hash.includes('from=')");
  for (const key of "++]-[0") await pause(0.4).then(() => page.keyboard.type(key));
}

/** @param {Page} page @param {string} word */
async function type(page, word) {
  await page.focus("#query");
  await page.keyboard.type(word, { delay: 60 });
  await page.waitForFunction(
    `document.querySelector('#count[aria-busy="false"]')?.textContent.includes(" of ")`,
  );
}

/** @param {string} kind */
export async function feel(kind) {
  const { file, answers } = log(kind);
  await inBrowser(async (page) => {
    await open(page, [file], answers.records);
    await press(page, "Records", "[role=tab]");
    await page.evaluate(`new MutationObserver(() => (window.early ||= / of .* so far/.test(document.querySelector("#count").textContent) && !!document.querySelector(".row .match")))
      .observe(document.body, { subtree: true, childList: true })`);
    const typing = await longestTask(page, () => type(page, answers.needle));
    assert.ok(
      await page.evaluate("window.early"),
      "a search shows its first matches while it runs",
    );
    await press(page, "Clear the query");
    await page.waitForFunction(
      `document.querySelector('#count[aria-busy="false"]')?.textContent.includes(" of ") === false`,
    );
    const [scrolling, zooming] = [
      await longestTask(page, () => scroll(page)),
      await longestTask(page, () => zoom(page)),
    ];
    reportTask(
      `${kind}: longest task while typing, scrolling and zooming`,
      Math.max(typing, scrolling, zooming),
    );
  });
}
