import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { after, test } from "node:test";
import {
  add,
  cli,
  downloaded,
  example,
  lines,
  native,
  press,
  reload,
  root,
  search,
  seriousViolations,
  shows,
  start,
} from "./harness.js";

const world = await start(process.env.LOGFALL_BROWSER);
after(() => world.stop());
const chromium = { skip: process.env.LOGFALL_BROWSER === "firefox" };
const shared = path.join(root, "../shared/logs/control-plane");
const controlPlane = fs.existsSync(shared)
  ? fs
      .readdirSync(shared)
      .filter((name) => name.endsWith(".log"))
      .map((name) => path.join(shared, name))
  : [];
const needsShared = { skip: controlPlane.length === 0 && "../shared is not here" };
const chart = async (page, field, label) => {
  await press(page, field, ".fields button.line");
  await press(page, label);
};

test("the page and the CLI give the same answers, and so does the one-file viewer", async () => {
  for (const address of [world.site, `file://${root}dist/logfall.html`]) {
    const page = await world.open(example, address);
    assert.deepEqual(await page.evaluate("logfall.sources()"), native("sources", ...example));
    assert.deepEqual(
      await page.evaluate("logfall.query('', { limit: 999 })"),
      native("query", "", ...example),
    );
    assert.deepEqual(await page.evaluate("logfall.findings()"), native("findings", ...example));
    assert.match(
      await page.evaluate("logfall.query('a (').catch((error) => error.message)"),
      /column 3/,
    );
    await shows(page, ".finding", "etcd's disk stalled");
  }
});

test("window.logfall and the address keep their promises", async () => {
  const range = "from=2026-12-25T04:16:30Z&to=2026-12-25T04:16:37Z";
  const page = await world.open(example, `${world.site}#q=level%3E%3Dwarn&${range}`);
  const { total } = native(
    "query",
    "level>=warn time>=2026-12-25T04:16:30Z time<2026-12-25T04:16:37Z",
    ...example,
  );
  await shows(page, "#count", `${total} of 219`);
  assert.deepEqual(await page.evaluate("Object.keys(logfall)"), ["sources", "query", "findings"]);
  assert.deepEqual(
    await page.evaluate("logfall.query('').then(({ total, rows }) => [total, rows.length])"),
    [219, 100],
  );
  await search(page, "etcd");
  await page.waitForFunction(
    (range) => decodeURIComponent(location.hash) === `#q=etcd&${range}`,
    {},
    range,
  );
});

test("the policy forbids other hosts", async () => {
  const page = await world.open();
  const other = world.site.replace("127.0.0.1", "localhost");
  assert.equal(
    await page.evaluate(
      (url) =>
        fetch(url, { mode: "no-cors" }).then(
          () => "reached",
          () => "refused",
        ),
      other,
    ),
    "refused",
  );
});

test("control-plane logs open, and clicks find the slowest client", needsShared, async () => {
  const page = await world.open(controlPlane);
  await shows(page, "#count", "1,068 records");
  assert.deepEqual(
    await page.evaluate("logfall.query('', { limit: 9999 })"),
    native("query", "", ...controlPlane),
  );
  await page.evaluate("logfall.findings()");
  await press(page, "source", ".fields button.line");
  await press(page, "apiserver-b.log", ".values .link");
  await press(page, "Traces", "[role=tab]");
  await press(page, "client", ".toolbar button");
  const [top] = native("query", "trace.layer=request | top trace.client", controlPlane[1]).rows;
  await shows(page, ".list tbody tr:first-child", `${top["trace.client"]}${top.count}`);
});

