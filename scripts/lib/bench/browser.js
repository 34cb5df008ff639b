// What is measured inside the browser.
import { spawnSync } from "node:child_process";
import { start } from "../../../tests/browser/harness.js";
import { timed } from "./table.js";

/** @typedef {import("puppeteer-core").Page} Page @typedef {Awaited<ReturnType<typeof start>>} World */

/** @param {number} seconds */
export const pause = (seconds) => new Promise((done) => setTimeout(done, seconds * 1000));

/**
 * Runs `work` in a browser of its own, so that no measurement pays for another.
 * @template T @param {(page: Page, world: World) => Promise<T>} work
 */
export async function inBrowser(work) {
  const world = await start();
  try {
    const page = await world.open();
    // A new browser is busy with itself for a while.
    await pause(2);
    return await work(page, world);
  } finally {
    await world.stop();
  }
}

/** MiB that a process and all below it hold. Linux only. @param {number | undefined} pid @returns {number} */
export function memory(pid) {
  // Processes and threads come and go meanwhile.
  const read = (/** @type {string} */ files) =>
    spawnSync("sh", ["-c", `cat /proc/${pid}/${files}`], { encoding: "utf8" }).stdout;
  const own = Number(read("smaps_rollup").match(/^Pss:\s+(\d+)/m)?.[1] ?? 0) / 1024;
  const children = read("task/*/children").split(" ");
  return children.filter(Boolean).reduce((sum, child) => sum + memory(Number(child)), own);
}

/** The browser's floor: seconds for one worker to a core that only read the files. @param {string[]} files */
export function bareRead(files) {
  const worker = `onmessage = async ({ data: blobs }) => {
    const copy = new Uint8Array(1 << 20);
    for (const blob of blobs) {
      if (blob.size <= copy.length) {
        new FileReaderSync().readAsArrayBuffer(blob);
        continue;
      }
      const reader = blob.stream().getReader({ mode: "byob" });
      for (let view = copy.slice(), read; !(read = await reader.read(view)).done; view = new Uint8Array(read.value.buffer)) copy.set(read.value);
    }
    postMessage(0);
  }`;
  const readAll = async (/** @type {string} */ source) => {
    const [files, count] = [
      [...(document.querySelector("input")?.files ?? [])],
      navigator.hardwareConcurrency,
    ];
    const edge = (/** @type {number} */ part) => Math.floor((files[0].size * part) / count);
    await Promise.all(
      Array.from(
        { length: count },
        (_, part) =>
          new Promise((done) => {
            const reader = new Worker(URL.createObjectURL(new Blob([source])));
            reader.onmessage = done;
            reader.postMessage(
              files.length > 1
                ? files.filter((_, at) => at % count === part)
                : [files[0].slice(edge(part), edge(part + 1))],
            );
          }),
      ),
    );
  };
  return inBrowser(async (page) => {
    await page.goto("about:blank");
    await page.setContent("<input type=file multiple>");
    await (await page.$("input"))?.uploadFile(...files);
    return timed(() => page.evaluate(readAll, worker));
  });
}

/**
 * Seconds from choosing the files to the first rows, and to a complete count, timeline and table.
 * @param {Page} page @param {string[]} files @param {number} records
 */
export async function open(page, files, records) {
  await page.evaluate(`
    addEventListener("change", (event) => (window.chosen = event.timeStamp), true);
    const when = (test) => new Promise((done) => new MutationObserver((_, observer) => test() && (observer.disconnect(), done(performance.now() - chosen)))
      .observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true }));
    // The timeline stays busy until the findings have added their flags, which is timed apart.
    const busy = 'main [aria-busy="true"]:not(.timeline), .timeline.counting';
    const count = () => document.querySelector('#count[aria-busy="false"]')?.textContent;
    const hasRows = () => document.querySelector(".row[aria-rowindex], .verdict");
    const isCounted = () => count() === "${records.toLocaleString("en")} records";
    const isComplete = () => isCounted() && !document.querySelector(busy);
    window.marks = Promise.all([when(hasRows), when(isComplete)]), 0`);
  await (await page.$("input"))?.uploadFile(...files);
  const [first, all] = /** @type {number[]} */ (await page.evaluate("window.marks"));
  return { first: first / 1000, all: all / 1000 };
}

/** @param {Page} page @param {string} text */
export async function query(page, text) {
  return /** @type {{total: number, rows: Record<string, string>[]}} */ (
    await page.evaluate(`logfall.query(${JSON.stringify(text)})`)
  );
}

/** @param {Page} page @param {string} field */
export async function counts(page, field, filter = "") {
  const { rows } = await query(page, `${filter} | stats count() by ${field}`);
  return Object.fromEntries(rows.map((row) => [row[field], row.count]));
}

/** Milliseconds of the longest task over 50 on the page's thread during `work`. @param {Page} page @param {() => Promise<unknown>} work */
export async function longestTask(page, work) {
  await page.evaluate(`window.longest = 0;
    window.tasks?.disconnect();
    window.tasks = new PerformanceObserver((list) => list.getEntries().forEach((task) => (longest = Math.max(longest, task.duration))));
    tasks.observe({ type: "longtask" })`);
  await work();
  await pause(0.3);
  return Number(await page.evaluate("window.longest"));
}

/** Moves the scrollbar to `share` of its way. @param {Page} page @param {number} share @returns {Promise<number>} Milliseconds until the rows show. */
export function jump(page, share) {
  return page.$eval(
    ".table",
    async (table, share) => {
      const [started, top] = [
        performance.now(),
        () => table.querySelector("[aria-rowindex]")?.ariaRowIndex,
      ];
      const before = top();
      table.scrollTop = (table.scrollHeight - table.clientHeight) * share;
      while (top() === before || table.querySelector(".waiting"))
        await new Promise((frame) => requestAnimationFrame(frame));
      return performance.now() - started;
    },
    share,
  );
}
