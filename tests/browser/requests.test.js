// A record shows its whole request, and the Traces tab the requests of any log.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { lines, press, reload, search, seriousViolations, shows, start } from "./harness.js";

const world = await start(process.env.LOGFALL_BROWSER);
after(() => world.stop());

const id = (at) => `request_id=order-${at}`;
const later = (time, millis) => new Date(Date.parse(time) + millis).toISOString();
const fails = (at) => at >= 250;
const files = [
  world.write(
    "shop.log",
    lines(300, (at, time) =>
      at === 7
        ? `time=${later(time, 1)} level=info msg=asked ${id(at)}`
        : `time=${later(time, 61)} level=${fails(at) ? "error" : "info"} msg=sold took=60ms ${id(at)}`,
    ),
  ),
  world.write(
    "oven.log",
    lines(300, (at, time) => {
      const says = fails(at) ? 'level=error msg="<b>cold</b>"' : "level=info msg=baked";
      return at === 7 ? "" : `time=${later(time, 51)} ${says} hostname=vm took=40ms ${id(at)}`;
    }),
  ),
];

test("a record shows its request, with own times and the first error", async () => {
  const page = await world.open(files);
  await search(page, "@request=order-260 sold");
  await press(page, "Records", "[role=tab]");
  await shows(page, "#count", "1 of");
  await press(page, "sold", ".row");
  await shows(page, ".own-times", "oven 40 ms");
  await shows(page, ".own-times", "shop 20 ms");
  await shows(page, ".first-error", "First error, in oven: <b>cold</b>");
  assert.deepEqual(await seriousViolations(page), []);

  await press(page, "cold", ".request li button");
  await shows(page, ".record .about", "oven.log");
  await press(page, "60 ms in 2 records");
  await shows(page, "#count", "2 of");
  await page.evaluate("history.back()");
  await shows(page, "#count", "1 of");
});

test("the Traces tab lists requests, and holds a range against the rest", async () => {
  const address = `${world.site}#from=2025-03-07T09:00:25Z&to=2025-03-07T09:00:30Z`;
  const whole = await world.open(files);
  await press(whole, "Traces", "[role=tab]");
  await shows(whole, ".requests .toolbar", "Slowest of 300");
  await press(whole, "Never finished: 1");
  await press(whole, "shop asked");
  await shows(whole, ".request", "order-7");
  assert.deepEqual(await seriousViolations(whole), []);

  const page = await world.open(files, address);
  await reload(page, files);
  await press(page, "Traces", "[role=tab]");
  await shows(page, ".requests .toolbar", "Failed: 50");
  await shows(page, ".calls .worse", "10/s · 40 ms · 100% errors");
  await press(page, "Who calls whom");
  await shows(page, ".requests tr", "shopoven");
});

test("a request's name has its component once", async () => {
  const messages = ["oven: lit", "ovenware stacked"];
  const line = (at, time) =>
    `time=${time} level=info service=oven msg="${messages[at % 2]}" took=40ms ${id(at)}`;
  const page = await world.open([world.write("kitchen.log", lines(10, line))]);
  await press(page, "Traces", "[role=tab]");
  await shows(page, ".requests td button", "ovenware");
  const names = await page.$$eval(".requests td button", (all) => all.map((b) => b.textContent));
  assert.deepEqual([...new Set(names)].sort(), ["oven ovenware stacked", "oven: lit"]);
});
