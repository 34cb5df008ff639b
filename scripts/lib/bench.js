// The speed table. Each figure stands beside a peer's from the same run, and every answer is checked.
// Usage: scripts/bench [KIND...], where LOGFALL_BENCH_MIB sets the size of the logs.
import assert from "node:assert/strict";
import { execFileSync, execSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { cli, root, start } from "../../tests/browser/harness.js";

/** @typedef {import("puppeteer-core").Page} Page */

const mib = process.env.LOGFALL_BENCH_MIB ?? "1024";
const folder = process.env.LOGFALL_BENCH_DIR ?? path.join(os.tmpdir(), `logfall-bench-${mib}`);
const kinds = process.argv.length > 2 ? process.argv.slice(2) : ["apiserver", "etcd", "app", "access"];

/** @param {() => unknown} work @returns {Promise<number>} Seconds. */
async function timed(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** @param {string} command */
const shell = (command) => timed(() => execSync(command, { stdio: "ignore" }));

/** @param {string} work @param {number} ours @param {string} peer @param {number} theirs @param {number} target */
function report(work, ours, peer, theirs, target) {
  const ratio = ours / theirs;
  console.log(`| ${work} | ${ours.toFixed(2)} | ${peer} | ${theirs.toFixed(2)} | ${ratio.toFixed(2)} | ${target} | ${ratio <= target ? "met" : "missed"} |`);
}

/** Megabytes that the browser and all its processes hold. @param {number} pid @returns {number} */
function memory(pid) {
  // Processes and threads come and go meanwhile.
  const read = (/** @type {string} */ files) => spawnSync("sh", ["-c", `cat /proc/${pid}/${files}`], { encoding: "utf8" }).stdout;
  const own = Number(read("smaps_rollup").match(/^Pss:\s+(\d+)/m)?.[1] ?? 0) / 1024;
  const children = read("task/*/children").split(" ");
  return children.filter(Boolean).reduce((sum, child) => sum + memory(Number(child)), own);
}

/** The browser's floor: workers that only read the file. @param {Page} page @param {string} file */
async function bareRead(page, file) {
  await page.setContent("<input type=file>");
  await (await page.$("input"))?.uploadFile(file);
  const worker = `onmessage = async ({ data }) => {
    const reader = data.stream().getReader({ mode: "byob" }), copy = new Uint8Array(1 << 20);
    for (let view = new Uint8Array(1 << 20), read; !(read = await reader.read(view)).done; view = new Uint8Array(read.value.buffer)) copy.set(read.value);
    postMessage(0);
  }`;
  return timed(() => page.evaluate(async (source) => {
    const [file, count] = [/** @type {File} */ (document.querySelector("input")?.files?.[0]), navigator.hardwareConcurrency];
    await Promise.all(Array.from({ length: count }, (_, part) => new Promise((done) => {
      const reader = new Worker(URL.createObjectURL(new Blob([source])));
      reader.onmessage = done;
      reader.postMessage(file.slice(Math.floor((file.size * part) / count), Math.floor((file.size * (part + 1)) / count)));
    })));
  }, worker));
}

/** From choosing the file to a complete count, timeline and table. @param {Page} page @param {string} file @param {number} records */
async function open(page, file, records) {
  await page.evaluate(`window.longest = 0;
    new PerformanceObserver((list) => list.getEntries().forEach((task) => (longest = Math.max(longest, task.duration)))).observe({ type: "longtask" });
    const when = (test) => new Promise((done) => new MutationObserver((_, observer) => test() && (observer.disconnect(), done(performance.now() - window.chosen)))
      .observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true }));
    addEventListener("change", () => (window.chosen = performance.now()), true);
    window.marks = Promise.all([
      when(() => document.querySelector(".row[aria-rowindex]")),
      when(() => document.querySelector('#count[aria-busy="false"]')?.textContent === "${records.toLocaleString("en")} records" && !document.querySelector('main [aria-busy="true"]')),
    ]), 0`);
  await (await page.$("input"))?.uploadFile(file);
  const [first, all] = /** @type {number[]} */ (await page.evaluate("window.marks"));
  return { first, seconds: all / 1000, longest: Number(await page.evaluate("window.longest")) };
}

/** @param {string} kind */
async function measure(kind) {
  const file = path.join(folder, `${kind}.log`);
  if (!fs.existsSync(`${file}.answers.json`)) execFileSync(path.join(root, "target/release/examples/biglog"), [kind, mib, file]);
  const answers = JSON.parse(fs.readFileSync(`${file}.answers.json`, "utf8"));
  const world = await start();
  await shell(`cat '${file}'`);
  const blank = await world.browser.newPage();
  const bare = await bareRead(blank, file);
  await blank.close();
  const page = await world.open();
  const pid = world.browser.process()?.pid ?? 0;
  const before = os.platform() === "linux" ? memory(pid) : NaN;
  const query = async (/** @type {string} */ text) => /** @type {{total: number, rows: Record<string, string>[]}} */ (await page.evaluate(`logfall.query(${JSON.stringify(text)})`));
  const counts = async (/** @type {string} */ field) => Object.fromEntries((await query(`| stats count() by ${field}`)).rows.map((row) => [row[field], row.count]));

  const opened = await open(page, file, answers.records);
  const search = await timed(async () => assert.equal((await query(answers.needle.toUpperCase())).total, answers.needle_records));
  const count = await timed(async () => assert.deepEqual(await counts(answers.group_by), answers.groups));
  const recount = await timed(async () => assert.equal((await query(`level>=trace ${answers.group_by}=* | stats count() by ${answers.group_by}`)).total, Object.keys(answers.groups).length));
  assert.deepEqual(await counts("level"), answers.levels);
  assert.equal((await query("duration>2s")).total, answers.duration_over_2s);
  const patterns = await timed(() => query("| top pattern"));
  await page.evaluate("logfall.findings()");
  await new Promise((idle) => setTimeout(idle, (8000 * Number(mib)) / 1024));
  const later = await timed(() => query("w-3fa2b"));
  const grown = os.platform() === "linux" ? memory(pid) - before : NaN;
  const fresh = await world.open();
  await page.close();
  await open(fresh, file, answers.records);
  const findings = await timed(() => fresh.evaluate("logfall.findings()"));
  await world.stop();

  const ripgrep = await shell(`rg -c -i -F ${answers.needle} '${file}'`);
  if (kind === "apiserver") report("apiserver: open", opened.seconds, "lnav", await shell(`lnav -n -c ';select log_level,count(*) from glog_log group by 1' '${file}'`), 0.25);
  else if (kind === "etcd") report("etcd: open", opened.seconds, "DuckDB load", await shell(`duckdb -c "create table t as select * from read_json('${file}')"`), 0.4);
  else report(`${kind}: open`, opened.seconds, "bare read", bare, 3);
  report(`${kind}: first search`, search, "ripgrep", ripgrep, 4);
  report(`${kind}: later search`, later, "ripgrep", ripgrep, 1);
  if (kind === "etcd" || kind === "app") {
    const duckdb = await shell(`duckdb -c "select ${answers.group_by}, count(*) from read_json('${file}') group by 1"`);
    report(`${kind}: first count`, count, "DuckDB count", duckdb, 2);
    report(`${kind}: later count`, recount, "DuckDB count", duckdb, 0.1);
    report(`${kind}: CLI level=error`, await shell(`'${cli}' query level=error '${file}'`), "DuckDB count", duckdb, 1);
  }
  report(`${kind}: patterns`, patterns, "open", opened.seconds, 3);
  report(`${kind}: findings`, findings, "open", opened.seconds, 3);
  report(`${kind}: memory growth (MiB)`, grown, "file", Number(mib), 0.25);
  report(`${kind}: first rows`, opened.first / 1000, "200 ms", 0.2, 1);
  report(`${kind}: longest task over 50 ms while opening`, opened.longest / 1000, "50 ms", 0.05, 1);
}

fs.mkdirSync(folder, { recursive: true });
console.log("| Work | Seconds | Peer | Seconds | Ratio | Target | |\n|---|--:|---|--:|--:|--:|---|");
for (const kind of kinds) await measure(kind);
