// Formats that are data beside one that is written in Rust, and the cost of detecting them.
import path from "node:path";
import { cli } from "../../../tests/browser/harness.js";
import { MIB, log, pieces, repeatedLine } from "./logs.js";
import { opening } from "./scale.js";
import { report, shell } from "./table.js";

/** Lines of the general reader, and of a format for each way to take a line apart. @type {Record<string, import("./logs.js").MakeLine>} */
const LINES = {
  text: (time, id) =>
    `${time.toISOString()} INFO [nio-8080-exec-${id % 9}] c.e.shop.orders.OrderController - Order ${id} was placed by customer ${id % 977} with 3 items`,
  "spring-boot": (time, id) =>
    `${time.toISOString()}  INFO 41 --- [shop] [nio-8080-exec-${id % 9}] c.e.shop.orders.OrderController          : Order ${id} was placed by customer ${id % 977} with 3 items`,
  redis: (time, id) =>
    `41:M ${time.toUTCString().slice(5, 25)}.${time.toISOString().slice(20, 23)} * ${id} changes in 300 seconds. Saving...`,
  "aws-alb": (time, id) =>
    `https ${time.toISOString()} app/shop/50dc6c495c0c9188 192.0.2.${id % 250}:4711 10.0.1.2:80 0.001 0.0${id % 100} 0.000 200 200 34 366 "GET https://shop.example:443/api/items/${id} HTTP/1.1" "curl/8.5.0" TLS_AES_128_GCM_SHA256 TLSv1.3 arn:aws:elasticloadbalancing:targetgroup/shop "Root=1-58337262-36d228ad5d99923122bbe354" "shop.example" "-" 0 ${time.toISOString()} "forward" "-" "-"`,
  caddy: (time, id) =>
    `{"level":"info","ts":${time.getTime() / 1000},"logger":"http.log.access","msg":"handled request","request":{"remote_ip":"192.0.2.${id % 250}","proto":"HTTP/2.0","method":"GET","host":"shop.example","uri":"/api/items/${id}","headers":{"User-Agent":["curl/8.5.0"]}},"duration":0.0${id % 100},"size":366,"status":200}`,
};

/** The built-in format that reads the same kind of line as each. */
const PEERS = { "spring-boot": "text", redis: "text", "aws-alb": "access", caddy: "app" };

/** @param {string} name */
function openingOf(name) {
  if (name in LINES) {
    const { file, records } = repeatedLine(name, MIB / 4, LINES[name]);
    return opening([file], records);
  }
  const { file, answers } = log(name, MIB / 4, `quarter-${name}`);
  return opening([file], answers.records);
}

export async function catalog() {
  for (const [name, peer] of Object.entries(PEERS))
    report(`${name}: open`, await openingOf(name), `\`${peer}\``, await openingOf(peer), 3);
}

/** On small files, the CLI does little but detect. It needs an earlier CLI to compare with. */
export async function detection() {
  const earlier = process.env.LOGFALL_BENCH_EARLIER_CLI;
  if (!earlier) return;
  const files = pieces(log("app", MIB / 16, "sixteenth").file, 2000, false);
  for (const [work, paths] of Object.entries({
    "one file": files.slice(0, 1),
    "2,000 files": files,
  })) {
    const milliseconds = async (/** @type {string} */ program) =>
      1000 *
      (await shell(
        `cd '${path.dirname(files[0])}' && '${program}' sources ${paths.map((file) => path.basename(file)).join(" ")}`,
        9,
      ));
    report(
      `CLI: detect ${work}`,
      await milliseconds(cli),
      "the earlier CLI",
      await milliseconds(earlier),
      2,
      "ms",
    );
  }
}
