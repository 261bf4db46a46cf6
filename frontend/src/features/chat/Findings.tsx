import { MessageSquareWarning } from "lucide-react";
import type { Summary } from "../../bridge/runs";
import { pathInCheckout } from "../../run/store";
import { request } from "../../shell/intents";
import { t } from "./messages";

/** What the reviewer objects to. Each leads to its line: in the diff, or else in the file. */
export function Findings({ summary }: { summary: Summary }) {
  const { run, findings = [], files = [], changed } = summary;
  if (findings.length === 0) return null;
  const show = (path: string, line?: number) =>
    files.some((file) => file.path === path) || changed > files.length
      ? request("openChanges", { run, path })
      : request("openFile", { path: pathInCheckout(path, summary), line });
  return (
    <ul className="verdict-part findings" aria-label={t("findings")}>
      {findings.map(({ file, line, problem }) => (
        <li key={`${file} ${line} ${problem}`}>
          {file && (
            <button type="button" className="verdict-file" onClick={() => show(file, line)}>
              <MessageSquareWarning size={13} />
              <span className="truncate mono">{line ? `${file}:${line}` : file}</span>
            </button>
          )}
          <p className="selectable">{problem}</p>
        </li>
      ))}
    </ul>
  );
}
