import { Bell, BellOff, CircleAlert, CircleCheck, Clock, Hand, Trash2, TriangleAlert } from "lucide-react";
import { useEffect } from "react";
import { onEvent } from "../../bridge/events";
import { Workbench } from "../../bridge/workbench";
import { afterFirstDraw } from "../../shell/firstDraw";
import { setWindowPreferences, usePreferences } from "../../shell/preferences";
import { Empty, formatTime, IconButton, Popover, say, useLoad } from "../../ui";
import { t } from "./messages";

const looks = {
  finished: { Icon: CircleCheck, tone: "success" },
  failed: { Icon: CircleAlert, tone: "danger" },
  timeout: { Icon: Clock, tone: "warning" },
  warning: { Icon: TriangleAlert, tone: "warning" },
  approval: { Icon: Hand, tone: "accent" },
};

const loadHistory = afterFirstDraw(Workbench.Notifications);

export function NotificationBell() {
  const { value: history = [], reload } = useLoad(loadHistory);
  useEffect(() => onEvent("notifications:changed", reload), [reload]);
  const quiet = usePreferences((preferences) => preferences.window.notifications.doNotDisturb);
  const unread = history.filter(({ seen }) => !seen).length;
  const trigger = (
    <button type="button" className="status-item fixed" aria-label={t("notifications")} title={t("notifications")}>
      {quiet ? <BellOff size={14} /> : <Bell size={14} />}
      {unread > 0 && <span className="unread">{unread}</span>}
    </button>
  );
  const toggleQuiet = () =>
    setWindowPreferences(({ notifications }) => ({ notifications: { ...notifications, doNotDisturb: !quiet } }));
  return (
    <Popover
      label={t("notifications")}
      trigger={trigger}
      side="top"
      align="end"
      onOpenChange={() => unread > 0 && Workbench.SeeNotifications()}
    >
      <div className="pane-header history-header">
        <h2 className="spacer">{t("notifications")}</h2>
        <IconButton icon={BellOff} label={t("doNotDisturb")} pressed={quiet} onClick={toggleQuiet} />
        <IconButton
          icon={Trash2}
          label={t("clear")}
          disabled={history.length === 0}
          onClick={() => Workbench.ClearNotifications()}
        />
      </div>
      {history.length === 0 && <Empty icon={Bell} title={t("noNotifications")} />}
      <ul className="history">
        {history.map(({ id, kind, title, body, at }) => {
          const { Icon, tone } = looks[kind as keyof typeof looks];
          return (
            <li key={id} data-tone={tone}>
              <Icon size={15} />
              <div className="spacer selectable">
                {say(title)}
                <p className="muted">{say(body)}</p>
              </div>
              <time className="muted">{formatTime(at)}</time>
            </li>
          );
        })}
      </ul>
    </Popover>
  );
}
