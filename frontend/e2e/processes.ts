import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export const isRunning = (child: ChildProcess) => child.exitCode === null && child.signalCode === null;

/** Ends a child, by force if it takes too long. */
export async function end(child: ChildProcess | undefined, signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
  if (!child || !isRunning(child)) return;
  const force = setTimeout(() => child.kill("SIGKILL"), 10_000);
  child.kill(signal);
  await once(child, "exit");
  clearTimeout(force);
}

/** Starts a server that prints its address when it is ready, and returns that line. */
export async function serve(
  program: string,
  args: string[],
  env = process.env,
): Promise<{ child: ChildProcess; line: string }> {
  const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "ignore"] });
  const [data] = await once(child.stdout, "data");
  return { child, line: String(data).trim() };
}

/** An X display of our own, on the first free number. Other systems use the real screen. */
export async function startDisplay(): Promise<{ name?: string; stop: () => Promise<void> }> {
  if (process.platform !== "linux") return { stop: async () => {} };
  const { child, line } = await serve("Xvfb", [
    "-displayfd",
    "1",
    "-screen",
    "0",
    "1600x1000x24",
    "-nolisten",
    "tcp",
    "-noreset",
  ]);
  return { name: `:${line}`, stop: () => end(child) };
}
