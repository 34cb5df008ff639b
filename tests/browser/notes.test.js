// What the user writes is kept, and a report holds what its dialog says.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import {
  add,
  downloaded,
  example,
  lines,
  native,
  press,
  reload,
  root,
  search,
  shows,
  start,
  valueOf,
} from "./harness.js";

const world = await start(process.env.LOGFALL_BROWSER);
after(() => world.stop());
const oven = world.write(
  "oven.log",
  lines(20, (at, time) => `${time} INFO loaf ${at}. shelf=${at % 2} password=tulip${at}`),
);
const mill = world.write(
  "mill.log",
  lines(20, (at, time) => `${time} INFO sack ${at}.`),
);

async function note(page, row, text) {
  await press(page, "Records", "[role=tab]");
  await press(page, row, ".row");
  await shows(page, ".record .headline", row);
  await press(page, "Note", ".record button");
  await page.waitForSelector("dialog textarea:focus");
  await page.keyboard.type(text);
  await page.keyboard.press("Escape");
  await shows(page, ".noted", text);
}

async function entitle(page, text) {
  await press(page, "Notes", "[role=tab]");
  await (await page.waitForSelector('[aria-label="Title"]')).type(text);
  await page.waitForFunction((text) => Object.values(localStorage).join().includes(text), {}, text);
}

async function saveReport(page) {
  await press(page, "Save report");
  await shows(page, "dialog", ", about ");
  return downloaded(page, () => press(page, "Save", "dialog .primary"));
}

test("Escape keeps a typed note, and two tabs see and keep each other's", async () => {
  const first = await world.open([oven]);
  const second = await first.browserContext().newPage();
  await second.goto(world.site);
  await add(second, [oven]);
  await first.bringToFront();
  await note(first, "loaf 3.", "from the first");
  await entitle(first, "Smoke");
  await second.bringToFront();
  await note(second, "loaf 5.", "from the second");
  await press(second, "Notes", "[role=tab]");
  await valueOf(second, '[aria-label="Title"]', "Smoke");
  await first.bringToFront();
  await shows(first, ".notes", "from the second");
  await reload(first, [oven]);
  await shows(first, "#tab-Notes", "2");
});

test("a note can be discarded and deleted", async () => {
  const page = await world.open([oven]);
  await note(page, "loaf 3.", "burnt");
  await press(page, "Note", ".record button");
  await page.type("dialog textarea", "not ");
  await press(page, "Discard changes");
  await page.waitForFunction("document.querySelector('.noted')?.textContent === 'burnt'");
  await press(page, "Note", ".record button");
  await press(page, "Delete");
  await page.waitForSelector(".noted", { hidden: true });
});

test("settings, highlights, columns and pinned charts return with their log, and with no other", async () => {
  const page = await world.open([oven]);
  await (await page.waitForSelector('[aria-label="Highlight"]')).type("loaf\n");
  await press(page, "shelf", ".fields button.line");
  await press(page, "Show shelf as a column");
  await press(page, "Chart shelf");
  await press(page, "Pin chart");
  await page.$eval('[aria-label="Settings of oven.log"]', (button) => button.click());
  await (await page.waitForSelector('dialog [aria-label="Shift its clock"]')).type("1h");
  await press(page, "Apply");
  await page.goto(world.site);
  await add(page, [oven]);
  assert.equal((await page.evaluate("logfall.sources()")).sources[0].first, "2025-03-07T10:00:00Z");
  await shows(page, ".pinned", "top 20 shelf");
  await shows(page, ".head", "shelf");
  await shows(page, ".row mark", "loaf");
  await reload(page, [mill]);
  await shows(page, ".row", "sack 1.");
  assert.equal(await page.$(".pinned, mark"), null);
});

test("what the first release stored is shown", async () => {
  const page = await world.open();
  const stored = JSON.parse(
    fs.readFileSync(path.join(root, "tests/fixtures/notes-1.json"), "utf8"),
  );
  await page.evaluate((stored) => Object.assign(localStorage, stored), stored);
  await add(page, example);
  await press(page, "Notes", "[role=tab]");
  await shows(page, ".notes", "on a record");
  await valueOf(page, '[aria-label="Title"]', "The disk");
});

test("a browser that stores nothing says so, and the notes still go into a report", async () => {
  const page = await world.open([oven]);
  await page.evaluate("Storage.prototype.setItem = () => { throw new Error('full'); }, 0");
  await note(page, "loaf 3.", "burnt");
  await shows(page, ".notice", "refuses to store your notes");
  assert.match(await saveReport(page), /burnt/);
});

test("edits in a report survive a reload and are printed, and the reply lists each note once", async () => {
  const author = await world.open([oven]);
  await note(author, "loaf 3.", "asked");
  await entitle(author, "Smoke");
  const report = world.write("report.html", await saveReport(author));

  const reader = await world.open([], `file://${report}`);
  await shows(reader, ".introduction", "Smoke");
  await press(reader, "Edit", ".notes button");
  await reader.waitForSelector("dialog textarea:focus");
  await reader.keyboard.press("End");
  await reader.keyboard.type(" and answered");
  await press(reader, "Save note");
  await reader.$eval('[aria-label="Title"]', (title) => title.select());
  await entitle(reader, "Fire");
  await reader.reload();
  await shows(reader, ".notes", "asked and answered");
  await shows(reader, "#report-summary h1", "Fire");
  await shows(reader, "#report-summary", "asked and answered");

  const both = await world.open([report, world.write("reply.html", await saveReport(reader))]);
  await shows(both, ".notes", "asked and answered");
  assert.equal((await both.$$(".notes li")).length, 1);
  assert.equal(await both.$eval("#count", (count) => count.textContent), "20 records");
});

test("the report's dialog keeps its choices, names a bad pattern, and says which notes stay out", async () => {
  const page = await world.open([oven]);
  await note(page, "loaf 2.", "private remark");
  await search(page, "password=tulip1*");
  await shows(page, "#count", "11 of 20");
  await press(page, "Save report");
  await press(page, "Keep only", "dialog label");
  await press(page, "Replace addresses", "dialog label");
  await (await page.waitForSelector('[aria-label="Your own patterns"]')).type("shelf(");
  await shows(page, "dialog .error", "The pattern `shelf(` cannot be used");
  await page.keyboard.press("Backspace");
  await shows(page, "dialog", "It leaves out 1 note");

  await page.evaluate("URL.createObjectURL = () => { throw new Error('full'); }, 0");
  await press(page, "Save", "dialog .primary");
  await shows(page, "dialog .error", "could not hold the file");
  await downloaded(page, () => press(page, "Save", "dialog .primary"));
  await page.waitForSelector("dialog", { hidden: true });

  const again = await saveReport(page);
  const file = world.write("redacted.html", again);
  assert.doesNotMatch(
    again.slice(again.indexOf("<main")) + JSON.stringify(native("query", "", file)),
    /private remark|tulip|shelf=/,
  );
  await shows(await world.open([], `file://${file}`), "#count", "11 records");
});
