// A server on the protocol's own SDK. Its tool `ask` sends two forms, and `withdraw` takes back the first.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { createRequire } from "node:module";

const require = createRequire(new URL("../../../../frontend/", import.meta.url));
const sdk = (name) => require(`@modelcontextprotocol/sdk/server/${name}.js`);

const server = new (sdk("mcp").McpServer)({ name: "withdraws", version: "1" });
const first = new AbortController();
server.registerTool("withdraw", {}, () => {
  first.abort();
  return { content: [] };
});
server.registerTool("ask", {}, async ({ requestId }) => {
  const ask = (message, signal) =>
    server.server
      .elicitInput({ message, requestedSchema: { type: "object", properties: {} } }, { signal, relatedRequestId: requestId })
      .then(({ action }) => action, () => "withdrawn");
  return { content: [{ type: "text", text: `${await ask("first", first.signal)}, ${await ask("second")}` }] };
});

if (process.argv[2] === "http") {
  const transport = new (sdk("streamableHttp").StreamableHTTPServerTransport)({ sessionIdGenerator: randomUUID });
  await server.connect(transport);
  createServer((request, response) => transport.handleRequest(request, response)).listen(0, "127.0.0.1");
} else {
  await server.connect(new (sdk("stdio").StdioServerTransport)());
}
