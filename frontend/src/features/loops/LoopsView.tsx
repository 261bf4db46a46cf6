import { Plus, Repeat } from "lucide-react";
import { useEffect } from "react";
import { onEvent } from "../../bridge/events";
import { type LoopForm, Loops } from "../../bridge/loops";
import { Button, Empty, ErrorState, Loading, Menu, Row, Switch, toastError, useLoad } from "../../ui";
import { edit, useEditing } from "./editing";
import { LoopCard } from "./LoopCard";
import { LoopDialog } from "./LoopDialog";
import { t } from "./messages";
import "../../run/run.css";
import "./loops.css";

const templates = {
  green: { ifFailing: true },
  changelog: { trigger: { onChange: ["src/**"] } },
  dependencies: { trigger: { cron: "0 6 * * 1" } },
  tests: { trigger: { cron: "0 3 * * 1-5" } },
} satisfies Record<string, Partial<LoopForm>>;

type Template = keyof typeof templates;

async function begin(template?: Template): Promise<void> {
  const form = await Loops.Form("", "");
  edit(
    template ? { ...form, ...templates[template], name: t(`template_${template}`), goal: t(`goal_${template}`) } : form,
  );
}

/** Other programs fire loops too, and send no events. */
const poll = 3000;

export default function LoopsView() {
  const { value: page, error, reload } = useLoad(Loops.List);
  const form = useEditing((editing) => editing.form);
  useEffect(() => {
    const timer = setInterval(reload, poll);
    const stops = [onEvent("loops:changed", reload), onEvent("runs:changed", reload), () => clearInterval(timer)];
    return () => {
      for (const stop of stops) stop();
    };
  }, [reload]);
  const choices = (Object.keys(templates) as Template[]).map((template) => ({
    label: t(`template_${template}`),
    run: () => begin(template).catch(toastError),
  }));
  return (
    <section className="listing" aria-label={t("title")}>
      <div>
        <header>
          <h2 className="spacer">{t("title")}</h2>
          <Menu
            align="end"
            items={[...choices, "separator", { label: t("blank"), run: () => begin().catch(toastError) }]}
          >
            <Button small variant="primary" icon={Plus}>
              {t("new")}
            </Button>
          </Menu>
        </header>
        {error !== undefined ? <ErrorState error={error} onRetry={reload} /> : !page && <Loading />}
        {page?.loops.length === 0 && (
          <div className="loops-empty">
            <Empty icon={Repeat} title={t("empty")} hint={t("emptyHint")}>
              {choices.map(({ label, run }) => (
                <Button key={label} small onClick={run}>
                  {label}
                </Button>
              ))}
            </Empty>
          </div>
        )}
        {page?.loops.map((state) => (
          <LoopCard key={state.loop.id} state={state} />
        ))}
        {page && (page.scheduled || page.loops.length > 0) && (
          <Row label={t("scheduled")} hint={t("scheduledHint")}>
            <Switch checked={page.scheduled} onValue={(wanted) => Loops.Schedule(wanted).catch(toastError)} />
          </Row>
        )}
      </div>
      {form && <LoopDialog key={form.id} initial={form} onClose={() => edit()} />}
    </section>
  );
}
