// The page keeps the user's place, and what it shows is what is copied and exported.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import {
  add,
  downloaded,
  example,
  lines,
  press,
  search,
  shows,
  start,
  valueOf,
} from "./harness.js";

const world = await start(process.env.LOGFALL_BROWSER);
after(() => world.stop());
const chromium = { skip: process.env.LOGFALL_BROWSER === "firefox" };
const oven = world.write(
  "oven.log",
  lines(500, (at, time) => `${time} INFO loaf ${at}. shelf=${at % 3}`),
);
const mill = world.write(
  "mill.log",
  lines(500, (at, time) => `${time} INFO sack ${at}.`),
);
const selected = '.row[aria-selected="true"]';
const back = (page) => page.evaluate("history.back()");
const forward = (page) => page.evaluate("history.forward()");
const goTo = async (page, time) =>
  (await page.waitForSelector('[aria-label="Go to time"]')).type(`${time}\n`);
const top = (page, selector) => page.$eval(selector, (found) => found.getBoundingClientRect().top);

async function copied(page) {
  await page.evaluate(
    "window.copied = new Promise((resolve) => (navigator.clipboard.writeText = async (text) => resolve(text))), document.activeElement.blur()",
  );
  await page.keyboard.press("c");
  return page.evaluate("window.copied");
}

test("the cursor and the screen stay on their record when a source comes or goes", async () => {
  const page = await world.open([oven]);
  await goTo(page, "09:00:30");
  await shows(page, selected, "loaf 300.");
  const before = await top(page, selected);
  const isInPlace = () =>
    page.waitForFunction(
      (selected, before) =>
        Math.abs(document.querySelector(selected)?.getBoundingClientRect().top - before) < 2,
      {},
      selected,
      before,
    );
  await add(page, [mill]);
  await shows(page, ".row", "sack 300.");
  await isInPlace();
  assert.match(await copied(page), /loaf 300\./);
  await page.keyboard.press("j");
  await shows(page, selected, "sack 300.");
  await press(page, "oven.log", ".sources label");
  await shows(page, "#count", "500 of 1,000");
  assert.match(await copied(page), /sack 300\./);

  await press(page, "oven.log", ".sources label");
  await press(page, "mill.log", ".sources label");
  await press(page, "Show in context");
  await shows(page, "#count", "1,000 records");
  await shows(page, selected, "sack 300.");
});

test("Back and Forward restore the record, the scrolling, the open finding and the grouping", async () => {
  const page = await world.open([oven]);
  await goTo(page, "09:00:30");
  await shows(page, selected, "loaf 300.");
  await search(page, "shelf=1");
  await shows(page, "#count", "167 of");
  await press(page, "loaf 7.", ".row");
  await back(page);
  await shows(page, selected, "loaf 300.");
  await shows(page, ".record", "loaf 300.");
  await forward(page);
  await shows(page, selected, "loaf 7.");

  const incident = await world.open(example);
  await press(incident, "webhook", ".finding summary");
  await press(incident, "Show its records", ".finding[open] button");
  await shows(incident, "#count", " of 219");
  await back(incident);
  await shows(incident, ".finding[open]", "webhook");
  await press(incident, "Traces", "[role=tab]");
  await press(incident, "client", ".toolbar button");
  await incident.waitForSelector(".gantt");
  await incident.$eval("[role=tabpanel]", (panel) =>
    new Promise((done) => ((panel.onscroll = done), (panel.scrollTop = 150))).then(() => 0),
  );
  await incident.$eval(".list .link", (link) => link.click());
  await shows(incident, "#count", " of 219");
  await back(incident);
  await shows(incident, '.toolbar [aria-pressed="true"]', "client");
  await incident.waitForFunction("document.querySelector('[role=tabpanel]').scrollTop === 150");
});

test("Back skips no search, and lands on no half-typed one", async () => {
  const page = await world.open([oven]);
  const type = async (text, query) => {
    await page.keyboard.type(text);
    await page.waitForFunction(
      (query) => decodeURIComponent(location.hash) === `#q=${query}`,
      {},
      query,
    );
  };
  await page.focus("#query");
  await type("lo", "lo");
  await type("af\n", "loaf");
  await type(" 1", "loaf 1");
  await page.$eval("#query", (input) => input.select());
  await type("shelf=2", "shelf=2");
  await page.keyboard.press("Enter");
  await page.keyboard.type(" (");
  await shows(page, ".problem", "never closed");
  for (const query of ["shelf=2", "loaf 1", "loaf", ""]) {
    await back(page);
    await valueOf(page, "#query", query);
  }
  for (const query of ["loaf", "loaf 1", "shelf=2"]) {
    await forward(page);
    await valueOf(page, "#query", query);
  }
});

