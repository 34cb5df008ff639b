// Takes the screenshots of the README and the guide.
import path from "node:path";
import { press, root, search, shows, start } from "../../tests/browser/harness.js";

const world = await start();
let page = await world.open();
/** @param {string} name */
async function shoot(name) {
  await page.mouse.move(0, 0);
  await new Promise((settled) => setTimeout(settled, 600));
  await page.screenshot({ path: `${path.join(root, "docs/images", name)}.png` });
}

await press(page, "A web shop");
await press(page, "postgresql held up", ".finding summary");
await shows(page, ".chain", "postgresql");
await shoot("findings");

page = await world.open();
await press(page, "A slow cluster");
await press(page, "disk stalled", ".finding summary");
await shows(page, ".quotes", "slow fdatasync");
await press(page, "Show its records", ".finding[open] button");
await press(page, '"Create"', ".row");
await shows(page, ".links", "inferred");
await shoot("record");
await page.keyboard.press("Escape");
await press(page, "Traces", "[role=tab]");
await shows(page, ".gantt", "Update");
await shoot("traces");
await page.keyboard.press("0");
await press(page, "light and dark");
await search(page, "trace=* | timechart 5s count() by trace.client");
await shows(page, ".result", "Pin chart");
await shoot("chart");
await world.stop();