test("the address follows clicks and zooming, and Back undoes them", async () => {
  const page = await world.open(example, `${world.site}#q=trace%3DCreate`);
  await shows(page, "#count", "8 of 219");
  await press(page, '"Create"', ".row");
  await shows(page, ".waterfall", "Waiting for etcd to commit");
  await shows(page, ".links", "(inferred): etcd.log");
  await page.$eval('[aria-label="Exclude verb"]', (button) => button.click());
  await shows(page, ".table", "No records match");
  await page.evaluate("history.back()");
  await shows(page, "#count", "8 of 219");
  await page.mouse.move(400, 90);
  await page.mouse.down();
  await page.mouse.move(600, 90, { steps: 3 });
  await page.mouse.up();
  await page.waitForFunction("location.hash.includes('&from=')");
  await page.keyboard.press("0");
  await page.waitForFunction("!location.hash.includes('&from=')");
  await press(page, "etcd · ", ".sources button");
  await page.waitForFunction("location.hash.includes('&from=')");
  await page.keyboard.press("0");
  await page.waitForFunction("location.hash === '#q=trace%3DCreate'");
  await press(page, "Findings", "[role=tab]");
  await page.waitForSelector(".finding");
  await search(page, "lease");
  await shows(page, '[role=tab][aria-selected="true"]', "Records");
  await page.evaluate("history.back()");
  await shows(page, '[role=tab][aria-selected="true"]', "Findings");
});

test("the timeline tells what the pointer is on, and a click on an operation opens it", async () => {
  const log = lines(400, (at, time) => `${time} INFO baked ${at}${at === 275 ? " took=5s" : ""}`);
  const page = await world.open([world.write("oven.log", log)], `${world.site}#q=baked`);
  const middle = (selector) =>
    page
      .waitForFunction(
        (selector) => {
          const box = document.querySelector(selector)?.getBoundingClientRect();
          return box?.width && [box.x + box.width / 2, box.y + box.height / 2];
        },
        {},
        selector,
      )
      .then((point) => point.jsonValue());
  const operation = await middle(".operations.other");
  await page.waitForSelector('.timeline[aria-busy="false"]');
  await page.mouse.move(...(await middle(".plot path.info")));
  await shows(page, "#tooltip", "2 info");
  await page.mouse.move(...operation);
  await shows(page, "#tooltip", "5 s\nbaked 275");
  await page.mouse.click(...operation);
  await shows(page, ".record", "baked 275");
});

test("a record's panel names the root cause, and copies more than it shows", async () => {
  const frames = "\tat a.Oven.bake(Oven.java:7)\n".repeat(8000);
  const log = `2025-03-07 09:15:02 ERROR burnt\na.BakeException: no\nCaused by: a.HeatException: hot\nCaused by: a.FuseError: blown\n${frames}`;
  const page = await world.open([world.write("oven.log", log)], `${world.site}#q=burnt`);
  await press(page, "burnt", ".row");
  await shows(page, ".record .exception", "a.FuseError: blown");
  await shows(page, ".record", "Only the start");
  await page.evaluate(
    "window.copied = new Promise((resolve) => (navigator.clipboard.writeText = async (text) => resolve(text))), 0",
  );
  await press(page, "Copy", ".record button");
  assert.equal(await page.evaluate("window.copied"), log);
});

test("the chart's controls give an error rate, follow the query and keep the focus", async () => {
  const log = lines(
    40,
    (at, time) =>
      `::1 - - [${time}] "GET /${at % 2 ? "jam" : "tea"} HTTP/1.1" ${at % 8 === 1 ? 500 : 200} 1`,
  );
  const page = await world.open(
    [world.write("access.log", log)],
    `${world.site}#q=%7C%20top%20path`,
  );
  await shows(page, '[aria-label="Group by"] :checked', "path");
  await page.focus('[aria-label="Measure"]');
  await page.select('[aria-label="Measure"]', "share(level>=error)");
  await shows(page, ".result tbody tr:first-child", "/jam25%");
  assert.ok(await page.$('[aria-label="Measure"]:focus'));
});

