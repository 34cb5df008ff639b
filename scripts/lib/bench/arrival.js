// From the drop to the answer, on logs as they arrive: wrapped, compressed and bundled.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { cli, root } from "../../../tests/browser/harness.js";
import { inBrowser, memory, open, query } from "./browser.js";
import { MIB, converted, inFolder, log, repeatedLine } from "./logs.js";
import { median, repeated, report, shell, timed, typical } from "./table.js";

const BUNDLE = path.join(root, "../shared/logs/public/bundles/must-gather.tar.xz");
const STAMP = "2026-05-28T20:26:40.123456789Z";
/** For each form of a log: the command that makes it, and the targets for opening and searching. */
const FORMS = {
  CRI: { command: `sed 's/^/${STAMP} stdout F /'`, opening: 1.5, search: 1.5 },
  Docker: {
    command: String.raw`sed 's/["\\]/\\&/g; s/.*/{"log":"&\\n","stream":"stdout","time":"${STAMP}"}/'`,
    opening: 2.2,
    search: 2,
  },
  zstd: { command: "zstd -c", opening: 2, search: undefined },
};

export async function forms() {
  const { file, answers } = log("app");
  const measure = async (/** @type {string} */ file) => {
    const runs = await repeated(() =>
      inBrowser(async (page) => {
        const opening = (await open(page, [file], answers.records)).all;
        const search = await timed(async () =>
          assert.equal((await query(page, answers.needle)).total, answers.needle_records),
        );
        return { opening, search };
      }),
    );
    return {
      opening: median(runs.map((run) => run.opening)),
      search: median(runs.map((run) => run.search)),
    };
  };
  const plain = await measure(file);
  for (const [name, { command, opening, search }] of Object.entries(FORMS)) {
    const ours = await measure(converted(file, name, command));
    report(`app as ${name}: open`, ours.opening, "the plain log", plain.opening, opening);
    if (search)
      report(`app as ${name}: first search`, ours.search, "the plain log", plain.search, search);
  }
}

/** A proxy and an application that log each request under an id of its own. @param {number} mib */
function webStack(mib) {
  const id = (/** @type {number} */ number) =>
    (Math.imul(number + 1, 0x9e3779b1) >>> 0).toString(16).padStart(8, "0").repeat(4);
  const status = (/** @type {number} */ number) => (number % 997 ? 200 : 500);
  const millis = (/** @type {number} */ number) => 4 + ((number * 7919) % 90);
  const proxy = repeatedLine(`stack-${mib}-proxy`, mib / 2, (time, number) =>
    JSON.stringify({
      time,
      remote_addr: `10.0.${number % 250}.${number % 199}`,
      method: "GET",
      path: `/api/items/${number % 5000}`,
      status: status(number),
      request_time: (millis(number) + 2) / 1000,
      request_id: id(number),
    }),
  );
  const app = repeatedLine(
    `stack-${mib}-shop`,
    mib / 2,
    (time, number) =>
      `${time.toISOString()} ${status(number) === 200 ? "INFO" : "ERROR"} [worker-${number % 8}] shop.api.handlers GET /api/items/${number % 5000} ${status(number)} in ${millis(number)} ms user=u${number % 70_000} cache=miss request_id=${id(number)}`,
  );
  return { files: [proxy.file, app.file], records: proxy.records + app.records };
}

/** @param {string[]} files @param {number} records */
export async function untilFindings(files, records) {
  const runs = await repeated(() =>
    inBrowser(async (page, world) => {
      const held = () => memory(world.browser.process()?.pid);
      const before = held();
      const opening = (await open(page, files, records)).all;
      const all = opening + (await timed(() => page.evaluate("logfall.findings()")));
      return { opening, all, grown: held() - before };
    }),
  );
  return runs.sort((a, b) => a.all - b.all)[runs.length >> 1];
}

export async function stack() {
  const [tenth, whole] = [webStack(MIB / 10), webStack(MIB)];
  const small = await untilFindings(tenth.files, tenth.records);
  const large = await untilFindings(whole.files, whole.records);
  report("a web stack: drop to findings", large.all, "opening", large.opening, 2);
  report("a web stack: the same, for each tenth", large.all / 10, "a tenth of it", small.all, 1.3);
  report("a web stack: memory growth", large.grown, "the files", MIB, 0.25, "MiB");
}

export async function bundle() {
  if (!fs.existsSync(BUNDLE)) return;
  const ours = await typical(() =>
    inBrowser(async (page) => {
      const input = await page.$("input");
      return timed(async () => {
        await input?.uploadFile(BUNDLE);
        await page.waitForSelector(".verdict, .tab-bar .headline:not(.so-far)", { timeout: 0 });
      });
    }),
  );
  report(
    "must-gather: drop to the verdict",
    ours,
    "`xz -dc`",
    await shell(`xz -dc '${BUNDLE}'`),
    8,
  );
}

export async function awkward() {
  const { file } = log("app");
  const sorted = converted(file, "million", "head -n 1000000");
  const shuffled = converted(sorted, "shuffled", `shuf --random-source='${file}'`);
  const exporting = (/** @type {string} */ file) =>
    shell(`'${cli}' query '' '${file}' --export raw`);
  report(
    "CLI: export a million shuffled lines",
    await exporting(shuffled),
    "sorted ones",
    await exporting(sorted),
    2,
  );

  const opening = (/** @type {number} */ bytes) => {
    const long = inFolder(`long-${bytes}.log`);
    fs.writeFileSync(long, `${STAMP} ERROR ${"loaf=rye burnt ".repeat(bytes / 15)}\n`.repeat(10));
    return untilFindings([converted(long, "settled", "cat")], 10);
  };
  report(
    "ten records of 5 MB: drop to findings",
    (await opening(5e6)).all,
    "a tenth of their size",
    (await opening(5e5)).all,
    12,
  );
}
