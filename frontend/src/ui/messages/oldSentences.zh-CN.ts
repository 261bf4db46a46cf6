/**
 * The sentences in journals of format 1, by their English; the list never grows. `{}` is a value, and the translation
 * numbers the values from `{1}`.
 */
export const oldSentencesZhCN: Record<string, string> = {
  // How a run ends
  "The engine ran every check on the final files, and all passed.": "引擎已在最终文件上运行全部检查，均已通过。",
  "The engine ran every check on the final files, and all passed, also with the original {}.":
    "引擎已在最终文件上运行全部检查，均已通过；换回原来的 {1} 后也通过。",
  "Not verified: files changed, and the run had no checks.": "未验证：文件已更改，但此次运行没有检查。",
  "Finished, with no checks to run.": "已完成，没有需要运行的检查。",
  "The checks fail: {}": "检查未通过：{1}",
  "The checks still fail after {} retries that changed nothing: {}": "重试 {1} 次且未作任何更改后，检查仍未通过：{2}",
  "The checks pass, but {} changed and is too large to compare with what it was.":
    "检查已通过，但 {1} 已更改且过大，无法与原来的内容比较。",
  "The checks pass, but the tests cannot be compared with what they were: {}.":
    "检查已通过，但无法将测试与原来的内容比较：{1}。",
  "The checks pass only with changed tests: {}. Review them; to accept them, resume with --allow-test-edits.":
    "只有在测试被修改后检查才通过：{1}。请先查看再接受。",
  "The plan waits for your approval.": "计划等待您批准。",
  "The model gave up: {}": "模型已放弃：{1}",
  "The model gave only empty replies. Try another model, or raise its output limit.":
    "模型只给出了空回复。请换一个模型，或提高其输出上限。",
  "The task {} failed, and the model did not replan.": "任务 {1} 失败，且模型没有重新规划。",
  "No model could answer: {}": "没有模型能够作答：{1}",
  "The goal, the project's rules and the tools do not fit in the model's context window: {}. Give the model a larger window, or use another.":
    "目标、项目规则和工具超出了模型的上下文窗口：{1}。请增大窗口，或换一个模型。",
  "Going in circles: {}": "陷入循环：{1}",
  "the model keeps repeating a {} call that fails: {}": "模型不断重复一个失败的 {1} 调用：{2}",
  "the model keeps repeating calls that tell it nothing new, such as {}": "模型不断重复得不到新信息的调用，例如 {1}",
  "The budget of {} steps is spent.": "{1} 步的预算已用完。",
  "The budget of {} is spent ({}).": "{1} 的预算已用完（{2}）。",
  "The time budget of {} is spent.": "{1} 的时间预算已用完。",
  "The run cannot keep its records ({}). Free some disk space if it is full, then resume.":
    "运行无法保存记录（{1}）。如果磁盘已满，请腾出空间后继续。",

  // Warnings
  "This system has no sandbox, so commands run with all your rights.": "此系统没有沙箱，命令将以您的全部权限运行。",
  "This model's price is unknown, so the cost budget cannot be kept. Set its price in the model's settings.":
    "此模型的价格未知，因此无法遵守费用预算。请在模型设置中填写价格。",
  "The approval holds for this once only: {}": "此批准仅本次有效：{1}",
  "Commands are not checkpointed: {}.": "命令没有检查点：{1}。",
  "From here on, {}.": "从现在起，{1}。",
  "only what the file tools touch can be undone here, because {}": "这里只能撤销文件工具所做的更改，因为{1}",
  "it is a home or root folder": "这是主目录或根目录",
  "it holds over {} files": "其中的文件超过 {1} 个",
  "it would fill the checkpoint store": "它会占满检查点存储",
  "MCP server {} is still starting, so the run goes on without it": "MCP 服务器 {1} 仍在启动，此次运行不使用它",
  "MCP server {} is not connected: {}": "MCP 服务器 {1} 未连接：{2}",
  "MCP server {} from {} was not started; approve it in Settings": "来自 {2} 的 MCP 服务器 {1} 未启动；请在设置中批准",

  // The gate's reasons
  "it only reads": "它只读取",
  "it reads inside the workspace": "它读取工作区内的内容",
  "it writes inside the workspace": "它写入工作区内",
  "no rule denies it, and the mode is all": "没有规则拒绝它，且模式为“全部”",
  "you chose it as a check": "您已将它选为检查",
  "you allowed commands that start this way": "您已允许以此开头的命令",
  "your rules allow this path": "您的规则允许此路径",
  "this tool is always allowed": "此工具始终被允许",
  "a skill's files and saved output can be read": "技能的文件和已保存的输出可以读取",
  "it changes a file": "它会更改文件",
  "it may change things": "它可能造成更改",
  "it writes to a file": "它会写入文件",
  "it calls an MCP server": "它会调用 MCP 服务器",
  "it reads outside the workspace": "它会读取工作区之外的内容",
  "it writes outside the workspace": "它会写入工作区之外",
  "it would run outside the sandbox": "它将在沙箱外运行",
  "it names a secret": "它涉及机密文件",
  "it would read a folder that holds secrets": "它会读取含有机密文件的文件夹",
  "it can discard work that git cannot bring back": "它可能丢弃 git 无法找回的工作",
  "what it runs cannot be told from its words": "无法从命令文本判断它会运行什么",
  "it types into a running program": "它会向运行中的程序输入内容",
  "it sets variables or defines functions": "它会设置变量或定义函数",
  "it could not be parsed: {}": "无法解析它：{1}",
  "it is too long or nested too deeply": "它过长或嵌套过深",
  "it writes to .git or .loopagent, which decide what runs here": "它会写入 .git 或 .loopagent，而它们决定这里运行什么",
  "it may write to .git or .loopagent, which decide what runs here":
    "它可能写入 .git 或 .loopagent，而它们决定这里运行什么",
  "your rule {} asks first": "您的规则 {1} 要求先询问",
  "your rule {} denies it": "您的规则 {1} 拒绝它",
  "your rule {} denies this path": "您的规则 {1} 拒绝此路径",
  "your rule {} denies a path that it names": "您的规则 {1} 拒绝它涉及的路径",
  "the file holds secrets": "该文件含有机密",
  "Loop Agent's own data is closed to the agent": "智能体不能访问 Loop Agent 自身的数据",
  "plan mode is read-only": "计划模式是只读的",
  "the plan is halted": "计划已中止",
  "it is a fork bomb": "它是 fork 炸弹",
  "it would shut the computer down": "它会关闭计算机",
  "it would format a disk": "它会格式化磁盘",
  "it would end every process": "它会结束所有进程",
  "it would remove a home folder": "它会删除主目录",
  "it would overwrite {}": "它会覆盖 {1}",
  "it would remove {}": "它会删除 {1}",
  "it would move away {}": "它会移走 {1}",
  "it would empty {}": "它会清空 {1}",
  "it would change the rights of {}": "它会更改 {1} 的权限",
};
