import { Fragment, useEffect, useLayoutEffect } from "react";
import { Workbench } from "../bridge/workbench";
import { SettingsPanel } from "../features/settings/SettingsPanel";
import { StatusBar } from "../features/status/StatusBar";
import { firstDraw, reportFirstDraw } from "../shell/firstDraw";
import { usePicker } from "../shell/picker";
import { usePreferences } from "../shell/preferences";
import { useTray } from "../shell/tray";
import { workbench } from "../shell/workbench";
import { Questions } from "../ui/Dialog";
import { language } from "../ui/i18n";
import { Toasts } from "../ui/toast";
import { Layout } from "./Layout";
import { t } from "./messages";
import { Palette } from "./Palette";
import { Welcome } from "./Welcome";

export function App() {
  const current = usePreferences(language);
  const { picker, opened } = usePicker();
  const waiting = useTray((tray) => tray.waiting);
  useLayoutEffect(reportFirstDraw, []);
  useEffect(() => {
    document.documentElement.lang = current;
    firstDraw
      .then(() => Workbench.SetTrayMenu({ show: t("trayShow"), hide: t("trayHide"), quit: t("quit"), waiting }))
      .then((available) => useTray.setState({ available }));
  }, [current, waiting]);
  // The key draws everything anew in another language, so that `t` needs no hook.
  return (
    <Fragment key={current}>
      <div className="pane">
        {workbench.root ? <Layout /> : <Welcome />}
        <StatusBar />
      </div>
      <SettingsPanel />
      {picker && <Palette key={opened} picker={picker} onClose={() => usePicker.setState({ picker: undefined })} />}
      <Questions />
      <Toasts />
    </Fragment>
  );
}
