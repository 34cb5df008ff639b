// What a large log shows before its findings are complete.
import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";
import { seriousViolations, shows, start, tabTo } from "./harness.js";
import { HOLD_VERDICT, writeLargeLog } from "./large.js";

const world = await start(process.env.LOGFALL_BROWSER);
after(() => world.stop());

test("a crash at the start of a large log is reached by keyboard before the verdict", async () => {
  const page = await world.open();
  await page.evaluate(HOLD_VERDICT);
  const file = writeLargeLog(path.join(world.folder, "oven.log"));
  await (await page.$("input[type=file]")).uploadFile(file);
  await shows(page, ".headline.so-far", "out of flour");

  await tabTo(page, "So far: ");
  await page.keyboard.press("Enter");
  await shows(page, ".early", "out of flour");
  for (const theme of ["light", "dark"]) {
    await page.evaluate(`document.documentElement.style.colorScheme = "${theme}"`);
    assert.deepEqual(await seriousViolations(page), [], theme);
  }

  await tabTo(page, "out of flour");
  await page.keyboard.press("Enter");
  await shows(page, ".row", "out of flour");
  await page.evaluate("release()");
  await page.keyboard.press("1");
  await shows(page, ".verdict", "out of flour");
  assert.equal(await page.$(".early"), null);
});
