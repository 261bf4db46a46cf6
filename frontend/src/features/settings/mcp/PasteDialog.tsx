import { useState } from "react";
import { MCP } from "../../../bridge/mcp";
import { Button, Dialog, Labelled, Notice, say, TextArea, toast } from "../../../ui";
import { useAction } from "../useAction";
import { t } from "./messages";

const example = `{
  "mcpServers": {
    "files": {
      "command": "npx",
      "args": ["-y", "@modelcontextprotocol/server-filesystem", "."]
    }
  }
}`;

export function PasteDialog({ onClose }: { onClose: () => void }) {
  const [text, setText] = useState("");
  const { busy, error, run } = useAction();
  const add = () =>
    run("add", async () => {
      const { added, faults } = await MCP.Paste(text);
      toast(t("added", { names: added.join(", ") }), { tone: "success" });
      if (faults.length > 0) throw new Error(faults.map((fault) => say(fault)).join("\n"));
      onClose();
    });
  const footer = (
    <>
      <Button variant="ghost" onClick={onClose}>
        {t("cancel")}
      </Button>
      <Button variant="primary" busy={!!busy} disabled={!text.trim()} onClick={add}>
        {t("addAndConnect")}
      </Button>
    </>
  );
  return (
    <Dialog title={t("paste")} width={620} onClose={onClose} footer={footer}>
      <Labelled label={t("configuration")} hint={t("pasteHint")}>
        <TextArea mono rows={13} value={text} placeholder={example} onValue={setText} />
      </Labelled>
      {error && <Notice tone="danger">{error}</Notice>}
    </Dialog>
  );
}