test("a range may be open at one end, or backwards", async () => {
  await shows(
    await world.open(example, `${world.site}#from=2026-12-25T04:18:38.9Z`),
    ".range",
    "04:18:38.900 + 1.93 ms",
  );
  const page = await world.open(example, `${world.site}#from=2027-01-01&to=2026-01-01`);
  await shows(page, ".table", "No records match");
  assert.equal(await page.$(".notice"), null);
});

test("the count of a load never reads as if a filter were on", async () => {
  const page = await world.open();
  await page.evaluate(`window.counts = new Set();
    new MutationObserver(() => counts.add(document.querySelector("#count")?.textContent)).observe(document.body, { subtree: true, childList: true, characterData: true })`);
  await add(page, [
    world.write(
      "long.log",
      lines(900_000, (at, time) => `${time} INFO row ${at}.`),
    ),
  ]);
  await shows(page, "#count", "900,000 records");
  assert.deepEqual(
    (await page.evaluate("[...counts]")).filter((count) => count?.includes(" of ")),
    [],
  );
});

test("a large file scrolls to its end, keys find errors, and a change on disk is reported", async () => {
  const file = world.write(
    "big.log",
    lines(400_000, (at, time) => `${time} ${at === 321_000 ? "ERROR" : "INFO"} row ${at}.`),
  );
  // A file that was written a moment ago would be copied.
  fs.utimesSync(file, 1741338000, 1741338000);
  const page = await world.open([file], `${world.site}#q=row`);
  await shows(page, ".row", "row 0.");
  await page.$eval(".table", (table) => (table.scrollTop = table.scrollHeight));
  await shows(page, ".row", "row 399999.");
  await page.keyboard.press("E");
  await shows(page, '.row[aria-selected="true"]', "row 321000.");
  fs.writeFileSync(file, "rotated");
  await page.keyboard.press("g");
  await shows(page, ".notice", "big.log changed or disappeared");
  fs.writeFileSync(
    file,
    lines(9, (at, time) => `${time} INFO ${at ? "row" : "rotated"}`),
  );
  await page.evaluate("delete window.showOpenFilePicker");
  const [chooser] = await Promise.all([page.waitForFileChooser(), press(page, "Open a copy")]);
  await chooser.accept([file]);
  await shows(page, "#count", "8 of 9 records");
  fs.rmSync(file);
  assert.equal((await page.evaluate("logfall.query('rotated')")).total, 1);
});

test(
  "bad files are named, markup stays text, and a dead worker is replaced",
  chromium,
  async () => {
    const markup = world.write("<img src=x>.log", '{"msg":"<img src=x>","<img src=y>":1}');
    const page = await world.open([
      world.write("empty.log", ""),
      world.write(
        "a.bin",
        new Uint8Array(999).map((_, at) => at % 9),
      ),
      markup,
    ]);
    await shows(page, ".notice", "empty.log cannot be read: it is empty");
    await shows(page, ".notice", "a.bin cannot be read: it is binary");
    await press(page, "<img src=x>", ".row");
    await shows(page, ".record", "<img src=y>");
    assert.equal(await page.$("img"), null);
    for (const worker of page.workers()) {
      await worker.evaluate("typeof document === 'undefined' && postMessage('out of memory')");
      await page.evaluate("new Promise((resolve) => setTimeout(resolve, 300))");
      assert.equal((await page.evaluate("logfall.query('img')")).total, 1);
    }
    await shows(page, ".notice", "A worker crashed");
  },
);