test("with Wrap on, the selected row stays on the screen", async () => {
  const page = await world.open([
    world.write(
      "long.log",
      lines(60, (at, time) => `${time} INFO row ${at}. ${"word ".repeat(at % 3 ? 200 : 1)}`),
    ),
  ]);
  const isWhole = () =>
    page.waitForFunction(
      (selected) => {
        const [row, screen] = [selected, ".screen"].map((selector) =>
          document.querySelector(selector)?.getBoundingClientRect(),
        );
        return row && row.top >= screen.top && row.bottom <= screen.bottom + 1;
      },
      {},
      selected,
    );
  await press(page, "row 13.", ".row");
  await page.keyboard.press("w");
  for (let row = 13; row < 20; row++) {
    await shows(page, `.wrap ${selected}`, `row ${row}.`);
    await isWhole();
    await page.keyboard.press("j");
  }
});

test("Go to time works in a sorted table, and after midnight", async () => {
  const log = [
    "2025-03-07 23:59:00 INFO before n=1",
    "2025-03-08 00:01:00 INFO after n=2",
    "2025-03-08 00:02:00 INFO last n=3",
  ];
  const page = await world.open(
    [world.write("night.log", log.join("\n"))],
    `${world.site}#q=${encodeURIComponent("| sort -n")}`,
  );
  await shows(page, ".row", "last");
  await goTo(page, "00:00:30");
  await shows(page, selected, "after");
});

test("a double click removes one source, which can be undone, and it comes back shown", async () => {
  const page = await world.open([oven, mill]);
  await press(page, "oven.log", ".sources label");
  const remove = await page.$('[aria-label="Remove oven.log"]');
  await remove.hover();
  const { x, y } = await remove.clickablePoint();
  await page.mouse.click(x, y);
  await shows(page, ".sources", "1 file");
  await page.$eval('[aria-label="Remove mill.log"]', (button) =>
    button.dispatchEvent(new MouseEvent("click", { detail: 2, bubbles: true })),
  );
  await shows(page, ".toast", "Removed oven.log");
  await press(page, "Undo");
  await page.waitForFunction("document.querySelector('#count')?.textContent === '1,000 records'");
});

test("the example opens whatever was searched before", async () => {
  const page = await world.open([], `${world.site}#q=absent&from=2020-01-01&to=2020-01-02`);
  await press(page, "A slow cluster");
  await shows(page, ".finding", "disk stalled");
  assert.equal(await page.$eval("#count", (count) => count.textContent), "219 records");
});

test("the list of fields keeps its filter, and has extracted fields, as Group by does", async () => {
  const page = await world.open([...example, oven]);
  await (await page.waitForSelector('[aria-label="Filter the fields"]')).type("verb");
  await search(page, 'source=oven.log | extract "loaf (?<number>.)"');
  await shows(page, ".fields", "No field has that");
  await page.$eval('[aria-label="Filter the fields"]', (input) => (input.focus(), input.select()));
  await page.keyboard.press("Backspace");
  await press(page, "number", ".fields button.line");
  await shows(page, ".values", "111");
  await shows(page, '[aria-label="Group by"]', "number");
});

test("Compare asks for a baseline only while there is none, and each count shows its records", async () => {
  const page = await world.open([oven, mill]);
  await press(page, "Compare", "[role=tab]");
  await press(page, "oven.log", ".toolbar button");
  await press(page, "mill.log", ".toolbar button");
  await shows(page, ".message", "Nothing is left to compare");
  await press(page, "mill.log", ".toolbar button");
  await press(page, "500", ".counted");
  await shows(page, "#count", "500 of 1,000");
});

test("the page never changes tab by itself, and no row moves when the load ends", async () => {
  const crash = (at, time) =>
    `${time} ${at === 7 ? "FATAL out of flour" : `INFO row ${at}. ${"x".repeat(100)}`}`;
  for (const [count, tab] of [
    [20, "Findings"],
    [300_000, "Records"],
  ]) {
    const page = await world.open();
    await page.evaluate(`window.seen = { tabs: new Set(), tops: new Set() };
      new MutationObserver(() => {
        seen.tabs.add(document.querySelector('[role=tab][aria-selected="true"]')?.id);
        seen.tops.add(document.querySelector('[aria-rowindex="2"]')?.getBoundingClientRect().top);
      }).observe(document.body, { subtree: true, childList: true, attributes: true })`);
    await add(page, [world.write(`crash-${count}.log`, lines(count, crash))]);
    await shows(page, ".finding, .headline", "out of flour");
    const { tabs, tops } = await page.evaluate(
      "({ tabs: [...seen.tabs].filter(Boolean), tops: [...seen.tops].filter(Boolean) })",
    );
    assert.deepEqual([tabs, tops.length], [[`tab-${tab}`], tab === "Records" ? 1 : 0]);
  }
});

