import { Workbench } from "../../bridge/workbench";
import { type NotificationKind, notificationKinds } from "../../shell/notifications";
import { setWindowPreferences, usePreferences } from "../../shell/preferences";
import { Button, Row, Section, Switch, toastError } from "../../ui";
import { t } from "./messages";

const set = (name: NotificationKind | "doNotDisturb") => (on: boolean) =>
  setWindowPreferences(({ notifications }) => ({ notifications: { ...notifications, [name]: on } }));

export default function Notifications() {
  const settings = usePreferences((preferences) => preferences.window.notifications);
  const allowed = settings.doNotDisturb ? undefined : notificationKinds.find((kind) => settings[kind]);
  const test = () => allowed && Workbench.Notify(allowed, t("testTitle"), t("testBody"), true).catch(toastError);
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
