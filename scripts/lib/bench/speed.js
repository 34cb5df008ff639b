// Opening and querying one large log, beside the native tools.
import assert from "node:assert/strict";
import { cli } from "../../../tests/browser/harness.js";
import { untilFindings } from "./arrival.js";
import { bareRead, counts, inBrowser, memory, open, pause, query } from "./browser.js";
import { MIB, gzipped, log } from "./logs.js";
import { median, repeated, report, shell, timed, typical } from "./table.js";

/** Words that a few records in a GiB hold. */
const RARE_WORDS = ["w-3fa2b", "w-0c1d7", "w-e94b5"];

/**
 * Opens a log, asks the usual questions in the usual order, and checks the answers.
 * @param {import("./browser.js").Page} page @param {import("./browser.js").World} world @param {import("./logs.js").Log} log
 */
export async function investigate(page, world, { file, answers }) {
  const held = () => memory(world.browser.process()?.pid);
  const before = held();
  const opened = await open(page, [file], answers.records);
  const search = await timed(async () =>
    assert.equal((await query(page, answers.needle.toUpperCase())).total, answers.needle_records),
  );
  const count = await timed(async () =>
    assert.deepEqual(await counts(page, answers.group_by), answers.groups),
  );
  const recount = await timed(async () =>
    assert.deepEqual(
      await counts(page, answers.group_by, `level>=trace ${answers.group_by}=*`),
      answers.groups,
    ),
  );
  assert.deepEqual(await counts(page, "level"), answers.levels);
  assert.equal((await query(page, "duration>2s")).total, answers.duration_over_2s);
  const patterns = await timed(() => query(page, "| top pattern"));
  await page.evaluate("logfall.findings()");
  await pause(4 * opened.all);
  const words = [...RARE_WORDS];
  const later = await typical(() => timed(() => query(page, String(words.pop()))), words.length);
  return {
    open: opened.all,
    first: opened.first,
    search,
    count,
    recount,
    patterns,
    later,
    grown: held() - before,
  };
}

/** @param {string} kind */
export async function speed(kind) {
  const { file, answers } = log(kind);
  const once = () => inBrowser((page, world) => investigate(page, world, { file, answers }));
  const runs = await repeated(once);
  const ours = (/** @type {keyof typeof runs[0]} */ figure) =>
    median(runs.map((run) => run[figure]));

  const bare = await typical(() => bareRead([file]));
  if (kind === "apiserver")
    report(
      "apiserver: open",
      ours("open"),
      "lnav",
      await shell(`lnav -n -c ';select log_level,count(*) from glog_log group by 1' '${file}'`),
      0.25,
    );
  else if (kind === "etcd")
    report(
      "etcd: open",
      ours("open"),
      "DuckDB's load",
      await shell(`duckdb -c "create table t as select * from read_json('${file}')"`),
      0.4,
    );
  else report(`${kind}: open`, ours("open"), "bare read", bare, 3);

  // Mapping a file can take twice as long as reading it on a virtual machine, which would flatter the page.
  const searching = (/** @type {string} */ how) =>
    shell(`rg ${how} -c -i -F ${answers.needle} '${file}'`, 5);
  const ripgrep = Math.min(await searching("--mmap"), await searching("--no-mmap"));
  report(`${kind}: first search`, ours("search"), "bare read", bare, 1.25);
  report(`${kind}: later search`, ours("later"), "ripgrep", ripgrep, 1);
  if (kind === "etcd" || kind === "app") {
    const duckdb = await shell(
      `duckdb -c "select ${answers.group_by}, count(*) from read_json('${file}') group by 1"`,
    );
    report(`${kind}: first count`, ours("count"), "DuckDB's count", duckdb, 2);
    report(`${kind}: later count`, ours("recount"), "DuckDB's count", duckdb, 0.1);
    report(
      `${kind}: CLI \`level=error\``,
      await shell(`'${cli}' query level=error '${file}'`),
      "DuckDB's count",
      duckdb,
      1,
    );
  }
  report(`${kind}: patterns`, ours("patterns"), "opening", ours("open"), 3);
  const findings = await untilFindings([file], answers.records);
  report(`${kind}: drop to findings`, findings.all, "opening", findings.opening, 2);

  const packed = gzipped(file);
  const unpacking = await typical(() =>
    inBrowser(async (page) => (await open(page, [packed], answers.records)).all),
  );
  report(`${kind}: open gzipped`, unpacking, "`gzip -dc`", await shell(`gzip -dc '${packed}'`), 1);
  report(`${kind}: memory growth`, ours("grown"), "the file", MIB, 0.25, "MiB");
  report(`${kind}: first rows`, ours("first") * 1000, "limit", 200, 1, "ms");
}
