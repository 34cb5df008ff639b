// Input that is built to exhaust a reader gets an answer or a refusal, and costs nothing else that is open.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { add, cli, example, press, search, shows, start } from "../harness.js";

const world = await start();
after(() => world.stop());
const repeat = (count, piece) => Array.from({ length: count }, (_, at) => piece(at)).join("");
const klog = "I0307 09:15:06.910300       1 trace.go:236] ";
const pod = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: oven\n";
const span = (id, parent) => ({
  traceId: "5b8efff798038103",
  id: String(1e15 + id),
  parentId: String(1e15 + parent),
  name: "bake",
  timestamp: 1741338902000000,
  duration: 1000,
  localEndpoint: { serviceName: "oven" },
});
const squeezed = (bytes, times) => gzipSync(Buffer.concat(Array(times).fill(gzipSync(bytes))));

// Each is a file's content, and what its source must then say.
const INPUTS = {
  "random.log": [
    () => createHash("shake256", { outputLength: 1 << 20 }).digest(),
    /"error":"random.log cannot be read: it is binary/,
  ],
  "one-line.log": [() => Buffer.alloc(200e6, "word "), /"records":\d+,.*longer than 16 MiB/],
  "braces.log": [
    () => `${'{"a":'.repeat(200_000)}1${"}".repeat(200_000)}\n${"{".repeat(200_000)}\n`,
    /"records":[12],/,
  ],
  "deep-trace.log": [
    () =>
      `${klog}Trace[7]: "Get" (07-Mar-2025 09:15:06.000) (total time: 910ms):\n${repeat(100_000, () => 'Trace[7]: ["Inner" 900ms (09:15:06.000)\n')}Trace[7]: [910ms] [910ms] END\n`,
    /"records":1,/,
  ],
  "endless.gz": [
    () => squeezed(Buffer.alloc(1 << 24, `${"again ".repeat(999)}\n`), 600),
    /"error":"endless.gz cannot be read: it unpacks to more than 1 GiB/,
  ],
  "names.log": [
    () => repeat(1e6, (at) => `{"ts":1741338902,"msg":"a","name${at}":1}\n`),
    /"records":1000000,/,
  ],
  "years.log": [
    () => repeat(4, (at) => `${["0001", "9999"][at % 2]}-01-01T00:00:00Z INFO late\n`),
    /"records":4,.*1678/,
  ],
  "aliases.yaml": [
    () =>
      `${pod}a0: &a0 [x]\n${repeat(60, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]\n`)}`,
    /"records":\d+,.*shown as it is written/,
  ],
  "deep.yaml": [() => `${pod}status:\n${"- ".repeat(200_000)}x\n`, /nested more than 32 levels/],
  "pods.txt": [
    () =>
      `NAME          READY   STATUS    RESTARTS   AGE\n${repeat(200_001, (at) => `oven-${1e5 + at}   0/1     Pending   0          5m\n`)}`,
    /at most 200,000 objects and events/,
  ],
  "ring.json": [
    () => JSON.stringify(Array.from({ length: 100_000 }, (_, at) => span(at, (at + 1) % 100_000))),
    /"records":100000,/,
  ],
};
const files = Object.entries(INPUTS).map(([name, [content, says]]) => ({
  name,
  says,
  file: world.write(name, content()),
}));
const QUERIES = ["| top pattern", "name7=1", '~"(a+)+$b"'];

test("the CLI answers within 3 GiB of address space and a minute", () => {
  const capped = (...args) =>
    spawnSync(
      "sh",
      ["-c", 'ulimit -v 3145728 2> /dev/null; exec "$@"', "sh", cli, ...args, "--json"],
      { timeout: 60_000, maxBuffer: 1 << 30, encoding: "utf8" },
    );
  for (const { file, says } of files) {
    const [good, bad] = JSON.parse(capped("sources", example[0], file).stdout).sources;
    assert.equal(good.records, 52);
    assert.match(JSON.stringify(bad), says);
    for (const args of [["findings"], ["query", "", "--limit", "2"]])
      assert.equal(capped(...args, example[0], file).status, 0, `${args} ${file}`);
  }
  assert.match(capped("query", '~"(.{999}){999}"', example[0]).stderr, /too costly/);
  const doubling = repeat(60, (at) => `, a${at + 1} = coalesce(a${at}, a${at})`);
  assert.match(capped("query", `| eval a0 = raw${doubling}`, example[0]).stderr, /too many parts/);
  const setups = [
    [repeat(300_000, (at) => `[[query]]\nname = "${at}"\nquery = "a"\n`), /over 1 MiB/],
    [`[[format]]\nname = "a"\nregexes = ['(?<message>(.{999}){999})']`, /too costly/],
  ];
  for (const [text, says] of setups) {
    const setup = world.write("logfall.toml", `version = 1\n${text}`);
    assert.match(capped("findings", "--setup", setup, example[0]).stderr, says);
  }
});

test("the page answers, and keeps its other files and its notes", async () => {
  const page = await world.open(example);
  await press(page, "Notes", "[role=tab]");
  await page.type('[aria-label="Summary"]', "the disk");
  for (const { name, file, says } of files) {
    await add(page, [file]);
    assert.match(JSON.stringify((await page.evaluate("logfall.sources()")).sources[3]), says);
    await page.evaluate("logfall.findings()");
    for (const query of QUERIES)
      await page.evaluate((query) => globalThis.logfall.query(query, { limit: 1 }), query);
    if (!says.source.includes("error")) {
      await search(page, `source=${name}`);
      await shows(page, ".row", name);
      await press(page, name, ".row");
      await shows(page, ".record", name);
      await page.keyboard.press("Escape");
    }
    await page.$eval(`[aria-label="Remove ${name}"]`, (button) => button.click());
    await search(page, "");
    await shows(page, "#count", "219 records");
  }
  await search(page, '~"(.{999}){999}"');
  await shows(page, ".problem", "too costly");
  await press(page, "Notes", "[role=tab]");
  assert.equal(await page.$eval('[aria-label="Summary"]', (summary) => summary.value), "the disk");
  assert.equal(await page.$(".notice, .startup"), null);
});

test("records past the first 4 GiB of a file are read, searched and shown", async () => {
  // A log that was truncated while its writer kept its place. The hole takes no room on the disk.
  const file = world.write("hole.log", "");
  fs.truncateSync(file, 2 ** 32 - 5e6);
  fs.appendFileSync(
    file,
    repeat(300_000, (at) => `${new Date(1741338000000 + at).toISOString()} INFO row ${at}.\n`),
  );
  const page = await world.open();
  await (await page.$("input")).uploadFile(file);
  const { total, rows } = await page.evaluate("logfall.query('\"row 299999.\"')");
  assert.deepEqual([total, rows[0].record, rows[0].message], [1, 300_000, "row 299999."]);
  await press(page, "Records", "[role=tab]");
  await page.keyboard.press("G");
  await shows(page, ".row", "row 299999.");
});
