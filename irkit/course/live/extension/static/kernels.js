// What follows from a kernel that lives and dies with its tab.
const WIDGET = "application/vnd.jupyter.widget-view+json";
const LONG_MS = 20000;
const NOTE = "<p><b>Run this cell again to bring back its widget.</b> <i>Run &gt; Run All Cells</i> brings back all.</p>";

/** A saved widget is a reference into a kernel that has gone, and would say "Loading widget..." for ever. */
export function retireSavedWidgets(contents) {
  const get = contents.get.bind(contents);
  contents.get = async (...request) => {
    const file = await get(...request);
    for (const { data } of file.content?.cells?.flatMap((cell) => cell.outputs ?? []) ?? []) {
      if (data?.[WIDGET]) {
        delete data[WIDGET];
        data["text/html"] = NOTE; // The plain text stays, since `progress()` reads a verdict from it.
      }
    }
    return file;
  };
}

/**
 * JupyterLite shows Python the saved files through a service worker, which browsers allow only on HTTPS and localhost.
 * Elsewhere, as on a laptop that serves the room, each kernel gets copies: see kernel/start.js.
 */
export function copyFilesToKernels(work, isNeeded) {
  const channel = new BroadcastChannel(`${work.siteUrl}python/files`);
  const send = async (path) => isNeeded() && channel.postMessage(await work.files(path));
  channel.onmessage = ({ data }) => data === "send all" && send("");
  work.contents.fileChanged.connect((_, { newValue }) => newValue?.path && send(newValue.path));
}

/**
 * This kernel cannot be interrupted, only ended. So the stop button ends it, and so does a notice that comes up when a
 * cell is in what no judge can stop, such as `sum(itertools.count())`. The notebook's text is not touched.
 */
export function stopRunaways(commands, notebooks, Notification) {
  async function stop({ sessionContext }) {
    if (sessionContext.session?.kernel?.status !== "busy") return;
    await sessionContext.restartKernel();
    const advice = "Stopped. Python has started afresh: mend the cell, then choose Run > Run All Above Selected Cell.";
    Notification.info(advice, { autoClose: 15000 });
  }
  commands.commandExecuted.connect((_, { id }) => {
    if (id === "notebook:interrupt-kernel" && notebooks.currentWidget) stop(notebooks.currentWidget);
  });
  notebooks.widgetAdded.connect((_, panel) => {
    let timer, notice;
    const offer = () => {
      const actions = [{ label: "Stop it", callback: () => stop(panel) }];
      notice = Notification.warning(`A cell of ${panel.title.label} is still running.`, { actions, autoClose: false });
    };
    const withdraw = () => {
      clearTimeout(timer);
      if (notice) Notification.dismiss(notice);
    };
    panel.disposed.connect(withdraw);
    panel.sessionContext.statusChanged.connect((_, status) => {
      withdraw();
      if (status === "busy") timer = setTimeout(offer, LONG_MS);
    });
  });
}
