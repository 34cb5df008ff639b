// Files on disk that are still being written.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { add, drop, press, search, seriousViolations, shows, start, valueOf } from "./harness.js";

const world = await start();
after(() => world.stop());

/** The records from `first` up to `end`, each with its number. */
function rows(first, end, level = "INFO") {
  let text = "";
  for (let at = first; at < end; at++) {
    text += `${new Date(1741338000000 + at * 10).toISOString()} ${level} baked in Zürich loaf=${at}\n`;
  }
  return text;
}

/** Waits until the page has each of the first `count` records, and none twice. */
async function holdsExactly(page, count) {
  await page.waitForFunction(
    (text) => document.querySelector('#count[aria-busy="false"]')?.textContent === text,
    {},
    `${count.toLocaleString("en")} records`,
  );
  const { rows } = await page.evaluate("logfall.query('| stats count() as all, sum(loaf) as sum')");
  assert.deepEqual(rows, [{ all: count, sum: (count * (count - 1)) / 2 }]);
}

/** Appends ten records every 20 ms. The function that stops it returns how many the file has. */
function keepWriting(file, count) {
  const timer = setInterval(() => fs.appendFileSync(file, rows(count, (count += 10))), 20).unref();
  return () => (clearInterval(timer), count);
}

test("a file is followed through appends, a rotation and a truncation", async () => {
  const file = world.write("oven.log", rows(0, 10_000));
  const page = await world.open();
  await drop(page, [file]);
  await holdsExactly(page, 10_000);

  const cut = Buffer.from(rows(10_000, 10_002, "ERROR") + "  at oven.bake\n");
  const inCharacter = cut.lastIndexOf("ü") + 1;
  fs.appendFileSync(file, cut.subarray(0, inCharacter));
  await shows(page, "#count", "10,002 records");
  fs.appendFileSync(file, cut.subarray(inCharacter));
  await shows(page, ".row", "Zürich loaf=10001");
  await holdsExactly(page, 10_002);
  assert.equal((await page.evaluate("logfall.query('Zürich oven.bake')")).total, 1);
  assert.match(await page.title(), /^\(.*2 new errors\) logfall$/);

  fs.renameSync(file, `${file}.1`);
  fs.writeFileSync(file, rows(10_002, 10_100));
  await shows(page, ".notice", "oven.log was rotated, truncated or removed. Its earlier records");
  await holdsExactly(page, 10_100);

  fs.truncateSync(file);
  fs.appendFileSync(file, rows(10_100, 10_110));
  await holdsExactly(page, 10_110);
  await shows(page, ".row", "loaf=10109");
  assert.deepEqual(await seriousViolations(page), []);
});

test("the table stays at the end until the user leaves it, and following pauses", async () => {
  const file = world.write("mill.log", rows(0, 500));
  const page = await world.open();
  await drop(page, [file]);
  await holdsExactly(page, 500);
  fs.appendFileSync(file, rows(500, 600));
  await shows(page, ".row", "loaf=599");

  await page.$eval(".table", (table) => (table.scrollTop = 24 * 100));
  await shows(page, ".row", "loaf=100");
  fs.appendFileSync(file, rows(600, 630));
  await shows(page, "#new-records", "30 new records");
  await shows(page, ".row", "loaf=100");
  await page.keyboard.press("f");
  await shows(page, ".row", "loaf=629");

  await press(page, "Following");
  await shows(page, "#follow", "Paused");
  fs.appendFileSync(file, rows(630, 640));
  await new Promise((done) => setTimeout(done, 1500));
  await holdsExactly(page, 630);
  await page.keyboard.press("p");
  await shows(page, ".row", "loaf=639");
});

test("findings come while a file is written without a pause", async () => {
  const file = world.write("shop.log", rows(0, 100_000));
  const page = await world.open();
  await drop(page, [file]);
  await holdsExactly(page, 100_000);
  const stop = keepWriting(file, 100_000);
  await shows(page, "#follow", "Following");
  const count = stop();
  fs.appendFileSync(file, rows(count, count + 3000, "ERROR"));
  const stopAgain = keepWriting(file, count + 3000);
  await page.waitForFunction("document.title.includes('new finding')");
  await holdsExactly(page, stopAgain());
});

test("a folder gains new files, and a rotated file is found under its new name", async () => {
  const folder = path.join(world.folder, "bakery");
  const inFolder = (name) => path.join(folder, name);
  fs.mkdirSync(folder);
  fs.writeFileSync(inFolder("app.log"), rows(0, 200_000));
  // Being large and old, it stays on disk.
  fs.utimesSync(inFolder("app.log"), 1741338000, 1741338000);
  const page = await world.open();
  await drop(page, [folder]);
  await holdsExactly(page, 200_000);

  fs.appendFileSync(inFolder("app.log"), rows(200_000, 200_010));
  fs.renameSync(inFolder("app.log"), inFolder("app.log.1"));
  fs.writeFileSync(inFolder("app.log"), rows(200_010, 200_020));
  await holdsExactly(page, 200_020);
  await shows(page, ".notice", "app.log was rotated to app.log.1");
  assert.equal((await page.evaluate("logfall.query('\"loaf=77777\"')")).total, 1);

  fs.renameSync(inFolder("app.log.1"), inFolder("app.log.2"));
  fs.copyFileSync(inFolder("app.log"), inFolder("app.log.1"));
  fs.writeFileSync(inFolder("app.log"), rows(200_020, 200_025));
  fs.writeFileSync(inFolder("worker.log"), rows(200_025, 200_030));
  await holdsExactly(page, 200_030);
});

test("a busy file opens, is searched and scrolled, and returns with one click", async () => {
  const file = world.write("busy.log", rows(0, 200_000));
  fs.utimesSync(file, 1741338000, 1741338000);
  const page = await world.open();
  await drop(page, [file]);
  await holdsExactly(page, 200_000);
  const stop = keepWriting(file, 200_000);
  await shows(page, "#follow", "Following");
  await search(page, '"loaf=12345"');
  await shows(page, ".row", "loaf=123459");
  await press(page, "Save report");
  await shows(page, "dialog", "records, about");
  await page.evaluate("HTMLAnchorElement.prototype.click = () => (window.isSaved = true)");
  await press(page, "Save", "dialog button.primary");
  await page.waitForFunction("window.isSaved");

  await page.evaluate("history.replaceState(null, '', '#')");
  await page.reload();
  await press(page, "Reopen busy.log");
  await valueOf(page, "#query", '"loaf=12345"');
  await shows(page, ".row", "loaf=123459");
  await search(page, "");
  await holdsExactly(page, stop());
});

test("without a handle, a busy file keeps what was read, and the page says so", async () => {
  const file = world.write("chosen.log", rows(0, 200_000));
  const page = await world.open();
  await add(page, [file]);
  fs.appendFileSync(file, rows(200_000, 200_001));
  await shows(page, ".notice", "chosen.log has changed since it was opened. What was read stays.");
  await holdsExactly(page, 200_000);
});
