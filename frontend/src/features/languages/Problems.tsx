import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import type { KeyboardEvent } from "react";
import type { Diagnostic } from "../../bridge/languages";
import { useDocuments } from "../../shell/documents";
import { request } from "../../shell/intents";
import { Button, Empty, FileIcon, toastError } from "../../ui";
import { isError, isProblem, useCounts, useKnowledge } from "./knowledge";
import { t } from "./messages";
import { goTo } from "./navigation";
import "./languages.css";

const mostShown = 300;

/** The agent reads the disk, so the file is saved first. */
async function askToFix(path: string, { range, message }: Diagnostic): Promise<void> {
  if ((await useDocuments.getState().save(path)) === false) return;
  const place = `${path}:${range.start.line + 1}`;
  const quote = `<diagnostic at=${JSON.stringify(place)}>\n${message}\n</diagnostic>`;
  request("askAgent", { text: t("fixGoal", { place }), path, quote });
}

function stepThrough(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const rows = [...document.querySelectorAll<HTMLElement>(".problem")];
  rows[rows.indexOf(event.currentTarget) + step]?.focus();
}

function Problem({ path, found }: { path: string; found: Diagnostic }) {
  const { range, message } = found;
  const Icon = isError(found) ? CircleAlert : TriangleAlert;
  return (
    <li data-tone={isError(found) ? "danger" : "warning"}>
      <button
        type="button"
        className="problem"
        title={message}
        onClick={() => goTo({ uri: path, range })}
        onKeyDown={stepThrough}
      >
        <Icon size={13} aria-label={t(isError(found) ? "error" : "warning")} />
        <span className="truncate">{message}</span>
        <span className="muted">{`${range.start.line + 1}:${range.start.character + 1}`}</span>
      </button>
      <Button small variant="ghost" onClick={() => askToFix(path, found).catch(toastError)}>
        {t("askToFix")}
      </Button>
    </li>
  );
}

export function Problems() {
  const { servers, problems } = useKnowledge();
  const { errors, warnings } = useCounts();
  if (errors + warnings === 0) {
    const looking = servers.some(({ state }) => state === "ready");
    return <Empty icon={looking ? CircleCheck : undefined} title={t(looking ? "noProblems" : "nobodyLooks")} />;
  }
  let room = mostShown;
  const files = problems
    .toSorted((a, b) => Number(b.diagnostics.some(isError)) - Number(a.diagnostics.some(isError)))
    .map(({ path, diagnostics }) => {
      const shown = diagnostics.filter(isProblem).slice(0, room);
      room -= shown.length;
      return { path, shown };
    })
    .filter(({ shown }) => shown.length > 0);
  return (
    <div className="problems">
      {files.map(({ path, shown }) => (
        <section key={path} aria-label={path}>
          <header className="hstack">
            <FileIcon path={path} />
            <span className="truncate">{path}</span>
          </header>
          <ul>
            {shown.map((found, index) => (
              <Problem key={String(index)} path={path} found={found} />
            ))}
          </ul>
        </section>
      ))}
      {errors + warnings > mostShown && (
        <p className="muted">{t("moreProblems", { count: String(errors + warnings - mostShown) })}</p>
      )}
    </div>
  );
}

export function ProblemsLabel() {
  const { errors, warnings } = useCounts();
  return (
    <>
      <CircleAlert size={13} />
      <span className="tab-name">{t("problems")}</span>
      {errors + warnings > 0 && ` ${errors + warnings}`}
    </>
  );
}