test("on a phone, a report with a summary and a pinned chart leaves room for the table", async () => {
  const page = await world.open([oven]);
  await search(page, "| timechart count() by shelf");
  await press(page, "Pin chart");
  await press(page, "Show the records");
  await press(page, "Save report");
  await page.type('dialog [aria-label="Summary"]', "Smoke.\n".repeat(15));
  const html = await downloaded(page, () => press(page, "Save", "dialog .primary"));
  const phone = await world.open([], `file://${world.write("phone.html", html)}`);
  await phone.setViewport({ width: 375, height: 667 });
  await phone.waitForSelector(".pinned rect");
  await shows(phone, ".row", "loaf 5.");
  assert.ok((await phone.$eval(".table", (table) => table.clientHeight)) > 200);
});

test("an export holds what is shown, and nothing while the query is bad", async () => {
  const page = await world.open([oven]);
  const exported = async (kind) => {
    await press(page, "Export");
    const text = await downloaded(page, () => press(page, kind, "dialog button"));
    await page.waitForSelector("dialog", { hidden: true });
    return text.split("\r\n").slice(0, 2);
  };
  await press(page, "shelf", ".fields button.line");
  await press(page, "Show shelf as a column");
  assert.equal((await exported("CSV"))[0], "time,level,source,message,duration,shelf");
  await press(page, "Patterns", "[role=tab]");
  assert.deepEqual(await exported("CSV"), ["pattern,count,level", "loaf <*> shelf=<*>,500,info"]);
  await search(page, "loaf (");
  await press(page, "Export");
  await shows(page, "dialog .error", "never closed");
  assert.deepEqual(
    await page.$$eval("dialog .choice button", (buttons) =>
      buttons.map((button) => button.textContent),
    ),
    ["Findings", "Post-mortem"],
  );
});

test("a small file that grows while it is read loses nothing", chromium, async () => {
  const file = world.write(
    "growing.log",
    lines(30_000, (at, time) => `${time} INFO row ${at}. ${"x".repeat(70)}`) + "\n",
  );
  const page = await world.open();
  // After its first read, a worker is refused, as it is once the file has grown.
  const refuse = `{
    const read = FileReaderSync.prototype.readAsArrayBuffer;
    let isFirst = true;
    FileReaderSync.prototype.readAsArrayBuffer = function (blob) {
      if (blob.size < 100_000) return read.call(this, blob);
      if (!isFirst) throw new DOMException("changed", "NotReadableError");
      isFirst = false;
      return read.call(this, blob);
    };
  }`;
  for (const worker of page.workers()) await worker.evaluate(refuse);
  await add(page, [file]);
  const [source] = (await page.evaluate("logfall.sources()")).sources;
  assert.deepEqual(
    [source.records, source.bytes, source.warnings],
    [30_000, fs.statSync(file).size, []],
  );
});

test("a chart draws the worst of many lines, and says what it leaves out", async () => {
  const request = (at, time) => {
    const route = at % 12;
    const fails = route === 11 ? at > 2300 : at % 5 === 0;
    return `::1 - - [${time}] "GET /route${route} HTTP/1.1" ${fails ? 500 : 200} 1`;
  };
  const page = await world.open([world.write("access.log", lines(2400, request))]);
  await search(page, "| timechart 10s share(level>=error) by path");
  await shows(page, ".result .legend", "/route11");
  await shows(page, ".result .legend", "5 more");
  assert.equal((await page.$$(".result path.line")).length, 12);

  await search(page, "| stats share(level>=error), count() by path");
  await shows(page, ".result .rest", "and 2 more rows");
  await (await page.waitForSelector('[aria-label="At least %"]')).type("5\n");
  await shows(page, ".result .toolbar", "11 rows");
  await press(page, "path", ".fields button.line");
  await shows(page, ".values", "and 2 more values");
});

test("zooming into the middle of a stall shows the operations that span it", async () => {
  const page = await world.open(
    example,
    `${world.site}#from=2026-12-25T04:16:32.000Z&to=2026-12-25T04:16:32.001Z`,
  );
  await shows(page, "#count", "0 of 219");
  await page.waitForSelector('.operations[d^="M"]');
  await press(page, "Traces", "[role=tab]");
  await page.waitForSelector(".gantt button");
});
