import { createQueue } from "../../bridge/calls";
import { type FileContent, Files, type TextFormat, type TextStyle } from "../../bridge/files";
import { type Draft, Workbench } from "../../bridge/workbench";
import { request } from "../../shell/intents";
import { workbench } from "../../shell/workbench";
import { confirm, errorText, toastError } from "../../ui";
import { type editor, languageOf, loadMonaco } from "../../ui/monaco";
import { baseName } from "../../ui/paths";
import { t } from "./messages";

/** How much typing a crash can lose, in milliseconds. */
const draftDelay = 400;

let lastId = 0;

const unknownFormat: TextFormat = { style: { encoding: "", lineEnding: "" }, chosen: false, strayCR: "" };
const newFormat: TextFormat = { ...unknownFormat, style: { encoding: "UTF-8", lineEnding: "LF" } };

/** What the screen needs to know of an open file. */
export interface FileState {
  path: string;
  /** Unset until the tab is first shown. For text, `text` is left empty. */
  content?: FileContent;
  error?: string;
  dirty?: boolean;
  deleted?: boolean;
  /** The file as it now is on disk, while that clashes with unsaved edits. */
  conflict?: FileContent;
  comparing?: boolean;
}

/** Where the open files keep their states, by id. */
interface FileStates {
  get(id: string): FileState | undefined;
  patch(id: string, change: Partial<FileState>): void;
}

/** One open file: its text, what it was loaded from, and its unsaved edits. Its reads and writes take turns. */
export class OpenFile {
  readonly id = `file:${++lastId}`;
  model?: editor.ITextModel;
  viewState: editor.ICodeEditorViewState | null = null;
  /** How the text is stored. It outlasts the file, and whatever in the file showed it. */
  format = unknownFormat;
  /** Set from the start of the first load, so that a change on disk during that load is not missed. */
  wanted = false;

  /** The hash of the file that the text was loaded from or saved as. */
  private base = "";
  /** The model's version that equals `base`; -1 if none does. */
  private savedVersion = -1;
  private draftTimer?: ReturnType<typeof setTimeout>;
  private draftStale = false;
  private closed = false;
  private readonly inTurn = createQueue();

  /** `draft` is unsaved text from the last time, held until the file is first shown. */
  constructor(
    public path: string,
    private readonly states: FileStates,
    private draft?: Draft,
  ) {}

  private get tab() {
    return this.states.get(this.id);
  }

  private get dirty(): boolean {
    return this.model ? this.model.getAlternativeVersionId() !== this.savedVersion : this.draft !== undefined;
  }

  /** Brings the tab in line with the disk: loads it, reloads it, or notes that it clashes with unsaved edits. */
  sync(): Promise<void> {
    this.wanted = true;
    return this.inTurn(async () => {
      const disk = await Files.Read(this.path, this.base, this.format);
      if (!this.model && (disk.kind === "text" || this.draft)) return this.createModel(disk);
      if (disk.kind === "same")
        this.states.patch(this.id, { error: undefined, deleted: false, conflict: undefined, comparing: false });
      else if (disk.kind === "missing" && this.model)
        this.states.patch(this.id, { deleted: true, conflict: undefined, comparing: false });
      else if (this.dirty && (disk.kind !== "text" || disk.text !== this.text()))
        this.states.patch(this.id, { deleted: false, conflict: disk });
      else this.adopt(disk);
    }).catch((error) => (this.model ? toastError(error) : this.states.patch(this.id, { error: errorText(error) })));
  }

  private async createModel(disk: FileContent): Promise<void> {
    const monaco = await loadMonaco();
    if (this.closed) return;
    const text = disk.kind === "text" ? disk.text : "";
    this.model = monaco.editor.createModel(text, languageOf(monaco, this.path, text.slice(0, 200).split("\n")[0]));
    this.model.setEOL(monaco.editor.EndOfLineSequence.LF);
    this.model.onDidChangeContent(() => this.edited());
    const draft = this.draft;
    this.draft = undefined;
    const remembered = this.format.style.encoding ? this.format : newFormat;
    this.adopt({ ...disk, kind: "text", text, format: disk.kind === "text" ? disk.format : remembered });
    if (!draft) return;
    this.setText(draft.text);
    if (disk.kind !== "text" || draft.text !== text) this.base = draft.base;
    if (disk.kind === "missing") this.states.patch(this.id, { deleted: true });
    else if (this.base !== disk.hash) this.states.patch(this.id, { conflict: disk });
    this.edited();
  }

  /** Shows the disk's content in place of the editor's. For text, Undo brings the editor's back. */
  adopt(disk: FileContent): void {
    this.base = disk.hash;
    const model = this.model;
    if (disk.kind === "text") {
      this.format = disk.format;
      this.setText(disk.text);
    } else this.model = undefined;
    this.savedVersion = this.model?.getAlternativeVersionId() ?? -1;
    const content = disk.kind === "text" ? { ...disk, text: "" } : disk;
    if (model && this.tab?.content) this.edited();
    this.states.patch(this.id, {
      content,
      error: undefined,
      dirty: false,
      deleted: false,
      conflict: undefined,
      comparing: false,
    });
    if (!this.model) model?.dispose();
  }

