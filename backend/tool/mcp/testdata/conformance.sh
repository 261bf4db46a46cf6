#!/bin/sh
# The client that @modelcontextprotocol/conformance runs: `conformance.sh LOOPAGENT URL`. See docs/mcp.md.
set -eu
program=$1 url=$2
LOOPAGENT_HOME=$(mktemp -d)
trap 'rm -rf "$LOOPAGENT_HOME"' EXIT
export LOOPAGENT_HOME LOOPAGENT_KEYRING=off BROWSER="curl -sL -o /dev/null"

URL=$url node -e '
  const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
  const oauth = {
    clientId: given.client_id,
    clientSecret: given.client_secret,
    privateKey: given.private_key_pem,
    grant: process.env.MCP_CONFORMANCE_SCENARIO.includes("client-credentials") ? "client_credentials" : "",
    clientMetadataUrl: "https://conformance-test.local/client-metadata.json",
  };
  console.log(JSON.stringify({ test: { url: process.env.URL, oauth } }));
' | "$program" mcp import -

case $MCP_CONFORMANCE_SCENARIO in
  initialize) "$program" mcp list test ;;
  tools_call) "$program" mcp call test add_numbers --input a=2 --input b=3 ;;
  sse-retry) "$program" mcp call test test_reconnection ;;
  elicitation*) "$program" mcp call test test_client_elicitation_defaults --accept ;;
  *) "$program" mcp call test test-tool --login ;;
esac
