// The first screen says what is wrong, and the page speaks of components and not of paths.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import {
  example,
  lines,
  press,
  reload,
  search,
  seriousViolations,
  shows,
  start,
} from "./harness.js";

const world = await start(process.env.LOGFALL_BROWSER);
after(() => world.stop());
const chromium = { skip: process.env.LOGFALL_BROWSER === "firefox" };

const texts = (page, selector) =>
  page.$$eval(selector, (found) => found.map((element) => element.textContent));
const gone = (page, selector) => page.waitForSelector(selector, { hidden: true });
const settled = (page) => gone(page, '[aria-busy="true"]');
const width = (page, selector) => page.$eval(selector, (found) => found.clientWidth);

/** A bundle with the logs of `pods`, and one file that stays closed. */
function bundle(name, pods) {
  const archive = world.write(name, "");
  const folder = `${archive}.files`;
  const write = (file, content) => {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), content);
  };
  for (const [pod, log] of Object.entries(pods)) {
    const container = pod.split("-")[0];
    write(`namespaces/bakery/pods/${pod}/${container}/${container}/logs/current.log`, log);
  }
  write(
    "tools/picture.png",
    new Uint8Array(999).map((_, at) => at % 9),
  );
  execFileSync("tar", ["-cf", archive, "-C", folder, "namespaces", "tools"]);
  return archive;
}

/** Half an hour of records, one every three seconds. */
const slowly = (line) =>
  lines(600, (at) => `${new Date(1741338000000 + at * 3000).toISOString()} ${line(at)}`);
const calm = (words) => slowly((at) => `INFO ${words} ${at}`);
const failing = (words) => slowly((at) => `${at % 20 ? "ERROR" : "INFO"} ${words} ${at}`);
const shelves = [..."abcdefghijkl"].map((letter) => [
  `shelf${letter}-0`,
  calm(`stacked ${letter}`),
]);
const bakery = bundle("bakery.tar", {
  ...Object.fromEntries(shelves),
  "oven-0": failing("no gas for loaf"),
  "mill-0": calm("ground sack"),
  "mill-1": calm("ground bag"),
});

test("the verdict leads, and a component's counts show that many records", async () => {
  const page = await world.open([bakery]);
  await shows(page, ".verdict", "One incident, which is ongoing");
  await shows(page, ".finding .ongoing", "ongoing");
  await shows(page, ".components tbody tr", "oven");
  await press(page, "oven", ".sources label");
  await press(page, "570", ".components .counted");
  await shows(page, "#count", "570 of 9,000");
  await page.evaluate("history.back()");
  await press(page, "oven", ".components .component");
  await shows(page, "#count", "600 of 9,000");
});

test("calm logs open on their records, under the verdict", async () => {
  const page = await world.open([world.write("calm.log", calm("baked"))]);
  await shows(page, ".row", "baked 1");
  await press(page, "Nothing in these logs looks broken", ".headline");
  await shows(page, ".verdict.calm", "Nothing in these logs looks broken");
});

test("symptoms are folded beneath their root, and go with it", async () => {
  const page = await world.open(example);
  await shows(page, ".finding .suspect", "etcd");
  assert.equal(await page.$(".entry .entry"), null);
  await press(page, "symptom", ".entry > .folded > summary");
  await page.waitForSelector(".entry .entry");
  const [symptom] = await texts(page, ".entry .entry summary .name");
  const [before] = await texts(page, "#tab-Findings .badge");
  await page.click('.entry:has(.entry) > .actions [aria-label^="Dismiss"]');
  await shows(page, "#tab-Findings .badge", String(before - 1));
  assert.ok(!(await texts(page, ".finding summary .name")).includes(symptom));
});

test("a dismissal changes the verdict, survives a reload, and can be undone", async () => {
  const page = await world.open([bakery]);
  await press(page, "Dismiss this finding");
  await shows(page, ".verdict", "Nothing else in these logs looks broken");
  await gone(page, ".components, .plot .flag, .lane .band");
  await press(page, "Undo", ".toast button");
  await shows(page, ".verdict", "One incident");

  await press(page, "Dismiss this finding");
  await page.waitForFunction("Object.keys(localStorage).join().includes('dismissed')");
  await reload(page, [bakery]);
  await press(page, "Nothing else", ".headline");
  await press(page, "1 dismissed finding", "summary");
  await press(page, "Restore");
  await shows(page, ".components", "oven");
});

