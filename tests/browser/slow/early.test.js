// A log that is large enough for its first findings to be shown before the rest is read.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { lines, shows, start } from "../harness.js";

const world = await start();
after(() => world.stop());

test("a crash at the start of a large log is shown before the verdict", async () => {
  const file = world.write("oven.log", "2025-03-07T09:00:00.000Z FATAL out of flour\n");
  const piece = `${lines(10_000, (at, time) => `${time} INFO baked ${"rye ".repeat(20)}${at}`)}\n`;
  while (fs.statSync(file).size < 400 << 20) fs.appendFileSync(file, piece);

  const page = await world.open();
  await page.evaluate(`window.headlines = new Set();
    new MutationObserver(() => headlines.add(document.querySelector(".headline")?.textContent))
      .observe(document.body, { subtree: true, childList: true, characterData: true })`);
  await (await page.$("input[type=file]")).uploadFile(file);
  await shows(page, ".headline:not(.so-far)", "out of flour");
  const [first] = await page.evaluate("[...headlines].filter(Boolean)");
  assert.match(first, /^So far: .*out of flour/);
});