test("among many small files, one that grows or goes harms no other", async () => {
  const files = Array.from({ length: 40 }, (_, file) =>
    world.write(
      `part-${file}.log`,
      lines(file + 1, (_, time) => `${time} INFO part ${file}`),
    ),
  );
  const [grown, gone] = [8, 30];
  const page = await world.open();
  // The page hears of the choice only after the browser has seen the files.
  await page.evaluate(
    `addEventListener("change", (event) => ([...event.target.files].map((file) => file.size), event.stopImmediatePropagation()), { capture: true, once: true })`,
  );
  await (await page.$("input[type=file]")).uploadFile(...files);
  fs.appendFileSync(files[grown], "a late line\n");
  fs.rmSync(files[gone]);
  await page.$eval("input[type=file]", (input) =>
    input.dispatchEvent(new Event("change", { bubbles: true })),
  );
  await shows(page, ".notice", `part-${gone}.log cannot be read: the browser refused to read it`);
  const { rows } = await page.evaluate(
    `logfall.query("source!=part-${grown}.log | stats count() by source, message | sort count")`,
  );
  const wanted = files.map((_, file) => ({
    source: `part-${file}.log`,
    message: `part ${file}`,
    count: file + 1,
  }));
  assert.deepEqual(
    rows,
    wanted.filter((_, file) => file !== grown && file !== gone),
  );
});

test("a worker that dies while it opens a file is reported, and the file then opens", async () => {
  const page = await world.open(example);
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message, transfer) {
      if (message[0] !== 1) return post.call(this, message, transfer);
      Worker.prototype.postMessage = post;
      setTimeout(() => this.dispatchEvent(new ErrorEvent("error", { message: "out of memory" })));
    };
  });
  const file = world.write("late.log", "one\ntwo\n");
  await add(page, [file]);
  await shows(page, ".notice", "late.log cannot be read: a worker crashed");
  await add(page, [file]);
  await shows(page, "#count", "221 records");
});

test("workers that cannot start are reported, and are not started for ever", async () => {
  const page = await world.open();
  await page.evaluateOnNewDocument(() => {
    const broken = URL.createObjectURL(
      new Blob(["throw new Error('no room')"], { type: "text/javascript" }),
    );
    window.started = 0;
    window.Worker = new Proxy(Worker, {
      construct: (Real) => (window.started++, new Real(broken)),
    });
  });
  await page.reload();
  await shows(page, ".notice", "no room");
  const startedSoon = () =>
    page.evaluate("new Promise((resolve) => setTimeout(() => resolve(window.started), 1000))");
  assert.equal(await startedSoon(), await startedSoon());
});

test("clicks show the share of 5xx over time, and what is new in a run", async () => {
  const access = lines(
    600,
    (at, time) => `::1 - - [${time}] "GET /a HTTP/1.1" ${at >= 300 && at % 2 ? 500 : 200} 1`,
  );
  const page = await world.open([world.write("access.log", access)], `${world.site}#q=GET`);
  await chart(page, "status", "Chart status over time");
  await press(page, "As shares");
  await page.waitForSelector('.result rect[data-tip*="500: 2 (40%)"]');

  const run = (name, extra) =>
    world.write(
      name,
      lines(50, (at, time) => `${time} INFO ${at % 10 || !extra ? `baked ${at}` : extra}`),
    );
  const second = await world.open([run("good.log"), run("bad.log", "out of flour")]);
  await press(second, "Compare", "[role=tab]");
  await press(second, "good.log", ".toolbar button");
  await shows(second, ".list tr", "new05infoout of flour");
});

test("an investigation survives a reload, and opens from a report with no network", async () => {
  const page = await world.open(example);
  await shows(page, ".finding", "disk stalled");
  await search(page, "duration>1s");
  await chart(page, "verb", "Chart verb");
  await press(page, "Pin chart");
  await press(page, "Show the records");
  await press(page, "slow fdatasync", ".row");
  await press(page, "Note", ".record button");
  await page.type("dialog textarea", "<b>the first</b>");
  await press(page, "Save note");
  await press(page, "Save report");
  await shows(page, "dialog", "219 records, about");
  const html = await downloaded(page, () => press(page, "Save", "dialog .primary"));
  assert.match(html, /<main id="report-summary">.*disk stalled.*the first/);

  const opened = await world.open([], `file://${world.write("report.html", html)}`);
  if (!chromium.skip) await opened.setOfflineMode(true);
  await shows(opened, ".noted", "<b>the first</b>");
  await shows(opened, ".pinned", "GET");
  assert.equal(await opened.$eval("#query", (input) => input.value), "duration>1s");
  for (const call of ["logfall.findings()", "logfall.query('', { limit: 999 })"])
    assert.deepEqual(await opened.evaluate(call), await page.evaluate(call));
  await press(opened, "Save report");
  const again = await downloaded(opened, () => press(opened, "Save", "dialog .primary"));
  assert.equal(native("query", "", world.write("again.html", again)).total, 219);

  await page.reload();
  await page.waitForSelector("input[type=file]");
  await add(page, example);
  await shows(page, ".noted", "the first");
});

