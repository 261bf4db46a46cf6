import type { Messages } from "../../ui/i18n";
import type { en } from "./en";

export const zhCN: Messages<typeof en> = {
  land: "合入",
  landing: "正在合入…",
  landHint: "合并后的文件通过检查才合入工作区",
  sendBack: "退回去合并",
  sendBackHint: "该运行先让成果适应工作区的现状，然后合入",
  landAgain: "再次尝试合入",
  landUnchecked: "不经检查合入…",
  uncheckedMessage: "合并后的文件不会经过任何检查。合入之后可以撤销。",
  landAnyway: "仍然合入…",
  anywayMessage: "此运行未经验证。它已通过的检查在合并后的文件上仍须通过。",
  discard: "丢弃",
  discardMenu: "丢弃…",
  discardTitle: "丢弃此工作树？",
  discardMessage: "其中的文件连同尚未合入的内容都会被删除。该运行的差异仍可查看。",
  worktree: "工作树",
  terminal: "在其中打开终端",
  files: "浏览其中的文件…",
  filesTitle: "工作树中的文件",
  up: "上一级文件夹",
  copyPath: "复制路径",
  showLanding: "查看检查",
  apart: "成果在工作树中，尚未进入工作区。",
};
