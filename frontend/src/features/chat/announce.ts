import type { RunEvent } from "../../bridge/runs";
import { notify } from "../../shell/notifications";
import { say } from "../../ui";
import { t } from "./messages";
import { lookOf } from "./status";

/** Raises the notification that an event calls for, if any. */
export function announce(event: RunEvent): void {
  switch (event.type) {
    case "approval_requested":
      notify("approval", t("waiting"), event.action.target);
      break;
    case "question_asked":
      notify("approval", t("waiting"), event.question);
      break;
    case "warned":
      notify("warning", t("warning"), say(undefined, event.text));
      break;
    case "model_switched":
      notify("warning", t("warning"), t("switched", { from: event.from, to: event.to, reason: event.reason }));
      break;
    case "run_finished": {
      const { status } = event;
      const reason = say(undefined, event.reason);
      const { label } = lookOf(status, Boolean(event.files));
      if (event.budget === "time") notify("timeout", t("timedOut"), reason);
      else if (status === "verified" || status === "done") notify("finished", label, reason);
      else if (status === "failed" || status === "stopped") notify("failed", label, reason);
      else if (status === "review") notify("approval", label, reason);
    }
  }
}
