// Ten times the data, thousands of files, sources that overlap, and the size of the download.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { press, root } from "../../../tests/browser/harness.js";
import { bareRead, inBrowser, jump, longestTask, open } from "./browser.js";
import { scroll } from "./feel.js";
import { MIB, log, pieces } from "./logs.js";
import { investigate } from "./speed.js";
import { median, report, reportTask, typical } from "./table.js";

/** @param {string[]} files @param {number} records */
export const opening = (files, records) =>
  typical(() => inBrowser(async (page) => (await open(page, files, records)).all));

export async function huge() {
  const usual = log("etcd");
  const once = await opening([usual.file], usual.answers.records);
  const large = log("etcd", 10 * MIB, "huge");
  await inBrowser(async (page, world) => {
    const figures = await investigate(page, world, large);
    await press(page, "Records", "[role=tab]");
    await page.waitForSelector(".row[aria-rowindex]");
    await jump(page, 1);
    assert.ok(
      await page.$(`.row[aria-rowindex="${large.answers.records + 1}"]`),
      "the last row shows",
    );
    report("ten times etcd: open, for each tenth", figures.open / 10, "etcd", once, 1.3);
    report("ten times etcd: memory growth", figures.grown, "the file", 10 * MIB, 0.25, "MiB");
  });
}

export async function manyFiles() {
  const { file, answers } = log("app", MIB / 4, "quarter");
  const files = pieces(file, 2000, false);
  const allowed =
    2 * (await opening([file], answers.records)) + (await typical(() => bareRead(files)));
  report(
    "2,000 files: open",
    await opening(files, answers.records),
    "twice one file, and their bare read",
    allowed,
    1,
  );
}

export async function overlapping() {
  const { file, answers } = log("app", MIB / 4, "quarter");
  const scrolling = (/** @type {string[]} */ files) =>
    inBrowser(async (page) => {
      await open(page, files, answers.records);
      await page.evaluate("logfall.findings()");
      await press(page, "Records", "[role=tab]");
      let wait = 0;
      const longest = await longestTask(page, async () => (wait = median(await scroll(page))));
      return { wait, longest };
    });
  const [one, twenty] = [await scrolling([file]), await scrolling(pieces(file, 20, true))];
  report("twenty sources: rows after a jump", twenty.wait, "one source", one.wait, 1.5, "ms");
  reportTask("twenty sources: longest task while scrolling", twenty.longest);
}

export function siteSize() {
  const packed = (/** @type {string} */ name) =>
    gzipSync(fs.readFileSync(path.join(root, "dist", name)), { level: 9 }).length / 1e6;
  report(
    "the site, gzipped",
    packed("index.html") + packed("logfall.wasm.bin"),
    "limit",
    2.5,
    1,
    "MB",
  );
}
