import { Workbench } from "../../bridge/workbench";
import { setWindowPreferences, usePreferences } from "../../shell/preferences";
import { Button, Row, Section, Switch, toastError } from "../../ui";
import { t } from "./messages";

const notificationKinds = ["finished", "failed", "timeout", "warning", "approval"] as const;

const set = (name: (typeof notificationKinds)[number] | "doNotDisturb") => (on: boolean) =>
  setWindowPreferences(({ notifications }) => ({ notifications: { ...notifications, [name]: on } }));

export default function Notifications() {
  const settings = usePreferences((preferences) => preferences.window.notifications);
  const allowed = settings.doNotDisturb ? undefined : notificationKinds.find((kind) => settings[kind]);
  const test = () => allowed && Workbench.TestNotification(t("testTitle"), t("testBody")).catch(toastError);
  return (
    <>
      <Section
        title={t("desktop")}
        hint={t("desktopHint")}
        actions={
          <Button small disabled={!allowed} onClick={test}>
            {t("sendTest")}
          </Button>
        }
      >
        <Row label={t("doNotDisturb")} hint={t("doNotDisturbHint")}>
          <Switch checked={settings.doNotDisturb} onValue={set("doNotDisturb")} />
        </Row>
      </Section>
      <Section title={t("notifyWhen")}>
        {notificationKinds.map((kind) => (
          <Row key={kind} label={t(kind)}>
            <Switch checked={settings[kind]} onValue={set(kind)} />
          </Row>
        ))}
      </Section>
    </>
  );
}