  /** Reads the file's bytes again in an encoding. Undo brings the editor's text back. */
  reopenAs(encoding: string): Promise<void> {
    return this.inTurn(async () => {
      const chosen = { ...this.format, style: { ...this.format.style, encoding }, chosen: true };
      const disk = await Files.Read(this.path, "", chosen);
      if (disk.kind !== "text") throw new Error(t("cannotReopen", { path: this.path }));
      await (this.model ? this.adopt(disk) : this.createModel(disk));
    });
  }

  /** Settles a conflict for the editor's text: the next save replaces what is on disk. */
  keep(disk: FileContent): void {
    this.base = disk.hash;
    this.savedVersion = -1;
    this.states.patch(this.id, { conflict: undefined, comparing: false });
    this.edited();
  }

  text(): string {
    return this.model?.getValue() ?? "";
  }

  /** Replaces only the part that differs, so that the cursor and the scroll position stay. */
  private setText(text: string): void {
    const { model } = this;
    const old = this.text();
    if (!model || old === text) return;
    const limit = Math.min(old.length, text.length);
    let head = 0;
    while (head < limit && old[head] === text[head]) head++;
    head = head === 0 ? 0 : old.lastIndexOf("\n", head - 1) + 1;
    let tail = 0;
    while (tail < limit - head && old[old.length - 1 - tail] === text[text.length - 1 - tail]) tail++;
    while (tail > 0 && old[old.length - tail] !== "\n") tail--;
    const [from, to] = [model.getPositionAt(head), model.getPositionAt(old.length - tail)];
    const range = {
      startLineNumber: from.lineNumber,
      startColumn: from.column,
      endLineNumber: to.lineNumber,
      endColumn: to.column,
    };
    model.pushStackElement();
    model.pushEditOperations([], [{ range, text: text.slice(head, text.length - tail) }], () => null);
    model.pushStackElement();
  }

  private edited(): void {
    if (this.dirty !== !!this.tab?.dirty) this.states.patch(this.id, { dirty: this.dirty });
    this.draftStale = true;
    this.draftTimer ??= setTimeout(() => this.flushDraft().catch(toastError), draftDelay);
  }

  /** Stores the unsaved text where it outlives the program, or drops the stored text if there is none. */
  flushDraft(): Promise<void> {
    clearTimeout(this.draftTimer);
    this.draftTimer = undefined;
    return this.inTurn(async () => {
      if (!this.draftStale) return;
      this.draftStale = false;
      const { text, base } = this.draft ?? { text: this.text(), base: this.base };
      const stored =
        this.dirty && !this.closed
          ? Workbench.SaveDraft(workbench.root, { path: this.path, text, base })
          : Workbench.DropDraft(workbench.root, this.path);
      await stored.catch((error) => {
        this.draftStale = true;
        throw error;
      });
    });
  }

  /** Saves, converting if asked to, and says whether the file on disk now holds the editor's text. */
  async save(convert?: Partial<TextStyle>): Promise<boolean> {
    if (this.draft) await this.sync();
    const saved = await this.inTurn(async () => {
      const { model, tab } = this;
      if (!model || !tab?.content || !(this.dirty || tab.deleted || convert)) return { outcome: "saved" };
      model.pushStackElement();
      const version = model.getAlternativeVersionId();
      const style = { ...this.format.style, ...convert };
      const result = await Files.Save(this.path, this.text(), tab.deleted ? "absent" : this.base, this.format, style);
      if (result.outcome !== "saved") return result;
      this.format = { ...this.format, style, chosen: this.format.chosen || !!convert?.encoding };
      this.base = result.hash;
      this.savedVersion = version;
      this.states.patch(this.id, {
        deleted: false,
        conflict: undefined,
        comparing: false,
        content: { ...tab.content, format: this.format },
      });
      this.edited();
      request("fileSaved", { path: this.path });
      return result;
    });
    if (saved.outcome === "unencodable") {
      const encoding = convert?.encoding ?? this.format.style.encoding;
      const message = t("unencodable", { name: baseName(this.path), encoding });
      const agreed = await confirm({ title: t("unencodableTitle"), message, action: t("saveAsUTF8") });
      return agreed && this.save({ ...convert, encoding: "UTF-8" });
    }
    if (saved.outcome === "changed") {
      await this.sync();
      if (this.tab?.deleted) throw new Error(t("notSavedGone", { path: this.path }));
      if (this.dirty) throw new Error(t("notSaved", { path: this.path }));
      if (convert) return this.save(convert);
    }
    await this.flushDraft();
    return true;
  }

  /** Follows the file to its new path. */
  async moveTo(path: string): Promise<void> {
    const from = this.path;
    this.path = path;
    this.states.patch(this.id, { path });
    this.draftStale = true;
    await this.flushDraft();
    await Workbench.DropDraft(workbench.root, from);
    if (!this.model) return;
    const monaco = await loadMonaco();
    monaco.editor.setModelLanguage(this.model, languageOf(monaco, path, this.model.getLineContent(1)));
    await this.sync();
  }

  /** Lets go of the text, saved or not. */
  async close(): Promise<void> {
    this.draftStale ||= this.dirty;
    this.closed = true;
    await this.flushDraft();
    this.model?.dispose();
  }
}
