// Context, related records, computed fields and long tables, reached by clicking.
import { after, test } from "node:test";
import { add, lines, press, reload, search, shows, start, valueOf } from "./harness.js";

const world = await start(process.env.LOGFALL_BROWSER);
after(() => world.stop());
const QUERY_BOX = "#query";

/** Each request has three records, and the last of every tenth fails. */
const shop = world.write(
  "shop.log",
  lines(90, (at, time) =>
    JSON.stringify({
      time,
      level: at % 30 === 14 ? 50 : 30,
      msg: `step ${at}.`,
      request_id: `r${Math.floor(at / 3)}`,
      bytes: at * 1024,
    }),
  ),
);

async function open(file) {
  const page = await world.open();
  await add(page, [file]);
  await press(page, "Records", "[role=tab]");
  return page;
}

function hasRows(page, count, selector = "") {
  const rows = `.table [role=rowgroup] .row:not(.waiting)${selector}`;
  const check = (rows, count) => document.querySelectorAll(rows).length === count;
  return page.waitForFunction(check, {}, rows, count);
}

async function click(page, label) {
  await page.locator(`[aria-label="${label}"]`).click();
}

async function openField(page, name) {
  await page.locator(`::-p-xpath(//*[@class="fields"]//button[span="${name}"])`).click();
}

async function showErrors(page) {
  await openField(page, "level");
  await press(page, "error", ".values button");
  await hasRows(page, 3);
}

test("two records of context around each error", async () => {
  const page = await open(shop);
  await showErrors(page);
  await page.select('[aria-label="Context"]', "2");
  await valueOf(page, QUERY_BOX, "level=error | context 2");
  await hasRows(page, 15);
  await hasRows(page, 12, ".context");
  await hasRows(page, 2, ".after-gap");
  await reload(page, [shop]);
  await hasRows(page, 12, ".context");
  await page.evaluate("history.back()");
  await hasRows(page, 3);

  await press(page, "step 44.", ".row");
  await press(page, "Expand", ".record button");
  await hasRows(page, 13);
});

test("from a failed request to all its records", async () => {
  const page = await open(shop);
  await showErrors(page);
  await openField(page, "request_id");
  await click(page, "All records that share request_id with these");
  await valueOf(page, QUERY_BOX, "level=error | related request_id");
  await hasRows(page, 9);

  await press(page, "step 44.", ".row");
  await shows(page, ".record .headline", "step 44.");
  await page.$eval('[aria-label="All records with this request_id"]', (button) => button.click());
  await hasRows(page, 3);
  await shows(page, ".table", "step 42.");
});

test("computed fields keep their units, and their nulls are counted", async () => {
  const page = await open(shop);
  await page.type('[aria-label="Compute"]', "more = bytes + 1MiB, none = bytes / 0\n");
  await shows(page, ".table", "1 MiB");
  await shows(page, ".query-notes", "none is null in 90 records");
  await search(page, "| delta time as gap");
  await shows(page, ".table", "100 ms");
});

test("a search for a level offers the filter", async () => {
  const page = await open(shop);
  await search(page, "error");
  await press(page, "level=error", ".hint button");
  await hasRows(page, 3);
});

test("a table of many groups scrolls to its last row", async () => {
  const users = lines(210_000, (at) => `{"user":${at}}`);
  const page = await open(world.write("users.log", users));
  await search(page, "| stats count() by user");
  await shows(page, ".result", "210,000 rows");
  await page.$eval(".groups", (table) => table.scrollTo(0, table.scrollHeight));
  await press(page, "209999", ".groups button");
  await hasRows(page, 1);
});
