import type { Messages } from "../../../../ui/i18n";
import type { en } from "./en";

export const zhCN: Messages<typeof en> = {
  servers: "语言服务器",
  hint: "它们为编辑器和智能体服务，只在您信任的文件夹中启动，并在沙箱中运行。",
  remove: "移除 {title}",
  extensionsOf: "{title} 的文件扩展名",
  commandOf: "{title} 的命令",
  found: "使用已安装的服务器",
  command: "命令",
  another: "其他语言",
  anotherHint: "填写它在协议中的 ID，然后填写扩展名和命令。",
  add: "添加",
};
