// What the live site adds to JupyterLab: saving at once, a Course menu, and a line that says where the work is kept.
import { copyFilesToKernels, retireSavedWidgets, stopRunaways } from "./kernels.js";
import { Work } from "./work.js";

const FOLDER = "irkit-course";
const ASKED_FOR_A_FILE = new URLSearchParams(location.search).has("path");
const WHERE_WORK_IS_KEPT = `
  <style>
    #irkit-kept { margin-left: auto; padding: 0 12px; align-self: center; white-space: nowrap;
      font-size: var(--jp-ui-font-size1); color: var(--jp-ui-font-color1); }
    #irkit-kept button { border: 0; background: none; font: inherit; cursor: pointer;
      color: var(--jp-content-link-color); text-decoration: underline; }
  </style>
  Your work is saved as you type, in this browser only. <button>Download all of it</button>`;

/** `load` gives one of JupyterLab's own packages. */
export async function makePlugin(load) {
  const { Notification } = await load("@jupyterlab/apputils");
  const { PageConfig } = await load("@jupyterlab/coreutils");
  const { IDocumentWidgetOpener } = await load("@jupyterlab/docmanager");
  const { IMainMenu } = await load("@jupyterlab/mainmenu");
  const { INotebookTracker } = await load("@jupyterlab/notebook");
  const { IServiceWorkerManager } = await load("@jupyterlite/apputils");
  const { Menu, Widget } = await load("@lumino/widgets");

  function courseMenu(commands, work, notebooks) {
    const menu = new Menu({ commands });
    menu.title.label = "Course";
    const add = (command, label, run) => {
      const complain = (error) => Notification.error(`${label}: ${error.message}`, { autoClose: false });
      commands.addCommand(command, { label, execute: (options) => run(options).catch(complain) });
      menu.addItem({ command });
    };
    add("irkit:download", "Download All My Work", async () => {
      const href = URL.createObjectURL(await work.archive(FOLDER));
      Object.assign(document.createElement("a"), { href, download: `${FOLDER}.zip` }).click();
    });
    add("irkit:reset", "Get a Fresh Copy of This Lesson", async ({ id }) => {
      const context = (id ? notebooks.find((panel) => panel.id === id) : notebooks.currentWidget)?.context;
      const original = context && (await work.original(context.path));
      if (!original) throw new Error("open one of the lessons first.");
      const kept = await work.reset(context, original);
      Notification.success(`This lesson is fresh. Your work is in ${kept}.`, { autoClose: 15000 });
      await context.sessionContext.restartKernel(); // The old answers are still defined in it.
    });
    add("irkit:contents", "Open the Contents Page", async () => void window.open(`${work.siteUrl}../index.html`));
    return menu;
  }

  function whereWorkIsKept(commands) {
    const line = new Widget();
    line.id = "irkit-kept";
    line.node.innerHTML = WHERE_WORK_IS_KEPT;
    line.node.querySelector("button").onclick = () => commands.execute("irkit:download");
    return line;
  }

  async function offerNewerVersion(commands, work, { context, id }) {
    await context.ready;
    const original = await work.original(context.path);
    if (original && original.metadata.irkit_version !== context.model.getMetadata("irkit_version")) {
      const actions = [{ label: "Get it, and keep mine", callback: () => commands.execute("irkit:reset", { id }) }];
      Notification.info(`${context.path} has a newer version.`, { actions, autoClose: false });
    }
  }

  /** Each open notebook runs a Python of its own, so a reload brings back only the one in the address. */
  function keepInAddress(path) {
    const address = new URL(location);
    address.searchParams.set("path", path);
    history.replaceState(history.state, "", address);
  }

  async function openFirstLesson(commands, contents) {
    const paths = (await contents.get("", { content: true })).content.map((file) => file.path);
    const path = paths.sort().find((path) => /^00_\w+\.ipynb$/.test(path));
    await commands.execute("docmanager:open", { path });
  }

  async function activate({ commands, restored, serviceManager, shell }, opener, notebooks, mainMenu, serviceWorker) {
    const work = new Work(serviceManager.contents, PageConfig.getBaseUrl());
    await work.recover().catch(console.warn); // JupyterLab opens no document until this function has returned.
    if (!ASKED_FOR_A_FILE) restored.then(() => openFirstLesson(commands, work.contents));
    retireSavedWidgets(work.contents);
    copyFilesToKernels(work, () => !serviceWorker.enabled);
    stopRunaways(commands, notebooks, Notification);
    mainMenu.addMenu(courseMenu(commands, work, notebooks), true, { rank: 900 });
    shell.add(whereWorkIsKept(commands), "top", { rank: 1000 });
    opener.opened.connect((_, { context }) => work.keepSaved(context));
    notebooks.widgetAdded.connect((_, panel) => offerNewerVersion(commands, work, panel));
    notebooks.currentChanged.connect((_, panel) => panel?.context.ready.then(() => keepInAddress(panel.context.path)));
    window.addEventListener("pagehide", () => work.stash());
    window.addEventListener("blur", () => work.saveAll());
    window.addEventListener("focus", () => work.catchUp());
    navigator.storage?.persist(); // Asks the browser not to clear the work when the disk is short.
  }

  const requires = [IDocumentWidgetOpener, INotebookTracker, IMainMenu, IServiceWorkerManager];
  return { id: "irkit:course", autoStart: true, requires, activate };
}
