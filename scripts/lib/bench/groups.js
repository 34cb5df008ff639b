// Grouping by a field that has another value in every record, beside DuckDB.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { inBrowser, memory, open, query } from "./browser.js";
import { MIB, log } from "./logs.js";
import { median, repeated, report, shell, timed } from "./table.js";

/** Each query, with the number of rows that it has at most. */
const QUERIES = { "top 10 trace_id": 10, "stats count() by trace_id": Infinity };
const MEMORY_SAMPLE_MS = 500;

/** @param {string} sql @returns {Record<string, unknown>[]} */
const duckdb = (sql) => JSON.parse(execFileSync("duckdb", ["-json", "-c", sql]).toString());

export async function groups() {
  const { file, answers } = log("app");
  const counts = `select trace_id::varchar as trace_id, count(*) as count from read_json('${file}') group by 1`;
  const commonest = (/** @type {number} */ rows) => `${counts} order by 2 desc, 1 limit ${rows}`;
  const [{ total }] = duckdb(`select count(*) as total from (${counts})`);
  // Left to itself, DuckDB takes the ids for UUIDs and writes them with dashes.
  const expected = duckdb(commonest(100)).map((row) => ({
    ...row,
    trace_id: String(row.trace_id).replaceAll("-", ""),
  }));

  for (const [stage, mostRows] of Object.entries(QUERIES)) {
    // Reading the memory takes time from the page, so it has a run of its own.
    const once = (isWatched = false) =>
      inBrowser(async (page, world) => {
        const held = () => memory(world.browser.process()?.pid);
        const before = held();
        await open(page, [file], answers.records);
        let most = held();
        const sampling = setInterval(
          () => isWatched && (most = Math.max(most, held())),
          MEMORY_SAMPLE_MS,
        );
        const seconds = await timed(async () => {
          const answer = await query(page, `| ${stage}`);
          assert.equal(answer.total, Math.min(Number(total), mostRows));
          assert.deepEqual(answer.rows, expected.slice(0, mostRows));
        }).finally(() => clearInterval(sampling));
        return { seconds, grown: Math.max(most, held()) - before };
      });
    const runs = await repeated(() => once());
    const peer = await shell(`duckdb -c "${commonest(Math.min(mostRows, expected.length))}"`);
    report(`app: ${stage}`, median(runs.map((run) => run.seconds)), "DuckDB", peer, 3);
    const { grown } = await once(true);
    report(`app: ${stage}, peak memory growth`, grown, "the file", MIB, 1, "MiB");
  }
}
