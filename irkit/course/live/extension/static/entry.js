// JupyterLab loads an extension as a "federated module": an object with these two methods. A bundler would write it.
{
  const plugin = new URL("plugin.js", document.currentScript.src);
  let shared;
  const load = async (name) => (await Object.values(shared[name])[0].get())();
  (window._JUPYTERLAB ??= {}).irkit = {
    init(scope) {
      shared = scope;
    },
    async get() {
      const made = await (await import(plugin)).makePlugin(load);
      return () => ({ __esModule: true, default: [made] });
    },
  };
}
