// Timing, and printing figures as the rows of a Markdown table.
import { execSync } from "node:child_process";

/** @param {() => unknown} work @returns {Promise<number>} Seconds. */
export async function timed(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** @param {number[]} figures */
export const median = (figures) => figures.toSorted((a, b) => a - b)[figures.length >> 1];

/** Measures as often as LOGFALL_BENCH_RUNS says. @template T @param {() => Promise<T>} measure */
export async function repeated(measure, times = Number(process.env.LOGFALL_BENCH_RUNS ?? 3)) {
  const results = [];
  while (results.length < times) results.push(await measure());
  return results;
}

/** The median of several runs, since any one can be a third off. @param {() => Promise<number>} measure @param {number} [times] */
export const typical = async (measure, times) => median(await repeated(measure, times));

/** Seconds that a command takes with its output thrown away. @param {string} command @param {number} [times] */
export const shell = (command, times) =>
  typical(() => timed(() => execSync(command, { stdio: "ignore" })), times);

export function heading() {
  console.log("| Work | logfall | Against | | Ratio | Target | |\n|---|--:|---|--:|--:|--:|---|");
}

/** @param {string} work @param {number} ours @param {string} peer @param {number} theirs @param {number} target */
export function report(work, ours, peer, theirs, target, unit = "s") {
  const amount = (/** @type {number} */ figure) =>
    `${figure.toFixed(unit === "s" || unit === "MB" ? 2 : 0)} ${unit}`;
  const ratio = ours / theirs;
  console.log(
    `| ${work} | ${amount(ours)} | ${peer} | ${amount(theirs)} | ${ratio.toFixed(2)} | ${target} | ${ratio <= target ? "met" : "missed"} |`,
  );
}

/** A browser tells only of tasks over 50 ms. @param {string} work @param {number} longest Milliseconds, or zero. */
export function reportTask(work, longest) {
  if (longest > 0) report(work, longest, "limit", 50, 1, "ms");
  else console.log(`| ${work} | under 50 ms | limit | 50 ms | | 1 | met |`);
}