test("the keyboard adds a finding to the notes once, and dismisses it", async () => {
  const page = await world.open(example);
  await page.waitForSelector(".finding");
  const [first, second] = await texts(page, ".finding summary .name");
  for (const key of ["j", "Tab", "Enter"]) await page.keyboard.press(key);
  await shows(page, "#tab-Notes .badge", "1");
  await page.waitForSelector('[aria-label="Edit its note"]:focus');
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  await shows(page, ".finding summary:focus", second);
  await page.keyboard.press("6");
  await shows(page, ".notes li", first);
});

test("each component has a lane, the worst first, and its name shows its records", async () => {
  const page = await world.open([bakery]);
  await page.waitForSelector('.lane .errors[d^="M"]');
  assert.deepEqual((await texts(page, ".lane-name")).slice(0, 2), ["oven", "mill"]);
  await (await page.waitForSelector(".lane .band")).hover();
  await shows(page, "#tooltip", "oven, 2025-03-07");

  const height = () => page.$eval(".plot", (plot) => plot.clientHeight);
  const before = await height();
  await search(page, '"stacked l"');
  await page.waitForFunction("document.querySelector('.lane-name').textContent === 'shelfl'");
  assert.equal(await height(), before);

  await press(page, "8 more", ".more-lanes button");
  await press(page, "mill", ".lane-name");
  await shows(page, "#count", "1,200 of 9,000");
  assert.equal((await texts(page, ".lane-name")).length, 14);
  await press(page, "Components", ".legend button");
  await gone(page, ".lane-name");
});

test("the components of one file get lanes too, with their restarts", async () => {
  const line = (at, time) => {
    const message = at === 0 || at === 900 ? "server listening on :8080" : `sold ${at}`;
    return `time=${time} level=info service=${at % 2 ? "till" : "shop"} msg="${message}"`;
  };
  const page = await world.open([world.write("all.log", lines(1200, line))]);
  await page.waitForSelector(".lane .restart");
  assert.deepEqual(await texts(page, ".lane-name"), ["shop", "till"]);
});

test("a crash loop in kubectl's output has a rough time, a state and a restart in its lane", async () => {
  const pods = `NAME     READY   STATUS             RESTARTS      AGE
oven-0   0/1     CrashLoopBackOff   7 (2m ago)    40m
mill-0   1/1     Running            0             50m
`;
  const page = await world.open([world.write("pods.txt", pods)]);
  await shows(page, ".components tbody tr", "CrashLoopBackOff7");
  await shows(page, ".finding .particulars", "≈");
  await page.waitForSelector(".lane .restart");
});

test("months without records are folded, and a drag still selects what it covers", async () => {
  const log = `${calm("spring")}\n${calm("autumn").replaceAll("2025-03", "2025-10")}`;
  const page = await world.open([world.write("seasons.log", log)]);
  await page.waitForSelector('.plot .break[data-tip$="without records"]');
  await shows(page, ".plot .heading", "Oct 07");
  const gap = await (await page.$(".plot .break")).boundingBox();
  await page.mouse.move(gap.x + gap.width - 2, gap.y + 20);
  await page.mouse.down();
  await page.mouse.move(1278, gap.y + 20, { steps: 3 });
  await page.mouse.up();
  await shows(page, "#count", "600 of 1,200");
  await gone(page, ".plot .break");
});

test("a hundred findings share markers that do not overlap, and count them all", async () => {
  const files = Array.from({ length: 100 }, (_, file) => {
    const line = (at, time) =>
      `${time} ${at === file * 2 + 1 ? "FATAL out of flour" : `INFO baked ${file}`}`;
    return world.write(`oven${file}x.log`, lines(210, line));
  });
  const page = await world.open(files);
  await page.waitForSelector(".plot .flag");
  await settled(page);
  const { findings } = await page.evaluate("logfall.findings()");
  assert.ok(findings.length >= 100);
  const counts = await texts(page, ".plot .inside text");
  assert.equal(
    counts.reduce((sum, count) => sum + Number(count), 0),
    findings.length,
  );
  const lefts = await page.$$eval(".plot .flag", (flags) => flags.map((flag) => flag.getBBox().x));
  lefts.sort((a, b) => a - b);
  assert.ok(lefts.slice(1).every((left, at) => left - lefts[at] >= 18));
  await page.click(".plot .flag");
  await shows(page, "[role=tabpanel]", "outside this time range");
});

