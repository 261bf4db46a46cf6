import type { Messages } from "../../../ui/i18n";
import type { en } from "./en";

export const zhCN: Messages<typeof en> = {
  noFolder: "未打开文件夹",
  openFolder: "打开文件夹…",
  openRecent: "打开最近的工作区…",
  closeFolder: "关闭文件夹",
  branch: "Git 分支",
  cursor: "行 {line}，列 {column}",
  goToLine: "转到行",
  settings: "设置",
  notifications: "通知",
  doNotDisturb: "勿扰模式",
  clear: "全部清除",
  noNotifications: "暂无通知",
  encoding: "以其他编码重新打开或保存",
  lineEnding: "更改行尾",
};
