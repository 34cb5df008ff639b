// The benchmark's logs. A file that is already in the folder is used as it is.
import { execFileSync, execSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { root } from "../../../tests/browser/harness.js";

/**
 * @typedef {{ records: number, levels: Record<string, number>, needle: string, needle_records: number,
 *   duration_over_2s: number, group_by: string, groups: Record<string, number> }} Answers
 * @typedef {{ file: string, answers: Answers }} Log
 * @typedef {(time: Date, id: number) => string} MakeLine
 */

export const KINDS = ["apiserver", "etcd", "app", "access"];
export const MIB = Number(process.env.LOGFALL_BENCH_MIB ?? 1024);
const folder = process.env.LOGFALL_BENCH_DIR ?? path.join(os.tmpdir(), `logfall-bench-${MIB}`);

/** A log with its right answers, in the page cache. @param {string} kind @returns {Log} */
export function log(kind, mib = MIB, name = kind) {
  const file = path.join(folder, `${name}.log`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  if (!fs.existsSync(`${file}.answers.json`))
    execFileSync(path.join(root, "target/release/examples/biglog"), [kind, String(mib), file]);
  settled(file);
  return { file, answers: JSON.parse(fs.readFileSync(`${file}.answers.json`, "utf8")) };
}

/** A log of one kind of line, 20 ms apart. @param {string} name @param {number} mib @param {MakeLine} makeLine */
export function repeatedLine(name, mib, makeLine) {
  const file = inFolder(`${name}.log`);
  const start = Date.UTC(2026, 4, 28);
  let records = 0;
  fs.writeFileSync(file, "");
  while (fs.statSync(file).size < mib * 2 ** 20) {
    const ids = Array.from({ length: 5000 }, () => records++);
    fs.appendFileSync(
      file,
      ids.map((id) => `${makeLine(new Date(start + 20 * id), id)}\n`).join(""),
    );
  }
  return { file: settled(file), records };
}

/** What `command` makes of `file`, which it is given as its input. @param {string} file @param {string} ending @param {string} command */
export function converted(file, ending, command) {
  const made = `${file}.${ending}`;
  if (!fs.existsSync(made))
    execSync(`${command} < '${file}' > '${made}.part' && mv '${made}.part' '${made}'`);
  return settled(made);
}

/** The page copies a file that was written a moment ago, in case it is still in use. @param {string} file */
function settled(file) {
  const earlier = Date.now() / 1000 - 3600;
  fs.utimesSync(file, earlier, earlier);
  execFileSync("cat", [file], { stdio: "ignore" });
  return file;
}

/** @param {string} name */
export function inFolder(name) {
  fs.mkdirSync(folder, { recursive: true });
  return path.join(folder, name);
}

/** @param {string} file */
export const gzipped = (file) => converted(file, "gz", "gzip -c");

/**
 * Deals the lines of `file` to `count` files: in turn if `interleaved`, else a stretch to each.
 * @param {string} file @param {number} count @param {boolean} interleaved
 */
export function pieces(file, count, interleaved) {
  const names = Array.from({ length: count }, (_, piece) =>
    path.join(`${file}.${count}`, `${piece}.log`),
  );
  if (fs.existsSync(names[count - 1])) return names;
  const lines = fs.readFileSync(file, "utf8").trimEnd().split("\n");
  const dealt = names.map(() => /** @type {string[]} */ ([]));
  lines.forEach((line, at) =>
    dealt[interleaved ? at % count : Math.floor((at * count) / lines.length)].push(line),
  );
  fs.mkdirSync(path.dirname(names[0]), { recursive: true });
  names.forEach((name, piece) => fs.writeFileSync(name, `${dealt[piece].join("\n")}\n`));
  return names;
}
