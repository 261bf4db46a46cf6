import type { Messages } from "../i18n";
import type { en } from "./en";

export const zhCN: Messages<typeof en> = {
  cancel: "取消",
  close: "关闭",
  copy: "复制",
  copied: "已复制",
  dismiss: "关闭提示",
  loading: "加载中…",
  retry: "重试",
  failed: "出错了",
  remoteImage: "未加载。在浏览器中打开 {address}",
  image: "图片",
  taskDone: "已完成",
  taskOpen: "未完成",
  notANumber: "“{text}”不是数字。",
  notWhole: "“{text}”不是整数。",
  tooSmall: "最小为 {least}。",
};
