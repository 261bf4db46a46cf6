import { useRef, useState } from "react";
import { type LoopForm, Loops } from "../../bridge/loops";
import { Models } from "../../bridge/models";
import type { Options } from "../../bridge/runs";
import {
  Button,
  Dialog,
  errorText,
  Labelled,
  Notice,
  NumberField,
  Row,
  Select,
  Switch,
  say,
  TextArea,
  TextField,
  toast,
  useLoad,
} from "../../ui";
import { t } from "./messages";
import { ScheduleFields } from "./ScheduleFields";
import { scheduleOf, triggerOf } from "./schedule";

const approvals = ["ask", "edits", "auto", "all"] as const;

/** Stands for a model that has no saved name. No name holds a line break. */
const unnamed = "\n";

function ModelRow({ name, onValue }: { name?: string; onValue: (name: string) => void }) {
  const saved = useLoad(Models.List).value?.saved.map((model) => model.name) ?? [];
  const options = [...new Set(["", ...saved, name ?? unnamed])].map((value) => ({
    value,
    label: value === unnamed ? t("ownModel") : value || t("currentModel"),
  }));
  return (
    <Row label={t("model")}>
      <Select value={name ?? unnamed} options={options} onValue={onValue} />
    </Row>
  );
}

function ReviewerRow({ name = "", onValue }: { name?: string; onValue: (name: string) => void }) {
  const saved = useLoad(Models.List).value?.saved.map((model) => model.name) ?? [];
  const options = [...new Set(["", ...saved, name])].map((value) => ({ value, label: value || t("noReviewer") }));
  return (
    <Row label={t("reviewer")} hint={t("reviewerHint")}>
      <Select value={name} options={options} onValue={onValue} />
    </Row>
  );
}

export function LoopDialog({ initial, onClose }: { initial: LoopForm; onClose: () => void }) {
  const [form, setForm] = useState(initial);
  const [schedule, setSchedule] = useState(scheduleOf(initial.trigger));
  const [checks, setChecks] = useState(initial.options.checks?.join("\n") ?? "");
  const [problem, setProblem] = useState<string>();
  const [busy, setBusy] = useState(false);
  const touched = useRef(false);
  const set = (change: Partial<LoopForm>) => setForm((before) => ({ ...before, ...change }));
  const setOptions = (change: Options) => set({ options: { ...form.options, ...change } });
  const save = async () => {
    const trigger = triggerOf(schedule);
    if (typeof trigger === "string") return setProblem(trigger);
    // A check of several lines stays one, for as long as the list is left as it is.
    const lines = touched.current ? checks.split("\n").filter((line) => line.trim()) : initial.options.checks;
    setBusy(true);
    try {
      const notes = await Loops.Save({ ...form, trigger, options: { ...form.options, checks: lines } });
      for (const note of notes) toast(say(note), { tone: "warning" });
      onClose();
    } catch (error) {
      setProblem(errorText(error));
      setBusy(false);
    }
  };
  const footer = (
    <>
      <Button variant="ghost" onClick={onClose}>
        {t("cancel")}
      </Button>
      <Button variant="primary" busy={busy} onClick={save}>
        {t("save")}
      </Button>
    </>
  );
  return (
    <Dialog
      title={t(form.id ? "editTitle" : "new")}
      width={560}
      className="loop-dialog"
      sticky
      onClose={onClose}
      footer={footer}
    >
      {problem && <Notice tone="danger">{problem}</Notice>}
      <Labelled label={t("name")}>
        <TextField value={form.name} onValue={(name) => set({ name })} onEnter={save} />
      </Labelled>
      <Labelled label={t("goal")}>
        <TextArea rows={2} value={form.goal} onValue={(goal) => set({ goal })} />
      </Labelled>
      <ScheduleFields schedule={schedule} onValue={setSchedule} />
      <Labelled label={t("checks")} hint={t("checksHint")}>
        <TextArea
          mono
          rows={2}
          value={checks}
          onValue={(text) => {
            touched.current = true;
            setChecks(text);
          }}
        />
      </Labelled>
      <div>
        <Row label={t("ifFailing")} hint={t("ifFailingHint")}>
          <Switch checked={form.ifFailing} onValue={(ifFailing) => set({ ifFailing })} />
        </Row>
        <Row label={t("land")} hint={t("landHint")}>
          <Switch checked={form.land} onValue={(land) => set({ land })} />
        </Row>
        <Row label={t("approve")} hint={t("approveHint")}>
          <Select
            value={form.options.approve ?? "ask"}
            options={approvals.map((value) => ({ value, label: t(`approve_${value}`) }))}
            onValue={(approve) => setOptions({ approve })}
          />
        </Row>
        <ModelRow name={form.options.modelName} onValue={(modelName) => setOptions({ modelName })} />
        <ReviewerRow name={form.options.reviewer} onValue={(reviewer) => setOptions({ reviewer })} />
        <Row label={t("dailyCost")} hint={t("zeroIsNone")}>
          <NumberField decimal value={form.dailyCost} onCommit={(dailyCost) => set({ dailyCost })} />
        </Row>
        <Row label={t("dailyRuns")} hint={t("zeroIsNone")}>
          <NumberField value={form.dailyRuns} onCommit={(dailyRuns) => set({ dailyRuns })} />
        </Row>
      </div>
    </Dialog>
  );
}
