// The examples of the welcome screen, and the steps of a build in the table.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { press, seriousViolations, shows, start, tabTo, valueOf } from "./harness.js";

const world = await start(process.env.LOGFALL_BROWSER);
after(() => world.stop());

/** @param {import("puppeteer-core").Page} page @param {number} count */
const counts = (page, count) =>
  page.waitForFunction(`parseInt(document.querySelector("#count")?.textContent) === ${count}`);

test("the web shop opens with its culprit", async () => {
  const page = await world.open([]);
  await press(page, "A web shop");
  await shows(page, ".finding", "postgresql");
});

test("the failed build names its step and its test, and its steps fold", async () => {
  const page = await world.open([]);
  await press(page, "A failed build");
  await shows(page, ".finding", "The step “Run npm test” failed: cart total");
  await press(page, "Records", "[role=tab]");
  await shows(page, ".row", "Receiving objects: 100%");
  const all = await page.$eval("#count", (count) => parseInt(count.textContent ?? ""));

  await press(page, "Set up job", ".build-step");
  await counts(page, all - 9);
  await press(page, "Set up job", ".build-step");
  await counts(page, all);

  await press(page, "Fold steps");
  await counts(page, 9);
  await shows(page, ".build-step:has(.failed)", "Run npm test");
  const failed = await page.$$eval(".build-step:has(.failed) strong", (names) =>
    names.map((name) => name.textContent),
  );
  assert.deepEqual(failed, ["Run npm test"]);
  await press(page, "Run npm ci", ".build-step");
  await shows(page, ".row", "added 684 packages");
  await press(page, "Fold steps");
  await valueOf(page, "#query", "");
});

test("a step unfolds by keyboard", async () => {
  const page = await world.open([]);
  await press(page, "A failed build");
  await shows(page, ".finding", "Run npm test");
  await page.keyboard.press("2");
  await tabTo(page, "Fold steps");
  await page.keyboard.press("Enter");
  await counts(page, 9);
  await tabTo(page, "Set up job");
  await page.keyboard.press("Enter");
  await counts(page, 18);
  assert.deepEqual(await seriousViolations(page), []);
});

// In Firefox, Tab leaves the page after its last control and does not come round again.
const chromium = { skip: process.env.LOGFALL_BROWSER === "firefox" };

test("axe finds nothing serious in any dialog, in either theme", chromium, async () => {
  const page = await world.open([]);
  await press(page, "A web shop");
  await shows(page, ".finding", "postgresql");
  const dialogs = ["Saved queries", "Export", "Queries and keys", "Settings", "Save report"];
  for (const theme of ["one", "the other"]) {
    for (const label of dialogs) {
      await tabTo(page, label);
      await page.keyboard.press("Enter");
      await page.waitForSelector("dialog[open]");
      assert.deepEqual(await seriousViolations(page), [], `${label} in ${theme} theme`);
      await page.keyboard.press("Escape");
      await page.waitForSelector("dialog[open]", { hidden: true });
    }
    await press(page, "light and dark");
  }
});
