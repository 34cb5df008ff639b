// A log that is large enough for its first findings to be shown before the rest is read.
import fs from "node:fs";
import { lines } from "./harness.js";

const PIECES = 230;
const LINES_IN_PIECE = 10_000;
const COUNT = `${(PIECES * LINES_IN_PIECE + 1).toLocaleString("en")} records`;

/** It has about 270 MiB, and begins with a crash. @param {string} file */
export function writeLargeLog(file) {
  const line = (/** @type {number} */ at, /** @type {string} */ time) =>
    `${time} INFO baked ${"rye ".repeat(21)}${at}`;
  const piece = `${lines(LINES_IN_PIECE, line)}\n`;
  fs.writeFileSync(file, "2025-03-07T09:00:00.000Z FATAL out of flour\n");
  for (let written = 0; written < PIECES; written++) fs.appendFileSync(file, piece);
  return file;
}

/**
 * A script that keeps the verdict from coming until `release()` is called, however fast the machine
 * is. The verdict on a large log comes from a worker that starts after the records are counted.
 */
export const HOLD_VERDICT = `void (() => {
  const post = Worker.prototype.postMessage;
  const started = new WeakSet();
  const held = [];
  Worker.prototype.postMessage = function (...message) {
    if (document.querySelector("#count")?.textContent !== "${COUNT}") started.add(this);
    if (started.has(this)) post.apply(this, message);
    else held.push(() => post.apply(this, message));
  };
  window.release = () => {
    Worker.prototype.postMessage = post;
    held.forEach((send) => send());
  };
})()`;
