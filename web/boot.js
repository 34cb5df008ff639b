// Loads the WebAssembly, which is both the page and its workers, and gives it what only a script can.
// The build puts wasm-bindgen's script before this one, as the function `bindings`.

/**
 * What a worker runs. It is made from this function's text, because a worker that is loaded by URL would escape the
 * page's Content-Security-Policy, and cannot be loaded from a file at all.
 * @param {typeof bindings} bind
 */
function worker(bind) {
  // Text, unlike bytes, tells the page that this worker is lost.
  self.onunhandledrejection = (event) => self.postMessage(String(event.reason));
  self.onmessage = (event) => bind().initSync({ module: event.data });
}

const logfallBoot = {
  /** The page as it was before it started, from which reports are made. */
  page: "",
  /** @type {Uint8Array<ArrayBuffer> | undefined} The WebAssembly, unless it is in the page. */
  engine: undefined,
  /** @type {Blob | undefined} The data of the report that this page is. */
  report: undefined,
  /** @type {() => Worker | undefined} */
  spawn: () => undefined,
};

/** @returns {Promise<ArrayBuffer>} */
async function loadEngine() {
  const packed = document.getElementById("engine")?.textContent;
  if (packed) {
    const text = atob(packed);
    const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  }
  const response = await fetch("logfall.wasm");
  if (!response.ok) throw new Error(`logfall.wasm gave status ${response.status}`);
  logfallBoot.engine = new Uint8Array(await response.arrayBuffer());
  return logfallBoot.engine.buffer;
}

/** @returns {Promise<void>} */
async function start() {
  const module = await WebAssembly.compile(await loadEngine());
  const data = document.getElementById("report-data");
  logfallBoot.report = data ? new Blob([data.textContent ?? ""]) : undefined;
  data?.remove();
  logfallBoot.page = `<!doctype html>\n${document.documentElement.outerHTML}\n`;

  const source = URL.createObjectURL(new Blob([`(${worker})(${bindings})`], { type: "text/javascript" }));
  logfallBoot.spawn = () => {
    const spawned = new Worker(source);
    spawned.postMessage(module);
    return spawned;
  };
  await bindings()({ module_or_path: module });
}

start().catch((error) => {
  const message = document.createElement("p");
  message.className = "startup";
  message.textContent =
    `logfall could not start (${error}). It needs a current browser. ` +
    "To open it from a disk rather than a server, use the file logfall.html.";
  document.body.prepend(message);
});
