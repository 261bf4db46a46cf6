import { translator } from "../../../../ui/i18n";
import { en } from "./en";
import { zhCN } from "./zh-CN";

export const t = translator(en, zhCN);
