import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

/** A model whose one reply is written piece by piece, at the caller's pace. */
export class PacedModel {
  private reply?: ServerResponse;
  private readonly server = createServer((request, response) => {
    request.resume();
    if (request.method !== "POST") return response.writeHead(404).end();
    this.reply = response.writeHead(200, { "content-type": "text/event-stream" });
    return response.flushHeaders();
  });

  /** Starts listening, and returns the settings that choose it. */
  async start(): Promise<object> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    const baseUrl = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
    return { models: { current: "paced", saved: [{ name: "paced", provider: "custom", baseUrl, model: "paced" }] } };
  }

  get asked(): boolean {
    return this.reply !== undefined;
  }

  write(delta: { content: string } | { reasoning_content: string }): void {
    this.reply?.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta }] })}\n\n`);
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}
