// A learner's work. JupyterLite keeps each saved file in the browser's IndexedDB, where it hides the site's own copy.
import { strToU8, zipSync } from "./fflate.js";

const SAVE_WITHIN_MS = 300;
// The browser's kernel writes its own name into a notebook, and no desktop has a kernel of that name.
const DESKTOP_KERNEL = { name: "python3", display_name: "Python 3 (ipykernel)", language: "python" };

const unsavedName = (path) => path.replace(/(\.[^./]*)?$/, ".unsaved$1");

/** Saves an open document as it changes. JupyterLab's own autosave comes every two minutes, and tabs close sooner. */
class Saver {
  changed = false;
  savingSince = null;

  constructor(context) {
    this.context = context;
    this.queue = context.ready.then(() => context.model.contentChanged.connect(() => this.saveSoon()));
  }

  saveSoon() {
    if (!this.changed) setTimeout(() => this.save(), SAVE_WITHIN_MS);
    this.changed = true;
  }

  /** One step at a time: two saves at once would look like a conflict. JupyterLab shows a failure in a dialog. */
  inTurn(step) {
    const done = this.queue.then(() => this.context.isDisposed || step());
    this.queue = done.catch(console.warn);
    return done;
  }

  save() {
    return this.inTurn(async () => {
      if (!this.changed && !this.context.model.dirty) return;
      this.changed = false;
      this.savingSince = new Date().toISOString();
      await this.context.save().finally(() => (this.savingSince = null));
      this.context.model.dirty = this.changed; // What was typed during the save is not in it.
    });
  }

  async reload() {
    await this.context.revert();
    this.changed = false;
  }
}

export class Work {
  savers = new Map();

  constructor(contents, siteUrl) {
    this.contents = contents;
    this.siteUrl = siteUrl;
    this.stashPrefix = `irkit unsaved ${siteUrl}`;
  }

  keepSaved(context) {
    if (this.savers.has(context)) return;
    this.savers.set(context, new Saver(context));
    context.disposed.connect(() => this.savers.delete(context));
  }

  saveAll() {
    return Promise.all([...this.savers.values()].map((saver) => saver.save()));
  }

  unsaved() {
    return [...this.savers.keys()].filter((context) => context.isReady && context.model.dirty);
  }

  /** A tab that is closing has no time for IndexedDB, but localStorage writes at once. */
  stash() {
    for (const context of this.unsaved()) {
      const { savingSince } = this.savers.get(context);
      const stashed = { text: context.model.toString(), over: context.contentsModel, savingSince };
      localStorage[this.stashPrefix + context.path] = JSON.stringify(stashed);
    }
  }

  /** Save what a closing tab stashed: in its place, or beside it if something else has been saved there since. */
  async recover() {
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(this.stashPrefix))) {
      const { text, over, savingSince } = JSON.parse(localStorage[key]);
      const stored = await this.contents.get(over.path, { content: false }).catch(() => over);
      const isItsOwnLastSave = savingSince !== null && stored.last_modified >= savingSince;
      const path = stored.last_modified === over.last_modified || isItsOwnLastSave ? over.path : unsavedName(over.path);
      const isNotebook = over.type === "notebook";
      const content = isNotebook ? JSON.parse(text) : text;
      await this.contents.save(path, { type: over.type, format: isNotebook ? "json" : "text", content });
      localStorage.removeItem(key);
    }
  }

  /** Show what another tab has saved since, so that this tab does not go on from an older text. */
  catchUp() {
    for (const [context, saver] of this.savers) {
      saver.inTurn(async () => {
        const stored = await this.contents.get(context.path, { content: false });
        if (!context.model.dirty && stored.last_modified !== context.contentsModel.last_modified) await saver.reload();
      });
    }
  }

  /** The bytes of the saved file at `path`, or of each file below it, by path. */
  async files(path = "") {
    const { type, format, content } = await this.contents.get(path, { content: true });
    if (type === "directory") {
      return Object.assign({}, ...(await Promise.all(content.map((child) => this.files(child.path)))));
    }
    if (format === "base64") return { [path]: Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0)) };
    if (format === "text") return { [path]: strToU8(content) };
    if (type === "notebook" && content.metadata) content.metadata.kernelspec = DESKTOP_KERNEL;
    return { [path]: strToU8(`${JSON.stringify(content, null, 1)}\n`) };
  }

  /** Everything, as a zip of a folder that `irkit lab` can open. */
  async archive(folder) {
    // When the browser's storage is full, or a conflict is undecided, the screen is ahead of what is saved.
    await this.saveAll().catch(console.warn);
    const files = await this.files();
    for (const { path, model } of this.unsaved()) files[unsavedName(path)] = strToU8(model.toString());
    return new Blob([zipSync({ [folder]: files })], { type: "application/zip" });
  }

  /** The site's own copy of a lesson as it is now, or null for a notebook that is no lesson. */
  async original(path) {
    const fromSite = async (address) => (await fetch(this.siteUrl + address, { cache: "no-cache" })).json();
    const listing = await fromSite("api/contents/all.json");
    return listing.content.some((file) => file.path === path) ? fromSite(`files/${encodeURIComponent(path)}`) : null;
  }

  /** Put `original` in an open lesson's place. The old text gets a name as from `irkit reset`, which is returned. */
  reset(context, original) {
    const saver = this.savers.get(context);
    const write = (path, content) => this.contents.save(path, { type: "notebook", format: "json", content });
    const oldName = (number) => context.path.replace(/\.ipynb$/, `.old-${number}.ipynb`);
    return saver.inTurn(async () => {
      const taken = (await this.contents.get("", { content: true })).content.map((file) => file.path);
      let number = 1;
      while (taken.includes(oldName(number))) number += 1;
      await write(oldName(number), context.model.toJSON());
      await write(context.path, original);
      await saver.reload();
      return oldName(number);
    });
  }
}