test("a report shows no words of another report of the same logs", async () => {
  const report = (name, ...flags) => {
    const file = world.write(name, "");
    execFileSync(cli, ["report", ...example, "-o", file, ...flags]);
    return `file://${file}`;
  };
  const page = await world.open([], report("titled.html", "--title", "The disk"));
  await shows(page, ".introduction", "The disk");
  await press(page, "Notes", "[role=tab]");
  await (await page.waitForSelector('[aria-label="Title"]')).type("Slow: ");
  await page.waitForFunction("Object.values(localStorage).join().includes('Slow: ')");
  await page.goto(report("untitled.html"));
  await shows(page, ".finding", "disk stalled");
  await press(page, "Notes", "[role=tab]");
  assert.equal(
    await (await page.waitForSelector('[aria-label="Title"]')).evaluate((title) => title.value),
    "",
  );
});

test("zooming says which findings it hides, and zooming out brings all back", async () => {
  const page = await world.open(example);
  await shows(page, ".finding", "disk stalled");
  await page.keyboard.press("+");
  await shows(page, "[role=tabpanel]", "1 more finding outside this time range");
  await page.keyboard.press("-");
  await page.waitForFunction(
    "document.querySelector('#count').textContent === '219 records' && !location.hash",
  );
});

test("hiding every source of the findings does not read as if there were none, and moves nothing", async () => {
  const page = await world.open([
    ...example,
    world.write("calm.log", "2025-03-07 09:15:02 INFO calm\n"),
  ]);
  const height = () => page.$eval(".plot", (plot) => plot.clientHeight);
  await page.waitForSelector(".plot .flag");
  const withFlags = await height();
  for (const file of example) await press(page, path.basename(file), ".sources label");
  await shows(page, ".message", "4 findings in hidden sources");
  await page.waitForSelector(".plot .flag", { hidden: true });
  assert.equal(await height(), withFlags);
});

test("the CLI's report opens, and is small", needsShared, async () => {
  const report = world.write("cli.html", "");
  execFileSync(cli, ["report", ...controlPlane, "-o", report]);
  assert.ok(fs.statSync(report).size < 4_000_000);
  await shows(await world.open([], `file://${report}`), "#count", "1,068 records");
});

test(
  "pasted text, gzip and a folder open, and a source's guesses can be changed",
  chromium,
  async () => {
    const page = await world.open([
      world.write("dates.gz", gzipSync("03/04/2025 09:15:02 WARN late\n")),
    ]);
    await press(page, "Its dates are ambiguous");
    await page.select('dialog [aria-label="Date order"]', "dmy");
    await page.type('dialog [aria-label="Shift its clock"]', "1s");
    await press(page, "Apply");
    await shows(page, ".sources", "2025-04-03");
    assert.equal(
      (await page.evaluate("logfall.sources()")).sources[0].first,
      "2025-04-03T09:15:03Z",
    );

    await page.evaluate(() => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", "W~cold\nE~out");
      document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    });
    await press(page, "Settings of pasted text");
    await page.select('dialog [aria-label="Format"]', "custom");
    await page.$eval('dialog [aria-label="Regular expression"]', (input) => input.select());
    await page.type('dialog [aria-label="Regular expression"]', "^(?<level>.)~(?<message>.*)");
    await shows(page, "dialog .list", "errorout");
    await press(page, "Apply");
    await shows(page, ".sources", "custom");
    assert.equal((await page.evaluate("logfall.query('level=error')")).rows[0].message, "out");

    const session = await page.createCDPSession();
    const data = { items: [], files: [path.join(root, "example")], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"])
      await session.send("Input.dispatchDragEvent", { type, x: 600, y: 400, data });
    await shows(page, "#count", "222 records");
    await shows(page, ".sources", "Left closed: it does not look like a log");
  },
);