test("the sidebar groups by component, shows only one, and opens to what its filter finds", async () => {
  const page = await world.open([bakery]);
  await shows(page, ".sources label", "mill");
  assert.ok(!(await texts(page, ".sources label")).includes("mill-1"));
  await page.focus('[aria-label="Show only mill"]');
  await page.keyboard.press("Enter");
  await shows(page, "#count", "1,200 of 9,000");
  await press(page, "Show all", ".sources button");
  await page.waitForFunction("document.querySelector('#count').textContent === '9,000 records'");

  await page.type('[aria-label="Filter the sources"]', "mill");
  await shows(page, ".sources label", "mill-1");
  assert.deepEqual(await texts(page, ".sources label"), ["mill", "mill-0", "mill-1"]);
});

test("the sidebar's order does not depend on letter case", async () => {
  const names = ["attic.log", "Bakery.log", "cellar.log"];
  const page = await world.open(names.map((name) => world.write(name, `INFO in ${name}\n`)));
  assert.deepEqual(await texts(page, ".sources label"), names);
});

test("a search says how many closed files it missed, and a click lists them", async () => {
  const page = await world.open([bakery]);
  assert.equal(await page.$(".unsearched"), null);
  await search(page, "croissant");
  await press(page, "1 closed file not searched");
  await shows(page, ".sources .closed", "picture.png");
});

test("rows, records, notes and charts use short labels", async () => {
  const page = await world.open([bakery], `${world.site}#q=bag`);
  await press(page, "mill-1", ".row:not(.head)");
  await shows(page, ".record .about", "mill-1, line 1");
  await press(page, "Note", ".record button");
  await shows(page, "dialog h2", "Note on mill-1, line 1");
  await page.keyboard.press("Escape");
  await gone(page, "dialog");
  await search(page, "ground | top source");
  await shows(page, ".bar", "mill-0");
  assert.deepEqual(await texts(page, ".bar .name"), ["mill-0", "mill-1"]);
  await press(page, "mill-0", ".bar");
  await shows(page, "#count", "600 of 9,000");
});

test("a time that was worked out from an age is shown as an estimate", async () => {
  const log = lines(
    2,
    (at, time) => `time=${time} level=info msg="seen ${at}" estimated=${at === 1}`,
  );
  const page = await world.open([world.write("ages.log", log)]);
  await press(page, "seen 1", ".row");
  await shows(page, ".record .estimated", "≈");
  assert.deepEqual(await texts(page, ".row .estimated"), ["≈\u00a009:00:00"]);
  await page.hover(".row .estimated");
  await shows(page, "#tooltip", "An estimate");
});

test("beside an open record, messages keep most of the table, and an added column is in view", async () => {
  const log = lines(
    99,
    (at, time) => `${time} INFO baked took=${at}ms shelf=${at}\n${"  crumb\n".repeat(80)}`,
  );
  const page = await world.open([world.write("the-oven-of-the-bakery-on-the-corner.log", log)]);
  await page.setViewport({ width: 1440, height: 900 });
  await press(page, "baked", ".row");
  await page.waitForSelector(".record .buttons");
  await page.waitForFunction(() => {
    const headings = [...document.querySelectorAll(".head > div")];
    const message = headings.find((heading) => heading.textContent === "message");
    return message.clientWidth > document.querySelector(".table").clientWidth / 2;
  });
  await page.$eval('[aria-label="Show shelf as a column"]', (button) => button.click());
  await shows(page, ".head", "shelf");
  assert.equal(
    await page.$eval(".table", (table) => table.scrollWidth),
    await width(page, ".table"),
  );

  const top = () =>
    page.$eval(".record .buttons", (buttons) => buttons.getBoundingClientRect().top);
  const before = await top();
  await page.$eval(".record", (record) => (record.scrollTop = 500));
  assert.equal(await top(), before);
});

test("the overview passes axe in both themes, and fits a phone", chromium, async () => {
  const page = await world.open([bakery, ...example]);
  await press(page, "symptom", ".entry > .folded > summary");
  await press(page, "oven", ".finding summary");
  await page.waitForSelector(".quotes button");
  await settled(page);
  for (const value of ["light", "dark"]) {
    await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
    assert.deepEqual(await seriousViolations(page), []);
  }
  await page.setViewport({ width: 375, height: 667 });
  await gone(page, ".lane-name");
  const panel = "[role=tabpanel]";
  assert.equal(await page.$eval(panel, (found) => found.scrollWidth), await width(page, panel));
});
