// JupyterLite's kernel loads this in Pyodide's place. It starts Pyodide with the course installed and Graphviz at hand.
import createPyodideModule from "./pyodide.asm.js";
import { loadPyodide as loadBarePyodide } from "./pyodide.js";
import { instance as loadGraphviz } from "./viz.js";

// Browsers refuse to stream WebAssembly that the server calls by another type, as older servers do.
const instantiateStreaming = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = async (response, imports) => {
  const headers = { "Content-Type": "application/wasm" };
  return instantiateStreaming(new Response((await response).body, { headers }), imports);
};

async function fetchPackages() {
  // Ask the server each time whether the archive has changed, so that a newer site takes effect at once.
  const response = await fetch(new URL("packages.zip", import.meta.url), { cache: "no-cache" });
  if (!response.ok) throw new Error(`${response.url}: ${response.status} ${response.statusText}`);
  return response.arrayBuffer();
}

// Where Python cannot be shown the saved files, the page sends copies: see extension/static/kernels.js.
function receiveFiles({ FS, PATH }) {
  const home = FS.cwd();
  const channel = new BroadcastChannel(new URL("files", import.meta.url).href);
  channel.onmessage = ({ data }) => {
    if (data === "send all") return;
    for (const [path, bytes] of Object.entries(data)) {
      FS.mkdirTree(PATH.dirname(`${home}/${path}`));
      FS.writeFile(`${home}/${path}`, bytes);
    }
  };
  channel.postMessage("send all");
}

// The `packages` of jupyter-lite.json only tell the kernel not to install them: they are in the archive.
export async function loadPyodide({ packages, ...options }) {
  const [pyodide, graphviz, archive] = await Promise.all([
    loadBarePyodide({ ...options, createPyodideModule }),
    loadGraphviz(),
    fetchPackages(),
  ]);
  receiveFiles(pyodide);
  pyodide.unpackArchive(archive, "zip", { extractDir: pyodide.runPython("import site; site.getsitepackages()[0]") });
  pyodide.registerJsModule("graphviz_wasm", { render: (source, format) => graphviz.renderString(source, { format }) });
  return pyodide;
}
