// node precompile.mjs PYODIDE SITE_PACKAGES STDLIB: runs precompile.py in Pyodide, on those two folders.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [home, sitePackages, stdlib] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(home, "pyodide.mjs")));
const pyodide = await loadPyodide();
pyodide.mountNodeFS(pyodide.runPython("import site; site.getsitepackages()[0]"), sitePackages);
pyodide.mountNodeFS("/stdlib", stdlib);
try {
  pyodide.runPython(readFileSync(new URL("precompile.py", import.meta.url), "utf8"));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
