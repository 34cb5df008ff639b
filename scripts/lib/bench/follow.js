// A large log that grows while it is open.
import assert from "node:assert/strict";
import fs from "node:fs";
import { drop, shows } from "../../../tests/browser/harness.js";
import { inBrowser, pause, query } from "./browser.js";
import { MIB, inFolder, log } from "./logs.js";
import { median, report, timed } from "./table.js";

const LINES_PER_SECOND = 10_000;
const WRITES_PER_SECOND = 20;
const SECONDS = 20;
const CRASHES = [
  "out of flour",
  "the oven is cold",
  "no baker came",
  "a mouse ate it",
  "burnt toast",
];

/** The last records of the `app` log, again and again, at later times. @param {string} file */
function laterLines(file) {
  const end = Buffer.alloc(1 << 20);
  const descriptor = fs.openSync(file, "r");
  fs.readSync(descriptor, end, 0, end.length, fs.statSync(file).size - end.length);
  fs.closeSync(descriptor);
  const lines = end.toString().trimEnd().split("\n").slice(1);
  const time = /\d{4}-\d\d-\d\dT[\d:.]+Z/;
  const last = Date.parse(String(lines.at(-1)?.match(time)));
  return (/** @type {number} */ number) =>
    `${lines[number % lines.length].replace(time, new Date(last + 1 + number / 10).toISOString())}\n`;
}

/**
 * Milliseconds from each write to a table that ends at it or later, and from some crashes to their
 * findings.
 * @param {number} mib
 */
function delays(mib) {
  const { file: original, answers } = log("app", mib, mib === MIB ? "app" : `app-${mib}`);
  const file = inFolder("growing.log");
  fs.copyFileSync(original, file);
  const line = laterLines(file);
  return inBrowser(async (page) => {
    await drop(page, [file]);
    await shows(page, '#count[aria-busy="false"]', `${answers.records.toLocaleString("en")} rec`);
    await page.evaluate("logfall.findings()");
    await page.keyboard.press("2");
    await page.evaluate(`window.shown = [];
      new MutationObserver(() => {
        const last = [...document.querySelectorAll(".row[aria-rowindex]:not(.waiting)")].at(-1);
        if (last) shown.push([Date.now(), last.ariaRowIndex - 1]);
      }).observe(document.body, { subtree: true, childList: true, attributes: true })`);

    /** @type {[number, number][]} */
    const written = [];
    let added = 0;
    const writeFor = async (/** @type {number} */ seconds) => {
      const [started, before] = [Date.now(), added];
      while (added - before < seconds * LINES_PER_SECOND) {
        await pause(1 / WRITES_PER_SECOND);
        const due = before + ((Date.now() - started) / 1000) * LINES_PER_SECOND;
        let text = "";
        while (added < due) text += line(added++);
        fs.appendFileSync(file, text);
        written.push([Date.now(), answers.records + added]);
      }
    };
    await writeFor(SECONDS);
    await page.waitForSelector(
      `.row[aria-rowindex="${answers.records + added + 1}"]:not(.waiting)`,
    );
    const shown = /** @type {[number, number][]} */ (await page.evaluate("shown"));
    const rows = written.map(
      ([time, records]) => Number(shown.find(([, row]) => row >= records)?.[0]) - time,
    );

    await page.keyboard.press("1");
    const findings = [];
    for (const cause of CRASHES) {
      // Crashes of one service would be folded into one finding.
      const service = cause.replaceAll(" ", "-");
      const crash = { ...JSON.parse(line(added++)), level: "fatal", msg: cause, service };
      fs.appendFileSync(file, `${JSON.stringify(crash)}\n`);
      const [seconds] = await Promise.all([timed(() => shows(page, "main", cause)), writeFor(3)]);
      findings.push(seconds * 1000);
    }
    await shows(page, "#count", `${(answers.records + added).toLocaleString("en")} rec`);
    assert.equal((await query(page, "")).total, answers.records + added);
    fs.rmSync(file);
    return { rows, findings };
  });
}

export async function follow() {
  const [large, small] = [await delays(MIB), await delays(MIB / 16)];
  const work = "a growing log: from a write to its row";
  const smaller = "a sixteenth of its size";
  report(`${work}, at most`, Math.max(...large.rows), "limit", 1000, 1, "ms");
  report(`${work}, median`, median(large.rows), smaller, median(small.rows), 1.5, "ms");
  const crash = "a growing log: from a crash to its finding";
  report(crash, median(large.findings), "limit", 1000, 1, "ms");
  report(`${crash}, in ${smaller}`, median(small.findings), "limit", 1000, 1, "ms");
}