test(
  "a format is written from a line or a log_format, and is kept for the next visit",
  chromium,
  async () => {
    const oven = world.write("oven.log", "hob|2025.03.07_09h15m02|Error|top|no gas\n".repeat(3));
    const web = world.write("web.log", '502 10.0.0.1 "GET /jam HTTP/1.1" 1741338902.250 0.125\n');
    const example = 'dialog [aria-label^="A line of the log"]';
    const page = await world.open([oven, web]);
    await shows(page, ".sources", "It seems to have times");

    await press(page, "Settings of oven.log");
    await page.select('dialog [aria-label="Format"]', "own formats");
    await page.waitForFunction((selector) => document.querySelector(selector)?.value, {}, example);
    await press(page, "Write a format from it");
    await page.type('dialog [aria-label="Zone"]', "Europe/Berlin");
    await shows(page, "dialog .list", "2025-03-07T08:15:02Z");

    await page.$eval(example, (input) => input.select());
    await page.type(example, `log_format a '$status $remote_addr "$request" $msec $request_time';`);
    await press(page, "Write a format from it");
    await press(page, "Apply");
    await shows(page, ".sources", "nginx-a");

    await reload(page, [oven, web]);
    const { sources } = await page.evaluate("logfall.sources()");
    assert.deepEqual(
      sources.map(({ format }) => format),
      ["my-format", "nginx-a"],
    );
    assert.equal((await page.evaluate("logfall.query('path=/jam duration=125ms')")).total, 1);
  },
);

test("the keyboard leads from a finding to a saved report, which introduces itself", async () => {
  const page = await world.open(example);
  const keys = async (...names) =>
    names.reduce((before, name) => before.then(() => page.keyboard.press(name)), Promise.resolve());
  const focused = (selector) => page.waitForSelector(`${selector}:focus-visible`);
  await shows(page, ".finding", "disk stalled");
  await keys("j", "j", "Enter");
  await shows(page, ".quotes", "slow fdatasync");
  await keys("Tab");
  await shows(page, ".finding :focus-visible", "slow fdatasync");
  await page.focus(".finding:focus-within .occurrence button");
  await keys("Enter");
  await focused(".table");
  await shows(page, "#count", " of 219");
  await keys("j");
  await page.waitForSelector(".record");
  await keys("J");
  await shows(page, "#copy-rows", "2 rows");
  await page.focus(".top-bar .primary");
  await keys("Enter");
  await focused("dialog input");
  await page.keyboard.type("The disk was slow");
  const html = await downloaded(page, () =>
    page.focus("dialog .primary").then(() => keys("Enter")),
  );
  await focused(".top-bar .primary");
  await shows(
    await world.open([], `file://${world.write("keys.html", html)}`),
    ".introduction",
    "The disk was slow",
  );
});

test("axe finds nothing serious on any tab", chromium, async () => {
  const page = await world.open(example);
  await shows(page, ".finding", "disk stalled");
  for (const tab of ["Findings", "Records", "Patterns", "Traces", "Compare", "Notes"]) {
    await press(page, tab, "[role=tab]");
    await page.waitForFunction(
      () =>
        !document.querySelector('[aria-busy="true"]') &&
        !document.querySelector(".message")?.textContent.endsWith("…"),
    );
    assert.deepEqual(await seriousViolations(page), [], tab);
  }
});
