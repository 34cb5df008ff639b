// Setups: keeping a query and a rule, and using them in another browser.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { downloaded, press, search, seriousViolations, shows, start, valueOf } from "./harness.js";

const world = await start(process.env.LOGFALL_BROWSER);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "logfall-setups-"));
after(() => {
  fs.rmSync(folder, { recursive: true });
  return world.stop();
});

/** @param {string} name @param {string} text */
function file(name, text) {
  fs.writeFileSync(path.join(folder, name), text);
  return path.join(folder, name);
}

/** @param {string} day */
const log = (day) =>
  file(
    `oven-${day}.log`,
    `2025-03-${day} 09:15:02 INFO lit\n2025-03-${day} 09:15:03 INFO rye is burnt\n`,
  );

const STAR = '[aria-label="Saved queries and rules"]';

test("a setup that is saved by clicking serves a fresh browser on another day's log", async () => {
  const page = await world.open([log("07")]);
  await search(page, "burnt");
  await page.click(STAR);
  await page.type('dialog [aria-label="Name"]', "Burnt loaves");
  await press(page, "Save the query");
  await press(page, "Make this a finding");
  await shows(page, ".saved", "own-burnt-loaves");
  assert.deepEqual(await seriousViolations(page), []);
  const setup = await downloaded(page, () => press(page, "Save the setup"));

  const more = "\n[[chart]]\nname = 'Levels'\nquery = '| top level'\n";
  const fresh = await world.open([log("08"), file("logfall.toml", setup + more)]);
  await shows(fresh, ".finding", "Burnt loaves (1 record of oven)");
  await shows(fresh, ".pinned", "top level");
  await fresh.click(STAR);
  await press(fresh, "Burnt loaves", ".saved .link");
  await valueOf(fresh, "#query", "burnt");

  await fresh.click('[aria-label="Export"]');
  const postMortem = await downloaded(fresh, () => press(fresh, "Post-mortem"));
  assert.match(postMortem, /\| warn \| Burnt loaves .* rye is burnt \|/);
});

test("a bad setup is named with its line, and the logs beside it open", async () => {
  const bad = file("logfall-bad.toml", "version = 1\n\n[[query]]\nname = 'a'\nquery = 'level>='\n");
  const page = await world.open([bad, log("09")]);
  await shows(page, "body", "nothing was changed: on line 3");
  assert.equal(await page.evaluate('localStorage.getItem("logfall.setup")'), null);
});
