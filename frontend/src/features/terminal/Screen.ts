import { FitAddon } from "@xterm/addon-fit";
import { SearchAddon } from "@xterm/addon-search";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { createQueue } from "../../bridge/calls";
import { Commands, type TerminalEvent } from "../../bridge/commands";
import { onEvent } from "../../bridge/events";
import { request } from "../../shell/intents";
import { openExternal } from "../../ui";
import { fileLinks, filesNamed } from "./links";
import { followLook, look } from "./look";
import { inOrder } from "./ordered";
import { followOutput } from "./text";

/** Output is acknowledged in steps of this size, well under the window that Go allows. */
const ackStep = 64 * 1024;

function decode(base64: string): Uint8Array {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/** An xterm and the program behind it. It lives outside React, so that it outlasts any redraw. */
export class Screen {
  readonly element = Object.assign(document.createElement("div"), { className: "terminal-screen" });
  readonly search = new SearchAddon();
  readonly xterm: Terminal;
  readonly output: () => string;

  private readonly fit = new FitAddon();
  private readonly inTurn = createQueue();
  private readonly cleanups: (() => void)[] = [];
  /** Typed bytes, one to a character, that wait for the write in flight. */
  private input = "";
  private unacked = 0;

  constructor(private readonly id: string) {
    const follow = (event: MouseEvent, address: string) => event.button === 0 && openExternal(address);
    this.xterm = new Terminal({
      ...look(),
      allowProposedApi: true,
      lineHeight: 1.15,
      scrollback: 5000,
      macOptionIsMeta: true,
      linkHandler: { activate: follow },
    });
    for (const addon of [this.fit, this.search, new Unicode11Addon(), new WebLinksAddon(follow)])
      this.xterm.loadAddon(addon);
    this.xterm.unicode.activeVersion = "11";
    this.xterm.onData((text) =>
      this.send(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("")),
    );
    this.output = followOutput(this.xterm);
    this.xterm.onBinary((bytes) => this.send(bytes));
  }

  /** Shows the screen in `parent` and starts the program. It returns the program's name. */
  start(parent: HTMLElement, program: string, dir: string, onExit: (code: number) => void): Promise<string> {
    parent.append(this.element);
    this.xterm.open(this.element);
    this.xterm.registerLinkProvider(fileLinks(this.xterm, (text) => filesNamed(text, this.id, dir)));
    this.resize();
    const observer = new ResizeObserver(() => this.resize());
    observer.observe(this.element);
    this.xterm.onResize(({ cols, rows }) => this.inTurn(() => Commands.ResizeTerminal(this.id, cols, rows)));
    const receive = ({ data, exit }: TerminalEvent) =>
      exit === undefined ? this.show(decode(data ?? "")) : this.xterm.write("", () => onExit(exit));
    this.cleanups.push(
      () => observer.disconnect(),
      onEvent(`terminal:${this.id}`, inOrder(receive)),
      onEvent(`terminal:${this.id}`, () => request("filesTouched", {})),
      followLook((changed) => {
        this.xterm.options = changed;
        this.resize();
      }),
    );
    return this.inTurn(() => Commands.StartTerminal(this.id, program, dir, this.xterm.cols, this.xterm.rows));
  }

  private resize(): void {
    if (this.element.clientHeight > 30) this.fit.fit(); // a hidden screen keeps its size
  }

  private show(bytes: Uint8Array): void {
    this.xterm.write(bytes, () => {
      this.unacked += bytes.length;
      if (this.unacked < ackStep) return;
      Commands.AckTerminal(this.id, this.unacked);
      this.unacked = 0;
    });
  }

  private send(bytes: string): void {
    const waiting = this.input !== "";
    this.input += bytes;
    if (waiting) return;
    this.inTurn(() => {
      const input = this.input;
      this.input = "";
      return Commands.WriteTerminal(this.id, btoa(input));
    }).catch(() => {}); // it fails only as the program ends, which the exit event tells
  }

  dispose(): void {
    for (const cleanup of this.cleanups) cleanup();
    Commands.CloseTerminal(this.id);
    this.xterm.dispose();
    this.element.remove();
  }
}
